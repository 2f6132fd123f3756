package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// prepare makes the first mesh, and finds the conditions anew where the data may have been switched.
func (m *stepper) prepare(from float64) error {
	_, isInstant := slices.BinarySearch(m.Given.Instants, from)
	if m.mesh == nil {
		if err := m.begin(from); err != nil {
			return err
		}
		isInstant, m.length = true, m.Given.Time.Len()/30
	}
	if !isInstant && !m.HasChoices() {
		return nil
	}
	eq, err := m.At(equation.After(from, m.Given.Time)).On(m.Atlas)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(slices.Concat(eq.Sides...), slices.Concat(m.Sides...), isSamePiece) {
		if !isInstant {
			return &equation.Fault{Key: "boundary", Cause: "a where moves along the boundary with time, and in two dimensions it can only switch at an instant; write that as in t < 1, or in Go list it in Instants"}
		}
		m.Equation = eq
		m.mesh.dropElements()
		m.cutAtConditions()
	}
	if isInstant {
		m.event, m.isRough, m.atEvent = from, false, m.mesh.clone()
	}
	return nil
}

func isSamePiece(a, b equation.Piece) bool {
	return a.Kind == b.Kind && a.Condition == b.Condition && a.Span == b.Span
}

// begin makes the first mesh: that of the last window to go on from, or one that resolves the initial data.
func (m *stepper) begin(from float64) (err error) {
	m.Equation = m.At(equation.After(from, m.Given.Time))
	if m.from != nil {
		return m.resume(m.from.Windows[len(m.from.Windows)-1].Slab)
	}
	m.followContours()
	m.setDegrees()
	if m.options.Cells > 0 {
		m.startMesh(nil)
		return nil
	}
	projection, err := m.Projection()
	if err != nil {
		return err
	}
	s := NewSolver(projection, Options{Degree: m.options.Degree, Threads: m.threads})
	s.shape, s.leastScale = nil, m.leastScale
	initial, err := s.Solve(m.ctx, m.tol)
	if fault, ok := err.(*equation.Fault); ok {
		return &equation.Fault{Key: "initial", Cause: fault.Cause}
	} else if err != nil {
		return err
	}
	if m.work += s.work; initial.Stop != StopTolerance {
		m.unseen = initial.Error
	} else {
		m.start = initial.Range
	}
	degrees := initial.Space.Degrees()
	if m.options.Degree > 0 {
		degrees = slices.Repeat([]int{m.options.Degree + checkDegrees}, len(degrees))
	}
	return m.startOn(initial.Space.Tree(), degrees, s.mesh.breaks)
}

// setDegrees takes the degrees of a stricter steady solve: each step solves many times with one set of factors.
func (m *stepper) setDegrees() {
	const stricter = 0.1
	m.degrees = degreesFor(2, m.startCells(), m.options.Degree, stricter*m.tol)
}

// startOn starts on a mesh, with the degrees of the second solution.
func (m *stepper) startOn(tree *mesh.Tree, degrees []int, breaks map[line][]float64) error {
	start, err := trial.NewPiecewise(tree, degrees)
	if err != nil {
		return err
	}
	m.startMesh(start)
	for l, list := range breaks {
		m.mesh.breaks[l] = append(m.mesh.breaks[l], list...)
	}
	return nil
}

// resume starts both solutions from the end of a slab.
func (m *stepper) resume(slab *Slab) (err error) {
	if m.Equation, err = m.On(slab.Tree.Atlas()); err != nil {
		return err
	}
	m.setDegrees()
	end, ends := slab.Snapshot(1, m.Domain), map[int]*polynomial{}
	for _, leaf := range slab.Tree.Leaves() {
		u := end.Space.Coefficients(end.Theta, leaf)
		u.Row(0)[0] += slab.Offset - m.offset
		ends[leaf] = &polynomial{slab.Tree.Cell(leaf).Box, u}
	}
	if err := m.startOn(slab.Tree, end.Space.Degrees(), nil); err != nil {
		return err
	}
	parents := m.mesh.parents()
	for _, leaf := range m.mesh.Leaves() {
		node := leaf
		for ends[node] == nil {
			node = parents[node]
		}
		seeded := &polynomial{ends[node].box, clone(ends[node].coefficients)}
		seeded.coefficients.Data[0] += seededShare * m.from.Error
		m.mesh.cells[leaf].states = [2]*polynomial{seeded, ends[node]}
	}
	return nil
}
