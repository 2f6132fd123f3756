package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// sameShare is the distance, over the domain's size, within which two periodic sides agree.
const sameShare = 1e-9

// WallOf returns the side of the domain's box on which a periodic piece lies.
func WallOf(p Piece) mesh.Side {
	s := p.State(p.Span.Mid(), 0)
	n, wall := mesh.Point{s.NX, s.NY}, mesh.Left
	if math.Abs(n[1]) > math.Abs(n[0]) {
		wall = mesh.Bottom
	}
	if n[wall.Axis()] > 0 {
		wall++
	}
	return wall
}

// HasPeriodicWalls reports whether the sides of the domain's box at the ends of an axis are periodic.
func (eq *Equation) HasPeriodicWalls(axis int) bool {
	return slices.ContainsFunc(eq.Sides, func(pieces []Piece) bool {
		return len(pieces) > 0 && pieces[0].Kind == Periodic && WallOf(pieces[0]).Axis() == axis
	})
}

// CheckPeriodic returns a fault unless the periodic pieces lie on the sides of the domain's box, and face each other.
func (eq *Equation) CheckPeriodic() error {
	var sides [4]struct {
		boundary Boundary
		places   []float64 // the coordinates along it of some periodic points, with the ends of each piece
		length   float64
	}
	near := sameShare * eq.Domain.Diameter()
	for _, p := range slices.Concat(eq.Sides...) {
		if p.Kind != Periodic {
			continue
		}
		side, b := WallOf(p), eq.Boundaries[p.Boundary()]
		var places [3]float64
		for i, t := range []float64{0.1, -1, 1} {
			x, _ := p.Patch.OnSide(p.Side, p.Span.At(t))
			if math.Abs(x[side.Axis()]-eq.Domain.Wall(side)) > near {
				const cause = "%s cannot be periodic at %s; only straight sides at the two ends of x, or of y, can"
				return faultf(b.Key, cause, b.Name, eq.Place(x[0], x[1]))
			}
			places[i] = x[1-side.Axis()]
		}
		if eq.Symmetry != law.Planar && side.Axis() == 0 {
			return faultf(b.Key, "a radius cannot be periodic; give %s another condition", b.Name)
		}
		sides[side].boundary = b
		sides[side].places = append(sides[side].places, places[:]...)
		sides[side].length += math.Abs(places[2] - places[1])
	}
	for side, own := range sides {
		other, b := sides[side^1], own.boundary
		if own.places == nil {
			continue
		}
		if other.places == nil {
			return faultf(b.Key, "%s is periodic, and the opposite side is not; make both periodic", b.Name)
		}
		low, high := slices.Min(own.places)-slices.Min(other.places), slices.Max(own.places)-slices.Max(other.places)
		if max(math.Abs(low), math.Abs(high), math.Abs(own.length-other.length)) > near {
			return faultf(b.Key, "%s is periodic, and the opposite side does not face it over its whole length", b.Name)
		}
	}
	return nil
}

// Seam returns pairs of points that a periodic piece joins, at some parameters along it, and the
// outward flux at each over their mean −n·Kn. Point pair(i, 0) is on the piece, and pair(i, 1) opposite.
func (eq *Equation) Seam(p Piece, along []float64) (at mesh.Points, flux Operator, pair func(i, end int) int, err error) {
	side, n := WallOf(p), len(along)
	k := side.Axis()
	pair = func(i, end int) int { return end*n + i } // as a grid orders them
	if k == 1 {
		pair = func(i, end int) int { return 2*i + end }
	}
	states, shares := make([]law.State, 2*n), make([]float64, 2*n)
	p.T = eq.T
	for i, t := range along {
		here := p.State(t, 0)
		here.X, here.Y = eq.Interior(here.X, here.Y)
		x := mesh.Point{here.X, here.Y}
		x[k] = Inside(eq.Domain[k], eq.Domain.Wall(side^1))
		states[pair(i, 0)] = here
		states[pair(i, 1)] = law.State{X: x[0], Y: x[1], T: here.T, NX: -here.NX, NY: -here.NY}
		own, other := eq.AxisDiffusion(k, here.X, here.Y), eq.AxisDiffusion(k, x[0], x[1])
		shares[pair(i, 0)], shares[pair(i, 1)] = 2*own/(own+other), 2*other/(own+other)
	}
	at, flux, err = eq.conditionAt(states, slices.Repeat([]strongForm{eq.condition(p)}, 2*n))
	if eq.Atlas.IsBox() {
		at.Grid = make([][]float64, eq.Dim())
		at.Grid[k] = []float64{at.Coord[k][pair(0, 0)], at.Coord[k][pair(0, 1)]}
		if eq.Dim() == 2 {
			for i := range along {
				at.Grid[1-k] = append(at.Grid[1-k], at.Coord[1-k][pair(i, 0)])
			}
		}
	}
	return at, flux.Scaled(shares), pair, err
}
