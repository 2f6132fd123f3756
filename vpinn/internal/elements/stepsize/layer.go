package stepsize

import "math"

// InitialLayer is the time just after a jump in the initial data or a switch of the data, in which no
// polynomial is near u. The estimate leaves it out, so its errors count only as far as they outlast it.
type InitialLayer struct {
	Start, Length float64
}

// NewInitialLayer returns the layer that would follow an instant, in a whole time of some length.
func NewInitialLayer(start, whole float64) InitialLayer {
	const share = 1e-3
	return InitialLayer{start, share * whole}
}

// End returns the time from which the estimate holds.
func (l InitialLayer) End() float64 { return l.Start + l.Length }

// FirstStep returns the length with which to begin, once the layer is known to be needed.
func (l InitialLayer) FirstStep() float64 {
	const share = 0.01
	return share * l.Length
}

// IsNeeded reports whether the steps have had to shrink so far that none will do. Beside a jump the mesh grows as they
// shrink, here by newNodes. A u that is smooth and only quick is allowed far shorter steps.
func (l InitialLayer) IsNeeded(step float64, newNodes int) bool {
	const (
		besideJump, otherwise = 1e-3, 1e-6 // of the layer
		manyNodes             = 40
	)
	return step < otherwise*l.Length || step < besideJump*l.Length && newNodes > manyNodes
}

// early says that errors count in full from the layer's length over this, so that the last steps
// in it are as good as those after it.
const early = 2.5

// TimeWeight returns the share of the error in time of a step, with some end, that is felt after the layer.
// The method keeps the low moments of an error at zero, so diffusion wipes it out fast.
func (l InitialLayer) TimeWeight(end float64) float64 {
	return math.Pow(min(early*(end-l.Start)/l.Length, 1), 3)
}

// SpaceWeight is TimeWeight for the error in space of a cell that diffusion crosses in the time h²/ε.
// That of a large cell outlasts the layer, however early it is made.
func (l InitialLayer) SpaceWeight(end, crossing float64) float64 {
	const ofCell = 0.2 // the square of the width of a cell's error, over that of the cell
	return math.Pow(min(max(early*(end-l.Start), ofCell*crossing)/l.Length, 1), 2)
}
