package mesh

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Atlas is a domain as patches that meet side to side. It does not change once it is made.
type Atlas struct {
	Patches []*Patch
	Names   []string // of the boundaries, as Link.Boundary counts them; "" is a name too
	Bounds  Box
	// Layout is what the atlas was made of. It is nil for a box.
	Layout *Layout

	finder func() *finder
}

// Link says what lies beyond a side of a patch.
type Link struct {
	Patch    int  // the neighbour, or −1
	Side     Side // the neighbour's
	Reversed bool // the two sides' parameters run opposite ways
	// Boundary is the side's name if it is on the boundary, and else −1. A side with
	// neither a neighbour nor a name is the tip of a triangle.
	Boundary int
}

// BoxAtlas returns a box as one patch. Its boundaries are its sides.
func BoxAtlas(box Box) *Atlas {
	a := &Atlas{Patches: []*Patch{{Box: box, Map: Identity{}}}, Bounds: box}
	for _, side := range box.Sides() {
		a.Names, a.Patches[0].Links[side], a.Patches[0].Spacing[side.Axis()] = append(a.Names, side.String()), Link{Patch: -1, Boundary: int(side)}, box[side.Axis()].Spacing()
	}
	return a
}

// Layout lists the patches of a plane domain by their corners.
type Layout struct {
	Vertices []Point
	// Quads has the corners of each patch, counter-clockwise. A triangle repeats its third corner.
	Quads [][4]int
	// Sides lists those that are curved or on the boundary. Any other is straight, and one
	// of a single patch that is not listed belongs to boundary 0.
	Sides []LayoutSide
	Names []string // of the boundaries; at least one
	// Regions, if there are any, maps a name to its patches.
	Regions map[string][]int
}

// LayoutSide is the side between two vertices, in either direction.
type LayoutSide struct {
	From, To int
	Bend     []Point // of the Curve from the one to the other
	Boundary int     // ignored between two patches
}

// cornersOf has the corners of a quad at which each of its sides begins and ends.
var cornersOf = [4][2]int{Left: {0, 3}, Right: {1, 2}, Bottom: {0, 1}, Top: {3, 2}}

// NewAtlas joins the patches of a layout, which it keeps. It refuses patches that are
// inverted, and sides that more than two share or that two share from the same bank.
func NewAtlas(l *Layout) (*Atlas, error) {
	if err := l.checkIndices(); err != nil {
		return nil, err
	}
	listed := make(map[[2]int]*LayoutSide, len(l.Sides))
	for i := range l.Sides {
		listed[[2]int{l.Sides[i].From, l.Sides[i].To}] = &l.Sides[i]
	}
	// The banks are 4·patch + side, by their vertices counter-clockwise. One word is the quickest key.
	banks := make(map[uint64]int, 4*len(l.Quads))
	key := func(from, to int) uint64 { return uint64(from)<<32 | uint64(to) }
	a := &Atlas{Names: l.Names, Layout: l, Bounds: Box{{math.Inf(1), math.Inf(-1)}, {math.Inf(1), math.Inf(-1)}}}
	square := Rect(-1, 1, -1, 1)
	for i, quad := range l.Quads {
		coons := new(Coons)
		patch := &Patch{Index: i, Box: square, Map: coons}
		a.Patches = append(a.Patches, patch)
		for side := range Side(4) {
			from, to := quad[cornersOf[side][0]], quad[cornersOf[side][1]]
			coons[side], patch.Links[side] = Curve{From: l.Vertices[from], To: l.Vertices[to]}, Link{Patch: -1}
			if s := listed[[2]int{from, to}]; s != nil {
				coons[side].Bend, patch.Links[side].Boundary = s.Bend, s.Boundary
			} else if s := listed[[2]int{to, from}]; s != nil {
				coons[side].Bend, patch.Links[side].Boundary = Curve{Bend: s.Bend}.Reversed().Bend, s.Boundary
			}
			if from == to {
				coons[side].Bend, patch.Links[side].Boundary = nil, -1
				continue
			}
			if !side.runsForward() {
				from, to = to, from
			}
			if _, taken := banks[key(from, to)]; taken {
				return nil, fmt.Errorf("two cells overlap along the side from %v to %v", l.Vertices[from], l.Vertices[to])
			}
			banks[key(from, to)] = 4*i + int(side)
			if bank, met := banks[key(to, from)]; met {
				other, otherSide := bank/4, Side(bank%4)
				reversed := side.runsForward() == otherSide.runsForward()
				patch.Links[side], a.Patches[other].Links[otherSide] = Link{other, otherSide, reversed, -1}, Link{i, side, reversed, -1}
			}
		}
		if !coons.IsValid() {
			middle, _ := coons.At(Point{})
			return nil, fmt.Errorf("the cell near %v is inverted or has no area", middle)
		}
		_, d := coons.At(Point{})
		for k, gradient := range d.Gradients() {
			patch.Spacing[k] = coons.rounding() * gradient.Norm()
		}
		for _, x := range coons.outline() {
			a.Bounds.include(x)
		}
	}
	a.finder = sync.OnceValue(func() *finder { return newFinder(a) })
	return a, nil
}

// runsForward reports whether a side's parameter runs counter-clockwise round its patch.
func (s Side) runsForward() bool { return s == Bottom || s == Right }

func (l *Layout) checkIndices() error {
	isVertex := func(i int) bool { return 0 <= i && i < len(l.Vertices) && num.Finite(num.Largest(l.Vertices[i][:])) }
	if len(l.Quads) == 0 || len(l.Names) == 0 {
		return errors.New("the domain has no cell, or no name for its boundary")
	}
	for _, quad := range l.Quads {
		if slices.ContainsFunc(quad[:], func(i int) bool { return !isVertex(i) }) || quad[0] == quad[1] || quad[1] == quad[2] || quad[3] == quad[0] {
			return fmt.Errorf("the corners %v are not those of a cell", quad)
		}
	}
	for _, s := range l.Sides {
		if !isVertex(s.From) || !isVertex(s.To) || s.Boundary < 0 || s.Boundary >= len(l.Names) || len(s.Bend) > MaxCurveDegree+1 {
			return fmt.Errorf("the side from vertex %d to %d is not valid", s.From, s.To)
		}
	}
	return nil
}

// outline returns points along the sides of the map: the corners, and many on a curved side.
func (c *Coons) outline() (points []Point) {
	const steps = 32
	for _, curve := range c {
		points = append(points, curve.From, curve.To)
		for i := 1; i < steps && len(curve.Bend) > 0; i++ {
			x, _ := curve.At(2*float64(i)/steps - 1)
			points = append(points, x)
		}
	}
	return points
}

// include widens the box to hold a point.
func (b Box) include(x Point) {
	for k := range b {
		b[k] = Interval{min(b[k].Min, x[k]), max(b[k].Max, x[k])}
	}
}

// IsBox reports whether the atlas is a BoxAtlas.
func (a *Atlas) IsBox() bool { return a.Layout == nil }

// Find returns the patch that holds a point, with the point's parameters. For a point
// outside the domain it returns a place on the boundary near it, and the distance to
// that; or an infinite distance, if the point is far from every patch.
func (a *Atlas) Find(x Point) (patch *Patch, s Point, distance float64) {
	if !a.IsBox() {
		return a.finder().find(x)
	}
	s = x
	for k, iv := range a.Bounds {
		s[k] = min(max(x[k], iv.Min), iv.Max)
	}
	if s != x {
		distance = s.Distance(x)
	}
	return a.Patches[0], s, distance
}

// Contains reports whether a point lies in the domain, or outside it by no more than rounding.
func (a *Atlas) Contains(x Point) bool {
	const digits = 1e-9 // of the domain's size: coordinates on a curved wall are often typed to ten digits
	return a.isDeepInside(x) || a.Within(x, digits*a.Bounds.Diameter())
}

// Within reports whether a point lies in the domain, or outside it by no more than a very small distance.
func (a *Atlas) Within(x Point, distance float64) bool {
	if a.isDeepInside(x) {
		return true
	}
	_, _, miss := a.Find(x)
	return miss <= distance
}

// isDeepInside reports whether a point is known to lie in the patches without a search.
func (a *Atlas) isDeepInside(x Point) bool {
	if a.IsBox() {
		return false
	}
	f := a.finder()
	return f.inside()[f.bucketOf(x)]
}

// Covers reports whether another atlas is of the same domain, with the same names in the same places.
func (a *Atlas) Covers(other *Atlas) bool {
	if a.IsBox() && other.IsBox() {
		return slices.Equal(a.Bounds, other.Bounds)
	}
	return len(a.Bounds) == len(other.Bounds) && slices.Equal(a.Names, other.Names) && a.hasBoundaryOf(other) && other.hasBoundaryOf(a)
}

func (a *Atlas) hasBoundaryOf(other *Atlas) bool {
	const rounding = 1e-12 // of the domain's size
	for _, patch := range other.Patches {
		for side, link := range patch.Links {
			for _, t := range []float64{-0.93, 0.11, 0.97} {
				if link.Boundary < 0 {
					break
				}
				x, _ := patch.OnSide(Side(side), patch.Box[1-side/2].At(t))
				found, s, _ := a.Find(x)
				if !slices.ContainsFunc(found.Box.Sides(), func(side Side) bool {
					y, _ := found.OnSide(side, s[1-side.Axis()])
					return found.Links[side].Boundary == link.Boundary && x.Distance(y) <= rounding*(a.Bounds.Diameter()+x.Norm())
				}) {
					return false
				}
			}
		}
	}
	return true
}
