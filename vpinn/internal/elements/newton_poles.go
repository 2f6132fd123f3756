package elements

import (
	"cmp"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/scan"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Beyond a pole in u of the source or of a condition, as at u = −K in u/(K + u), lie solutions
// that mean nothing. So an iterate is tested where it is lowest and highest, for a pole between
// its value and one that is known to be on the right side.

// poleBetween returns an *equation.Fault if a field lies beyond a pole, as seen from a guess.
func (sys *system) poleBetween(guess equation.Func, f field) error {
	return sys.poleFrom(func(_ extreme, _ law.Term, at law.State) float64 { return guess(at.X, at.Y) }, f)
}

// roomBeforePole returns the longest share of a step, by halves, that passes no pole. A root may lie very near one.
func (s *Solver) roomBeforePole(sys *system, from, step field) (room float64, err error) {
	for room = 1; room > epsilon; room /= 2 {
		err = sys.poleBetween(s.guess, from.plus(room, step))
		if err == nil {
			return room, nil
		}
		s.noteObstacle(err)
	}
	return 0, err
}

// poleFrom is poleBetween with a function that gives the value on the right side, for a term at an extreme.
func (sys *system) poleFrom(known func(extreme, law.Term, law.State) float64, f field) error {
	const cause = "has a pole in u that a step would have crossed. " +
		"If the solution lies very near that pole, move the two apart, as by a larger K in u/(K + u)"
	for _, end := range sys.extremesOf(f) {
		at := sys.stateAt(end)
		for _, kind := range []equation.Kind{equation.Source, equation.Reaction} {
			term := end.terms[kind]
			if term.IsAffine() {
				continue
			}
			at.U = known(end, term, at)
			if hasPole(term, at, sys.offset+end.u) {
				return &equation.Fault{Key: cmp.Or(end.key, kind.Key()), Cause: cause}
			}
		}
	}
	return nil
}

// hasPole is a term's HasPole, which a problem file gets from interval arithmetic. A term in Go may have only values.
func hasPole(term law.Term, from law.State, to float64) bool {
	if term.HasPole != nil {
		return term.HasPole(from, to)
	}
	return scan.HasPole(func(u float64) float64 {
		at := from
		at.U = u
		return term.At(at)
	}, between(from.U, to))
}

// extreme is a value of u − offset, with its place and the terms that hold there.
type extreme struct {
	u       float64
	element int
	xi      mesh.Point
	terms   []law.Term
	side    mesh.Side // on the boundary, or noSide
	key     string    // of that boundary
}

// noSide stands for the inside of a cell.
const noSide mesh.Side = -1

// stateAt returns the place, the instant and the normal of an extreme.
func (sys *system) stateAt(end extreme) law.State {
	cell := sys.elements[end.element].cell
	x, _ := cell.At(end.xi)
	var normal mesh.Point
	if end.side != noSide {
		_, normal = cell.OnSide(end.side, cell.Parameters(end.xi)[1-end.side.Axis()])
	}
	return law.State{X: x[0], Y: x[1], T: sys.T, NX: normal[0], NY: normal[1]}
}

// extremes keeps the lowest and the highest of some values.
type extremes struct {
	low, high extreme
	isSet     bool
}

func (ends *extremes) add(next extreme) {
	if !ends.isSet || next.u < ends.low.u {
		ends.low = next
	}
	if !ends.isSet || next.u > ends.high.u {
		ends.high = next
	}
	ends.isSet = true
}

// extremesOf returns those of a field at the Gauss points of each boundary, and then inside,
// where the terms may have a pole.
func (sys *system) extremesOf(f field) (all []extreme) {
	var s scratch
	var inside extremes
	onBoundary := make([]extremes, len(sys.Boundaries))
	for i, e := range sys.elements {
		u := e.view(sys.cellOf(f, i))
		if mayHavePole(sys.Terms[:]) {
			s.reset()
			values := s.sandwich(e.bases[0].at[0], u, e.bases[1].at[0])
			for p, v := range values.Data {
				xi := mesh.Point{e.bases[0].Nodes[p/values.Cols], e.bases[1].Nodes[p%values.Cols]}
				inside.add(extreme{u: v, element: i, xi: xi, terms: sys.Terms[:], side: noSide})
			}
		}
		sys.addBoundaryExtremes(onBoundary, i, u)
	}
	for _, ends := range append(onBoundary, inside) {
		if ends.isSet {
			all = append(all, ends.low, ends.high)
		}
	}
	return all
}

// addBoundaryExtremes adds the values of u on the faces of element i to the extremes of their boundaries.
func (sys *system) addBoundaryExtremes(onBoundary []extremes, i int, u matrix) {
	e := sys.elements[i]
	for _, f := range e.faces {
		if f.boundary == nil || !f.isUnknown() {
			continue
		}
		piece := sys.PieceOn(e.cell.Patch, f.side, f.span.Mid())
		if !mayHavePole(piece.Terms[:]) {
			continue
		}
		k, terms := f.side.Axis(), piece.Terms
		end := extreme{element: i, terms: terms[:], side: f.side, key: sys.Boundaries[piece.Boundary()].Key}
		for _, node := range e.bases[1-k].Nodes {
			end.xi[k], end.xi[1-k] = f.side.Outward(), node
			end.u = interpolate(u, end.xi)
			onBoundary[piece.Boundary()].add(end)
		}
	}
}

// mayHavePole takes the terms of the equation or of a condition.
func mayHavePole(terms []law.Term) bool {
	return !terms[equation.Source].IsAffine() || !terms[equation.Reaction].IsAffine()
}
