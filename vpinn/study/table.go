package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// tableColumn is a column of a printed table.
type tableColumn struct {
	name, title string
	cell        func(row) string
}

// table lays out the rows: their settings, their figures, and the reasons for any refusals.
// CSV has all digits, and a column for each figure of a spread. LaTeX has words in place of names.
func (r *Report) table(format string) table.Table {
	rows := r.rows()
	all := r.settingColumns(rows, format == "latex")
	if format == "csv" {
		all = append(all, r.exactColumns()...)
	} else {
		for _, c := range r.shown(format) {
			all = append(all, roundedColumn(c))
		}
	}
	if slices.ContainsFunc(rows, func(row row) bool { return row.reason() != "" }) {
		all = append(all, tableColumn{"error", "refusal", row.reason})
	}

	t := table.Table{Rows: make([][]string, len(rows)), Note: r.note(rows, format)}
	empty := "-"
	if format == "csv" {
		empty = ""
	}
	for _, c := range all {
		header := c.name
		if format == "latex" {
			header = c.title
		}
		t.Header = append(t.Header, header)
		for i, row := range rows {
			t.Rows[i] = append(t.Rows[i], cmp.Or(c.cell(row), empty))
		}
	}
	return t
}

// settingColumns returns a column for each setting that varies, and one for the number of seeds.
func (r *Report) settingColumns(rows []row, inWords bool) (all []tableColumn) {
	keys := r.rowKeys()
	if len(keys) == 0 {
		keys = []string{"trial"}
	}
	for _, key := range keys {
		name := options.Label(key)
		if slices.Contains(Columns(), name) || slices.Contains(r.quantities, name) {
			name = key
		}
		all = append(all, tableColumn{name, titleOf(key), func(row row) string {
			if inWords {
				return wordsFor(key, row.setting(key))
			}
			return row.setting(key)
		}})
	}
	inNote := inWords && !slices.ContainsFunc(rows, func(row row) bool { return len(row) != len(rows[0]) })
	if r.overSeeds() && !inNote {
		all = append(all, tableColumn{"seeds", "seeds", func(row row) string { return strconv.Itoa(len(row)) }})
	}
	return all
}

// roundedColumn returns a column for people to read.
func roundedColumn(c column) tableColumn {
	if c.word != nil {
		return tableColumn{c.name, c.title, func(row row) string { return row.tally(c.word) }}
	}
	return tableColumn{c.name, c.title, func(row row) string { return row.spread(c).rounded(c.format) }}
}

// exactColumns returns the figures of a CSV table. Over seeds, the mean and the deviation of each come first,
// and its median and range follow after them all.
func (r *Report) exactColumns() []tableColumn {
	exactly := func(c column, suffix string, pick func(spread) float64) tableColumn {
		return tableColumn{name: c.name + suffix, cell: func(row row) string { return table.Number(pick(row.spread(c))) }}
	}
	var first, last []tableColumn
	for _, c := range r.shown("csv") {
		if c.word != nil {
			first = append(first, roundedColumn(c))
			continue
		}
		first = append(first, exactly(c, "", func(s spread) float64 { return s.mean }))
		if r.overSeeds() {
			first = append(first, exactly(c, "_dev", spread.deviation))
			last = append(last,
				exactly(c, "_median", func(s spread) float64 { return s.median }),
				exactly(c, "_min", func(s spread) float64 { return s.least }),
				exactly(c, "_max", func(s spread) float64 { return s.most }))
		}
	}
	if r.referenceEstimate() > 0 {
		reference := errorColumn("reference", "", func(e *vpinn.Errors) float64 { return orNaN(e.Reference) })
		last = append(last, exactly(reference, "", func(s spread) float64 { return s.most }))
	}
	return append(first, last...)
}

// note says what the figures of a table are, where its header does not.
func (r *Report) note(rows []row, format string) string {
	var sentences []string
	if format == "latex" && r.overSeeds() && len(rows) > 0 {
		seeds := len(slices.MaxFunc(rows, func(a, b row) int { return len(a) - len(b) }))
		sentences = append(sentences, fmt.Sprintf("Each figure is the median over %d seeds, with the range in brackets.", seeds))
	}
	showsErrors := slices.ContainsFunc(r.shown(format), func(c column) bool { return c.needsTruth })
	if estimate := r.referenceEstimate(); estimate > 0 && showsErrors {
		const text = "The errors are measured against a solution of elements, whose own relative error is estimated at %.1e."
		sentences = append(sentences, fmt.Sprintf(text, estimate))
	}
	return strings.Join(sentences, " ")
}

// rounded returns the median and any range, in a format or else as errors.
func (s spread) rounded(format string) string {
	ofMedian, ofEnds := cmp.Or(format, "%.2e"), cmp.Or(format, "%.1e")
	switch {
	case math.IsNaN(s.median):
		return ""
	case !num.Finite(s.median):
		return "not finite"
	case fmt.Sprintf(ofMedian, s.least) == fmt.Sprintf(ofMedian, s.most):
		return fmt.Sprintf(ofMedian, s.median)
	}
	return fmt.Sprintf(ofMedian+" ["+ofEnds+", "+ofEnds+"]", s.median, s.least, s.most)
}
