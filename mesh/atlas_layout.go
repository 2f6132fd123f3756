package mesh

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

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
	Boundary int     // its index in Layout.Names; ignored between two patches
}

// cornersOf has the corners of a quad at which each of its sides begins and ends.
var cornersOf = [4][2]int{Left: {0, 3}, Right: {1, 2}, Bottom: {0, 1}, Top: {3, 2}}

// NewAtlas joins the patches of a layout, which it keeps. It refuses patches that are inverted,
// and patches that overlap along a side.
func NewAtlas(l *Layout) (*Atlas, error) {
	if err := l.checkIndices(); err != nil {
		return nil, err
	}
	listed := make(map[[2]int]*LayoutSide, len(l.Sides))
	for i := range l.Sides {
		listed[[2]int{l.Sides[i].From, l.Sides[i].To}] = &l.Sides[i]
	}
	a := &Atlas{Names: l.Names, Layout: l, Bounds: emptyBox()}
	owners := make(sideOwners, 4*len(l.Quads))
	square := Rect(-1, 1, -1, 1)
	for i, quad := range l.Quads {
		coons := new(Coons)
		patch := &Patch{Index: i, Box: square, Map: coons}
		a.Patches = append(a.Patches, patch)
		for side := range Side(4) {
			from, to := quad[cornersOf[side][0]], quad[cornersOf[side][1]]
			curve, boundary := l.curve(listed, from, to)
			coons[side] = curve
			patch.Links[side] = Link{Patch: -1, Boundary: boundary}
			if err := a.link(owners, i, side, from, to); err != nil {
				return nil, err
			}
		}
		if !coons.IsValid() {
			middle, _ := coons.At(Point{})
			return nil, fmt.Errorf("the cell near %v is inverted or has no area", middle)
		}
		patch.Spacing = coons.spacing()
		for _, x := range coons.outline() {
			a.Bounds.include(x)
		}
	}
	a.finder = sync.OnceValue(func() *finder { return newFinder(a) })
	return a, nil
}

// curve returns the side from one vertex to another, and its boundary in case it has no neighbour.
func (l *Layout) curve(listed map[[2]int]*LayoutSide, from, to int) (c Curve, boundary int) {
	c = Curve{From: l.Vertices[from], To: l.Vertices[to]}
	if from == to { // the tip of a triangle
		return c, -1
	}
	if s := listed[[2]int{from, to}]; s != nil {
		c.Bend = s.Bend
		return c, s.Boundary
	}
	if s := listed[[2]int{to, from}]; s != nil {
		c.Bend = Curve{Bend: s.Bend}.Reversed().Bend
		return c, s.Boundary
	}
	return c, 0
}

// sideOwners maps the sideKey of each side, as it runs counter-clockwise round its patch, to 4·patch + side.
// Two neighbours run along their common side in opposite directions.
type sideOwners map[uint64]int

// sideKey packs two vertices in one word, which is the quickest key of a map.
func sideKey(from, to int) uint64 { return uint64(from)<<32 | uint64(to) }

// link records a side of patch i, and links it to the patch beyond it if that has been seen.
func (a *Atlas) link(owners sideOwners, i int, side Side, from, to int) error {
	if from == to {
		return nil
	}
	if !side.runsForward() {
		from, to = to, from
	}
	if _, taken := owners[sideKey(from, to)]; taken {
		return fmt.Errorf("two cells overlap along the side from %v to %v", a.Layout.Vertices[from], a.Layout.Vertices[to])
	}
	owners[sideKey(from, to)] = 4*i + int(side)
	if owner, seen := owners[sideKey(to, from)]; seen {
		other, otherSide := owner/4, Side(owner%4)
		reversed := side.runsForward() == otherSide.runsForward()
		a.Patches[i].Links[side] = Link{Patch: other, Side: otherSide, Reversed: reversed, Boundary: -1}
		a.Patches[other].Links[otherSide] = Link{Patch: i, Side: side, Reversed: reversed, Boundary: -1}
	}
	return nil
}

func (l *Layout) checkIndices() error {
	isVertex := func(i int) bool { return 0 <= i && i < len(l.Vertices) && num.Finite(num.Largest(l.Vertices[i][:])) }
	if len(l.Quads) == 0 || len(l.Names) == 0 {
		return errors.New("the domain has no cell, or no name for its boundary")
	}
	for _, quad := range l.Quads {
		repeats := quad[0] == quad[1] || quad[1] == quad[2] || quad[3] == quad[0] // only the third may
		if repeats || slices.ContainsFunc(quad[:], func(i int) bool { return !isVertex(i) }) {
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
