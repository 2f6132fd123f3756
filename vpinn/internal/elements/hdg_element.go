package elements

import (
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// errSingular says that the discrete problem has no unique solution.
var errSingular = errors.New("elements: the system is singular")

// The right-hand sides that every element is solved for as it is made.
const (
	forData   = iota // f and the boundary data
	forGain          // the ρ of gainSource
	forSource        // a unit source
	forUnity         // the data whose solution is 1, which shows the elimination's rounding
	rightSides
)

// element is one cell with its faces, and its own unknowns eliminated. Its matrix is
// [A B; C D] on the cell's coefficients and its unknown traces, and its right-hand sides are [F; G].
type element struct {
	*interior
	faces    []face // by side
	response matrix // A⁻¹·[B F]
	schur    matrix // [D G] − C·A⁻¹·[B F]
	reduced  matrix // its last columns as rows, which are quicker to read

	// The factors of A. These and the faces' forms would double the memory, so they are kept only if keepsFactors says so.
	lu     matrix
	pivots []int32
}

// newForm returns an element that is not eliminated. Its faces last as long as the scratch.
func (p *problem) newForm(in *interior, places []facePlace, s *scratch) (*element, error) {
	e := &element{interior: in, faces: make([]face, len(places))}
	for i, place := range places {
		if err := p.setFace(&e.faces[i], in, place, s); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// keepForms moves what a correction needs of the faces out of the scratch, or else drops it.
func (e *element) keepForms(isNeeded bool) {
	all := make([]*[]float64, 0, 16)
	for i := range e.faces {
		f := &e.faces[i]
		if !isNeeded {
			f.forms = matrix{}
		}
		all = append(all, &f.forms.Data, &f.givenFlux)
	}
	keep(all)
}

// traces returns the number of the element's unknowns on the segments.
func (e *element) traces() int { return e.schur.Rows }

// hasFaces reports whether the element was made for these segments.
func (e *element) hasFaces(places []facePlace) bool {
	return slices.EqualFunc(e.faces, places, func(f face, place facePlace) bool { return f.facePlace == place })
}

// edge returns the edge vector of u on a side, as face describes it, or nil if u is nil.
func (in *interior) edge(u []float64, side mesh.Side, s *scratch) []float64 {
	if u == nil {
		return nil
	}
	k := side.Axis()
	n := in.bases[1-k].modes
	edge, ends := s.block(2, n), in.bases[k].end(int(side%2))
	if k == 0 {
		kernel.Mul(edge, ends, in.view(u))
	} else {
		kernel.MulVec(edge.Row(0), in.view(u), ends.Row(0))
		kernel.MulVec(edge.Row(1), in.view(u), ends.Row(1))
	}
	return edge.Data
}

// addEdge is the transpose of edge: it adds weights on an edge vector to those on the cell's polynomials.
func (in *interior) addEdge(dst []float64, side mesh.Side, weights []float64) {
	k := side.Axis()
	ends, edge := in.bases[k].end(int(side%2)), kernel.View(2, in.bases[1-k].modes, weights)
	if k == 0 {
		kernel.AddTMul(in.view(dst), 1, ends, edge)
	} else {
		kernel.AddTMul(in.view(dst), 1, edge, ends)
	}
}

// eachFace calls visit with each face, the edge vector of u on its side, and the
// place of its trace among the element's unknown ones, which is empty for a given trace.
func (e *element) eachFace(u []float64, s *scratch, visit func(f *face, edge []float64, from, to int)) {
	var edge []float64
	from := 0
	for i := range e.faces {
		f, to := &e.faces[i], from
		if i == 0 || f.side != e.faces[i-1].side {
			edge = e.edge(u, f.side, s)
		}
		if f.isUnknown() {
			to += f.modes
		}
		visit(f, edge, from, to)
		from = to
	}
}

// residual sets the residuals of the cell and of its unknown traces. u and traces may be nil for zero.
func (e *element) residual(onCell, onTraces, u, traces []float64, s *scratch) {
	copy(onCell, e.load)
	clear(onTraces)
	if u != nil {
		e.subtractForm(onCell, u, s)
	}
	e.eachFace(u, s, func(f *face, edge []float64, from, to int) {
		trace := part(traces, from, to)
		if !f.isUnknown() {
			trace = f.boundary.data
		} else if f.boundary != nil {
			copy(onTraces[from:to], f.boundary.data)
		}
		if edge != nil || trace != nil || f.givenFlux != nil {
			onEdge := s.vector(f.edgeSize())
			f.subtractForm(onEdge, part(onTraces, from, to), edge, trace, s)
			if f.givenFlux != nil {
				f.subtractFlux(onEdge, part(onTraces, from, to), f.givenFlux, s)
			}
			e.addEdge(onCell, f.side, onEdge)
		}
	})
}

// reduce sets onCell to y = A⁻¹·onCell, and takes C·y from onTraces.
func (e *element) reduce(onCell, onTraces []float64, s *scratch) {
	kernel.SolveLU(e.lu, e.pivots, onCell)
	e.eachFace(onCell, s, func(f *face, edge []float64, from, to int) {
		if f.isUnknown() {
			f.subtractForm(nil, onTraces[from:to], edge, nil, s)
		}
	})
}

// expand adds to u the cell's response to its traces, and to the right-hand sides with these weights.
func (e *element) expand(u, traces []float64, weights [rightSides]float64, s *scratch) {
	x, change := s.vector(e.response.Cols), s.vector(len(u))
	kernel.Axpy(x[:len(traces)], -1, traces)
	copy(x[len(traces):], weights[:])
	kernel.MulVec(change, e.response, x)
	kernel.Axpy(u, 1, change)
}
