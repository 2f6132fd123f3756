package study

import (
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

// asksFor reports whether the view asks for a column of some kind.
func (v View) asksFor(isOfKind func(column) bool) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return isOfKind(c) && slices.Contains(v.Columns, c.name) })
}

// check refuses a column or a format that does not exist.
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

// shown returns the columns of a report in a format. Its view must have been checked.
func (r *Report) shown(format string) (shown []column) {
	all, known := columnsWith(r.quantities)
	names := r.View.Columns
	if names == nil {
		names = append(r.defaultColumns(format), known[len(columns):]...)
	}
	for _, name := range names {
		shown = append(shown, all[slices.Index(known, name)])
	}
	return shown
}

// defaultColumns returns the names of the columns to show before those of the quantities.
func (r *Report) defaultColumns(format string) []string {
	hasErrors := r.hasErrors()
	names := []string{"params", "seconds", "rel_l2", "max", "grid_rms", "estimate", "verdict", "bound"}
	switch {
	case format == "latex" && hasErrors: // a page has room for fewer
		names = []string{"params", "seconds", "rel_l2", "max"}
	case format == "latex":
		names = []string{"params", "seconds", "estimate"}
	case slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Record != nil && o.WindowCount > 0 }):
		// With time no bound applies, and a run that ends early has its errors on less of the time.
		names = []string{"params", "seconds", "t_reached", "rel_l2", "max", "grid_rms", "estimate", "verdict"}
	}
	if r.quantities != nil { // they need the room
		names = without(names, "max", "grid_rms", "bound")
	}
	return slices.DeleteFunc(names, func(name string) bool { return columnNamed(name).needsTruth && !hasErrors })
}
