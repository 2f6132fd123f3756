package vpinn

import (
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// progress is what a model of elements knows of its solve in time, so that this can go on.
type progress struct {
	// Problem is the fingerprint of the data up to the model's end.
	Problem string
	Tol     float64
	// Error is the estimate so far, in the units of u, and At its place and time.
	Error    float64
	At       [3]float64
	Range    storedInterval
	Excluded [][5]float64 // x, y, t, radius and duration
	// Rows is the history of so many quantities, as quantity.Pack has it.
	Quantities int
	Rows       []byte
}

// resumableModel is evolutionModel, with what is needed to go on from its end.
func (j job) resumableModel(e *elements.Evolution) (*Model, error) {
	m := evolutionModel(e, j.eq.Given.Domain)
	if !num.Finite(e.Error+e.Range.Len()) || j.settings.Cells > 0 {
		return m, nil
	}
	fingerprint, err := j.eq.Fingerprint(m.timeCovered().Max, e.Range)
	m.reached = &progress{
		Problem: fingerprint, Tol: j.settings.Tol,
		Error: e.Error, At: [3]float64{e.At[0], e.At[1], e.T}, Range: storedInterval(e.Range),
	}
	for _, n := range e.Excluded {
		m.reached.Excluded = append(m.reached.Excluded, [5]float64{n.At[0], n.At[1], n.T, n.Radius, n.Duration})
	}
	if j.report != nil {
		m.reached.Quantities = len(j.report.Specs)
		m.reached.Rows = quantity.Pack(e.Rows)
	}
	return m, err
}

// canResume reports whether a model is the beginning of this very solve: of the same data, and at least as accurate.
func (j job) canResume(m *Model) (bool, error) {
	if m == nil || m.reached == nil || m.reached.Tol > j.settings.Tol || j.settings.Cells > 0 {
		return false, nil
	}
	given, end := j.eq.Given, m.timeCovered().Max
	if end > given.Time.Max || end <= given.Time.Min {
		return false, nil
	}
	// Only an Identity tells that its history is of these quantities, and only a new window gives their profiles.
	if j.report != nil && (m.reached.Quantities != len(j.report.Specs) || given.Identity == "" || end == given.Time.Max) {
		return false, nil
	}
	fingerprint, err := j.eq.Fingerprint(end, mesh.Interval(m.reached.Range))
	return err == nil && fingerprint == m.reached.Problem, err
}

// evolutionToResume returns that of Settings.Init, or nil if the solve must start afresh.
func (j job) evolutionToResume() (*elements.Evolution, error) {
	m := j.settings.Init
	if ok, err := j.canResume(m); !ok {
		return nil, err
	}
	r := m.reached
	e := &elements.Evolution{Error: r.Error, At: mesh.Point(r.At[:2]), T: r.At[2], Range: mesh.Interval(r.Range)}
	if j.report != nil {
		e.Rows = quantity.Unpack(r.Rows, len(j.report.Specs))
	}
	for _, n := range r.Excluded {
		e.Excluded = append(e.Excluded, elements.Neighbourhood{At: mesh.Point(n[:2]), T: n[2], Radius: n[3], Duration: n[4]})
	}
	for _, w := range m.Windows {
		window := elements.Window{Time: w.Time, Stretch: w.Stretch, Slab: w.slab}
		if p := w.Plane; p != nil {
			cells := p.Space.Inner.(*trial.Piecewise)
			window.Plane = &elements.Function{Space: cells, Theta: p.Theta, Offset: p.Space.Offset, Domain: p.Domain}
		}
		e.Windows = append(e.Windows, window)
	}
	return e, nil
}
