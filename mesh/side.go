package mesh

// Side names a face of a box: side 2k is the lower end of axis k, and 2k+1 the upper.
type Side int

// The sides of an interval or rectangle.
const (
	Left Side = iota
	Right
	Bottom
	Top
)

// Axis returns the axis normal to the side.
func (s Side) Axis() int { return int(s) / 2 }

// Outward returns the outward normal's component on Axis, −1 or 1.
func (s Side) Outward() float64 { return float64(2*(s%2) - 1) }

// String returns "left", "right", "bottom" or "top".
func (s Side) String() string { return [...]string{"left", "right", "bottom", "top"}[s] }

// runsForward reports whether a side's parameter runs counter-clockwise round its patch.
func (s Side) runsForward() bool { return s == Bottom || s == Right }
