package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/krylov"
)

// The stages of a step are coupled through the mass matrix M. With the factors of γM + A and
// W = (γM + A)⁻¹M, their corrections solve
//
//	Δᵢ + Σⱼ Zᵢⱼ WΔⱼ = Bᵢ,  Z = Slopes/length − γ,
//
// where the defect Bᵢ is (γM + A)⁻¹ times the residual of stage i. Package krylov solves that, so a step takes one
// factorisation. If A is not the operator of every stage, the corrections are repeated, as a simplified Newton method.

// stepGoal says how accurately the equations of a step are to be solved.
type stepGoal struct {
	tol      float64 // relative to scale, or to the first defect if that is larger
	scale    float64 // of u
	rounding float64 // the least error that can be asked for
	stall    float64 // the size up to which corrections that no longer shrink are accepted
	isExact  bool    // each correction is to be found to rounding
}

// inexact is the share of a correction to which it is found, while more are to come. No change is
// too small for that, as it may grow.
const inexact = 0.02

// solve corrects the changes until they meet a goal. isStill says that they are zero.
func (st *step) solve(goal stepGoal, isStill bool) error {
	const (
		mostCorrections = 12
		slowest         = 0.7 // contraction, from the third correction on
		overCoordinates = 10  // the error that is allowed in the values, over that in each coordinate of the Krylov space
	)
	stages := st.stageSystem()
	before := math.Inf(1)
	for n := range mostCorrections {
		defects, size, err := st.defects(isStill && n == 0)
		if err != nil || size == 0 {
			return err
		}
		if n == 0 {
			goal.scale = max(goal.scale, size)
		}
		accuracy, wanted := max(goal.tol*goal.scale, goal.rounding), inexact*size
		if st.hasFixedOperator() { // no more corrections are to come
			wanted = min(wanted, accuracy)
		}
		if goal.isExact {
			wanted = min(wanted, goal.rounding)
		}
		corrections, leftOver, converged := stages.Solve(defects, wanted)
		if !converged {
			if size <= accuracy {
				return nil
			}
			return errDiverged
		}
		st.leftOver = overCoordinates * max(leftOver-goal.rounding, 0)
		change := st.apply(corrections)
		stalls := n > 1 && !(change < slowest*before)
		switch {
		case st.errorAfter(n, change, before) <= overCoordinates*accuracy:
			return nil
		case stalls && change <= goal.stall:
			st.stalled = change
			return nil
		case stalls || math.IsNaN(change):
			return errDiverged
		}
		before = change
	}
	return errDiverged
}

// errorAfter returns the error that correction n, counted from 0, is expected to leave, given its
// size and that of the one before.
func (st *step) errorAfter(n int, size, before float64) float64 {
	switch {
	case n > 0:
		return size * min(max(size/before, inexact), 1)
	case st.hasFixedOperator(): // the factors are those of the equation itself
		return size * st.noise()
	}
	return size
}

// apply adds corrections to the changes, and returns the largest.
func (st *step) apply(corrections []field) (largest float64) {
	for i, correction := range corrections {
		st.changes[i].AddScaled(1, correction)
		largest = max(largest, st.largest(correction))
	}
	return largest
}

// stageSystem returns the equations of the corrections.
func (st *step) stageSystem() krylov.System[field] {
	const noise = 1e-14 // of the norm of W, which is about 1/γ
	q := st.stages()
	z := kernel.NewMatrix(q, q)
	for i := range q {
		kernel.Axpy(z.Row(i), 1/st.window.Len(), st.tableau.Slopes.Row(i))
		z.Row(i)[i] -= st.Shift
	}
	return krylov.System[field]{Z: z, W: st.resolvent, Noise: noise / st.Shift, Zero: st.newField, Threads: st.threads}
}

// resolvent returns Wf.
func (sys *system) resolvent(f field) field {
	return sys.solveFor(func(i int, onCell, _ []float64, s *scratch) {
		sys.elements[i].addMass(onCell, sys.cellOf(f, i), s)
	})
}

// isAutonomous reports whether all the elements hold the very equation of every stage.
func (st *step) isAutonomous() bool { return st.IsLinear && !st.UsesT && !st.isNearby }

// keepsForm reports whether one element does.
func (st *step) keepsForm(e *element) bool {
	if st.isAutonomous() {
		return true
	}
	hasCondition := func(f face) bool { return f.boundary != nil }
	return st.IsLinear && !st.TermsUseT && !st.isNearby && !slices.ContainsFunc(e.faces, hasCondition)
}

// hasFixedOperator reports whether the stages differ from the elements in their data at most.
func (st *step) hasFixedOperator() bool { return st.IsLinear && !st.OperatorUsesT && !st.isNearby }

// defects returns that of each stage, and the largest of their norms. If the changes are zero, as isStill says, the
// stages differ only where the data does. If no data depends on t, one then stands for all.
func (st *step) defects(isStill bool) (defects []field, size float64, err error) {
	count := st.stages()
	if isStill && !st.UsesT {
		count = 1
	}
	systems := make([]*system, count)
	for stage := range count {
		systems[stage] = st.at(stage)
		defects = append(defects, st.newField())
	}
	errs := make([]error, len(st.elements))
	st.solveForAll(defects, func(i int, s *scratch) { errs[i] = st.reduceResiduals(defects, systems, i, isStill, s) })
	if !st.isAutonomous() {
		for _, e := range st.elements {
			st.work += float64(count) * formWork(e.size())
		}
	}
	for _, defect := range defects {
		size = max(size, defect.norm())
	}
	return defects, size, cmp.Or(errs...)
}

// reduceResiduals sets the parts of element i in some fields to its reduced residual at each
// stage, which has one of the systems.
func (st *step) reduceResiduals(fields []field, systems []*system, i int, isStill bool, s *scratch) error {
	e, mark := st.elements[i], s.mark()
	areEqual := isStill && st.keepsForm(e)
	for stage, sys := range systems {
		onCell, onTraces := st.of(fields[stage], i)
		if stage > 0 && areEqual {
			first, firstTraces := st.of(fields[0], i)
			copy(onCell, first)
			copy(onTraces, firstTraces)
			continue
		}
		if err := st.residual(sys, stage, i, onCell, onTraces, s); err != nil {
			return err
		}
		e.reduce(onCell, onTraces, s)
		s.release(mark)
	}
	return nil
}

// residual sets that of element i at a stage, which has the system sys.
func (st *step) residual(sys *system, stage, i int, onCell, onTraces []float64, s *scratch) (err error) {
	start, startTraces := st.of(st.start, i)
	change, changeTraces := st.of(st.changes[stage], i)
	u, traces := s.plus(len(start), start, 1, change), s.plus(len(startTraces), startTraces, 1, changeTraces)
	form := st.elements[i]
	if !st.keepsForm(form) {
		if form, err = sys.formAbout(i, u, false, s); err != nil {
			return err
		}
	}
	form.residual(onCell, onTraces, u, traces, s)
	inertia := s.vector(len(u)) // γu − ∂u/∂t, since the forms have γ added to c
	kernel.Axpy(inertia, st.Shift, u)
	for j, change := range st.changes {
		kernel.Axpy(inertia, -st.tableau.Slopes.At(stage, j)/st.window.Len(), st.cellOf(change, i))
	}
	form.addMass(onCell, inertia, s)
	return nil
}
