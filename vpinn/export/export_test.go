package export

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// result returns a product of polynomials on 4 nodes, or on 4 by 3.
func result(dim int) *vpinn.Result {
	domain := mesh.Rect(0, 1, -1, 2)[:dim]
	space, theta, err := trial.Product{}.Build(trial.Site{Domain: domain, Tol: 1e-3, MaxParams: 1000})
	if err != nil {
		panic(err)
	}
	for p := range theta {
		theta[p] = math.Sin(float64(p))
	}
	nodes := [][]float64{{0, 1.0 / 3, 1 - 1e-9, 1}, {-1, 0.1, 2}}[:dim]
	return &vpinn.Result{
		Lattices: func() (halves []mesh.Lattice) { // they share a line of points
			for _, x := range [][]float64{nodes[0][:2], nodes[0][1:]} {
				halves = append(halves, mesh.Lattice{Points: mesh.Grid(append([][]float64{x}, nodes[1:]...)...), Shape: [2]int{len(x), 2*dim - 1}})
			}
			return halves
		},
		Record:     vpinn.Record{Case: "sample", Eps: 1e-8},
		Model:      &vpinn.Model{Domain: domain, Space: &trial.Framed{Frame: trial.Frame{Domain: domain, Scale: 1}, Inner: space}, Theta: theta},
		History:    []vpinn.Step{{Iteration: 1, Seconds: 0.5, Params: 9, Loss: math.NaN()}, {Iteration: 2, Seconds: 1, Params: 9, Loss: 1e-20, Estimate: 0.25}},
		Nodes:      nodes,
		ResidualAt: func(at mesh.Points) []float64 { return make([]float64, at.Len()) },
	}
}

func write(t *testing.T, dir string, exact vpinn.Func, res *vpinn.Result, format string) {
	t.Helper()
	if err := must(NewFolder(dir, as(format))).Write(&vpinn.Problem{Exact: exact}, res, true); err != nil {
		t.Fatal(err)
	}
}

func read(dir, name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }

func readVTU(t *testing.T, dir string) (piece vtuPiece) {
	var file vtuFile
	if err := xml.Unmarshal(read(dir, "solution.vtu"), &file); err != nil {
		t.Fatal(err)
	}
	return file.Piece
}

func decode[T any](a vtuArray) []T {
	data := must(base64.StdEncoding.DecodeString(a.Base64))
	values := make([]T, int(binary.LittleEndian.Uint64(data))/binary.Size(*new(T)))
	must(binary.Decode(data[8:], binary.LittleEndian, values))
	return values
}

func TestFilesHoldTheValuesOfTheSavedModel(t *testing.T) {
	exact := func(x, y float64) float64 { return x + y/3 }
	for dim, want := range map[int]struct {
		header       string
		connectivity []int32
	}{
		1: {"x u exact error", []int32{0, 1, 1, 2, 2, 3}},
		2: {"x y u exact error", []int32{0, 1, 5, 4, 4, 5, 9, 8, 1, 2, 6, 5, 5, 6, 10, 9, 2, 3, 7, 6, 6, 7, 11, 10}},
	} {
		dir, res := filepath.Join(t.TempDir(), "new"), result(dim)
		write(t, dir, exact, res, "svg")
		model := must(vpinn.LoadModel(bytes.NewReader(read(dir, "model.json"))))
		rows, piece := must(csv.NewReader(bytes.NewReader(read(dir, "solution.csv"))).ReadAll()), readVTU(t, dir)
		if strings.Join(rows[0], " ") != want.header || len(rows)-1 != 8*dim-4 || piece.PointCount != len(rows)-1 {
			t.Fatalf("%dD: %d rows under %v, and %d points", dim, len(rows)-1, rows[0], piece.PointCount)
		}
		if got := decode[int32](piece.Cells[0]); !slices.Equal(got, want.connectivity) {
			t.Errorf("%dD: the cells are %v", dim, got)
		}
		for i, row := range rows[1:] {
			point := []float64{res.Nodes[0][i%4], 0}
			if dim == 2 {
				point[1] = res.Nodes[1][i/4]
			}
			u, e := model.At(point[:dim]...), exact(point[0], point[1])
			var inCSV []float64
			for _, cell := range row {
				inCSV = append(inCSV, must(strconv.ParseFloat(cell, 64)))
			}
			inVTU := decode[float64](piece.Points)[3*i:][:dim]
			for _, array := range piece.PointData.Arrays {
				inVTU = append(inVTU, decode[float64](array)[i])
			}
			if want := append(point[:dim], u, e, u-e); !slices.Equal(inCSV, want) || !slices.Equal(inVTU, want) {
				t.Errorf("the CSV has %v and the VTU %v, want %v", inCSV, inVTU, want)
			}
		}
		var record vpinn.Record
		if err := json.Unmarshal(read(dir, "result.json"), &record); err != nil || record.Case != "sample" || record.Eps != 1e-8 {
			t.Errorf("result.json gives %+v, %v", record, err)
		}
	}
}

func TestValuesThatAreNotFiniteAreLeftOut(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, func(x, _ float64) float64 { return math.Log(x) }, result(1), "svg")
	if got, want := string(read(dir, "history.csv")), "iteration,seconds,params,loss,estimate\n1,0.5,9,,\n2,1,9,1e-20,0.25\n"; got != want {
		t.Errorf("history.csv is\n%swant\n%s", got, want)
	}
	if rows := strings.Split(string(read(dir, "solution.csv")), "\n"); !strings.HasSuffix(rows[1], ",,") || strings.Contains(rows[2], ",,") {
		t.Errorf("solution.csv is %q", rows)
	}
	if arrays := readVTU(t, dir).PointData.Arrays; len(arrays) != 1 || arrays[0].Name != "u" {
		t.Errorf("the VTU holds %v", arrays)
	}
}

func TestOnlyOurOwnStalePicturesAreRemoved(t *testing.T) {
	dir, first := t.TempDir(), result(1)
	first.TauAt, first.Layers = first.ResidualAt, []vpinn.Layer{{At: 1, Width: 1e-8}}
	write(t, dir, vpinn.Const(0), first, "svg")
	for _, name := range []string{"layer-1.svg", "tau.pdf"} { // one edited, one the user's own
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(t, dir, nil, result(1), "png")
	var got []string
	for _, entry := range must(os.ReadDir(dir)) {
		got = append(got, entry.Name())
	}
	want := ledgerOf(dir).Name + " history.csv history.png layer-1.svg model.json residual.png result.json solution.csv solution.png solution.vtu tau.pdf"
	if strings.Join(got, " ") != want {
		t.Errorf("the folder holds %v, want %s", got, want)
	}
}

func TestAResultThatCannotBeSavedReplacesNothing(t *testing.T) {
	dir, res := t.TempDir(), result(1)
	if err := must(NewFolder(dir, as("svg"))).Checkpoint(res.Model); err != nil {
		t.Fatal(err)
	}
	before := read(dir, "model.json")
	res.Theta[0], res.Loss = 7, math.NaN()
	if err := writeResult(dir, &vpinn.Problem{}, res, as("svg")); err == nil || !bytes.Equal(read(dir, "model.json"), before) {
		t.Errorf("got %v, want an error and the earlier model", err)
	}
}

// A solve that is killed has made only checkpoints.
func TestCheckpointsKeepTheEarlierResult(t *testing.T) {
	dir, res := t.TempDir(), result(1)
	write(t, dir, nil, res, "svg")
	earlier := map[string][]byte{}
	for _, name := range ownFiles(dir) {
		earlier[name] = read(dir, name)
	}
	if earlier["solution.svg"] == nil {
		t.Fatal(ownFiles(dir))
	}
	folder := must(NewFolder(dir, as("svg")))
	for range 2 {
		res.Theta[0]++
		if err := folder.Checkpoint(res.Model); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range earlier {
		if !bytes.Equal(read(folder.Previous(), name), want) {
			t.Errorf("%s is not kept", name)
		}
	}
	if files := ownFiles(dir); len(files) != 1 || must(vpinn.ReadModel(filepath.Join(dir, modelName))).Theta[0] != res.Theta[0] {
		t.Errorf("the folder holds %v, not the latest checkpoint alone", files)
	}
}

func as(format string) Options { return Options{Style: figure.Style{Format: format}} }

func TestWriteKeepsTheEarlierResultBesideAFailedOne(t *testing.T) {
	dir, res := t.TempDir(), result(1)
	if err := must(NewFolder(dir, Options{Parts: []string{"result"}})).Write(&vpinn.Problem{}, res, true); err != nil {
		t.Fatal(err)
	}
	earlier := read(dir, "result.json")
	res.Verdict, res.History = vpinn.Failed, nil
	if err := Write(dir, &vpinn.Problem{}, res); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(read(dir, "previous/result.json"), earlier) || !bytes.HasPrefix(read(dir, "solution.png"), []byte("\x89PNG")) {
		t.Error("the earlier result is lost, or the picture is no PNG")
	}
}
