package gridded

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/points"
)

// small holds u = 1 + x + 2y and v = xy.
const small = "x,y,u,v\n0,0,1,0\n0,1,3,0\n0.5,0,1.5,0\n0.5,1,3.5,0.5\n2,0,3,0\n2,1,5,2\n"

// valueOf returns a column at (1, 0.25), for a parameter named p.
func valueOf(text, column string, box []points.Range) (float64, error) {
	table, err := Read("t.csv", strings.NewReader(text), len(box))
	if err != nil {
		return 0, err
	}
	field, err := table.Field(column, "p")
	if err != nil {
		return 0, err
	}
	return field.At(1, 0.25), table.Covers(box...)
}

func rect(width, height float64) []points.Range { return []points.Range{{Max: width}, {Max: height}} }

func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(small) }

func TestForms(t *testing.T) {
	for name, test := range map[string]struct{ text, column string }{
		"clean":             {small, "u"},
		"Windows":           {"\ufeff" + edit("\n", "\r\n", "x,y,u,v", `"X", "Y","U","V"`), "u"},
		"units":             {edit("x,y", "x [m],y (m)"), "u"},
		"NumPy":             {"# " + small, "U"},
		"exact case first":  {edit("u,v", "T,t"), "T"},
		"decimal commas":    {edit(",", ";", ".", ","), "u"},
		"savetxt":           {"# " + edit(",", " "), "u"},
		"title and bare CR": {"Wind, run 2\r" + edit("\n", "\r", ",", "\t"), "u"},
		"by parameter":      {edit("u,v", "P,v"), ""},
		"unused gaps":       {edit("3.5,0.5", "3.5,", "5,2", "5,NaN"), "u"},
		"repeated point":    {small + "0,1,3,0\n", "u"},
		"noisy coordinate":  {edit("0.5,1,", "0.5000000000000001,1,"), "u"},
		"pandas":            {",y,x,w\n0,1,2,5\n1,0,0,1\n2,0,2,3\n3,1,0,3\n", ""},
		"ParaView":          {`"w","Points:0","Points:1","Points:2"` + "\n1,0,0,0\n3,2,0,0\n3,0,1,0\n5,2,1,0\n", ""},
		"profile":           {"y,w\n0,2\n1,4\n", ""},
	} {
		if got, err := valueOf(test.text, test.column, rect(2, 1)); err != nil || math.Abs(got-2.5) > 1e-14 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if got, err := valueOf("x,y\n0,0\n3,9\n2,4\n", "", []points.Range{{Max: 3}}); err != nil || math.Abs(got-1) > 1e-14 {
		t.Errorf("1D: got %v, %v", got, err)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "t.csv: the file is empty",
		"x,y,u\n":                               "t.csv:1: the table has no rows",
		"x,y\n0,0\n":                            "t.csv:1: the table has coordinates only",
		edit("x,y,u,v\n", ""):                   "must have a header",
		edit("u,v", "w,v"):                      `t.csv:1: no column is named "u"; choose from w, v`,
		edit("u,v", "u,u"):                      "t.csv:1: two columns are named",
		edit("u,v", "u,X"):                      "t.csv:1: two columns stand for x",
		edit("0.5,1,3.5,0.5\n", ""):             "t.csv:4: the points are not a full grid: (0.5, 0) is given but (0.5, 1) is missing",
		edit("2,1,5", "2,1.1,5"):                "t.csv:7: the points are not a full grid: (2, 1.1) is given but (0, 1.1) is missing",
		small + "0,1,4,0\n":                     "t.csv:8: u is 4 at (0, 1), but 3 on line 3",
		edit("3.5", "nan"):                      "t.csv:5: cannot read \"0.5,1,nan,0.5\": u is not a finite number",
		edit("3.5", `"3,5"`):                    "u has a decimal comma",
		edit("3.5", ""):                         "u is empty",
		edit("3.5", "3,5"):                      "more columns than the header",
		edit("\n2,", "\n1.9,"):                  "t.csv:6: the table does not cover the domain: its x runs from 0 to 1.9, and the domain's from 0 to 2",
		"x;u;nodes\n0;1.250;1,2\n2;2.500;2,3\n": "t.csv:2: it is not clear whether a number such as 1.250 is 1.25 or 1250",
		"x,u\n" + strings.Repeat("a\n", maxNodes+1):                        "t.csv:100002: the table is beyond the limits",
		"x,y,u" + strings.Repeat(",v", 997) + strings.Repeat("\na", 20001): "t.csv:20002: the table is beyond the limits",
		"x,y,u\n0,0,1\n2,0,1\n":                                            "its y runs from 0 to 0",
		strings.Repeat("a,", 1001) + "x":                                   "more than 1000 columns",
	} {
		if _, err := valueOf(text, "u", rect(2, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestRoundedTables(t *testing.T) {
	const cells = 128
	f := func(x, y float64) float64 { return math.Cos(x) * math.Sin(6*y) }
	for _, test := range []struct {
		format         string
		length, offset float64 // the offset is 0.5 for the centres of cells
		tolerance      float64
	}{
		{"%.6f", 1, 0, 2e-6}, {"%.6g", 2 * math.Pi / 3, 0, 3e-6}, {"%.6f", 1, 0.5, 2e-5}, {"%.5e", 1.1, 0.5, 2e-5}, {"float32", 1.1, 0, 2e-7},
	} {
		var rows []string
		for i := test.offset; i <= cells; i++ {
			for j := test.offset; j <= cells; j++ {
				x, y := i*test.length/cells, j*test.length/cells
				if test.format == "float32" {
					rows = append(rows, fmt.Sprint(float64(float32(x)), ",", float64(float32(y)), ",", float32(f(x, y))))
				} else {
					rows = append(rows, fmt.Sprintf(test.format+","+test.format+","+test.format, x, y, f(x, y)))
				}
			}
		}
		rng := rand.New(rand.NewPCG(1, 2))
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		table, err := Read("t.csv", strings.NewReader("x,y,u\n"+strings.Join(rows, "\n")), 2)
		if err != nil {
			t.Fatal(err)
		}
		if x := table.nodes[0]; math.Abs(x[1]-x[0]-(x[101]-x[100])) > 1e-14 {
			t.Errorf("%v: the grid is not even", test)
		}
		if table.Covers(rect(test.length, test.length)...) != nil || table.Covers(rect(test.length, 1.01*test.length)...) == nil {
			t.Errorf("%v: wrong cover", test)
		}
		field, _ := table.Field("", "p")
		worst := 0.0
		for range 5000 {
			x, y := test.length*rng.Float64(), test.length*rng.Float64()
			worst = max(worst, math.Abs(field.At(x, y)-f(x, y)))
		}
		if !(worst < test.tolerance) {
			t.Errorf("%v: error %g", test, worst)
		}
	}
}

func TestUnevenNodesStay(t *testing.T) {
	for _, nodes := range [][]float64{{0, 0.3, 0.7, 1}, {0, 100, 201, 301}, {0, 0.250004, 0.5, 0.75, 1}, {0, 0.333333333, 0.66667, 1}} {
		if got := evened(nodes); !slices.Equal(got, nodes) {
			t.Errorf("%v became %v", nodes, got)
		}
	}
}

// checkAnyText checks that text gives a field or a *points.Error.
func checkAnyText(t *testing.T, text string) {
	for _, box := range [][]points.Range{rect(2, 1), rect(2, 1)[:1]} {
		_, err := valueOf(text, "u", box)
		if _, ok := errors.AsType[*points.Error](err); err != nil && !ok {
			t.Fatalf("%q gives %v", text, err)
		}
	}
}

func TestTypingSlips(t *testing.T) {
	for at := range small {
		for _, typed := range []string{"", ",", "\n", `"`, "9"} {
			checkAnyText(t, small[:at]+typed+small[at+1:])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(small)
	f.Add("# x u\n0 1\n0.3333 2\n0.6667 3\n1 4\n1.3333 5\n1.6667 0\n2 1e300\n")
	f.Add("y;u\n0;1,5\n1;2.500\n")
	f.Fuzz(checkAnyText)
}

func TestScatteredDataIsRefusedBeforeAllOfItIsRead(t *testing.T) {
	var text strings.Builder
	text.WriteString("x,y,v\n")
	for i := range 3 * maxNodes {
		text.WriteString(strconv.Itoa(i) + ",0,1\n")
	}
	text.WriteString("no,numbers,here\n")
	if _, err := Read("t.csv", strings.NewReader(text.String()), 2); err == nil || !strings.Contains(err.Error(), "x has more than") {
		t.Errorf("got %v", err)
	}
}
