// Package table writes rows of text for a terminal, or as Markdown, CSV or LaTeX. A
// cell stays text in each: it can neither break the table nor become a formula.
// Start at [Table].
package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Table is a header, which may be nil for WriteText, and rows of equal length.
type Table struct {
	Header []string
	Rows   [][]string
	Note   string // a sentence below the rows, which CSV leaves out
}

// Number returns the shortest text that reads back as v, or "" if v is not finite.
func Number(v float64) string { return string(AppendNumber(nil, v)) }

// AppendNumber appends what Number returns.
func AppendNumber(text []byte, v float64) []byte {
	if !num.Finite(v) {
		return text
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

// WriteText writes aligned columns.
func (t Table) WriteText(w io.Writer) error {
	plain := tw.Rendition{
		Borders:  tw.BorderNone,
		Symbols:  tw.NewSymbols(tw.StyleLight),
		Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.Off}},
	}
	return t.mapped(oneLine).render(w, renderer.NewBlueprint(plain))
}

// WriteMarkdown writes a pipe table.
func (t Table) WriteMarkdown(w io.Writer) error {
	return t.mapped(func(cell string) string { return escapeMarkdown(oneLine(cell)) }).render(w, renderer.NewMarkdown())
}

// WriteCSV writes the table with an apostrophe before any cell that a spreadsheet would run.
func (t Table) WriteCSV(w io.Writer) error {
	safe := t.mapped(escapeFormula)
	return csv.NewWriter(w).WriteAll(append([][]string{safe.Header}, safe.Rows...))
}

func escapeFormula(cell string) string {
	_, err := strconv.ParseFloat(cell, 64)
	if isText := err != nil; isText && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}

// WriteJSON writes a value as all the JSON output has it: indented, and with <, > and & as they are.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// render goes through a buffer because tablewriter drops write errors.
func (t Table) render(w io.Writer, style tw.Renderer) error {
	var text bytes.Buffer
	out := tablewriter.NewTable(&text, tablewriter.WithRenderer(style),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAlignment(tw.AlignLeft), tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone))
	if t.Header != nil {
		out.Header(t.Header)
	}
	if err := out.Bulk(t.Rows); err != nil {
		return err
	}
	if err := out.Render(); err != nil {
		return err
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if t.Note != "" {
		trimmed.WriteString("\n" + t.Note + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}

// mapped returns a copy of the table with every text changed.
func (t Table) mapped(change func(string) string) Table {
	each := func(row []string) (changed []string) {
		for _, cell := range row {
			changed = append(changed, change(cell))
		}
		return changed
	}
	out := Table{Header: each(t.Header), Note: change(t.Note)}
	for _, row := range t.Rows {
		out.Rows = append(out.Rows, each(row))
	}
	return out
}

// oneLine replaces line ends and other control characters by spaces.
func oneLine(cell string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, cell)
}

// escapeMarkdown leaves an underscore inside a word, as in rel_l2, where it marks nothing up.
func escapeMarkdown(cell string) string {
	var out strings.Builder
	runes := []rune(cell)
	inWord := func(i int) bool {
		return 0 <= i && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		if strings.ContainsRune("\\|*`[]<>&~$", r) || r == '_' && !(inWord(i-1) && inWord(i+1)) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
