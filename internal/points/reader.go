// Package points reads the CSV of points at which a model is evaluated, in
// batches and in constant memory. The format is described in docs/problem-file.md.
package points

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	maxRowBytes = 1 << 20
	bufferBytes = 64 << 10
)

var axisNames = []string{"x", "y"}

// Error is a fault in the points, or a failure to read them.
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

// Reader reads points that lie in a domain.
type Reader struct {
	name   string
	domain mesh.Box // or a box that holds it
	atlas  *mesh.Atlas
	budget *io.LimitedReader // renewed for each row, so that an endless one is refused
	buffer *bufio.Reader
	rows   *csv.Reader
	line   int
	err    error

	columns      []int // of each axis; nil until the first row is read
	headerWidth  int   // 0 without a header
	decimalPoint bool  // the start of the file has one
}

// NewReader returns a reader of r, which its errors call by name.
func NewReader(name string, r io.Reader, domain *mesh.Atlas) *Reader {
	budget := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), N: maxRowBytes}
	buffer := bufio.NewReaderSize(budget, bufferBytes)
	rows := csv.NewReader(buffer)
	rows.FieldsPerRecord, rows.ReuseRecord, rows.TrimLeadingSpace = -1, true, true
	return &Reader{name: name, domain: domain.Bounds, atlas: domain, budget: budget, buffer: buffer, rows: rows}
}

// Read returns the next points in new slices: max of them, or fewer before the
// end or a fault. It returns either points or an error, which is io.EOF after
// the last point and otherwise an *Error.
func (r *Reader) Read(max int) (mesh.Points, error) {
	batch := mesh.Points{Coord: make([][]float64, len(r.domain))}
	for axis := range batch.Coord {
		batch.Coord[axis] = make([]float64, 0, min(max, bufferBytes))
	}
	for r.err == nil && batch.Len() < max {
		var point [2]float64
		if point, r.err = r.next(); r.err == nil {
			for axis := range batch.Coord {
				batch.Coord[axis] = append(batch.Coord[axis], point[axis])
			}
		}
	}
	if batch.Len() == 0 {
		return batch, r.err
	}
	return batch, nil
}

func (r *Reader) next() (point [2]float64, err error) {
	var row []string
	if r.columns == nil {
		row, err = r.firstDataRow()
	} else {
		row, err = r.row()
	}
	if err != nil {
		return point, err
	}
	return r.point(row)
}

// firstDataRow finds the columns and returns the first row after any header.
func (r *Reader) firstDataRow() ([]string, error) {
	start, err := r.buffer.Peek(bufferBytes)
	switch {
	case err != nil && err != io.EOF:
		return nil, r.readError(err)
	case bytes.IndexByte(start, 0) >= 0:
		return nil, r.errorf("the file is not text; save it as CSV in UTF-8")
	}
	r.decimalPoint = bytes.IndexByte(start, '.') >= 0
	row, err := r.row()
	if err == io.EOF {
		return nil, r.errorf("the file is empty; give one point on each line, as %s", r.header())
	} else if err != nil {
		return nil, err
	}
	if err := r.findColumns(row); err != nil {
		return nil, err
	}
	if r.headerWidth > 0 {
		return r.row()
	}
	return row, nil
}

// row returns the next row that is not blank, its fields trimmed and without empty ones at its end.
func (r *Reader) row() ([]string, error) {
	for {
		r.budget.N = maxRowBytes
		row, err := r.rows.Read()
		switch {
		case r.budget.N == 0:
			r.line++
			return nil, r.errorf("a row is longer than %d MiB; give one point on each line, and close each quote", maxRowBytes>>20)
		case err == io.EOF:
			return nil, err
		case err != nil:
			return nil, r.readError(err)
		}
		r.line, _ = r.rows.FieldPos(0)
		for i, field := range row {
			row[i] = strings.TrimSpace(field)
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if len(row) > 0 {
			return row, nil
		}
	}
}

func (r *Reader) readError(err error) error {
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		r.line = parse.StartLine
		return r.errorf("a quote is out of place; separate columns with commas, not semicolons or tabs, and put quotes round whole values")
	}
	return r.errorf("cannot read the file: %v", err)
}

func (r *Reader) errorf(format string, args ...any) error {
	return &Error{r.name, r.line, fmt.Sprintf(format, args...)}
}

func (r *Reader) header() string { return strings.Join(axisNames[:len(r.domain)], ",") }

// findColumns takes the columns from the first row if that is a header, and else in order.
func (r *Reader) findColumns(row []string) error {
	text := strings.Join(row, ",")
	if strings.Contains(text, "\r") {
		return r.errorf("lines end in a bare carriage return; save the file with LF or CRLF line ends")
	}
	names := make([]string, len(row))
	for i, field := range row {
		names[i] = strings.ToLower(strings.TrimLeft(field, "# ")) // NumPy writes "# x,y"
	}
	var columns []int
	for _, name := range axisNames[:len(r.domain)] {
		if i := slices.Index(names, name); i >= 0 {
			if slices.Contains(names[i+1:], name) {
				return r.errorf("two columns are named %s; rename one", name)
			}
			columns = append(columns, i)
		}
	}
	_, startsWithNumber := number(row[0])
	switch fix := separatorFix(text); {
	case len(columns) == len(r.domain):
		r.columns, r.headerWidth = columns, len(row)
	case startsWithNumber:
		r.columns = []int{0, 1}[:len(r.domain)]
	case fix != "":
		return r.errorf("cannot read %.60q: %s", text, fix)
	default:
		return r.errorf("%.60q is neither a point nor a header with %s; remove any title or comment rows, and name the columns %[2]s", text, r.header())
	}
	return nil
}
