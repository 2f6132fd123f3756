package vpinn

import (
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// marchElements is the engine of elements in time.
func marchElements(j job) (*outcome, error) {
	s, space := &j.settings, j.eq.Given.Domain
	stepsBefore := len(j.log.history)
	e, err := j.march()
	if err != nil {
		return nil, err
	}
	j.log.checking += e.Checking
	res := &Result{Record: elementsRecord(e.Degree, len(j.log.history)-stepsBefore, e.Indicator, e.Stop)}
	if res.Model, err = j.resumableModel(e); err != nil {
		return nil, err
	}
	res.setCells(e)
	out := &outcome{Result: res, readings: e.Rows}
	out.measure = func(p *Problem) (*Errors, error) { return j.measureInTime(p, res, nil) }
	if e.Why == "" {
		for k := range j.nearby {
			out.nearby = append(out.nearby, nearbyModel(e, k, space))
		}
	}
	checked := e
	if s.Cells > 0 && e.Why == "" { // the mesh may be far too coarse for two degrees to tell the error
		checking := time.Now()
		checked, err = newTimeReference(j.eq, s.Threads).check(j.ctx, checkedFunction{u: res.on(s.Threads), isElements: true})
		if err != nil {
			return nil, err
		}
		j.log.countChecking(checking)
	}
	out.assessInTime(j.eq, checked, s.Tol)
	j.describe(res)
	return out, nil
}

// march goes through the time, from the end of Settings.Init if that is the beginning of this very solve.
func (j job) march() (*elements.Evolution, error) {
	s := &j.settings
	afresh := elements.MarchOptions{Options: j.elementsOptions(), Unlimited: s.MaxTime > 0 || s.Iters > 0, Progress: j.afterWindow}
	options := afresh
	var err error
	if options.From, err = j.evolutionToResume(); err != nil {
		return nil, err
	}
	e, err := elements.March(j.ctx, j.eq, options, s.Tol)
	if err != nil {
		return nil, err
	}
	if options.From != nil && e.Stop == stopStalled { // the problem may have magnified the error of that model
		again, err := elements.March(j.ctx, j.eq, afresh, s.Tol)
		if err != nil {
			return nil, err
		}
		if again.Why == "" && (e.Why != "" || again.Error < e.Error) {
			e = again
		}
	}
	if s.Cells == 0 && (j.eq.Given.JumpsInU || e.Band > 0) {
		return j.confirm(e, afresh)
	}
	return e, nil
}

// afterWindow records a window as a step.
func (j job) afterWindow(e *elements.Evolution) error {
	last := e.Windows[len(e.Windows)-1]
	j.log.record(Step{Params: len(last.Theta()), Loss: e.Indicator * e.Indicator, Estimate: estimateOf(e), Time: &last.Time.Max})
	return j.checkpoint(func() (*Model, error) { return j.resumableModel(e) })
}

// confirm solves again more strictly, until two evolutions agree. Where a term jumps in u, the tangent does
// not show how much an error grows as u passes there, so the estimate of one solve is not enough.
func (j job) confirm(e *elements.Evolution, options elements.MarchOptions) (*elements.Evolution, error) {
	const (
		mostSolves = 3
		stricter   = 1.0 / 30
		bandSlack  = 10 // the width of a band is known only roughly
	)
	asked := j.settings.Tol
	tol := asked
	for n := 0; n < mostSolves && e.Why == ""; n++ {
		forBand, hasBand := j.tolForBand(e)
		resolvesBand := !hasBand || tol <= bandSlack*forBand
		if n > 0 && !(e.Relative() > asked) && resolvesBand {
			break
		}
		tol *= stricter
		if hasBand {
			tol = max(min(tol, forBand), finestBandTol)
		}
		finer, err := elements.March(j.ctx, j.eq, options, tol)
		switch {
		case err != nil:
			return nil, err
		case n > 0 && (finer.Why != "" || j.ctx.Err() != nil): // e has been confirmed once, and finer is no better
			return e, nil
		case j.ctx.Err() != nil:
			e.Stop = training.StopOf(j.ctx)
			e.Why = "A term is abrupt in u, so the estimate needs a second solve, and that was cut short. Allow more time."
			return e, nil
		case finer.Why == "":
			finer = j.withDistanceFrom(finer, e)
		}
		e = finer
	}
	return e, nil
}

const finestBandTol = 1e-12

// tolForBand returns the tolerance of steps in time that pass through a narrow band of u in which a term holds u up.
// Their error counts against the band's width, and not against the range of u. A plane of x and t sees to that itself.
func (j job) tolForBand(e *elements.Evolution) (tol float64, isNeeded bool) {
	return max(j.settings.Tol*e.Band/e.Range.Len(), finestBandTol), e.Band > 0 && j.eq.IsStepped()
}

// withDistanceFrom returns an evolution whose error is at least its distance from a coarser one.
func (j job) withDistanceFrom(finer, coarser *elements.Evolution) *elements.Evolution {
	threads := j.settings.Threads
	reference := &timeReference{eq: j.eq, threads: threads, evolution: finer}
	apart := reference.distance(checkedFunction{u: evolutionModel(coarser, j.eq.Given.Domain).on(threads), isElements: true})
	if apart.Error > finer.Error {
		finer = apart
		quantity.Widen(finer.Rows, coarser.Rows)
	}
	switch {
	case finer.Relative() <= j.settings.Tol:
		finer.Stop = stopTolerance
	case finer.Stop == stopTolerance:
		finer.Stop = stopStalled
	}
	return finer
}

// evolutionModel returns the windows of an evolution on a domain in space as a model.
func evolutionModel(e *elements.Evolution, space mesh.Box) *Model {
	var windows []Window
	for _, w := range e.Windows {
		window := Window{Time: w.Time, Stretch: w.Stretch, slab: w.Slab}
		if w.Plane != nil {
			window.Plane = elementsModel(*w.Plane)
		}
		windows = append(windows, window)
	}
	return windowsModel(trial.Elements{}.String(), space, windows)
}

// nearbyModel returns the solution of a job's nearby equation k, which an evolution has carried along.
func nearbyModel(e *elements.Evolution, k int, space mesh.Box) *Model {
	var nearby elements.Evolution
	for _, w := range e.Windows {
		nearby.Windows = append(nearby.Windows, w.Nearby[k])
	}
	return evolutionModel(&nearby, space)
}

// setCells sets the mesh and the lattices of an evolution: those of all its planes, or of its last slab.
func (r *Result) setCells(e *elements.Evolution) {
	shown, end := r.Windows, r.timeCovered().Max
	for i, w := range e.Windows {
		r.CellCount += len(w.Tree().Leaves())
		if w.Slab == nil {
			r.Mesh = append(r.Mesh, r.Windows[i].cellsInTime(w.Tree().Cells())...)
		} else if i == len(e.Windows)-1 {
			r.Mesh = w.Tree().Cells()
			shown = r.Windows[i:]
		}
	}
	r.Lattices = func() (all []mesh.Lattice) {
		for _, w := range shown {
			all = append(all, w.latticesAt(end, r.Domain[:2])...)
		}
		return all
	}
}
