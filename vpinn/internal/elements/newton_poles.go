package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Beyond a pole in u of the source or of a condition, as at u = −K in u/(K + u), lie solutions that mean nothing.

// poleBetween returns an *equation.Fault if a field lies beyond a pole, as seen from a guess, where it is lowest and highest.
func (y *system) poleBetween(guess equation.Func, f field) error {
	return y.poleFrom(func(_ extreme, _ law.Term, at law.State) float64 { return guess(at.X, at.Y) }, f)
}

// roomBeforePole returns the longest share of a step, by halves, that passes no pole. A root may lie very near one.
func (s *Solver) roomBeforePole(y *system, from, step field) (room float64, err error) {
	for room = 1; room > epsilon; room /= 2 {
		pole := y.poleBetween(s.guess, from.plus(room, step))
		if pole == nil {
			return room, nil
		}
		err = s.diverged(pole)
	}
	return 0, err
}

// checkPoles is poleBetween for the end of a step. That is seen from the initial data, since the
// start of the step may have slipped past it by a change of the mesh. A pole that can move is seen from that start.
func (st *step) checkPoles() error {
	if st.IsLinear {
		return nil
	}
	origin := func(end extreme, term law.Term, at law.State) float64 {
		if !term.UsesT() {
			return st.Given.Initial(at.X, at.Y)
		}
		own, _ := st.of(st.start, end.element)
		return st.offset + interpolate(st.elements[end.element].view(own), end.xi)
	}
	last := len(st.nodes) - 1
	return st.at(last).poleFrom(origin, st.stage(last))
}

func (y *system) poleFrom(origin func(extreme, law.Term, law.State) float64, f field) error {
	for i, end := range y.extremesOf(f) {
		if end.terms == nil {
			continue
		}
		cell := y.elements[end.element].cell
		x, _ := cell.At(end.xi)
		var normal mesh.Point
		if end.side >= 0 {
			_, normal = cell.OnSide(end.side, cell.Parameters(end.xi)[1-end.side.Axis()])
		}
		at := law.State{X: x[0], Y: x[1], T: y.T, NX: normal[0], NY: normal[1]}
		for _, kind := range []equation.Kind{equation.Source, equation.Reaction} {
			term, key := end.terms[kind], kind.Key()
			if term.IsAffine() {
				continue
			}
			if at.U = origin(end, term, at); hasPole(term, at, y.offset+end.u) {
				if end.side >= 0 {
					key = y.Boundaries[i/2].Key
				}
				return &equation.Fault{Key: key, Cause: "has a pole in u that a step would have crossed. If the solution lies very near that pole, move the two apart, as by a larger K in u/(K + u)"}
			}
		}
	}
	return nil
}

// extremesOf returns those of a field at the Gauss points of each boundary and then inside, in pairs, if the terms there may have a pole.
func (y *system) extremesOf(f field) (all []extreme) {
	var s scratch
	ends := make([]extremes, len(y.Boundaries)+1) // the last is inside
	for i, e := range y.elements {
		own, _ := y.of(f, i)
		if mayHavePole(y.Terms[equation.Source], y.Terms[equation.Reaction]) {
			s.reset()
			values := s.sandwich(e.bases[0].at[0], e.view(own), e.bases[1].at[0])
			for p, u := range values.Data {
				ends[len(y.Boundaries)].add(extreme{u, i, -1, mesh.Point{e.bases[0].Nodes[p/values.Cols], e.bases[1].Nodes[p%values.Cols]}, y.Terms[:]})
			}
		}
		for _, face := range e.faces {
			if face.boundary == nil || face.boundary.kind == equation.Dirichlet {
				continue
			}
			if piece := y.PieceOn(e.cell.Patch, face.side, face.span.Mid()); mayHavePole(piece.Terms[equation.Source], piece.Terms[equation.Reaction]) {
				var xi mesh.Point
				k, terms := face.side.Axis(), piece.Terms
				xi[k] = face.side.Outward()
				for _, xi[1-k] = range e.bases[1-k].Nodes {
					ends[piece.Boundary()].add(extreme{interpolate(e.view(own), xi), i, face.side, xi, terms[:]})
				}
			}
		}
	}
	for _, pair := range ends {
		all = append(all, pair[:]...)
	}
	return all
}

func mayHavePole(source, reaction law.Term) bool { return !source.IsAffine() || !reaction.IsAffine() }

// extreme is a value of u − offset, with its place and the terms that hold there.
type extreme struct {
	u       float64
	element int
	side    mesh.Side // or −1
	xi      mesh.Point
	terms   []law.Term
}

// extremes keeps the lowest and the highest.
type extremes [2]extreme

func (ends *extremes) add(next extreme) {
	for k, isBeyond := range [2]bool{next.u < ends[0].u, next.u > ends[1].u} {
		if isBeyond || ends[k].terms == nil {
			ends[k] = next
		}
	}
}

// hasPole is a term's HasPole. For one that has only values, it narrows in on the largest second difference of some samples.
func hasPole(term law.Term, from law.State, to float64) bool {
	const samples, narrowings, growth = 16, 18, 1e4
	if term.HasPole != nil {
		return term.HasPole(from, to)
	}
	span := mesh.Interval{Min: min(from.U, to), Max: max(from.U, to)}
	f := func(u float64) float64 { from.U = u; return term.At(from) }
	var first, largest float64 // in the whole span, and in the latest
	for i := 0; i < narrowings && span.Len() > 1e3*span.Spacing(); i++ {
		nodes, at, bend := mesh.Uniform(span, samples), 0, 0.0
		var values [samples + 1]float64
		for j, u := range nodes {
			values[j] = f(u)
		}
		for j := 1; j < samples; j++ {
			if d := math.Abs(values[j-1] - 2*values[j] + values[j+1]); d > bend {
				at, bend = j, d
			}
		}
		if largest = num.Largest(values[:]); i == 0 {
			first = largest
		}
		if at == 0 {
			break
		}
		span = mesh.Interval{Min: nodes[max(at-2, 0)], Max: nodes[min(at+2, samples)]}
	}
	return largest > growth*first && num.Largest([]float64{f(span.Min), f(span.Max)}) < largest/2
}
