package study

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

// View says how a study is shown. Its zero value gives the defaults.
type View struct {
	// Columns names, from [Columns] and the problem's quantities, what follows the settings that vary.
	Columns []string `json:"columns,omitempty"`
	// ImageFormat is "png", "svg" or "pdf".
	ImageFormat string `json:"image_format,omitempty"`
	// Title is what the pictures call the problem, in place of the name of its file.
	Title string `json:"title,omitempty"`
}

// column is a number or a word from each record. A number that a record lacks is NaN.
type column struct {
	name, title string // the second is for pictures and LaTeX
	number      func(*Outcome) float64
	word        func(*Outcome) string
	cost        string // the format of a size or a time; other numbers are errors, which are plotted
	needsTruth  bool
	needsCut    bool // no default column does
	isQuantity  bool
}

var defaultColumns = []string{"params", "seconds", "rel_l2", "max", "grid_rms", "estimate", "verdict", "bound"}

// A page has room for fewer.
var defaultColumnsInLaTeX = []string{"params", "seconds", "rel_l2", "max"}

// With time no bound applies, and a run that ends early has its errors on less of the time.
var defaultColumnsInTime = []string{"params", "seconds", "t_reached", "rel_l2", "max", "grid_rms", "estimate", "verdict"}

var columns = []column{
	{name: "params", title: "parameters", cost: "%.0f", number: func(r *Outcome) float64 { return float64(r.Params) }},
	{name: "cell_count", title: "cells", cost: "%.0f", number: func(r *Outcome) float64 { return float64(r.CellCount) }},
	{name: "iterations", title: "steps", cost: "%.0f", number: func(r *Outcome) float64 { return float64(r.Iterations) }},
	{name: "seconds", title: "seconds", cost: "%.2f", number: func(r *Outcome) float64 { return r.Seconds }},
	timeColumn("windows", "windows", "%.0f", func(r *Outcome) float64 { return float64(r.WindowCount) }),
	timeColumn("t_reached", "time reached", "%.6g", func(r *Outcome) float64 { return r.Time.Max }),
	{name: "final_loss", title: "loss", number: func(r *Outcome) float64 { return r.Loss }},
	{name: "stop", title: "stop", word: func(r *Outcome) string { return r.Stop }},
	errorColumn("rel_l2", "relative L² error", func(e *vpinn.Errors) float64 { return e.RelL2 }),
	errorColumn("rel_h1", "relative H¹ error", func(e *vpinn.Errors) float64 { return e.RelH1 }),
	errorColumn("rel_layer", "error in the layer", func(e *vpinn.Errors) float64 { return orNaN(e.RelLayer) }),
	{name: "rel_line", title: "error along the cut", needsTruth: true, needsCut: true, number: func(r *Outcome) float64 { return orNaN(r.RelLine) }},
	{name: "layer_width", title: "layer width", needsTruth: true, needsCut: true, number: func(r *Outcome) float64 { return orNaN(r.LayerWidth) }},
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

func errorColumn(name, title string, pick func(*vpinn.Errors) float64) column {
	return column{name: name, title: title, needsTruth: true, number: func(r *Outcome) float64 {
		if r.Errors == nil {
			return math.NaN()
		}
		return pick(r.Errors)
	}}
}

func timeColumn(name, title, format string, pick func(*Outcome) float64) column {
	return column{name: name, title: title, cost: format, number: func(r *Outcome) float64 {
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

// names reports whether the view asks for a column of some kind.
func (v View) names(isOfKind func(column) bool) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return isOfKind(c) && slices.Contains(v.Columns, c.name) })
}

func (v View) check(quantities []string) error {
	_, known := columnsWith(quantities)
	for _, name := range v.Columns {
		if !slices.Contains(known, name) {
			return unknownValue("--columns", name, known)
		}
	}
	if v.ImageFormat != "" && !slices.Contains(figure.Formats(), v.ImageFormat) {
		return unknownValue("--image-format", v.ImageFormat, figure.Formats())
	}
	return nil
}

func unknownValue(flag, value string, choices []string) error {
	return &vpinn.InputError{Key: flag, Cause: spelling.Unknown("value", value, choices).Error()}
}

// shown returns the columns of a report whose view has been checked, in a format.
func (r *Report) shown(format string) []column {
	names := r.View.Columns
	switch {
	case names != nil:
	case format == "latex" && r.hasErrors():
		names = defaultColumnsInLaTeX
	case format == "latex":
		names = []string{"params", "seconds", "estimate"}
	case slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Record != nil && o.WindowCount > 0 }):
		names = defaultColumnsInTime
	default:
		names = defaultColumns
	}
	var shown []column
	all, known := columnsWith(r.quantities)
	for _, name := range names {
		c := all[slices.Index(known, name)]
		givesWay := r.quantities != nil && slices.Contains([]string{"max", "grid_rms", "bound"}, name) // to the quantities
		if r.View.Columns != nil || !givesWay && (r.hasErrors() || !c.needsTruth) {
			shown = append(shown, c)
		}
	}
	if r.View.Columns == nil {
		shown = append(shown, all[len(columns):]...)
	}
	return shown
}

func (r *Report) hasErrors() bool {
	return slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Record != nil && o.Errors != nil })
}

// referenceEstimate returns the largest of the references that stood in for an exact solution, or zero.
func (r *Report) referenceEstimate() (largest float64) {
	for _, o := range r.Outcomes {
		if o.Record != nil && o.Errors != nil && o.Errors.Reference != nil {
			largest = max(largest, *o.Errors.Reference, math.SmallestNonzeroFloat64)
		}
	}
	return largest
}
