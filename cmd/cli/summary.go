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

// summary lists most of a record.
func summary(problem *vpinn.Problem, r *vpinn.Result) table.Table {
	var t table.Table
	add := func(key, format string, args ...any) {
		t.Rows = append(t.Rows, []string{key, fmt.Sprintf(format, args...)})
	}
	add("case", "%s", r.Case)
	add("eps", "%g", r.Eps)
	add("trial", "%s", r.Trial)
	add("form", "%s", r.Form)
	add("tau", "%s", r.Tau)
	add("bc", "%s", r.BC)
	add("optimizer", "%s", r.Optimizer)
	add("seed", "%d", r.Seed)
	if r.IsUnsteady() {
		add("time", "%s", timeReached(r, problem.Time.Max))
		add("windows", "%d", r.WindowCount)
	}
	add("params", "%d", r.Params)
	if r.CellCount > 0 {
		add("cells", "%d", r.CellCount)
	}
	if r.Degree > 0 {
		add("degree", "up to %d", r.Degree)
	}
	add("iterations", "%d", r.Iterations)
	add("seconds", "%.2f", r.Seconds)
	add("loss", "%.2e", r.Loss)
	add("stop", "%s", r.Stop)
	add("min, max", "%.6g, %.6g", r.Min, r.Max)
	if e := r.Errors; e != nil {
		add("rel_l2", "%.2e", e.RelL2)
		add("rel_h1", "%.2e", e.RelH1)
		if e.RelLayer != nil {
			add("rel_layer", "%.2e", *e.RelLayer)
		}
		add("max error", "%.2e", e.Max)
		add("rel_max", "%.2e", e.RelMax)
		add("grid_rms", "%.2e", e.GridRMS)
		add("bc_max", "%.2e", e.BCMax)
		add("residual_rms", "%.2e", e.ResidualRMS)
	}
	if r.Bound != nil {
		add("bound", "%.2e on the L2 error (%s)", r.Bound.L2, r.Bound.Theorem)
	} else if r.IsUnsteady() {
		add("bound", "none applies to a problem with time")
	} else {
		add("bound", "none applies")
		for _, b := range r.Bounds {
			add("", "%s: %s", b.Theorem, b.Fails)
		}
	}
	add("estimate", "%.2e of the largest |u|, worst at %s", r.Estimate, place(r, r.WorstAt))
	for _, disc := range r.Excluded {
		add("", "leaves out %s", leftOut(r, disc))
	}
	t.Rows = append(t.Rows, answers(problem, r)...)
	add("verdict", "%s", r.Verdict)
	return t
}

// answers returns the rows of a result's fit and quantities.
func answers(problem *vpinn.Problem, r *vpinn.Result) (rows [][]string) {
	for _, name := range slices.Sorted(maps.Keys(r.Fit)) {
		text := withError(r.Fit[name].Value, r.Fit[name].StdErr)
		if note := r.Fit[name].Note; math.IsInf(r.Fit[name].StdErr, 1) {
			text = fmt.Sprintf("not determined (the search ended at %.3g): %s", r.Fit[name].Value, note)
		} else if note != "" {
			text += "; " + note
		}
		rows = append(rows, []string{"fit " + name, text})
	}
	if m := r.Misfit; m != nil {
		text := fmt.Sprintf("%.2e in the root mean square of %d values, and at most %.2e", m.RMS, m.Count, m.Max)
		if m.ReducedChi2 != nil {
			text += fmt.Sprintf("; reduced χ² %.3g", *m.ReducedChi2)
		}
		rows = append(rows, []string{"misfit", text})
	}
	for _, q := range problem.Report {
		reading := r.Quantities[q.Name]
		text := cmp.Or(reading.Note, withError(reading.Value, reading.Estimate))
		if r.Profiles[q.Name] != nil {
			text += ", the mean along the cut"
		}
		rows = append(rows, []string{q.Name, text})
	}
	return rows
}

// withError writes a value down to the second digit of its error.
func withError(value, err float64) string {
	digits := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(err)) + 2
	if math.IsNaN(digits) {
		digits = 2
	}
	return fmt.Sprintf("%.*g ± %.1e", int(min(max(digits, 2), 15)), value, err)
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
	from, to := max(disc.Centre[last]-disc.Duration, r.Time.Min), min(disc.Centre[last]+disc.Duration, r.Time.Max)
	where, rounding := fmt.Sprintf("the points within %.3g of %s", disc.Radius, place(r, disc.Centre[:last])), 4*r.Time.Spacing()
	switch atStart := from <= r.Time.Min+rounding; {
	case disc.Radius >= r.Domain[:last].Diameter() && atStart:
		return fmt.Sprintf("the whole domain for a time of %.3g after the rough start", to-from)
	case disc.Radius >= r.Domain[:last].Diameter():
		return fmt.Sprintf("the whole domain for a time of %.3g after the sudden change at t = %.11g", to-from, from)
	case atStart && to >= r.Time.Max-rounding:
		return where + " at all times"
	}
	return fmt.Sprintf("%s, within a time of %.3g of t = %.11g", where, disc.Duration, disc.Centre[last])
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

// point has enough digits to tell a point in a thin layer from the wall.
func point(coordinates []float64) string {
	var parts []string
	for _, v := range coordinates {
		parts = append(parts, fmt.Sprintf("%.11g", v))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
