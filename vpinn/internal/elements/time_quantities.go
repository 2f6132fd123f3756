package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// pollutionAfterJump is the error over the difference of two degrees, just after u has jumped.
const pollutionAfterJump = 30

// quantities returns those of a window's solution, which has some error.
func (m *planes) quantities(solution *Solution, window mesh.Interval, err float64) (rows []quantity.Row) {
	r, stretch := m.options.Report, solution.Equation.Stretch
	for _, t := range r.Instants(window, solution.Own.Events(stretch)...) {
		a := quantity.Accuracy{
			Error: err + m.inherited, Scale: solution.scale(), Shared: solution.accuracy.Shared + m.sharedError + m.inherited,
		}
		for _, disc := range solution.accuracy.Discs {
			if at := disc.At[1] / stretch; at <= t && t < at+disc.Radius/stretch && t < m.eq.Given.Time.Max {
				a.Pollution = pollutionAfterJump
				a.Discs = append(a.Discs, quantity.Disc{At: mesh.Point{disc.At[0]}, Radius: disc.Radius, IsBrief: true})
			}
		}
		rows = append(rows, r.Read(solution.Own.Slice(t, stretch), solution.other.Slice(t, stretch), a))
	}
	return rows
}

// quantities returns those of a step whose window is e, from its result and the solution of the
// other degrees. at is the state at its end.
func (m *stepper) quantities(result, other *step, at *state, e *Evolution) (rows []quantity.Row, err error) {
	s, window := m.solver, result.window
	first, err := result.quantityFields(e.last().Tree())
	if err != nil {
		return nil, err
	}
	second, err := other.quantityFields(e.last().Tree())
	if err != nil {
		return nil, err
	}
	m.algebraicError += m.algebraicTol(window) * at.scale
	a := quantity.Accuracy{
		Error: e.Error + m.inherited, Scale: at.scale, Shared: m.sharedError + m.inherited + min(m.algebraicError, e.Error),
		Pollution: at.pollution(), Discs: at.quantityDiscs(),
	}
	if m.isLeftOut(window) {
		a.Pollution = max(a.Pollution, pollutionAfterJump)
		everywhere := quantity.Disc{At: mesh.Point(s.Domain.Mid()), Radius: s.Domain.Diameter(), IsBrief: true}
		a.Discs = slices.Insert(a.Discs, 0, everywhere)
	}
	for _, t := range s.options.Report.Instants(window) {
		row := s.options.Report.Read(first(t), second(t), a)
		row.T = t
		rows = append(rows, row)
	}
	return rows, nil
}

// quantityFields returns the way to get a step's function at any time. Its fluxes through the boundary
// follow their interpolants through the stages.
func (st *step) quantityFields(tree *mesh.Tree) (at func(t float64) quantity.Field, err error) {
	slab, _ := st.slab(tree, 0)
	stages := make([][]quantity.Wall, st.stages())
	for i := range stages {
		if stages[i], err = st.at(i).boundaryFluxes(st.stage(i), tree.Leaves()); err != nil {
			return nil, err
		}
	}
	return func(t float64) quantity.Field {
		walls := slices.Clone(stages[0])
		for j := range walls {
			w := &walls[j]
			w.Trace, w.Moments = make([]float64, len(w.Trace)), make([]float64, len(w.Moments))
			for i, stage := range stages {
				weight := st.tableau.Lagrange(i, st.window.Ref(t))
				kernel.Axpy(w.Trace, weight, stage[j].Trace)
				kernel.Axpy(w.Moments, weight, stage[j].Moments)
			}
		}
		f := slab.Snapshot(st.window.Ref(t), st.Domain).Field(walls)
		f.T = st.inside(t)
		return f
	}, nil
}
