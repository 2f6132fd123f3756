package points

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxRowBytes  = 1 << 20
	bufferBytes  = 64 << 10
	maxTitleRows = 1000
)

// Error is a fault in a table, or a failure to read it.
type Error struct {
	File  string
	Line  int    // from 1; 0 if no line is at fault
	Cause string // with the fix
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// Rows reads the rows of a table of numbers: Header, and then Next. It does not use encoding/csv, which
// either refuses a stray quote or lets it swallow the following rows.
type Rows struct {
	dialect
	name        string
	buffer      *bufio.Reader
	lines       *bufio.Scanner
	line, count int // of the latest row; lines read
	fields      []string
	held        *heldRow
}

// heldRow was read ahead.
type heldRow struct {
	text string
	line int
}

// NewRows returns the rows of r, which its errors call by name.
func NewRows(name string, r io.Reader) *Rows {
	rows := &Rows{name: name, buffer: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferBytes)}
	rows.lines = bufio.NewScanner(rows.buffer)
	rows.lines.Buffer(make([]byte, bufferBytes), maxRowBytes)
	rows.lines.Split(scanLines)
	return rows
}

// scanLines is bufio.ScanLines for lines that may also end in a bare carriage return.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// Header checks that the file is text, and returns the first row that is a header by some test, or nil if the numbers
// start without one. It skips the comments and the titles above it. A comment may be the header, as NumPy writes it.
// The example shows the columns.
func (r *Rows) Header(example string, isHeader func(names []string) bool) (header []string, err error) {
	start, err := r.buffer.Peek(bufferBytes)
	switch {
	case err != nil && err != io.EOF:
		return nil, r.Errorf("cannot read the file: %v", err)
	case bytes.IndexByte(start, 0) >= 0:
		return nil, r.Errorf("the file is not text; save it as CSV in UTF-8")
	}
	r.dialect = dialectOf(string(start))
	var comments []heldRow // since the latest title
	var title *heldRow
	var headerLine int
	for r.held == nil {
		text, err := r.nextText()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		row := heldRow{text, r.line}
		switch names := r.names(text, isHeader); {
		case isRemark(text) || isComment(text) && header == nil:
			comments = append(comments[max(len(comments)-maxTitleRows, 0):], row)
		case names != nil:
			header, headerLine, title = names, r.line, nil
		case header != nil || r.isData(text, comments, isHeader) || r.count > maxTitleRows:
			r.held = &row
		default:
			title, comments = &row, nil
		}
	}
	if header == nil {
		header, headerLine = r.headerAmong(comments, strings.Split(example, ","), isHeader)
	}
	switch {
	case header != nil && r.held != nil && !r.fits(header):
		r.line = headerLine
		return nil, r.Errorf("this seems to name %d columns, and the first row has %d; give one plain name to each, as in %s", len(header), len(withoutEmptyEnd(r.numbers(r.held.text))), example)
	case header != nil:
		r.line = headerLine
		if !isHeader(header) {
			return nil, r.Errorf("this comment seems to name the columns; name them %s, or remove it", example)
		}
	case title != nil:
		r.line = title.line
		return nil, r.Errorf("%.60q is neither numbers nor a header with the columns %s; name them so", title.text, example)
	case r.held == nil:
		return nil, &Error{File: r.name, Cause: "the file is empty; give one point on each line, as " + example}
	}
	return header, nil
}

// CheckMarks refuses points between thousands in the columns that are used, if only other columns speak for decimal commas.
func (r *Rows) CheckMarks(used []int) error {
	someUsed := func(is map[int]bool) bool { return slices.ContainsFunc(used, func(i int) bool { return is[i] }) }
	if r.pointGroups && someUsed(r.mayGroup) && !someUsed(r.hasComma) {
		return r.Errorf("it is not clear whether a number such as 1.250 is 1.25 or 1250, since another column has commas; remove that column, or write 1.25 or 1250")
	}
	return nil
}

// isData reports whether a row without a plain header above it is the first of the numbers. Under a header in a comment it may start with a label.
func (r *Rows) isData(text string, comments []heldRow, isHeader func([]string) bool) bool {
	fields := r.numbers(text)
	first := slices.IndexFunc(fields, func(field string) bool { _, isNumber := Number(field); return isNumber })
	return first == 0 || first > 0 && len(comments) > 0 && r.names(comments[len(comments)-1].text, isHeader) != nil
}

// fits reports whether a header suits the first row. Between spaces no cell can be empty, and a name of two words would shift the others.
func (r *Rows) fits(header []string) bool {
	return r.separator != " " || len(header) == len(withoutEmptyEnd(r.numbers(r.held.text)))
}

// headerAmong returns the last of some comments that is a header with a name for each column of the first row. Failing
// that it returns a comment that looks like a header, so that the columns are not taken in order against it.
func (r *Rows) headerAmong(comments []heldRow, wanted []string, isHeader func([]string) bool) (header []string, line int) {
	width := 0
	if r.held != nil {
		width = len(withoutEmptyEnd(r.numbers(r.held.text)))
	}
	for _, c := range slices.Backward(comments) {
		if names := r.names(c.text, isHeader); names != nil && (len(names) == width || r.held == nil) {
			return names, c.line
		} else if names != nil && header == nil && (r.separator == " " || len(names) > 1 && strings.Contains(c.text, r.separator)) {
			header, line = names, c.line
		}
	}
	if last := len(comments) - 1; header == nil && last >= 0 && width > 1 {
		isNames := func(names []string) bool {
			return len(names) == width && !slices.ContainsFunc(names, func(name string) bool {
				_, isNumber := Number(name)
				return isNumber || strings.Contains(BareName(name), " ")
			})
		}
		if text := comments[last].text; strings.ContainsAny(text, ",;\t_/") {
			header, line = r.names(text, isNames), comments[last].line
		}
	}
	for i := len(comments) - 1; header == nil && i >= 0 && width > 1; i-- {
		header, line = r.names(comments[i].text, func(names []string) bool {
			return len(names) == width && speaksAgainst(names, wanted, i == len(comments)-1)
		}), comments[i].line
	}
	return header, line
}

// speaksAgainst reports whether labels of the columns, however they are worded, cast doubt on taking the first columns
// as the wanted ones: one mentions a wanted name out of its place or, right above spare columns, none mentions any.
func speaksAgainst(labels, wanted []string, isRightAbove bool) bool {
	mentions := 0
	for i, label := range labels {
		if _, isNumber := Number(label); isNumber {
			return false
		}
		for _, word := range strings.FieldsFunc(BareName(label), func(r rune) bool { return r < 'a' || r > 'z' }) {
			if place := slices.Index(wanted, columnName(word)); place == i {
				mentions++
			} else if place >= 0 && (i < len(wanted) || mentions < len(wanted)) {
				return true
			}
		}
	}
	return mentions == 0 && isRightAbove && len(labels) > len(wanted)
}

// names returns the fields of a row if it is a header. One that NumPy was given may have other separators than the numbers.
func (r *Rows) names(text string, isHeader func([]string) bool) []string {
	text = strings.TrimLeft(text, " #%")
	for _, separator := range []string{r.separator, ",", ";", "\t", " "} {
		line := text
		if separator == " " {
			if line = unit.ReplaceAllStringFunc(text, func(u string) string { return strings.ReplaceAll(u, " ", "") }); prose.MatchString(unit.ReplaceAllString(text, "")) {
				continue
			}
		}
		names, _ := dialect{separator: separator}.split(nil, line)
		if names = withoutEmptyEnd(names); isHeader(names) {
			return names
		}
	}
	return nil
}

// prose matches a line that is no list of names between spaces.
var prose = regexp.MustCompile(`[,;]|(?i)\b(and|the|in|of|vs|is|are|for|from)\b`)

func withoutEmptyEnd(fields []string) []string {
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// nextText returns the next row that is not blank. It has several lines if a quoted field does.
func (r *Rows) nextText() (text string, err error) {
	if held := r.held; held != nil {
		r.held, r.line = nil, held.line
		return held.text, nil
	}
	for isOpen := false; r.lines.Scan(); {
		if r.count++; isOpen {
			text += "\n" + r.lines.Text()
		} else {
			text, r.line = r.lines.Text(), r.count
		}
		if strings.Contains(r.lines.Text(), `"`) && !isComment(text) {
			_, isOpen = r.split(r.fields[:0], text)
		}
		if isOpen && (len(text) > maxRowBytes || r.count-r.line > maxTitleRows) {
			break
		} else if !isOpen && strings.Trim(text, " \t,;|\u00a0") != "" {
			return text, nil
		} else if !isOpen {
			text = ""
		}
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.line = r.count + 1
		return "", r.Errorf("a row is longer than %d MiB; give one point on each line", maxRowBytes>>20)
	case err != nil:
		return "", r.Errorf("cannot read the file: %v", err)
	case text != "":
		return "", r.Errorf("a quote is not closed; put quotes round whole values")
	}
	return "", io.EOF
}

// numbers returns the fields of a row, with points for any decimal commas.
func (r *Rows) numbers(text string) []string {
	r.fields, _ = r.split(r.fields[:0], text)
	for i := 0; i < len(r.fields) && r.hasDecimalCommas(); i++ {
		if r.pointGroups && pointGrouped.MatchString(r.fields[i]) {
			r.fields[i] = strings.ReplaceAll(r.fields[i], ".", "")
		}
		if strings.Contains(r.fields[i], ",") && commaNumber.MatchString(r.fields[i]) {
			r.fields[i] = strings.Replace(r.fields[i], ",", ".", 1)
		}
	}
	if len(r.fields) == 0 {
		r.fields = append(r.fields, "")
	}
	return r.fields
}

// Next returns the next row that is neither blank nor a comment, without empty fields at its end.
// The next call overwrites it. After the last row the error is io.EOF.
func (r *Rows) Next() ([]string, error) {
	for {
		text, err := r.nextText()
		if err != nil {
			return nil, err
		}
		if row := withoutEmptyEnd(r.numbers(text)); len(row) > 0 && !isRemark(text) {
			return row, nil
		}
	}
}

// isAtEnd reports whether no row follows the latest.
func (r *Rows) isAtEnd() bool {
	defer func(line int) { r.line = line }(r.line)
	text, err := r.nextText()
	for err == nil && isRemark(text) {
		text, err = r.nextText()
	}
	if err == nil {
		r.held = &heldRow{text, r.line}
	}
	return err != nil
}

// Line returns that of the last row, from 1.
func (r *Rows) Line() int { return r.line }

// Errorf returns an *Error at the last row.
func (r *Rows) Errorf(format string, args ...any) error {
	return &Error{r.name, r.line, fmt.Sprintf(format, args...)}
}

// Refuse returns an error that shows a row.
func (r *Rows) Refuse(row []string, cause string) error {
	return r.Errorf("cannot read %.60q: %s", strings.Join(row, r.separator), cause)
}
