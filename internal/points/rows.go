package points

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxRowBytes  = 1 << 20
	bufferBytes  = 64 << 10 // so much of the start of a file shows its dialect
	maxTitleRows = 1000     // above the header; it also bounds the lines of a quoted field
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
	dialect   dialect
	name      string
	buffer    *bufio.Reader
	lines     *bufio.Scanner
	line      int // at which the latest row starts
	firstLine int // of the numbers
	count     int // of the lines read
	fields    []string
	held      *textRow // a row that was read ahead
}

// textRow is a row before it is split.
type textRow struct {
	text string
	line int
}

// NewRows returns the rows of r, which its errors call by name.
func NewRows(name string, r io.Reader) *Rows {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	rows := &Rows{name: name, buffer: bufio.NewReaderSize(text, bufferBytes)}
	rows.lines = bufio.NewScanner(rows.buffer)
	rows.lines.Buffer(make([]byte, bufferBytes), maxRowBytes)
	rows.lines.Split(scanLines)
	return rows
}

// scanLines is bufio.ScanLines for lines that may also end in a bare carriage return.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if i := bytes.IndexByte(first, '\r'); i >= 0 && i+1 < len(first) {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func withoutEmptyEnd(fields []string) []string {
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// nextText returns the next row that is not blank. It has several lines if a quoted field does.
func (r *Rows) nextText() (string, error) {
	if held := r.held; held != nil {
		r.held = nil
		r.line = held.line
		return held.text, nil
	}
	for r.lines.Scan() {
		r.count++
		r.line = r.count
		text := r.lines.Text()
		if strings.Contains(text, `"`) && !isComment(text) {
			return r.closeQuotes(text)
		}
		if strings.TrimLeft(text, " \t,;|\u00a0") != "" {
			return text, nil
		}
	}
	return "", cmp.Or(r.scanError(), io.EOF)
}

// closeQuotes adds lines to a row for as long as one of its quotes is open.
func (r *Rows) closeQuotes(text string) (string, error) {
	isOpen := r.hasOpenQuote(text)
	for isOpen {
		if len(text) > maxRowBytes || r.count-r.line > maxTitleRows || !r.lines.Scan() {
			return "", cmp.Or(r.scanError(), r.Errorf("a quote is not closed; put quotes round whole values"))
		}
		r.count++
		text += "\n" + r.lines.Text()
		if strings.Contains(r.lines.Text(), `"`) {
			isOpen = r.hasOpenQuote(text)
		}
	}
	return text, nil
}

func (r *Rows) hasOpenQuote(text string) (isOpen bool) {
	r.fields, isOpen = r.dialect.split(r.fields[:0], text)
	return isOpen
}

// scanError returns the failure that has ended the lines, if any has.
func (r *Rows) scanError() error {
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.line = r.count + 1
		return r.Errorf("a row is longer than %d MiB; give one point on each line", maxRowBytes>>20)
	case err != nil:
		return r.Errorf("cannot read the file: %v", err)
	}
	return nil
}

// numbers returns the fields of a row, with points for any decimal commas, and without empty fields at its end.
func (r *Rows) numbers(text string) []string {
	r.fields, _ = r.dialect.split(r.fields[:0], text)
	if r.dialect.hasDecimalCommas() {
		for i, field := range r.fields {
			r.fields[i] = r.dialect.withDecimalPoint(field)
		}
	}
	return withoutEmptyEnd(r.fields)
}

// Next returns the next row that is neither blank nor a comment, without empty fields at its end.
// The next call overwrites it. After the last row the error is io.EOF.
func (r *Rows) Next() ([]string, error) {
	for {
		text, err := r.nextText()
		if err != nil {
			return nil, err
		}
		if row := r.numbers(text); len(row) > 0 && !isRemark(text) {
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
		r.held = &textRow{text, r.line}
	}
	return err != nil
}

// Count reads the rest of the rows, but no more than most, and returns their number.
// It does not split them, and so is many times quicker than Next.
func (r *Rows) Count(most int) (count int) {
	for count < most {
		text, err := r.nextText()
		if err != nil {
			break
		}
		if !isRemark(text) {
			count++
		}
	}
	return count
}

// CheckMarks returns an error if the given columns have numbers such as 1.250, and only other
// columns say that the decimal mark is a comma. Those may be lists or labels, such as "1,2".
func (r *Rows) CheckMarks(used []int) error {
	d := &r.dialect
	some := func(is map[int]bool) bool { return slices.ContainsFunc(used, func(i int) bool { return is[i] }) }
	if d.pointGroups && some(d.mayGroup) && !some(d.hasComma) {
		return &Error{r.name, r.firstLine, "it is not clear whether a number such as 1.250 is 1.25 or 1250, " +
			"since another column has commas; remove that column, or write 1.25 or 1250"}
	}
	return nil
}

// Line returns that of the last row, from 1.
func (r *Rows) Line() int { return r.line }

// Errorf returns an *Error at the last row.
func (r *Rows) Errorf(format string, args ...any) error {
	return &Error{r.name, r.line, fmt.Sprintf(format, args...)}
}

// Refuse returns an error that shows a row.
func (r *Rows) Refuse(row []string, cause string) error {
	return r.Errorf("cannot read %.60q: %s", strings.Join(row, r.dialect.separator), cause)
}
