package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// step is one solution on one window and one mesh.
type step struct {
	*system
	*radau
	window  mesh.Interval
	start   field
	changes []field // from the start, by stage

	startValues mesh.Interval // about the range of u at the start
	stalled     float64       // the last correction, if they stopped shrinking
}

// newStep returns the step, with its degrees raised by extra, that stays at one of the cells' states.
func (y *system) newStep(window mesh.Interval, extra, which int) *step {
	st := &step{system: y, radau: radaus[extra](), window: window, start: y.newField()}
	y.each(func(i int, e *element, s *scratch) {
		u, _ := y.of(st.start, i)
		copy(u, y.project(y.cells[i], y.cells[i].state(which), [2]int{e.bases[0].modes, e.bases[1].modes}, s).Data)
	})
	y.meanTraces(st.start)
	for range st.nodes {
		st.changes = append(st.changes, y.newField())
	}
	return st
}

// at returns the system with the equation of a stage's instant. The last is just before the window's end.
func (st *step) at(stage int) *system {
	y, p := *st.system, *st.problem
	y.problem, p.Equation = &p, p.At(min(st.window.At(st.nodes[stage]), equation.Before(st.window.Max, p.Given.Time)))
	return &y
}

// stage returns u at a stage.
func (st *step) stage(i int) field {
	u := st.start.clone()
	u.AddScaled(1, st.changes[i])
	return u
}

// isFrozen reports whether the elements hold the very equation of every stage.
func (st *step) isFrozen() bool { return st.IsLinear && !st.UsesT && !st.isNearby }

// hasFixedOperator reports whether the stages differ from the elements in their data at most.
func (st *step) hasFixedOperator() bool { return st.IsLinear && !st.OperatorUsesT && !st.isNearby }

// defects returns (γM + A)⁻¹ times the residual of each stage. If the changes are zero, as isStill says, the
// stages differ only where the data does. Without any such data, one stands for all.
func (st *step) defects(isStill bool) ([]field, error) {
	count := len(st.nodes)
	if isStill && !st.UsesT {
		count = 1
	}
	systems, defects, errs := make([]*system, count), make([]field, count), make([]error, len(st.elements))
	for stage := range count {
		systems[stage], defects[stage] = st.at(stage), st.newField()
	}
	st.solveForAll(defects, func(i int, s *scratch) {
		e, isSame := st.elements[i], isStill && st.keepsForm(st.elements[i])
		for stage, mark := 0, s.mark(); stage < count && errs[i] == nil; stage++ {
			onCell, onTraces := st.of(defects[stage], i)
			if first, firstTraces := st.of(defects[0], i); stage > 0 && isSame {
				copy(onCell, first)
				copy(onTraces, firstTraces)
			} else if errs[i] = st.residual(systems[stage], stage, i, onCell, onTraces, s); errs[i] == nil {
				e.reduce(onCell, onTraces, s)
			}
			s.release(mark)
		}
	})
	for i := 0; i < len(st.elements) && !st.isFrozen(); i++ {
		st.work += float64(count) * formWork(st.elements[i].size())
	}
	return defects, cmp.Or(errs...)
}

// residual sets that of element i at a stage, which has the system y.
func (st *step) residual(y *system, stage, i int, onCell, onTraces []float64, s *scratch) (err error) {
	start, startTraces := st.of(st.start, i)
	change, changeTraces := st.of(st.changes[stage], i)
	u, traces, form := s.plus(len(start), start, 1, change), s.plus(len(startTraces), startTraces, 1, changeTraces), st.elements[i]
	if !st.keepsForm(form) {
		if form, err = y.formAbout(i, u, false, s); err != nil {
			return err
		}
	}
	form.residual(onCell, onTraces, u, traces, s)
	inertia := s.vector(len(u)) // γu − ∂u/∂t, since the forms have γ added to c
	kernel.Axpy(inertia, st.Shift, u)
	for j := range st.changes {
		change, _ = st.of(st.changes[j], i)
		kernel.Axpy(inertia, -st.slopes.At(stage, j)/st.window.Len(), change)
	}
	form.addMass(onCell, inertia, s)
	return nil
}

// keepsForm reports whether an element holds the very equation of every stage.
func (st *step) keepsForm(e *element) bool {
	return st.isFrozen() || st.IsLinear && !st.TermsUseT && !st.isNearby && !slices.ContainsFunc(e.faces, func(f face) bool { return f.boundary != nil })
}

// accuracy is that to which a step is solved: a share of the scale of u, or of its change if that is larger, and at least its rounding.
// Corrections that no longer shrink are accepted up to the size stall.
type accuracy struct{ share, scale, rounding, stall float64 }

// solve corrects the changes until they are within an accuracy. isStill says that they are zero.
// If the factors are those of the equation itself, one correction is enough.
func (st *step) solve(goal accuracy, isStill bool) error {
	const (
		mostCorrections, slowest = 12, 0.7
		inexact                  = 0.02 // of a correction, while more are to come. No change is too small for that, as it may grow
	)
	q := len(st.nodes)
	z := kernel.NewMatrix(q, q)
	for i := range q {
		kernel.Axpy(z.Row(i), 1/st.window.Len(), st.slopes.Row(i))
		z.Row(i)[i] -= st.Shift
	}
	isExact, before := st.hasFixedOperator(), math.Inf(1)
	for n := range mostCorrections {
		defects, err := st.defects(isStill && n == 0)
		if err != nil {
			return err
		}
		size := 0.0
		for _, defect := range defects {
			size = max(size, defect.norm())
		}
		if size == 0 {
			return nil
		} else if n == 0 {
			goal.scale = max(goal.scale, size)
		}
		accuracy, wanted := max(goal.share*goal.scale, goal.rounding), inexact*size
		if isExact {
			wanted = min(wanted, accuracy)
		}
		corrections, converged := st.solveStages(z, defects, wanted)
		if !converged && size <= accuracy {
			return nil
		} else if !converged {
			return errDiverged
		}
		size = 0
		for i, correction := range corrections {
			st.changes[i].AddScaled(1, correction)
			size = max(size, st.largest(correction))
		}
		left := size * min(max(size/before, inexact), 1) // foreseen for the next
		if n == 0 {
			left = size
		}
		if isExact && n == 0 {
			left = size * st.noise()
		}
		switch stalls := !(size < slowest*before) && n > 1; {
		case left <= 10*accuracy:
			return nil
		case stalls && size <= goal.stall:
			st.stalled = size
			return nil
		case stalls || math.IsNaN(size):
			return errDiverged
		}
		before = size
	}
	return errDiverged
}

// follow sets the changes to those of a step of lower degrees on the same cells.
func (st *step) follow(other *step) {
	weights := kernel.NewMatrix(len(st.nodes), len(other.nodes))
	kernel.Mul(weights, tabulate(other.legendre.Rows, st.nodes)[0], other.legendre)
	for stage, change := range st.changes {
		st.each(func(i int, e *element, _ *scratch) {
			u, _ := st.of(change, i)
			for j, known := range other.changes {
				own, _ := other.of(known, i)
				addPolynomial(e.view(u), weights.At(stage, j), other.elements[i].view(own))
			}
		})
		st.meanTraces(change)
	}
}

// addPolynomial adds a multiple of a polynomial to one of no lower degree.
func addPolynomial(dst matrix, factor float64, p matrix) {
	for i := range p.Rows {
		kernel.Axpy(dst.Row(i)[:p.Cols], factor, p.Row(i))
	}
}

// modes returns u on cell i, with a row for each Legendre polynomial in time.
func (st *step) modes(i int, s *scratch) matrix {
	start, _ := st.of(st.start, i)
	changes, modes := s.matrix(len(st.nodes), len(start)), s.matrix(st.legendre.Rows, len(start))
	for j, change := range st.changes {
		u, _ := st.of(change, i)
		copy(changes.Row(j), u)
	}
	kernel.Mul(modes, st.legendre, changes)
	kernel.Axpy(modes.Row(0), 1, start)
	return modes
}

// timeError returns the largest error that the last coefficients in time foretell, as far as it is felt outside the discs.
func (st *step) timeError(jumps []Jump) (largest float64) {
	errs := make([]float64, len(st.elements))
	st.each(func(i int, e *element, s *scratch) {
		sums := modeSums(st.modes(i, s), s)[0]
		errs[i], _ = extrapolate(sums)
		errs[i] *= shareOutsideDiscs(e.cell.Corners(), jumps)
	})
	for _, e := range errs {
		largest = max(largest, e)
	}
	return largest
}

// mayGrow reports whether the terms of some cell could make u grow fast over the step.
func (st *step) mayGrow() bool {
	return slices.ContainsFunc(st.elements, func(e *element) bool { return st.growthRate(e)*st.window.Len() > mostGrowth/4 })
}

// one returns the field that is 1 on the cells.
func (y *system) one() field {
	f := y.newField()
	for _, start := range y.cellStarts[:len(y.elements)] {
		f.cells[start] = 1
	}
	return f
}

// examined returns the state at a stage, with the data of that instant searched.
func (st *step) examined(stage int, least float64, singular func(*state) []Jump) (*state, error) {
	at := &state{system: st.at(stage), u: st.stage(stage)}
	if !st.isFrozen() {
		if err := at.examine(at.u, func(int, *scratch) bool { return true }); err != nil {
			return nil, err
		}
	}
	at.measure()
	at.singularities = append(at.system.dataJumps(at.elements, least), singular(at)...)
	at.indicators = at.system.indicators(at.u, true, at.singularities)
	return at, nil
}
