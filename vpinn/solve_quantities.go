package vpinn

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// withQuantities returns the engine that goes on with another, ever more strictly, until the quantities
// of the job's report are within the tolerance too.
func withQuantities(solve engine) engine {
	const mostPasses = 5
	return func(j job) (*outcome, error) {
		reader := &quantityReader{tol: j.settings.Tol}
		var best *outcome
		pass, steps, stop := j, 0, ""
		for n := 0; n < mostPasses && stop == ""; n++ {
			latest, err := reader.solveAndRead(solve, pass)
			if err != nil {
				return nil, err
			}
			steps += latest.Iterations
			gains := best == nil || latest.gainsOn(best)
			if best != nil {
				latest.Crossings = best.Crossings // only a solve from the start knows the curves that its patches follow
			}
			if best == nil || (gains || latest.worstError() < best.worstError()) && latest.covers(j.eq) {
				best = latest
			}
			quantityError, _ := worstQuantity(latest.readings)
			pass.settings.Tol = stricterTol(pass.settings.Tol, latest.relative, quantityError/j.settings.Tol)
			pass.settings.Init = latest.Model
			pass.settings.Iters = max(j.settings.Iters-steps, 0)
			switch {
			case best.worstError() <= j.settings.Tol:
				stop = stopTolerance
			case latest.Stop != stopTolerance && (latest == best || training.IsCutShort(latest.Stop)):
				stop = latest.Stop
			case latest.Stop != stopTolerance: // that is the reason of a function which is discarded
				stop = stopStalled
			case j.settings.Iters > 0 && pass.settings.Iters == 0:
				stop = stopIterations
			case !gains || pass.settings.Tol < finestPassTol || math.IsInf(quantityError, 1):
				stop = stopStalled
			}
		}
		best.Stop = cmp.Or(stop, stopStalled)
		best.Iterations = steps
		j.describe(best.Result)
		return best, nil
	}
}

// finestPassTol is about where rounding takes over.
const finestPassTol = 1e-13

// stricterTol returns the tolerance of the next pass, after one to tol has left u with a relative error and a quantity with
// miss times the error that is allowed. It takes the two errors to fall together, and aims below what is needed.
func stricterTol(tol, reached, miss float64) float64 {
	const (
		safety                     = 0.3
		leastFactor, largestFactor = 1e-3, 0.3
	)
	factor := min(max(safety/miss, leastFactor), largestFactor)
	return min(tol, max(reached, tol*leastFactor)) * factor
}

// gainsOn reports whether an outcome has halved the error of another's worst quantity. It compares
// absolute errors, since a value that is mostly error falls with it.
func (o *outcome) gainsOn(other *outcome) bool {
	_, worst := worstQuantity(other.readings)
	errorIn := func(o *outcome) float64 { return o.readings[len(o.readings)-1].Readings[worst].Estimate }
	return len(o.readings) > 0 && o.relative <= other.relative && errorIn(o) < errorIn(other)/2
}

// worstError returns the largest relative error of u and of its quantities.
func (o *outcome) worstError() float64 {
	relative, _ := worstQuantity(o.readings)
	return max(relative, o.relative)
}

// worstQuantity returns the largest error of a quantity in the last row, over its scale, and which that is.
// A quantity that has decayed is judged by a share of what it has been. One that is infinite has no error.
func worstQuantity(rows []quantity.Row) (relative float64, which int) {
	const ofPast = 1e-3
	if len(rows) == 0 {
		return math.Inf(1), 0
	}
	for i, last := range rows[len(rows)-1].Readings {
		scale := last.Scale
		for _, row := range rows {
			if past := row.Readings[i]; num.Finite(past.Value) && past.Estimate < past.Scale*estimate.FailedAbove {
				scale = max(scale, ofPast*min(past.Scale, math.Abs(past.Value)))
			}
		}
		own := num.Relative(last.Estimate, scale)
		if math.IsNaN(last.Value) {
			own = math.Inf(1)
		}
		if own > relative && !math.IsInf(last.Value, 0) {
			relative, which = own, i
		}
	}
	return relative, which
}

// quantityReader gives outcomes their readings. Elements that adapt read the quantities as they solve.
// Any other function is measured against a reference of such elements.
type quantityReader struct {
	tol       float64  // that the user has asked for
	reference *outcome // nil until it is needed
}

func (r *quantityReader) solveAndRead(solve engine, j job) (*outcome, error) {
	if j.settings.isElements() && j.settings.Cells == 0 {
		return solve(j)
	}
	solving := j
	var cancel func()
	solving.ctx, cancel = withTimeShare(j.ctx, 1, timeToCheck(j.ctx))
	defer cancel()
	out, err := solve(solving)
	if err != nil {
		return nil, err
	}
	defer j.log.countChecking(time.Now())
	return out, r.read(j, out)
}

// read sets the readings of an outcome. The reference is made more accurate until it can tell their errors.
func (r *quantityReader) read(j job, out *outcome) (err error) {
	const finer = 10 // than u, the first reference
	own := out.readings
	wanted := min(estimate.RoughTol, max(out.relative, r.tol)/finer)
	for {
		if r.reference == nil {
			if r.reference, err = solveQuantityReference(j, wanted); err != nil {
				return err
			}
		}
		out.readings = r.compare(j, out, own)
		distance, _ := worstQuantity(out.readings)
		reached, _ := worstQuantity(r.reference.readings)
		wanted = estimate.TolFor(reached, max(distance-reached, r.tol/2))
		if wanted == 0 || r.reference.Stop != stopTolerance || j.ctx.Err() != nil {
			return nil
		}
		r.reference = nil
	}
}

// solveQuantityReference solves a job's equation with elements that adapt, until its quantities are within a tolerance.
func solveQuantityReference(j job, tol float64) (*outcome, error) {
	ctx, cancel := estimate.WithGrace(j.ctx)
	defer cancel()
	eq := j.eq
	if j.settings.isElements() && !eq.IsUnsteady() { // so that both take the same branch
		eq = j.equationFromInit()
	}
	reference := newJob(ctx, adaptiveElements(tol, j.settings.Threads), eq, time.Now())
	reference.report = new(*j.report)
	reference.report.Tol = min(j.report.Tol, tol)
	return withQuantities(reference.engine())(reference)
}

// adaptiveElements returns the settings of a reference.
func adaptiveElements(tol float64, threads int) Settings {
	return (&Settings{Trial: trial.Elements{}, Tol: tol, Threads: threads}).withDefaults()
}

// compare reads an outcome's quantities at the reference's instants. Steps of elements on fixed
// cells have readings of their own, whose fluxes are the conserved ones and so are kept.
func (r *quantityReader) compare(j job, out *outcome, own []quantity.Row) (rows []quantity.Row) {
	const sameInstant = 1e-8 // of the whole time
	if out.covers(j.eq) && !r.reference.covers(j.eq) {
		return nil
	}
	for _, known := range r.reference.readings {
		if out.IsUnsteady() && known.T > out.Time.Max {
			break
		}
		i := slices.IndexFunc(own, func(row quantity.Row) bool { return math.Abs(row.T-known.T) <= sameInstant*out.Time.Len() })
		if own != nil && i < 0 {
			continue
		}
		reference, f := r.reference.fieldAt(known.T), out.fieldAt(known.T)
		f.Tree = cmp.Or(f.Tree, reference.Tree)
		row := j.report.Against(f, reference, known, out.accuracyAt(known.T))
		for k, spec := range j.report.Specs {
			if reading := &row.Readings[k]; own != nil && spec.Kind == quantity.Flux && num.Finite(reading.Value) {
				reading.Value = own[i].Readings[k].Value
				reading.Estimate = known.Readings[k].Estimate + math.Abs(reading.Value-known.Readings[k].Value)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// fieldAt returns the model at a time, which a steady one ignores. Only the field of elements has a Tree.
func (m *Model) fieldAt(t float64) quantity.Field {
	if !m.IsUnsteady() {
		f := quantity.Field{U: trial.Member{Space: m.Space, Theta: m.Theta}, Walls: m.walls, T: t}
		if cells, isElements := m.Space.Inner.(*trial.Piecewise); isElements {
			f.Tree = cells.Tree()
		}
		return f
	}
	if w := m.Windows[m.windowAt(t)]; w.Plane != nil {
		return w.Plane.fieldAt(t).Slice(t, w.Stretch)
	}
	return m.Snapshot(t).fieldAt(t)
}

// accuracyAt returns the error and the scale of a result, and the discs that it leaves out at a time.
func (r *Result) accuracyAt(t float64) quantity.Accuracy {
	const leastRange = 1e-12 // of the size of u; less is rounding
	a := quantity.Accuracy{Error: r.absoluteError(), Scale: max(r.Max-r.Min, leastRange*r.size())}
	for _, disc := range r.Excluded {
		centre := disc.Centre
		if r.IsUnsteady() {
			last := len(centre) - 1
			if math.Abs(t-centre[last]) > disc.Duration {
				continue
			}
			centre = centre[:last]
		}
		var at mesh.Point
		copy(at[:], centre)
		a.Discs = append(a.Discs, quantity.Disc{At: at, Radius: disc.Radius})
	}
	return a
}
