// Package points reads the CSV or .npy file of the points at which a model is evaluated, or of
// the data of a fit, in batches, and the rows of any CSV of numbers. The format is
// described in docs/problem-file.md.
package points

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Reader reads points that lie in a domain.
type Reader struct {
	name   string
	source *bufio.Reader
	rows   *Rows    // once the source is known to be text,
	array  *array   // or else this
	domain mesh.Box // or a box that holds it, and then any time
	axes   []string
	atlas  *mesh.Atlas
	err    error

	columns     []int // of each axis; nil until the first row is read
	headerWidth int   // 0 without a header
}

// NewReader returns a reader of r, which its errors call by name.
func NewReader(name string, r io.Reader, domain *mesh.Atlas) *Reader {
	return &Reader{name: name, source: bufio.NewReader(r), domain: domain.Bounds, axes: []string{"x", "y"}[:len(domain.Bounds)], atlas: domain}
}

// InTime returns the reader, whose points now end with a coordinate t within a time.
func (r *Reader) InTime(time mesh.Interval) *Reader {
	r.domain, r.axes = append(slices.Clone(r.domain), time), append(r.axes, timeAxis)
	return r
}

// WithValues returns the reader, whose points now end with a value u and, if the file has one, its sigma.
func (r *Reader) WithValues() *Reader {
	r.axes = append(r.axes, valueColumn)
	return r
}

const timeAxis, valueColumn, sigmaColumn = "t", "u", "sigma"

// point has room for all columns.
type point [5]float64

func (r *Reader) hasValues() bool { return slices.Contains(r.axes, valueColumn) }

func (r *Reader) hasTime() bool { return slices.Contains(r.axes, timeAxis) }

// Read returns the next points in new slices: max of them, or fewer before the
// end or a fault. It returns either points or an error, which is io.EOF after
// the last point and otherwise an *Error.
func (r *Reader) Read(max int) (mesh.Points, error) {
	var batch mesh.Points
	for count := 0; r.err == nil && count < max; count++ {
		var p point
		if p, r.err = r.next(); batch.Coord == nil { // the first row has shown the columns
			for range r.axes {
				batch.Coord = append(batch.Coord, make([]float64, 0, min(max, bufferBytes)))
			}
		}
		for axis := 0; axis < len(batch.Coord) && r.err == nil; axis++ {
			batch.Coord[axis] = append(batch.Coord[axis], p[axis])
		}
	}
	if batch.Coord == nil || batch.Len() == 0 {
		return batch, r.err
	}
	return batch, nil
}

func (r *Reader) next() (p point, err error) {
	var row []string
	switch {
	case r.rows != nil:
		row, err = r.rows.Next()
	case r.array != nil || isArray(r.source):
		return r.nextOfArray()
	default:
		r.rows = NewRows(r.name, r.source)
		if row, err = r.firstDataRow(); err == nil {
			err = r.rows.CheckMarks(r.columns)
		}
	}
	if err != nil {
		return p, err
	}
	return r.point(row)
}

// firstDataRow finds the columns and returns the first row after any header.
func (r *Reader) firstDataRow() ([]string, error) {
	header, err := r.rows.Header(r.header(), func(names []string) bool {
		named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(r.axes, columnName(name)) })
		return len(named) >= min(len(r.axes), 2) || len(named) > 0 && len(names) <= len(r.axes)
	})
	if err == nil && header != nil {
		err = r.findColumns(header)
	}
	if err != nil {
		return nil, err
	}
	row, err := r.rows.Next()
	if err != nil || header != nil {
		return row, err
	}
	if r.hasValues() && len(row) == len(r.axes)+1 {
		r.axes = append(r.axes, sigmaColumn)
	}
	r.columns, row = []int{0, 1, 2, 3, 4}[:len(r.axes)], slices.Clone(row)
	if len(r.axes) == 1 && len(row) > 1 && !r.mayCutNumbers() && r.rows.isAtEnd() {
		return nil, r.rows.Refuse(row, "it is not clear whether that is one point or several; give one on each line, or add a header that names every column")
	}
	if len(r.axes) == 1 && len(row) > 1 && oneLongNumber.MatchString(strings.Join(row, r.rows.separator)) {
		return nil, r.rows.Refuse(row, mayBeGrouped)
	}
	return row, nil
}

const mayBeGrouped = "it may have a number with a mark between thousands; write it as 1234.5, or add a header that names every column"

var oneLongNumber = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+,\d+)$`)

func (r *Reader) header() string { return strings.Join(r.axes, ",") }

// columnName returns what a field of a header stands for.
func columnName(field string) string {
	if BareName(field) == "time" {
		return timeAxis
	}
	return strings.Replace(BareName(field), "σ", sigmaColumn, 1)
}

// findColumns takes the columns from a header.
func (r *Reader) findColumns(header []string) error {
	names := make([]string, len(header))
	for i, field := range header {
		names[i] = columnName(field)
	}
	times := func(is func(field string) bool) (found []int) {
		for i, field := range header {
			if names[i] == timeAxis && is(unit.ReplaceAllString(field, "")) {
				found = append(found, i)
			}
		}
		return found
	}
	for _, yielding := range []string{"T", "time", "Time", "TIME"} { // beside another time, T is a temperature
		if len(times(func(field string) bool { return field != yielding })) > 0 {
			for _, i := range times(func(field string) bool { return field == yielding }) {
				names[i] = ""
			}
		}
	}
	if r.hasValues() && slices.Contains(names, sigmaColumn) {
		r.axes = append(r.axes, sigmaColumn)
	}
	for _, name := range r.axes {
		i := slices.Index(names, name)
		if i < 0 {
			return r.rows.Errorf("the header %.60q has no column %s; name the columns %s", strings.Join(header, ","), name, r.header())
		} else if slices.Contains(names[i+1:], name) {
			return r.rows.Errorf("two columns are named %s; rename one", name)
		}
		r.columns = append(r.columns, i)
	}
	r.headerWidth = len(header)
	return nil
}
