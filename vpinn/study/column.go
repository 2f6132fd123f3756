package study

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// column is a number or a word from each record. A number that a record lacks is NaN.
type column struct {
	name   string
	title  string                 // for pictures and LaTeX
	number func(*Outcome) float64 // nil for a word
	word   func(*Outcome) string
	// format prints a size, a time or a quantity. Any other number is an error: it has none, and can be plotted as one.
	format string

	needsTruth bool
	needsCut   bool // no default column does
	isQuantity bool
}

var columns = []column{
	{name: "params", title: "parameters", format: "%.0f", number: func(r *Outcome) float64 { return float64(r.Params) }},
	{name: "cell_count", title: "cells", format: "%.0f", number: func(r *Outcome) float64 { return float64(r.CellCount) }},
	{name: "iterations", title: "steps", format: "%.0f", number: func(r *Outcome) float64 { return float64(r.Iterations) }},
	{name: "seconds", title: "seconds", format: "%.2f", number: func(r *Outcome) float64 { return r.Seconds }},
	timeColumn("windows", "windows", "%.0f", func(r *Outcome) float64 { return float64(r.WindowCount) }),
	timeColumn("t_reached", "time reached", "%.6g", func(r *Outcome) float64 { return r.Time.Max }),
	{name: "final_loss", title: "loss", number: func(r *Outcome) float64 { return r.Loss }},
	{name: "stop", title: "stop", word: func(r *Outcome) string { return r.Stop }},
	errorColumn("rel_l2", "relative L² error", func(e *vpinn.Errors) float64 { return e.RelL2 }),
	errorColumn("rel_h1", "relative H¹ error", func(e *vpinn.Errors) float64 { return e.RelH1 }),
	errorColumn("rel_layer", "error in the layer", func(e *vpinn.Errors) float64 { return orNaN(e.RelLayer) }),
	cutColumn("rel_line", "error along the cut", func(r *Outcome) *float64 { return r.RelLine }),
	cutColumn("layer_width", "layer width", func(r *Outcome) *float64 { return r.LayerWidth }),
	errorColumn("overshoot", "overshoot", func(e *vpinn.Errors) float64 { return orNaN(e.Overshoot) }),
	errorColumn("undershoot", "undershoot", func(e *vpinn.Errors) float64 { return orNaN(e.Undershoot) }),
	errorColumn("max", "largest error", func(e *vpinn.Errors) float64 { return e.Max }),
	errorColumn("rel_max", "largest relative error", func(e *vpinn.Errors) float64 { return e.RelMax }),
	errorColumn("rms", "RMS error", func(e *vpinn.Errors) float64 { return e.RMS }),
	errorColumn("grid_rms", "RMS error on a grid", func(e *vpinn.Errors) float64 { return e.GridRMS }),
	errorColumn("bc_max", "error on the boundary", func(e *vpinn.Errors) float64 { return e.BCMax }),
	errorColumn("residual_rms", "RMS residual", func(e *vpinn.Errors) float64 { return e.ResidualRMS }),
	errorColumn("error_ms", "mean square error", func(e *vpinn.Errors) float64 { return square(e.RMS) }),
	errorColumn("residual_ms", "mean square residual", func(e *vpinn.Errors) float64 { return square(e.ResidualRMS) }),
	errorColumn("ratio", "error / loss", func(e *vpinn.Errors) float64 { return square(e.RMS / e.ResidualRMS) }),
	{name: "inv_gamma2", title: "1/γ²", number: func(r *Outcome) float64 {
		for _, b := range r.Bounds {
			if b.Theorem == "contraction" && b.Constant > 0 {
				return square(b.Constant)
			}
		}
		return math.NaN()
	}},
	{name: "estimate", title: "estimate", number: func(r *Outcome) float64 { return r.Estimate }},
	{name: "verdict", title: "verdict", word: func(r *Outcome) string { return string(r.Verdict) }},
	{name: "bound", title: "L² bound", number: func(r *Outcome) float64 {
		if r.Bound == nil {
			return math.NaN()
		}
		return r.Bound.L2
	}},
}

// errorColumn returns a column of the errors against the truth.
func errorColumn(name, title string, pick func(*vpinn.Errors) float64) column {
	return column{name: name, title: title, needsTruth: true, number: func(r *Outcome) float64 {
		if r.Errors == nil {
			return math.NaN()
		}
		return pick(r.Errors)
	}}
}

// cutColumn returns a column that is measured along the cut.
func cutColumn(name, title string, pick func(*Outcome) *float64) column {
	number := func(r *Outcome) float64 { return orNaN(pick(r)) }
	return column{name: name, title: title, needsTruth: true, needsCut: true, number: number}
}

// timeColumn returns a column that only a problem with time has.
func timeColumn(name, title, format string, pick func(*Outcome) float64) column {
	return column{name: name, title: title, format: format, number: func(r *Outcome) float64 {
		if r.WindowCount == 0 {
			return math.NaN()
		}
		return pick(r)
	}}
}

func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

func square(v float64) float64 { return v * v }

// Columns returns the names of the columns that a [View] can show.
func Columns() []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func columnNamed(name string) column { return columns[slices.Index(Columns(), name)] }

// columnsWith returns all columns of a problem with some quantities, and their names.
func columnsWith(quantities []string) (all []column, names []string) {
	all = slices.Concat(columns, quantityColumns(quantities))
	for _, c := range all {
		names = append(names, c.name)
	}
	return all, names
}
