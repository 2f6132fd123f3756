package study

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Report holds the runs of a study that have ended.
type Report struct {
	Case     string
	Outcomes []Outcome
	View     View

	quantities []string // the names of the problem's
	varying    []string // over the whole study, so that a shard has the same columns
}

var formats = []struct{ name, extension string }{
	{"table", ".txt"}, {"markdown", ".md"}, {"latex", ".tex"}, {"csv", ".csv"}, {"json", ".json"},
}

// Formats returns the names of the formats of a table, the default first.
func Formats() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name)
	}
	return names
}

// write writes t in one of the formats, or objects in its place as JSON.
func write(w io.Writer, format string, t table.Table, objects []any) error {
	switch format {
	case "table":
		return t.WriteText(w)
	case "markdown":
		return t.WriteMarkdown(w)
	case "latex":
		return t.WriteLaTeX(w)
	case "csv":
		return t.WriteCSV(w)
	case "json":
		return table.WriteJSON(w, append([]any{}, objects...)) // no runs give [], not null
	}
	return unknownValue("--format", format, Formats())
}

// Write writes the report in one of the [Formats]. JSON has an object for each
// run. The others have a row for each set of runs that differ in the seed alone,
// with the median and the range.
func (r *Report) Write(w io.Writer, format string) error {
	if err := r.View.check(r.quantities); err != nil {
		return err
	}
	var objects []any
	for _, o := range r.Outcomes {
		objects = append(objects, o.object(r.Case))
	}
	return write(w, format, r.table(format), objects)
}

// object gives a run without a record the keys by which a reader would pick it out.
func (o Outcome) object(name string) any {
	if o.Record != nil {
		return o
	}
	seed, _ := strconv.ParseUint(o.Settings["seed"], 10, 64)
	return map[string]any{
		"case": name, "trial": o.Settings["trial"], "form": o.Settings["form"], "tau": cmp.Or(o.Settings["tau"], "none"),
		"optimizer": o.Settings["optimizer"], "seed": seed, "verdict": vpinn.Failed, "settings": o.Settings, "error": o.Error,
	}
}

// title returns what the pictures call the problem.
func (r *Report) title() string { return cmp.Or(r.View.Title, r.Case) }

// overSeeds reports whether a row may hold several runs.
func (r *Report) overSeeds() bool { return slices.Contains(r.varying, "seed") }

// rowKeys returns the keys of the settings that tell the rows apart.
func (r *Report) rowKeys() []string { return without(r.varying, "seed") }

func (r *Report) hasErrors() bool {
	return slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Record != nil && o.Errors != nil })
}

// referenceEstimate returns the largest estimate of the references that stood in for an exact solution, or zero.
func (r *Report) referenceEstimate() (largest float64) {
	for _, o := range r.Outcomes {
		if o.Record != nil && o.Errors != nil && o.Errors.Reference != nil {
			largest = max(largest, *o.Errors.Reference, math.SmallestNonzeroFloat64) // even an exact one is a reference
		}
	}
	return largest
}
