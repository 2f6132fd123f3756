package points

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// checkAnyInput checks that data gives points of the domain and then the end, or an *Error of one line.
func checkAnyInput(t *testing.T, data []byte, kind uint8) {
	layout := Layout{Space: [][]Range{square, wide, line, wide[:1]}[kind%4], HasValues: kind&4 != 0}
	if kind&8 != 0 {
		layout.Time = Range{0, 2}
	}
	for r := NewReader("p.csv", bytes.NewReader(data), layout); ; {
		columns, err := r.Read(3)
		if err == io.EOF {
			return
		}
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("%q gives %q", data, err)
			}
			return
		}
		for axis, span := range layout.Space {
			for _, v := range columns[axis] {
				if !(span.Min <= v && v <= span.Max) {
					t.Fatalf("%q gives the coordinate %v", data, v)
				}
			}
		}
	}
}

var (
	textSeeds = []string{
		"x,y,t,u,sigma\n0.5,1,1,3,0.1\n", "# y [m] X (m)\n1 0\n0.25 -0.5\n", "Title\nx;y;note\r\n0,5;1.250;\"a\nb\"\r\n", "1 000.5 0.25\n",
	}
	arraySeeds = [][]byte{
		npyFile("<f8", "(2, 2)", false, []float64{0, 1, 0.5, 2}), npyFile(">i4", "(2,)", true, []int32{0, 1}),
	}
)

func FuzzText(f *testing.F) {
	for i, seed := range textSeeds {
		f.Add([]byte(seed), uint8(5*i))
	}
	f.Fuzz(checkAnyInput)
}

func FuzzArray(f *testing.F) {
	for i, seed := range arraySeeds {
		f.Add(seed, uint8(2*i))
	}
	f.Fuzz(checkAnyInput)
}

func TestDamagedFiles(t *testing.T) {
	const typed = "\n\r\t ,;.\"#(-09x"
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		data := []byte(textSeeds[i%len(textSeeds)])
		if i%3 == 0 {
			data = bytes.Clone(arraySeeds[i%len(arraySeeds)])
		}
		data[rng.IntN(len(data))] = typed[rng.IntN(len(typed))]
		checkAnyInput(t, data, uint8(rng.IntN(16)))
	}
}

func TestEveryDialectGivesTheSameNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range 200 {
		separator := pick(",", ", ", ";", "\t", "|", " ", "   ")
		mark := pick(".", ",")
		if separator[0] == ',' {
			mark = "."
		}
		end := pick("\n", "\r\n", "\r", "\n\n")
		text := pick("", "x"+separator+"y"+end, "# X (m)"+separator+"Y (m)"+end, "Run 7"+end+"x [m]"+separator+"y [m]"+end)
		want := make([][]float64, 2)
		for range 1 + rng.IntN(4) {
			x, y := 2*rng.Float64()-1, 30*rng.Float64()
			want[0], want[1] = append(want[0], x), append(want[1], y)
			format := pick("%v", "%.18e")
			text += strings.ReplaceAll(fmt.Sprintf(format+separator+format, x, y), ".", mark) + end
		}
		if got, err := readAll(strings.NewReader(text), square, 10); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %v, %v", text, got, err)
		}
	}
}
