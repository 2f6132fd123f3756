package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// rows holds the lines of a summary, each a name and a text.
type rows [][]string

func (t *rows) add(name, format string, args ...any) {
	*t = append(*t, []string{name, fmt.Sprintf(format, args...)})
}

// summary returns the table that solve and fit print. It has most of the record.
func summary(problem *vpinn.Problem, r *vpinn.Result) table.Table {
	var t rows
	t.addRun(problem, r)
	if r.Errors != nil {
		t.addErrors(r.Errors)
	}
	t.addAssessment(r)
	t.addFit(r)
	t.addQuantities(problem.Report, r)
	t.add("verdict", "%s", r.Verdict)
	return table.Table{Rows: t}
}

// addRun adds the settings, the size and the cost.
func (t *rows) addRun(problem *vpinn.Problem, r *vpinn.Result) {
	t.add("case", "%s", r.Case)
	t.add("eps", "%g", r.Eps)
	t.add("trial", "%s", r.Trial)
	t.add("form", "%s", r.Form)
	t.add("tau", "%s", r.Tau)
	t.add("bc", "%s", r.BC)
	t.add("optimizer", "%s", r.Optimizer)
	t.add("seed", "%d", r.Seed)
	if r.IsUnsteady() {
		t.add("time", "%s", timeReached(r, problem.Time.Max))
		t.add("windows", "%d", r.WindowCount)
	}
	t.add("params", "%d", r.Params)
	if r.CellCount > 0 {
		t.add("cells", "%d", r.CellCount)
	}
	if r.Degree > 0 {
		t.add("degree", "up to %d", r.Degree)
	}
	t.add("iterations", "%d", r.Iterations)
	t.add("seconds", "%.2f", r.Seconds)
	t.add("loss", "%.2e", r.Loss)
	t.add("stop", "%s", r.Stop)
	t.add("min, max", "%.6g, %.6g", r.Min, r.Max)
}

func (t *rows) addErrors(e *vpinn.Errors) {
	t.add("rel_l2", "%.2e", e.RelL2)
	t.add("rel_h1", "%.2e", e.RelH1)
	if e.RelLayer != nil {
		t.add("rel_layer", "%.2e", *e.RelLayer)
	}
	t.add("max error", "%.2e", e.Max)
	t.add("rel_max", "%.2e", e.RelMax)
	t.add("grid_rms", "%.2e", e.GridRMS)
	t.add("bc_max", "%.2e", e.BCMax)
	t.add("residual_rms", "%.2e", e.ResidualRMS)
}

// addAssessment adds the bound, or why there is none, and the estimate.
func (t *rows) addAssessment(r *vpinn.Result) {
	switch {
	case r.Bound != nil:
		t.add("bound", "%.2e on the L2 error (%s)", r.Bound.L2, r.Bound.Theorem)
	case r.IsUnsteady():
		t.add("bound", "none applies to a problem with time")
	default:
		t.add("bound", "none applies")
		for _, b := range r.Bounds {
			t.add("", "%s: %s", b.Theorem, b.Fails)
		}
	}
	t.add("estimate", "%.2e of the largest |u|, worst at %s", r.Estimate, place(r, r.WorstAt))
	for _, disc := range r.Excluded {
		t.add("", "leaves out %s", leftOut(r, disc))
	}
}

func (t *rows) addFit(r *vpinn.Result) {
	for _, name := range slices.Sorted(maps.Keys(r.Fit)) {
		switch f := r.Fit[name]; {
		case math.IsInf(f.StdErr, 1):
			t.add("fit "+name, "not determined (the search ended at %.3g): %s", f.Value, f.Note)
		case f.Note != "":
			t.add("fit "+name, "%s; %s", withError(f.Value, f.StdErr), f.Note)
		default:
			t.add("fit "+name, "%s", withError(f.Value, f.StdErr))
		}
	}
	if m := r.Misfit; m != nil {
		text := fmt.Sprintf("%.2e in the root mean square of %d values, and at most %.2e", m.RMS, m.Count, m.Max)
		if m.ReducedChi2 != nil {
			text += fmt.Sprintf("; reduced χ² %.3g", *m.ReducedChi2)
		}
		t.add("misfit", "%s", text)
	}
}

func (t *rows) addQuantities(report []vpinn.Quantity, r *vpinn.Result) {
	for _, q := range report {
		reading := r.Quantities[q.Name]
		text := cmp.Or(reading.Note, withError(reading.Value, reading.Estimate))
		if r.Profiles[q.Name] != nil {
			text += ", the mean along the cut"
		}
		t.add(q.Name, "%s", text)
	}
}

// withError writes a value down to the second digit of its error.
func withError(value, err float64) string {
	const fewest, most = 2, 15 // significant digits; float64 holds no more for sure
	digits := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(err)) + 2
	if math.IsNaN(digits) { // both are zero, say
		digits = fewest
	}
	return fmt.Sprintf("%.*g ± %.1e", int(min(max(digits, fewest), most)), value, err)
}

func timeReached(r *vpinn.Result, end float64) string {
	text := fmt.Sprintf("from t = %.11g to %.11g", r.Time.Min, r.Time.Max)
	if r.Time.Max < end {
		text += fmt.Sprintf(", short of the end at %.11g", end)
	}
	return text
}

// leftOut describes a neighbourhood that the estimate does not cover.
func leftOut(r *vpinn.Result, disc vpinn.Disc) string {
	if !r.IsUnsteady() {
		return fmt.Sprintf("the points within %.3g of %s", disc.Radius, point(disc.Centre))
	}
	last := len(disc.Centre) - 1
	t := disc.Centre[last]
	from, to := max(t-disc.Duration, r.Time.Min), min(t+disc.Duration, r.Time.Max)
	rounding := 4 * r.Time.Spacing() // of t ± Duration
	fromStart, toEnd := from <= r.Time.Min+rounding, to >= r.Time.Max-rounding
	everywhere := disc.Radius >= r.Domain[:last].Diameter()
	where := fmt.Sprintf("the points within %.3g of %s", disc.Radius, place(r, disc.Centre[:last]))
	switch {
	case everywhere && fromStart:
		return fmt.Sprintf("the whole domain for a time of %.3g after the rough start", to-from)
	case everywhere:
		return fmt.Sprintf("the whole domain for a time of %.3g after the sudden change at t = %.11g", to-from, from)
	case fromStart && toEnd:
		return where + " at all times"
	}
	return fmt.Sprintf("%s, within a time of %.3g of t = %.11g", where, disc.Duration, t)
}

// place is point, with the names of the coordinates if there is time.
func place(r *vpinn.Result, coordinates []float64) string {
	switch {
	case !r.IsUnsteady():
		return point(coordinates)
	case len(coordinates) == 1:
		return fmt.Sprintf("x = %.11g", coordinates[0])
	}
	return "(" + strings.Join(r.Axes()[:len(coordinates)], ", ") + ") = " + point(coordinates)
}

// point writes coordinates with enough digits to tell a point in a thin layer from the wall.
func point(coordinates []float64) string {
	var parts []string
	for _, v := range coordinates {
		parts = append(parts, fmt.Sprintf("%.11g", v))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
