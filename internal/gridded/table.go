// Package gridded reads a CSV table of fields on a grid of x and y, and interpolates
// its columns. The format is described in docs/tables.md. Start at Read; grid.go finds the grid among the rows.
package gridded

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/internal/spline"
)

// The limits are stated in docs/problem-file.md.
const (
	// MaxBytes is the size of a file that a caller should refuse before it reads any of it.
	MaxBytes   = 256 << 20
	maxRows    = 2_000_000
	maxValues  = 20_000_000 // rows times columns
	maxColumns = 1000
	maxNodes   = 100_000 // on one axis
)

// coordinateNames lists the headers of each axis, in lower case. All but the first are ParaView's.
var coordinateNames = [...][]string{{"x", "points:0", "points_0"}, {"y", "points:1", "points_1"}, {"z", "points:2", "points_2"}}

// Table is the columns of a file whose rows make a full grid. It is not safe for concurrent use.
type Table struct {
	name       string
	rows       *points.Rows // it knows the decimal marks of the columns
	headerLine int
	columns    []*column
	axes       [2]*column // nil for an axis that the fields do not vary along
	lines      []int      // by row

	nodes [2][]float64 // of each axis, rising
	place []int        // by row: i·len(nodes[1]) + j for the nodes i and j
}

type column struct {
	name   string
	values []float64 // by row, up to the fault
	fault  error     // the first value that is no number; it matters only if the column is used
	field  *spline.Spline
}

// Read reads a table for a problem with dim axes. Errors call it by name, and are of the type *points.Error.
func Read(name string, file io.ReadSeeker, dim int) (*Table, error) {
	if err := checkSize(name, file, dim); err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, &points.Error{File: name, Cause: "cannot read the file: " + err.Error()}
	}
	t, err := readHeader(name, file, dim)
	if err != nil {
		return nil, err
	}
	for {
		row, err := t.rows.Next()
		if err == io.EOF {
			break
		}
		if err == nil {
			err = t.addRow(row)
		}
		if err == nil {
			err = t.checkNodesEarly()
		}
		if err != nil {
			return nil, err
		}
	}
	if len(t.lines) == 0 {
		return nil, t.errorf(t.headerLine, "the table has no rows; give one point of the grid on each line")
	}
	return t, t.findGrid()
}

// checkSize counts the rows before any is parsed, so that a table beyond the limits is refused at once.
func checkSize(name string, file io.Reader, dim int) error {
	t, err := readHeader(name, file, dim)
	if err != nil {
		return err
	}
	most := min(maxRows, maxValues/len(t.columns))
	if slices.Contains(t.axes[:], nil) { // each row is a node of the one axis
		most = min(most, maxNodes)
	}
	if t.rows.Count(most+1) > most {
		return t.rows.Errorf("the table is beyond the limits of %d rows, %d values and %d nodes on an axis; "+
			"use a coarser grid, or fewer columns", maxRows, maxValues, maxNodes)
	}
	return nil
}

func (t *Table) errorf(line int, format string, args ...any) error {
	return &points.Error{File: t.name, Line: line, Cause: fmt.Sprintf(format, args...)}
}

// readHeader returns the table with its columns, and no rows.
func readHeader(name string, file io.Reader, dim int) (*Table, error) {
	rows := points.NewRows(name, file)
	example := [...]string{1: "x,value", 2: "x,y,value"}[dim]
	header, err := rows.Header(example, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return isCoordinate(name, 0) || isCoordinate(name, dim-1) })
	})
	switch {
	case err != nil:
		return nil, err
	case header == nil:
		return nil, rows.Errorf("the numbers must have a header; name the columns as in %s", example)
	case len(header) > maxColumns:
		return nil, rows.Errorf("the table has more than %d columns, the limit; give one point of the grid on each line, as %s",
			maxColumns, example)
	}
	t := &Table{name: name, rows: rows, headerLine: rows.Line()}
	for _, field := range header {
		c := &column{name: field}
		t.columns = append(t.columns, c)
		for axis := range dim {
			if !isCoordinate(field, axis) {
				continue
			}
			if t.axes[axis] != nil {
				return nil, rows.Errorf("two columns stand for %s; rename one", coordinateNames[axis][0])
			}
			t.axes[axis] = c
		}
	}
	return t, nil
}

// isCoordinate reports whether a column's name is that of an axis. It ignores a unit, as
// in "y (m)", or the table would be taken for a profile along x.
func isCoordinate(name string, axis int) bool {
	return slices.Contains(coordinateNames[axis], points.BareName(name))
}

// addRow adds a row to each column. Only a fault in a coordinate is an error yet.
func (t *Table) addRow(row []string) error {
	if len(row) > len(t.columns) {
		return t.rows.Refuse(row, points.TooManyColumns)
	}
	t.lines = append(t.lines, t.rows.Line())
	for i, c := range t.columns {
		if c.fault != nil {
			continue
		}
		cause := "is empty; give it a value at every point of the grid, also outside the domain"
		if i < len(row) && row[i] != "" {
			if v, ok := points.Number(row[i]); ok {
				c.values = append(c.values, v)
				continue
			}
			cause = points.WhyNoNumber(row[i])
		}
		c.fault = t.rows.Refuse(row, fmt.Sprintf("%.40s %s", c.name, cause))
		if slices.Contains(t.axes[:], c) {
			return c.fault
		}
	}
	return nil
}

// Field interpolates the named column. If name is "", it takes the column that is called
// like the parameter, or else the only one that is no coordinate.
func (t *Table) Field(name, parameter string) (*spline.Spline, error) {
	c, err := t.choose(name, parameter)
	switch {
	case err != nil:
		return nil, err
	case c.fault != nil:
		return nil, c.fault
	case c.field != nil:
		return c.field, nil
	}
	used := []int{slices.Index(t.columns, c), slices.Index(t.columns, t.axes[0]), slices.Index(t.columns, t.axes[1])}
	if err := t.rows.CheckMarks(used); err != nil {
		return nil, err
	}
	values, err := t.onGrid(c)
	if err != nil {
		return nil, err
	}
	c.field = spline.New(t.nodes[0], t.nodes[1], values)
	return c.field, nil
}

// choose returns the column for Field.
func (t *Table) choose(name, parameter string) (*column, error) {
	// A column without a name is the index that pandas and R write.
	others := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.name == "" || slices.Contains(t.axes[:], c) })
	var names []string
	for _, c := range others {
		names = append(names, c.name)
	}
	choices := strings.Join(names, ", ")
	found := matching(others, name)
	if name == "" {
		found = matching(others, parameter)
	}
	if name == "" && len(found) == 0 { // ParaView adds a constant z to a plane
		found = slices.DeleteFunc(others, func(c *column) bool { return isCoordinate(c.name, 2) && len(names) > 1 && c.isConstant() })
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(names) == 0:
		return nil, t.errorf(t.headerLine, "the table has coordinates only; add a column of values")
	case name == "":
		return nil, t.errorf(t.headerLine, "the table has several columns; add column: NAME with one of %.200s", choices)
	case len(found) == 0:
		return nil, t.errorf(t.headerLine, "no column is named %.40q; choose from %.200s", name, choices)
	}
	return nil, t.errorf(t.headerLine, "two columns are named %.40q; rename one", name)
}

// matching returns the columns that have a name or, if none has, those that have it in another case.
func matching(columns []*column, name string) []*column {
	var same, similar []*column
	for _, c := range columns {
		if c.name == name {
			same = append(same, c)
		} else if strings.EqualFold(c.name, name) {
			similar = append(similar, c)
		}
	}
	if same != nil {
		return same
	}
	return similar
}

func (c *column) isConstant() bool {
	return c.fault == nil && slices.Min(c.values) == slices.Max(c.values)
}
