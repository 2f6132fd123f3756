package points

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

var square, wide, line = []Range{{-1, 1}, {0, 30}}, []Range{{0, 5000}, {0, 5000}}, []Range{{0, 1}}

func readAll(input io.Reader, domain []Range, batch int) ([][]float64, error) {
	coord := make([][]float64, len(domain))
	for r := NewReader("p.csv", input, Layout{Space: domain}); ; {
		points, err := r.Read(batch)
		if err == io.EOF {
			return coord, nil
		} else if err != nil {
			return coord, err
		}
		for axis := range coord {
			coord[axis] = append(coord[axis], points[axis]...)
		}
	}
}

func TestSameAsCleanFile(t *testing.T) {
	want := [][]float64{{0, -0.5, 1}, {1, 0.25, 1e-8}}
	for name, text := range map[string]string{
		"clean":                  "x,y\n0,1\n-0.5,0.25\n1,1e-8\n",
		"no header":              "0,1\n-0.5,0.25\n1,1e-8",
		"case and order":         "Y,X\n1,0\n0.25,-0.5\n1E-08,1\n",
		"mark and CRLF":          "\ufeffx,y\r\n0,1\r\n-0.5,0.25\r\n1,1e-8\r\n",
		"mark and quotes":        "\ufeff\"x\",\"y\"\n\"0\",\"1\"\n-0.5,0.25\n1,1e-8\n",
		"UTF-16":                 "\xff\xfe" + strings.Join(strings.Split("x,y\n0,1\n-0.5,0.25\n1,1e-8\n", ""), "\x00") + "\x00",
		"spaces":                 " x , y \n 0 ,\t1\n-.5\u00a0, 0.25\n+1., 1e-8 \n",
		"blank lines":            "\n \nx,y\n\n0,1\n,,\n-0.5,0.25\n1,1e-8\n\n",
		"extra columns":          ",y,note,x,u\n0,1,\"a, b;\nc\",0,7\n1,0.25,,-0.5\n2,1e-8,\xe9,1,,\n",
		"extra and no header":    "0,1,5\n-0.5,0.25,a\n1,1e-8\n",
		"NumPy header":           "# y,x\n1,0\n0.25,-0.5\n1e-8,1\n",
		"savetxt":                "0.0e+00 1.0e+00\n-5.0e-01 2.5e-01\n  1.0e+00   1.0e-08\n",
		"savetxt with header":    "# run 3, by x\n# y,x\n1 0\n0.25 -0.5\n# half\n1e-8 1\n",
		"spaces and units":       "# y [m] X (m)\n1 0\n0.25 -0.5\n1e-8 1\n",
		"tabs":                   "\tx\ty\n\t0\t1\n7\t-0.5\t0.25\n\t1\t1e-8\n",
		"semicolons":             "\"x\";\"y\"\n0;1\n-0.5;0.25\n1;1e-8\n",
		"decimal commas":         "0;1\n-0,5;0,25\n1;1,0E-08\n",
		"tabs and commas":        "x\ty\n0,0\t1,0\n-0,5\t0,25\n1,0\t1,0e-8\n",
		"bare CR":                "x,y\r0,1\r-0.5,0.25\r1,1e-8\r",
		"title and units":        "Probe points\nof run 3, second try\nx [m],Y (m)\n0,1\n-0.5,0.25\n1,1e-8\n",
		"stray quotes":           "x,y,note\n\"0\" ,1,5\" pipe\n-0.5,0.25,a; b\n1,\"1e-8\" ,\"so\" called\n",
		"doubled quotes":         "x,y,note\n0,1,\"5\"\"\n, \"\"a\"\"\"\n-0.5,0.25,\"\"\n1,1e-8\n",
		"rounding":               "0,1\n-0.5,0.25\n1.0000000000000002,1e-8\n",
		"COMSOL":                 "% Model: pipe\n% x   y   T (K)\n0 1 293\n-0.5 0.25 294\n1 1e-8 295\n",
		"prose under a header":   "# y x\n# the x and y values are in metres\n1 0\n0.25 -0.5\n1e-8 1\n",
		"header with spaces":     "# id y x\n1,1,0\n2,0.25,-0.5\n3,1e-8,1\n",
		"labels with numbers":    "Run 3\nprobe name\tx\ty\tnote\nProbe 1\t0\t1\t\nProbe 2\t-0.5\t0.25\t\nProbe 3\t1\t1e-8\t\n",
		"notes with numbers":     "x,y,note\n0,1,run 3 at 20 C\n-0.5,0.25,3 4 5\n1,1e-8,run 1 2 3 4\n",
		"labels with #":          "id,x,y\n#1,0,1\n#2,-0.5,0.25\n# remark\nref,1,1e-8\n",
		"labels under a comment": "# name,x,y\nA,0,1\nB,-0.5,0.25\nC,1,1e-8\n",
		"title that names axes":  "Probes x y plane\nx y\n0 1\n-0.5 0.25\n1 1e-8\n",
		"labels in order":        "# X position, Y position\n0,1\n-0.5,0.25\n1,1e-8\n",
		"labels with units":      "# x_m,y_m\n0,1\n-0.5,0.25\n1,1e-8\n",
		"title of two phrases":   "# first run, second try\n0,1\n-0.5,0.25\n1,1e-8\n",
		"comment of two words":   "# probe points\n0 1\n-0.5 0.25\n1 1e-8\n",
		"spare whole numbers":    "0 1 250\n-0.5 0.25 300\n1 1e-8 350\n",
		"pasted minus":           "x,y\n0,1\n−0.5,0.25\n1,1e−8\n",
	} {
		for _, batch := range []int{1, 2, 3, 100} {
			if got, err := readAll(strings.NewReader(text), square, batch); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s in batches of %d: got %v, %v", name, batch, got, err)
			}
		}
	}
}

func TestOneDimension(t *testing.T) {
	for _, text := range []string{"0\n0.5\n", "x\n0\n0.5\n", "u,X\n3,0\n4,0.5\n", "0,3\n0.5,4\n", "x,y\n0,9\n0.5,9\n"} {
		if got, err := readAll(strings.NewReader(text), line, 10); err != nil || !reflect.DeepEqual(got, [][]float64{{0, 0.5}}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, test := range []struct {
		domain     []Range
		text, want string
	}{
		{wide, "x\ty\tnodes\n1.250\t2.500\t1,2\n", "1.25 or 1250"},
		{wide[:1], "999.5\n1,234.5\n", ":2: cannot read \"1,234.5\": it may have a number with a mark between thousands"},
		{wide[:1], "999,5\n1.234,5\n", "between thousands"},
		{wide[:1], "500\n1 000\n1 500\n", "between thousands"},
		{wide[:1], "1 234.5\n2 000.5\n", "between thousands"},
		{wide, "0.5 0.25\n1 000.5 0.25\n", "between thousands"},
		{wide, "0.5,0.25\n0.5,1,000.5\n", "between thousands"},
		{wide, "# id X1 X2\n1 0.5 0.25\n", "this comment seems to name the columns"},
		{wide, "# id east north\n1 0.5 0.25\n", "this comment seems to name the columns"},
		{wide, "# Y position, X position\n0.5,0.25\n", "this comment seems to name the columns"},
		{wide, "# Y position, X position\n# run 3\n0.5 0.25\n", ":1: this comment seems to name the columns"},
		{square, "x;y\n0.5;1,000\n", "y has a decimal comma, or one between thousands"},
		{square, "x\ty\n0\t1,000\n", "between thousands"},
		{square, "x;y\n1.250;0,5\n", "x = 1250 lies outside"},
		{square, "x\ty\n1 000\t1 000\n", "1 000"},
		{square, "1 000\t1 000\n", "neither numbers nor a header"},
		{square[:1], "1,000\n2,000\n", "between thousands"},
		{square[:1], "1.000,5\n2.000,5\n", "between thousands"},
		{square[:1], "#v1.2\n0,5\n1,5\n", "it may have decimal commas"},
		{square, "Sensor ID x y\nA 0.5 0.25\n", ":1: this seems to name 4 columns, and the first row has 3"},
		{square, "# Columns: x y u\n0.5 0.25 0.75\n", "seems to name 4 columns"},
		{square, "# y_m,x_m\n0.5,0.25\n", "this comment seems to name the columns"},
		{square, "# lat,lon\n0.5,0.25\n", "this comment seems to name the columns"},
		{square, "# X position, Speed\n0.5,0.25\n", "this comment seems to name the columns"},
		{line, "0.1;0.2;0.3\n", "one point or several"},
		{square, "# y/m x/m\n0.5 0.25\n", "this comment seems to name the columns"},
		{square, "x;y\n0,5;0,25\n#NV;0,3\n", ":3: cannot read"},
		{line, "0.1 0.2 0.3\n# end\n", "one point or several"},
		{line, "0.1,0.2,0.3\n", "one point or several"},
		{square, "#DIV/0!,1\n0.5,1\n", ":1: \"#DIV/0!,1\" is neither numbers"},
		{square, "x,y\n#DIV/0!,1\n", "x is not a finite number"},
		{square, "x,y\n\"0,5\",1\n", ":2: cannot read \"0,5,1\": x has a decimal comma"},
		{square, "x,y\n0,5,0,25\n", "more columns than the header"},
		{square, "0,5,0,25\n", "may have decimal commas"},
		{square, "0,1\n1,0,25\n", ":2: cannot read \"1,0,25\": it may have decimal commas"},
		{line, "0\n0,5\n", ":2: cannot read \"0,5\": it may have decimal commas"},
		{line, "x\n0,5\n", "decimal comma"},
		{square, "Probe points\nb,a\n0,0\n", ":2: \"b,a\" is neither numbers nor a header with the columns x,y"},
		{square, "x,z\n0,0\n", "name the columns x,y"},
		{square, "x,y,X\n0,0,0\n", "two columns are named x"},
		{square, "x,y\n0,0\n\n1.00001,0\n", ":4: x = 1.00001 lies outside the domain, where x runs from -1 to 1"},
		{square, "y,x\n-1,0\n", ":2: y = -1 lies outside"},
		{square, "x,y\n0.5\n", "y is missing"},
		{square, "x,y\n,0.5\n", "x is missing"},
		{square, "x,y\n0,NaN\n", "y is not a finite number"},
		{square, "x,y\n0,0\ntotal,3\n", ":3: cannot read \"total,3\": x is not a finite number"},
		{square, "x,y,note\n0,0,\"open\n1,1,b\n", ":2: a quote is not closed"},
		{square, "\n\n", "p.csv: the file is empty"},
		{square, "PK\x03\x04\x00\x00", "not text"},
	} {
		_, err := readAll(strings.NewReader(test.text), test.domain, 10)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestPointsBeforeAFaultAreDelivered(t *testing.T) {
	got, err := readAll(strings.NewReader("0.25\n0.5\n7\n0.75\n"), line, 10)
	if err == nil || !reflect.DeepEqual(got, [][]float64{{0.25, 0.5}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestReadFailureIsNotTheEnd(t *testing.T) {
	for _, rows := range []int{1, bufferBytes} {
		input := io.MultiReader(strings.NewReader(strings.Repeat("0.5\n", rows)), iotest.ErrReader(errors.New("disk fault")))
		if _, err := readAll(input, line, 1000); err == nil || !strings.Contains(err.Error(), "disk fault") {
			t.Errorf("after %d rows: got %v", rows, err)
		}
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestEndlessRowIsRefused(t *testing.T) {
	for _, start := range []string{"", "x,y\n0,\""} {
		input := io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat("0.5,", 1000)})
		if _, err := readAll(input, square, 10); err == nil || !strings.Contains(err.Error(), "longer than 1 MiB") {
			t.Errorf("after %q: got %v", start, err)
		}
	}
}

func endlessPoints() *Reader {
	var rows strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&rows, "%v,%v\n", float64(i)/1001, float64(i)/37)
	}
	return NewReader("p.csv", &endless{text: rows.String()}, Layout{Space: square})
}

func TestMemoryIsConstant(t *testing.T) {
	r := endlessPoints()
	heapAfter := func(batches int) int64 {
		for range batches {
			if _, err := r.Read(4096); err != nil {
				t.Fatal(err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(1)
	if growth := heapAfter(50) - before; growth > 1<<19 {
		t.Errorf("the heap grew by %d bytes over 200,000 points", growth)
	}
	runtime.KeepAlive(r)
}

func BenchmarkMillionPoints(b *testing.B) {
	r := endlessPoints()
	for b.Loop() {
		for range 250 {
			if _, err := r.Read(4000); err != nil {
				b.Fatal(err)
			}
		}
	}
}
