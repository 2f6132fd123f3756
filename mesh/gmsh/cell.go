package gmsh

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// side is a side of a cell, between two indices of file.nodes.
type side struct {
	mesh.Curve
	from, to int32
	cell     int // an index of file.cells
}

func (s side) reversed() side { return side{s.Curve.Reversed(), s.to, s.from, s.cell} }

func (s side) chord() mesh.Point { return s.To.Minus(s.From) }

func (s side) at(t float64) mesh.Point {
	x, _ := s.At(t)
	return x
}

// bulge bounds the distance of the side from its chord.
func (s side) bulge() (sum float64) {
	for _, term := range s.Bend {
		sum += term.Norm()
	}
	return sum
}

// describe names a cell in an error.
func (f *file) describe(i int) string {
	c := &f.cells[i]
	var sum mesh.Point
	for _, n := range c.nodeIndices[:c.corners] {
		sum = sum.Plus(f.nodes[n].Point)
	}
	return fmt.Sprintf("element %d near %v", c.tag, sum.Times(1/float64(c.corners)))
}

// sidesOf returns the sides of a cell counter-clockwise, from the one that is its patch's
// Bottom. It uses the room of buffer.
func (f *file) sidesOf(i int, buffer []side) ([]side, error) {
	c := &f.cells[i]
	sides := buffer[:0]
	origin := f.nodes[c.nodeIndices[0]].Point
	var area, perimeter float64 // twice the area, of the polygon through all the nodes
	for j := range c.corners {
		from, to := c.nodeIndices[j], c.nodeIndices[(j+1)%c.corners]
		var room [4]mesh.Point
		points := append(room[:0], f.nodes[from].Point)
		for _, n := range c.nodeIndices[c.corners+j*(c.order-1):][:c.order-1] {
			points = append(points, f.nodes[n].Point)
		}
		points = append(points, f.nodes[to].Point)
		if points[0] == points[c.order] {
			return nil, fmt.Errorf("%s is degenerate: two of its corners are at %v", f.describe(i), points[0])
		}
		for k := range c.order {
			area += points[k].Minus(origin).Cross(points[k+1].Minus(origin))
		}
		sides = append(sides, side{f.curveThrough(points), from, to, i})
		perimeter += sides[j].chord().Norm()
	}
	if area < 0 {
		slices.Reverse(sides)
		for j := range sides {
			sides[j] = sides[j].reversed()
		}
	}
	curved := slices.ContainsFunc(sides, func(s side) bool { return s.Bend != nil })
	if !curved && c.corners == 4 {
		for j, s := range sides {
			if chord := s.chord(); chord.Cross(sides[(j+1)%4].chord()) < -2*f.tolerance(chord)*chord.Norm() {
				return nil, fmt.Errorf("%s is not convex, or is twisted, at its corner %v", f.describe(i), s.To)
			}
		}
	}
	const noise = 0x1p-52 // of a coordinate: a cell that is no thicker has no orientation
	if math.Abs(area) <= noise*perimeter*(perimeter+origin.Norm()) {
		return nil, fmt.Errorf("%s is degenerate: it has no area", f.describe(i))
	}
	if !chooseBottom(sides) {
		if curved {
			return nil, fmt.Errorf("%s is inverted in part: its curved sides fold it; refine there, or set Mesh.HighOrderOptimize",
				f.describe(i))
		}
		return nil, fmt.Errorf("%s is not convex, or is degenerate", f.describe(i))
	}
	return sides, nil
}

// chooseBottom turns the sides so that they make a valid patch, and reports whether they do.
// A triangle's tip is opposite its most curved side, or else its shortest, if that is valid.
func chooseBottom(sides []side) bool {
	if len(sides) == 4 {
		return isValid(sides)
	}
	given := [3]side(sides)
	bottoms := [3]int{0, 1, 2}
	slices.SortStableFunc(bottoms[:], func(i, j int) int {
		a, b := given[i].chord(), given[j].chord()
		return cmp.Or(cmp.Compare(given[j].bulge(), given[i].bulge()), cmp.Compare(a.Dot(a), b.Dot(b)))
	})
	for _, bottom := range bottoms {
		for j := range sides {
			sides[j] = given[(bottom+j)%3]
		}
		if isValid(sides) {
			return true
		}
	}
	return false
}

// isValid reports whether the Coons patch of a cell's sides does not fold. A triangle's top is a point.
func isValid(sides []side) bool {
	top := mesh.Curve{From: sides[1].To, To: sides[1].To}
	if len(sides) == 4 {
		top = sides[2].Reversed()
	}
	left := sides[len(sides)-1].Reversed()
	patch := mesh.Coons{mesh.Bottom: sides[0].Curve, mesh.Right: sides[1].Curve, mesh.Top: top, mesh.Left: left}
	return patch.IsValid()
}

// curveThrough returns the polynomial curve that passes the points at equal steps of t.
func (f *file) curveThrough(points []mesh.Point) mesh.Curve {
	order := len(points) - 1
	curve := mesh.Curve{From: points[0], To: points[order]}
	if f.isStraight(points) {
		return curve
	}
	// The fit is relative to the first point, which keeps the digits of a small bend.
	fit, _ := mesh.FitCurve(func(t float64) (x mesh.Point) {
		u := (t + 1) / 2 * float64(order)
		for j, point := range points {
			weight := 1.0
			for k := range points {
				if k != j {
					weight *= (u - float64(k)) / float64(j-k)
				}
			}
			x = x.Plus(point.Minus(points[0]).Times(weight))
		}
		return x
	}, order)
	curve.Bend = fit.Bend
	return curve
}

// isStraight reports whether points follow each other on the chord between the first and the
// last. Their spacing does not matter: Gmsh's is even to twelve digits only.
func (f *file) isStraight(points []mesh.Point) bool {
	if len(points) == 2 {
		return true
	}
	chord := points[len(points)-1].Minus(points[0])
	limit := f.tolerance(chord) * chord.Norm()
	for j := 1; j < len(points); j++ {
		if math.Abs(chord.Cross(points[j].Minus(points[0]))) > limit || chord.Dot(points[j].Minus(points[j-1])) <= 0 {
			return false
		}
	}
	return true
}
