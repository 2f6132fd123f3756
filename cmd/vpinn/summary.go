package main

import (
	"fmt"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// summary lists most of a record.
func summary(r vpinn.Record) table.Table {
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
	} else {
		add("bound", "none applies")
		for _, b := range r.Bounds {
			add("", "%s: %s", b.Theorem, b.Fails)
		}
	}
	add("estimate", "%.2e of the largest |u|, worst at %s", r.Estimate, point(r.WorstAt))
	for _, disc := range r.Excluded {
		add("", "leaves out the points within %.3g of %s", disc.Radius, point(disc.Centre))
	}
	add("verdict", "%s", r.Verdict)
	return t
}

// point has enough digits to tell a point in a thin layer from the wall.
func point(coordinates []float64) string {
	var parts []string
	for _, v := range coordinates {
		parts = append(parts, fmt.Sprintf("%.11g", v))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
