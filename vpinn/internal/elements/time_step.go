package elements

import (
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/radau"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// timeStages is the number of stages of the solution that steers the steps and the mesh. That of
// the check has checkDegrees more.
const timeStages = 6

// tableaus holds those two, by how far the degrees are raised.
var tableaus = [...]func() *radau.Tableau{
	0:            sync.OnceValue(func() *radau.Tableau { return radau.New(timeStages) }),
	checkDegrees: sync.OnceValue(func() *radau.Tableau { return radau.New(timeStages + checkDegrees) }),
}

// step is a system with a solution on one window of time, by Radau collocation. The system has the
// factors of γM + A, with the mass matrix M and its equation's Shift as γ.
type step struct {
	*system
	tableau *radau.Tableau
	window  mesh.Interval
	start   field
	changes []field // from the start, by stage

	startValues mesh.Interval // about the range of u at the start
	leftOver    float64       // the error, beyond rounding, that the last correction left in its own equations
	aliased     []float64     // by cell, the error from data that even the check's stages do not resolve; it may be nil
	magnifiable field         // see magnifiableChange
	stalled     float64       // the last correction, if they stopped shrinking
}

// newStep returns the step, with its degrees raised by extra, in which u stays at one of the cells' states.
func (sys *system) newStep(window mesh.Interval, extra, which int) *step {
	st := &step{system: sys, tableau: tableaus[extra](), window: window, start: sys.newField()}
	sys.each(func(i int, e *element, s *scratch) {
		c := sys.cells[i]
		copy(sys.cellOf(st.start, i), sys.project(c, c.state(which), e.modes(), s).Data)
	})
	sys.meanTraces(st.start)
	for range st.stages() {
		st.changes = append(st.changes, sys.newField())
	}
	return st
}

func (st *step) stages() int { return len(st.tableau.Nodes) }

// at returns the system with the equation of a stage's instant. The last is just before the
// window's end, where the data may switch.
func (st *step) at(stage int) *system {
	t := min(st.window.At(st.tableau.Nodes[stage]), equation.Before(st.window.Max, st.Given.Time))
	return st.withEquation(st.At(t))
}

// inside returns the time nearest to t at which the data is that of the window.
func (st *step) inside(t float64) float64 {
	return min(max(t, equation.After(st.window.Min, st.Given.Time)), equation.Before(st.window.Max, st.Given.Time))
}

// stage returns u at a stage.
func (st *step) stage(i int) field { return st.start.plus(1, st.changes[i]) }

// end returns u at the end of the window, which is the last stage.
func (st *step) end() field { return st.stage(st.stages() - 1) }

// ends returns the same as a polynomial on each cell.
func (st *step) ends() []*polynomial {
	end, all := st.end(), make([]*polynomial, len(st.cells))
	for i, c := range st.cells {
		all[i] = &polynomial{c.Box, clone(st.elements[i].view(st.cellOf(end, i)))}
	}
	return all
}

// startFrom sets the changes to those of a step of lower degrees on the same cells.
func (st *step) startFrom(other *step) {
	legendre := other.tableau.Legendre
	weights := kernel.NewMatrix(st.stages(), other.stages())
	kernel.Mul(weights, tabulate(legendre.Rows, st.tableau.Nodes)[0], legendre)
	for stage, change := range st.changes {
		st.each(func(i int, e *element, _ *scratch) {
			for j, known := range other.changes {
				addPolynomial(e.view(st.cellOf(change, i)), weights.At(stage, j), other.elements[i].view(other.cellOf(known, i)))
			}
		})
		st.meanTraces(change)
	}
}

// modes returns u on cell i, with a row for each Legendre polynomial in time.
func (st *step) modes(i int, s *scratch) matrix {
	start := st.cellOf(st.start, i)
	changes, modes := s.matrix(st.stages(), len(start)), s.matrix(st.stages()+1, len(start))
	for j, change := range st.changes {
		copy(changes.Row(j), st.cellOf(change, i))
	}
	kernel.Mul(modes, st.tableau.Legendre, changes)
	kernel.Axpy(modes.Row(0), 1, start)
	return modes
}

// timeError returns the largest error that the last coefficients in time indicate, as far as it is felt outside the discs.
func (st *step) timeError(singularities []Singularity) float64 {
	errs := make([]float64, len(st.elements))
	st.each(func(i int, e *element, s *scratch) {
		err, _ := hp.Extrapolate(modeSums(st.modes(i, s), s)[0])
		errs[i] = err * shareOutsideDiscs(e.cell.Corners(), singularities)
	})
	return num.Largest(errs)
}

// stageState returns the state at a stage, with the data of that instant searched, and without indicators.
func (st *step) stageState(stage int) (*state, error) {
	at := &state{system: st.at(stage), u: st.stage(stage)}
	if !st.isAutonomous() {
		if err := at.searchData(at.u, func(int, *scratch) bool { return true }); err != nil {
			return nil, err
		}
	}
	at.measure()
	return at, nil
}

// checkPoles is poleBetween for the end of a step. That is seen from the initial data, since the start of the
// step may have slipped past the pole by a change of the mesh. A pole that can move is seen from that start.
func (st *step) checkPoles() error {
	if st.IsLinear {
		return nil
	}
	known := func(end extreme, term law.Term, at law.State) float64 {
		if !term.UsesT() {
			return st.Given.Initial(at.X, at.Y)
		}
		return st.offset + interpolate(st.elements[end.element].view(st.cellOf(st.start, end.element)), end.xi)
	}
	return st.at(st.stages()-1).poleFrom(known, st.end())
}
