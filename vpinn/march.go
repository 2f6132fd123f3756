package vpinn

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// progress is what a model of elements knows of its solve in time, so that this can go on.
type progress struct {
	// Problem is the fingerprint of the data up to the model's end.
	Problem string  `json:"problem"`
	Tol     float64 `json:"tol"`
	// Error is the estimate so far, in the units of u, and At its place and time.
	Error    float64        `json:"error"`
	At       [3]float64     `json:"at"`
	Range    storedInterval `json:"range"`
	Excluded [][5]float64   `json:"excluded,omitempty"` // x, y, t, radius and duration
	// Rows is the history of so many quantities, as quantity.Pack has it.
	Quantities int    `json:"quantities,omitempty"`
	Rows       []byte `json:"rows,omitempty"`
}

// march is the engine of elements in time.
func march(j *job) (*Result, measure, error) {
	s := j.settings
	options := elements.MarchOptions{Options: j.elementsOptions(), Unlimited: s.MaxTime > 0 || s.Iters > 0, Progress: j.endWindow}
	var err error
	if options.From, err = j.evolutionToGoOn(); err != nil {
		return nil, nil, err
	}
	e, err := elements.March(j.ctx, j.eq, options, s.Tol)
	if err == nil && options.From != nil && e.Stop == elements.StopStalled { // the problem may have magnified the error of that model
		var afresh *elements.Evolution
		options.From = nil
		if afresh, err = elements.March(j.ctx, j.eq, options, s.Tol); err == nil && afresh.Why == "" && (e.Why != "" || afresh.Error < e.Error) {
			e = afresh
		}
	}
	if err == nil && s.Cells == 0 && (j.eq.Given.JumpsInU || e.Band > 0) {
		e, err = j.confirm(e, options)
	}
	if err != nil {
		return nil, nil, err
	}
	res := &Result{Record: Record{
		Optimizer: "none", BC: "penalty", Degree: e.Degree, Tests: e.Degree + 1, Quad: elements.Points(e.Degree),
		Iterations: len(j.history), Loss: e.Indicator * e.Indicator, Stop: e.Stop,
	}}
	if res.Model, err = j.marchedModel(e); err != nil {
		return nil, nil, err
	}
	res.setCells(e)
	j.checking, res.rows = j.checking+e.Checking, e.Rows
	for k := 0; k < len(j.nearby) && e.Why == ""; k++ {
		shadow := new(elements.Evolution)
		for _, w := range e.Windows {
			shadow.Windows = append(shadow.Windows, w.Shadows[k])
		}
		res.shadows = append(res.shadows, modelOf(shadow, j.eq.Given.Domain))
	}
	res.Assessment = assessEvolution(j.eq, e, s.Tol)
	if s.Cells > 0 && e.Why == "" { // the mesh may be far too coarse for two degrees to tell the error
		checking := time.Now()
		reference := &timeReference{eq: j.eq, threads: s.Threads, isElements: true}
		if e, err = reference.check(j.ctx, res.Model.on(s.Threads)); err != nil {
			return nil, nil, err
		}
		j.checking += time.Since(checking)
		res.Assessment = assessEvolution(j.eq, e, s.Tol)
	}
	if res.Verdict == Failed && e.Why == "" {
		res.Advice += " " + j.elementsRemedy(&elements.Solution{Stop: res.Stop})
	}
	j.describe(res)
	return res, func(p *Problem) (*Errors, error) { return measureInTime(p, j.eq, res, nil, s.Threads) }, nil
}

// confirm solves again more strictly, until two evolutions agree. Where a term jumps in u, the tangent does
// not show how much an error grows as u passes there, so the estimate of one solve is not enough.
// In a band that holds u up, the error of a step counts against the band's width. A plane weighs its own.
func (j *job) confirm(e *elements.Evolution, options elements.MarchOptions) (*elements.Evolution, error) {
	const stricter, finest, mostSolves, slack = 1.0 / 30, 1e-12, 3, 10 // the last for the rough widths of bands
	options.From = nil
	forBand := func() float64 { return max(j.settings.Tol*e.Band/e.Range.Len(), finest) }
	hasBand := func() bool { return e.Band > 0 && j.eq.IsStepped() }
	for n, tol := 0, j.settings.Tol; n < mostSolves && e.Why == "" && (n == 0 || e.Relative() > j.settings.Tol || hasBand() && slack*forBand() < tol); n++ {
		if tol *= stricter; hasBand() {
			tol = max(min(tol, forBand()), finest)
		}
		finer, err := elements.March(j.ctx, j.eq, options, tol)
		if err != nil || finer.Why != "" && n > 0 {
			return e, err
		}
		if j.ctx.Err() != nil { // it is no stricter than the one before
			if n == 0 {
				e.Why = "A term is abrupt in u, so the estimate needs a second solve, and that was cut short. Allow more max-time."
			}
			return e, nil
		}
		if finer.Why == "" {
			reference := &timeReference{eq: j.eq, threads: j.settings.Threads, evolution: finer, isElements: true}
			if apart := reference.distance(modelOf(e, j.eq.Given.Domain).on(j.settings.Threads)); apart.Error > finer.Error {
				finer = apart
				quantity.Widen(finer.Rows, e.Rows)
			}
			if finer.Stop = elements.StopStalled; finer.Relative() <= j.settings.Tol {
				finer.Stop = elements.StopTolerance
			}
		}
		e = finer
	}
	return e, nil
}

// modelOf returns the windows of an evolution on a domain in space as a model.
func modelOf(e *elements.Evolution, space mesh.Box) *Model {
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

// marchedModel is modelOf, with what is needed to go on.
func (j *job) marchedModel(e *elements.Evolution) (m *Model, err error) {
	m = modelOf(e, j.eq.Given.Domain)
	if s := j.settings; !num.Finite(e.Error+e.Range.Len()) || s.Cells > 0 {
		return m, nil
	}
	m.reached = &progress{Tol: j.settings.Tol, Error: e.Error, At: [3]float64{e.At[0], e.At[1], e.T}, Range: storedInterval(e.Range)}
	for _, n := range e.Excluded {
		m.reached.Excluded = append(m.reached.Excluded, [5]float64{n.At[0], n.At[1], n.T, n.Radius, n.Duration})
	}
	if j.report != nil {
		m.reached.Quantities, m.reached.Rows = len(j.report.Specs), quantity.Pack(e.Rows)
	}
	m.reached.Problem, err = j.eq.Fingerprint(m.Domain[len(m.Domain)-1].Max, e.Range)
	return m, err
}

// evolutionToGoOn returns that of Settings.Init, if it is the beginning of this very solve. Otherwise the solve starts afresh.
func (j *job) evolutionToGoOn() (*elements.Evolution, error) {
	m, s := j.settings.Init, j.settings
	if m == nil || m.reached == nil || m.reached.Tol > s.Tol || s.Cells > 0 {
		return nil, nil
	}
	r, end := m.reached, m.Domain[len(m.Domain)-1].Max
	if end > j.eq.Given.Time.Max || end <= j.eq.Given.Time.Min {
		return nil, nil
	}
	if fingerprint, err := j.eq.Fingerprint(end, mesh.Interval(r.Range)); fingerprint != r.Problem || err != nil {
		return nil, err
	}
	e := &elements.Evolution{Error: r.Error, At: mesh.Point(r.At[:2]), T: r.At[2], Range: mesh.Interval(r.Range)}
	if j.report != nil { // only an Identity tells that its history is of these quantities, and only a new window gives their profiles
		if e.Rows = quantity.Unpack(r.Rows, len(j.report.Specs)); r.Quantities != len(j.report.Specs) || j.eq.Given.Identity == "" || end == j.eq.Given.Time.Max {
			return nil, nil
		}
	}
	for _, n := range r.Excluded {
		e.Excluded = append(e.Excluded, elements.Neighbourhood{At: mesh.Point(n[:2]), T: n[2], Radius: n[3], Duration: n[4]})
	}
	for _, w := range m.Windows {
		window := elements.Window{Time: w.Time, Stretch: w.Stretch, Slab: w.slab}
		if p := w.Plane; p != nil {
			window.Plane = &elements.Function{Space: p.Space.Inner.(*trial.Piecewise), Theta: p.Theta, Offset: p.Space.Offset, Domain: p.Domain}
		}
		e.Windows = append(e.Windows, window)
	}
	return e, nil
}

// endWindow records a window as a step.
func (j *job) endWindow(e *elements.Evolution) error {
	last := e.Windows[len(e.Windows)-1]
	j.record(Step{Params: len(last.Theta()), Loss: e.Indicator * e.Indicator, Estimate: overSize(e), Time: &last.Time.Max})
	return j.checkpoint(func() (*Model, error) { return j.marchedModel(e) })
}

func overSize(e *elements.Evolution) float64 {
	return num.Relative(e.Error, max(-e.Range.Min, e.Range.Max, 0))
}

// setCells sets the mesh and the lattices of an evolution.
func (r *Result) setCells(e *elements.Evolution) {
	shown, end := r.Windows, r.Domain[len(r.Domain)-1].Max
	for i, w := range e.Windows {
		r.CellCount += len(w.Tree().Leaves())
		if w.Slab == nil {
			r.Mesh = append(r.Mesh, r.Windows[i].inTime(w.Tree().Cells())...)
		} else if i == len(e.Windows)-1 {
			r.Mesh, shown = w.Tree().Cells(), r.Windows[i:]
		}
	}
	r.Lattices = func() (all []mesh.Lattice) {
		for _, w := range shown {
			all = append(all, w.latticesAt(end, r.Domain[:2])...)
		}
		return all
	}
}

// Snapshot returns the solution at a time as a steady result, with the cells that it then has and the
// record of the whole solve, if there are two axes of space. Otherwise it returns nil.
func (r *Result) Snapshot(t float64) *Result {
	m := r.Model.Snapshot(t)
	if m == nil {
		return nil
	}
	if r.prisms != nil {
		cells := r.prisms.At(t)
		return &Result{Record: r.Record, Model: m, History: r.History, Mesh: cells, Lattices: func() []mesh.Lattice { return latticesOn(cells, m.Domain) }}
	}
	space := m.Space.Inner.(*trial.Piecewise)
	return &Result{Record: r.Record, Model: m, History: r.History, Mesh: space.Tree().Cells(), Lattices: space.Lattices}
}

// assessEvolution gives the verdict on the error of an evolution.
func assessEvolution(eq *equation.Equation, e *elements.Evolution, tol float64) Assessment {
	space := eq.Given.Domain
	a := Assessment{Estimate: overSize(e), relative: e.Relative(), Verdict: verdictOn(e.Relative(), tol), Excluded: discsOf(e, len(space)), Advice: e.Why}
	a.WorstAt = append(slices.Clone(e.At[:len(space)]), e.T)
	if e.Range.Len() >= 0 {
		a.Min, a.Max = num.Clamp(e.Range.Min), num.Clamp(e.Range.Max)
	}
	for _, b := range estimate.UnsteadyBounds() {
		a.Bounds = append(a.Bounds, Bound(b))
	}
	switch {
	case e.Why != "":
		a.Verdict, a.relative = Failed, math.Inf(1)
	case math.IsInf(e.Error, 1):
		a.Advice = notFinite
	case a.Verdict == Failed && eq.IsStepped():
		a.Advice = "The error is largest near " + eq.At(e.T).Place(e.At[0], e.At[1]) + "."
	case a.Verdict == Failed:
		a.Advice = "The error is largest near " + eq.Place(e.At[0], eq.Stretch*e.T) + "."
	}
	return a
}
