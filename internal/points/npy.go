package points

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"reflect"
	"slices"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// maxArrayBytes limits a .npy file, which is read whole.
const maxArrayBytes = 1 << 30

// array is the content of a .npy file, with a row for each point.
type array struct {
	values        []float64
	rows, columns int
	isFortran     bool
	next          int // the row to be read
}

func isArray(source *bufio.Reader) bool {
	magic, _ := source.Peek(len(npy.Magic))
	return bytes.Equal(magic, npy.Magic[:])
}

// readArray reads a .npy file whose number of columns is one of the widths, or else says why it cannot.
// The header names the columns in that message.
func readArray(source io.Reader, widths []int, header string) (a *array, cause string) {
	defer func() { // npyio indexes past the end of some damaged headers
		if recover() != nil {
			a, cause = nil, "its header is damaged, or its type is unusual; convert it with astype(float), and save it again"
		}
	}()
	file, err := npy.NewReader(source)
	if err != nil {
		return nil, fmt.Sprintf("cannot read the array: %v; save it again with numpy.save", err)
	}
	described := file.Header.Descr
	shape := described.Shape
	kind := npy.TypeFrom(described.Type)
	if len(shape) == 1 && (widths[0] == 1 || shape[0] == 0) {
		shape = []int{shape[0], widths[0]}
	}
	switch {
	case kind == nil || kind.Kind() == reflect.Bool || !kind.ConvertibleTo(reflect.TypeFor[float64]()):
		return nil, fmt.Sprintf("the array has the type %.40q; convert it with astype(float)", described.Type)
	case len(shape) != 2 || shape[0] < 0 || !slices.Contains(widths, shape[1]):
		return nil, fmt.Sprintf("the array has the shape %v; give it a row for each point, with the columns %s, "+
			"as numpy.column_stack makes", described.Shape, header)
	case shape[0] > maxArrayBytes/8/shape[1]:
		return nil, fmt.Sprintf("the array has more than %d million numbers, the limit; give it in parts, or as CSV",
			maxArrayBytes/8/1_000_000)
	}
	a = &array{rows: shape[0], columns: shape[1], isFortran: described.Fortran}
	stored := reflect.New(reflect.SliceOf(kind))
	if err := file.Read(stored.Interface()); err != nil || stored.Elem().Len() != a.rows*a.columns {
		return nil, "the array is cut short; save it again"
	}
	var isFloat64 bool
	a.values, isFloat64 = reflect.TypeAssert[[]float64](stored.Elem())
	if !isFloat64 {
		for _, v := range stored.Elem().Seq2() {
			a.values = append(a.values, v.Convert(reflect.TypeFor[float64]()).Float())
		}
	}
	return a, ""
}

// at returns an element.
func (a *array) at(row, column int) float64 {
	if a.isFortran {
		return a.values[column*a.rows+row]
	}
	return a.values[row*a.columns+column]
}

// openArray reads the whole of a .npy file.
func (r *Reader) openArray() error {
	widths := []int{len(r.names)}
	if r.layout.HasValues {
		widths = append(widths, len(r.names)+1)
	}
	a, cause := readArray(r.source, widths, r.example())
	if cause != "" {
		return &Error{File: r.name, Cause: cause}
	}
	if a.columns > len(r.names) {
		r.names = append(r.names, sigmaColumn)
	}
	r.array = a
	return nil
}

// nextOfArray returns the next point of a .npy file.
func (r *Reader) nextOfArray() (p point, err error) {
	if r.array == nil {
		if err := r.openArray(); err != nil {
			return p, err
		}
	}
	a := r.array
	if a.next == a.rows {
		return p, io.EOF
	}
	row := a.next
	a.next++
	cause := ""
	for k := range a.columns {
		p[k] = a.at(row, k)
		if !num.Finite(p[k]) {
			cause = r.names[k] + " is not a finite number; remove the row"
		}
	}
	if cause == "" {
		cause = r.place(&p)
	}
	if cause != "" {
		return p, &Error{File: r.name, Cause: fmt.Sprintf("in the row of index %d, %s", row, cause)}
	}
	return p, nil
}
