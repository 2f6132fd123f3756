package points

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func npyFile(kind, shape string, isFortran bool, values any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", kind, map[bool]string{true: "True", false: "False"}[isFortran], shape)
	var order binary.ByteOrder = binary.LittleEndian
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	data, _ := binary.Append(append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...), order, values)
	return data
}

func readPlane(data []byte, withValues bool) ([][]float64, error) {
	r := NewReader("p", bytes.NewReader(data), Layout{Space: []Range{{0, 9}, {0, 9}}, HasValues: withValues})
	at, err := r.Read(100)
	if _, end := r.Read(1); err == nil && end != io.EOF {
		err = end
	}
	return at, err
}

func TestArraysGiveTheSamePoints(t *testing.T) {
	for name, data := range map[string][]byte{
		"float64":    npyFile("<f8", "(3, 2)", false, []float64{1, 4, 2, 5, 3, 6}),
		"transposed": npyFile("<f8", "(3, 2)", true, []float64{1, 2, 3, 4, 5, 6}),
		"float32":    npyFile("<f4", "(3, 2)", false, []float32{1, 4, 2, 5, 3, 6}),
		"big-endian": npyFile(">i8", "(3, 2)", false, []int64{1, 4, 2, 5, 3, 6}),
	} {
		if got, err := readPlane(data, false); err != nil || !slices.Equal(slices.Concat(got...), []float64{1, 2, 3, 4, 5, 6}) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestBadArraysAreRefused(t *testing.T) {
	whole := npyFile("<f8", "(2, 2)", false, []float64{1, 2, 3, 10})
	for want, data := range map[string][]byte{
		"index 1, y = 10 lies outside": whole,
		"cut short":                    whole[:len(whole)-3],
		"shape [2 3]":                  npyFile("<f8", "(2, 3)", false, make([]float64, 6)),
		"astype":                       npyFile("<c16", "(1, 2)", false, make([]float64, 4)),
		"limit":                        npyFile("<f8", "(99999999999, 2)", false, []float64{}),
	} {
		if _, err := readPlane(data, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for i := range whole { // none may panic
		if _, err := readPlane(whole[:i], false); err == nil {
			t.Errorf("the first %d bytes were read", i)
		}
	}
}

func TestDataHasValuesAndPerhapsSigmas(t *testing.T) {
	for text, want := range map[string][]float64{
		"U,y,x\n-3,2,1\n":              {1, 2, -3},
		"x,y,u,note,σ\n1,2,30,a,0.5\n": {1, 2, 30, 0.5},
		"1,2,3.0,4\n":                  {1, 2, 3, 4},
		"1,2,3,4\n":                    nil, // 1,2 and 3,4?
		"x,y,u,sigma\n1,2,3,0\n":       nil,
		"x,y,u\n1,2,\n":                nil,
		"1.0,2,3\n1,2,3,4\n":           nil,
		string(npyFile("<f8", "(1, 4)", false, []float64{1, 2, 30, 4})): {1, 2, 30, 4},
	} {
		if got, err := readPlane([]byte(text), true); (err != nil) != (want == nil) || err == nil && !slices.Equal(slices.Concat(got...), want) {
			t.Errorf("%q: %v, %v; want %v", text, got, err, want)
		}
	}
}
