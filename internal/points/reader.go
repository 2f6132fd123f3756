// Package points reads tables of numbers as people save them. The format is described in docs/tables.md.
//
// Rows (rows.go) gives the rows of any such table: dialect.go finds its separator and decimal mark, and header.go
// its header. Reader gives the points at which a model is evaluated, or the data of a fit, from such a
// table (text.go) or from a .npy file (npy.go). Where a file can be read in two ways, it is refused with the cause.
package points

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Range is the extent of a coordinate.
type Range struct{ Min, Max float64 }

// Layout says which columns a file must have, and where its points may lie.
type Layout struct {
	Space []Range // of x and, in 2D, y
	// Contains tells the points of a plane domain, if that is not the whole box of Space.
	Contains func(x, y float64) bool
	Time     Range // zero if the points have no t
	// HasValues asks for a column u after the coordinates, and for its sigma if the file has one.
	HasValues bool
}

// The names of the columns after x and y.
const timeColumn, valueColumn, sigmaColumn = "t", "u", "sigma"

// point has room for x, y, t, u and sigma.
type point [5]float64

// Reader reads points in batches.
type Reader struct {
	name   string
	source *bufio.Reader
	layout Layout
	ranges []Range  // of the coordinates, the time included
	names  []string // of the columns that are read; sigma is added once the file is seen to have it
	err    error    // that has ended the points

	// The first call of Read sets one of rows and array.
	array       *array
	rows        *Rows
	columns     []int // the place in a row of each of the names
	headerWidth int   // 0 without a header
}

// NewReader returns a reader of r, which its errors call by name.
func NewReader(name string, r io.Reader, layout Layout) *Reader {
	reader := &Reader{name: name, source: bufio.NewReader(r), layout: layout, ranges: slices.Clone(layout.Space)}
	reader.names = []string{"x", "y"}[:len(layout.Space)]
	if reader.hasTime() {
		reader.names = append(reader.names, timeColumn)
		reader.ranges = append(reader.ranges, layout.Time)
	}
	if layout.HasValues {
		reader.names = append(reader.names, valueColumn)
	}
	return reader
}

func (r *Reader) hasTime() bool { return r.layout.Time != Range{} }

func (r *Reader) hasSigma() bool { return r.names[len(r.names)-1] == sigmaColumn }

// example returns the header that a message shows.
func (r *Reader) example() string { return strings.Join(r.names, ",") }

// Read returns the columns of the next points, in new slices: max points, or fewer before the end or a fault.
// It returns either points or an error, which is io.EOF after the last point and otherwise an *Error.
func (r *Reader) Read(max int) (columns [][]float64, err error) {
	const mostReserved = 1 << 16 // points, before they are known to exist
	for count := 0; count < max && r.err == nil; count++ {
		var p point
		p, r.err = r.next()
		if r.err != nil {
			break
		}
		for len(columns) < len(r.names) {
			columns = append(columns, make([]float64, 0, min(max, mostReserved)))
		}
		for k := range columns {
			columns[k] = append(columns[k], p[k])
		}
	}
	if columns == nil {
		return nil, r.err
	}
	return columns, nil
}

func (r *Reader) next() (point, error) {
	if r.rows == nil && (r.array != nil || isArray(r.source)) {
		return r.nextOfArray()
	}
	return r.nextOfText()
}

// place moves a point that rounding has left outside a box or the time onto its side.
// It returns what is wrong with the point, or "".
func (r *Reader) place(p *point) (cause string) {
	const fix = "correct or remove the point"
	contains := r.layout.Contains
	for axis, span := range r.ranges {
		name := r.names[axis]
		if name != timeColumn && contains != nil {
			continue
		}
		given := p[axis]
		p[axis] = min(max(given, span.Min), span.Max)
		switch {
		case math.Abs(p[axis]-given) <= span.rounding():
		case name == timeColumn:
			return fmt.Sprintf("t = %v lies outside the time that the model covers, from %v to %v; %s", given, span.Min, span.Max, fix)
		default:
			return fmt.Sprintf("%s = %v lies outside the domain, where %[1]s runs from %[3]v to %v; %s",
				name, given, span.Min, span.Max, fix)
		}
	}
	if contains != nil && !contains(p[0], p[1]) {
		return fmt.Sprintf("(%v, %v) lies outside the domain; %s", p[0], p[1], fix)
	}
	if last := p[len(r.names)-1]; r.hasSigma() && last <= 0 {
		return fmt.Sprintf("sigma = %v is not positive; give the standard deviation of that value", last)
	}
	return ""
}

func (r Range) magnitude() float64 { return max(-r.Min, r.Max) }

// rounding returns how far outside the range a coordinate may lie: by the error of ten
// typed digits or, far from the origin, by a few steps of float64.
func (r Range) rounding() float64 {
	const typed, steps = 1e-9, 4
	return max(typed*(r.Max-r.Min), steps*(math.Nextafter(r.magnitude(), math.Inf(1))-r.magnitude()))
}
