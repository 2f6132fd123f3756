package elements

import (
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// prepare makes the first mesh, and finds the conditions anew where the data may have been switched.
func (m *stepper) prepare(from float64) error {
	const firstSteps = 30 // the whole time over the first step that is tried
	s := m.solver
	_, isInstant := slices.BinarySearch(s.Given.Instants, from)
	if s.mesh == nil {
		if err := m.begin(from); err != nil {
			return err
		}
		isInstant = true
		m.length = m.time().Len() / firstSteps
	}
	if !isInstant && !s.HasChoices() {
		return nil
	}
	eq, err := s.At(equation.After(from, m.time())).On(s.Atlas)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(slices.Concat(eq.Sides...), slices.Concat(s.Sides...), isSamePiece) {
		if !isInstant {
			return &equation.Fault{Key: "boundary", Cause: "a where moves along the boundary with time, and in two dimensions " +
				"it can only switch at an instant; write that as in t < 1, or in Go list it in Instants"}
		}
		s.Equation = eq
		s.mesh.dropElements()
		s.cutAtConditions()
	}
	if isInstant {
		m.markInstant(from, s.mesh.clone())
	}
	return nil
}

func isSamePiece(a, b equation.Piece) bool {
	return a.Kind == b.Kind && a.Condition == b.Condition && a.Span == b.Span
}

// begin makes the first mesh: that of the last window to go on from, or one that resolves the initial data.
func (m *stepper) begin(from float64) error {
	s := m.solver
	s.Equation = s.At(equation.After(from, m.time()))
	if m.from != nil {
		return m.resume(m.from.last().Slab)
	}
	s.followContours()
	m.setDegrees()
	if s.options.Cells > 0 {
		s.startMesh(nil)
		return nil
	}
	return m.resolveInitial()
}

// resolveInitial starts on the mesh of a steady solve whose solution is the initial data.
func (m *stepper) resolveInitial() error {
	s := m.solver
	projection, err := s.Projection()
	if err != nil {
		return err
	}
	steady := NewSolver(projection, Options{Degree: s.options.Degree, Threads: s.threads})
	steady.align.shape = nil // the patches stay
	steady.leastScale = s.leastScale
	initial, err := steady.Solve(s.ctx, s.tol)
	if fault, ok := errors.AsType[*equation.Fault](err); ok {
		return &equation.Fault{Key: "initial", Cause: fault.Cause}
	}
	if err != nil {
		return err
	}
	s.work += steady.work
	m.projection = initial
	if initial.Stop == StopTolerance {
		m.initial = initial.Range
	} else {
		m.sharedError = initial.Error
	}
	degrees := initial.Space.Degrees()
	if s.options.Degree > 0 {
		degrees = slices.Repeat([]int{s.options.Degree + checkDegrees}, len(degrees))
	}
	start, err := trial.NewPiecewise(initial.Space.Tree(), degrees)
	if err != nil {
		return err
	}
	s.startMesh(start)
	for l, list := range steady.mesh.breaks {
		s.mesh.breaks[l] = append(s.mesh.breaks[l], list...)
	}
	return nil
}

// setDegrees takes the degrees of a stricter steady solve: each step solves many times with one set of factors.
func (m *stepper) setDegrees() {
	const stricter = 0.1
	s := m.solver
	s.degrees = hp.DegreesFor(s.Dim(), s.startCells(), s.options.Degree, stricter*s.tol)
}

// resume starts both solutions from the end of a slab, and apart by a share of its error.
func (m *stepper) resume(slab *Slab) (err error) {
	s := m.solver
	if s.Equation, err = s.On(slab.Tree.Atlas()); err != nil {
		return err
	}
	m.setDegrees()
	end := slab.Snapshot(1, s.Domain)
	ends := map[int]*polynomial{} // by leaf of the slab
	for _, leaf := range slab.Tree.Leaves() {
		u := end.Space.Coefficients(end.Theta, leaf)
		u.Row(0)[0] += slab.Offset - s.offset
		ends[leaf] = &polynomial{slab.Tree.Cell(leaf).Box, u}
	}
	s.startMesh(end.Space) // which may cut those leaves
	parents := s.mesh.parents()
	for _, leaf := range s.mesh.Leaves() {
		node := leaf
		for ends[node] == nil {
			node = parents[node]
		}
		seeded := &polynomial{ends[node].box, clone(ends[node].coefficients)}
		seeded.coefficients.Data[0] += seededShare * m.from.Error
		s.mesh.cells[leaf].states = [2]*polynomial{lowState: seeded, highState: ends[node]}
	}
	return nil
}
