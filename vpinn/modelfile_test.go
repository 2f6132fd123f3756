package vpinn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/mutate"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

const sampleModels = "../testdata/models"

// smallModels returns an untrained model of each kind in one and two dimensions,
// with values built in on two sides, and the samples of formats 2 and 3.
func smallModels(t testing.TB) map[string]*Model {
	models := map[string]*Model{}
	for _, design := range []trial.Design{
		trial.Ridge{Width: 3}, trial.Ridge{Width: 3, Activation: trial.Tanh},
		trial.MLP{Width: 3, Depth: 2}, trial.MLP{Width: 3, Depth: 1, Activation: trial.Cauchy},
		trial.MLP{Widths: []int{2, 3}, Activation: trial.Atan, Aux: true, Start: trial.Glorot},
		trial.Fourier{Width: 2, Depth: 2}, trial.KAN{Width: 3, Depth: 1}, trial.Product{},
	} {
		for dim := 1; dim <= 2; dim++ {
			domain, rng := mesh.Rect(-1, 2, 0.5, 1)[:dim], rand.New(rand.NewPCG(1, 2))
			space, theta, err := design.Build(trial.Site{Domain: domain, Tol: 1e-3, MaxParams: 1000, Rand: rng})
			if err != nil {
				t.Fatal(err)
			}
			for p := range theta {
				theta[p] += rng.NormFloat64() / 10
			}
			span := domain[dim-1]
			data := trial.ConstantCurve(span, 0.7)
			if dim == 2 {
				data = trial.FitCurve(math.Sin, mesh.Edges{span.Min, span.Max}, 0)
			}
			frame := trial.Frame{Domain: domain, Offset: 0.1, Scale: 3, Sides: []trial.FixedSide{
				{Side: mesh.Left, Data: data}, {Side: mesh.Right, Data: trial.ConstantCurve(span, 0), Rate: trial.ConstantCurve(span, 1e8)},
			}}
			models[fmt.Sprintf("%v-%dd", design, dim)] = &Model{
				Domain: domain, Design: design.String(), Space: &trial.Framed{Frame: frame, Inner: space},
				Theta: theta, TauTheta: []float64{1e-7, math.Copysign(0, -1), 3},
			}
		}
	}
	for _, name := range []string{"elements-1d", "elements", "elements-annulus", "mlp-annulus", "elements-time-1d", "elements-time", "mlp-time-1d"} {
		models[name] = loadedModel(t, filepath.Join(sampleModels, name+".json"))
	}
	return models
}

func savedModel(t testing.TB, m *Model) []byte {
	var out bytes.Buffer
	if err := m.Save(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func loadedModel(t testing.TB, path string) *Model {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := LoadModel(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return m
}

// modelBits writes out the model's jet on a grid, to the last bit.
func modelBits(m *Model) string {
	var nodes [][]float64
	for _, span := range m.Domain {
		nodes = append(nodes, []float64{span.Min, span.At(-0.3), span.At(1 - 1e-8), span.Max})
	}
	jet := m.Eval(mesh.Scatter(mesh.Grid(nodes...).Coord...), trial.Laplacians)
	return fmt.Sprintf("%q %x %x %x %x", m.Design, jet.U, jet.Grad, jet.Lap, m.TauTheta)
}

func TestANewProcessLoadsTheSameBits(t *testing.T) {
	const variable = "VPINN_TEST_SAVED_MODELS"
	if list := os.Getenv(variable); list != "" {
		for _, path := range filepath.SplitList(list) {
			fmt.Println(modelBits(loadedModel(t, path)))
		}
		return
	}
	var paths, want, names []string
	for name, m := range smallModels(t) {
		path := filepath.Join(t.TempDir(), "model.json")
		if err := os.WriteFile(path, savedModel(t, m), 0o666); err != nil {
			t.Fatal(err)
		}
		paths, want, names = append(paths, path), append(want, modelBits(m)), append(names, name)
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+strings.Join(paths, string(filepath.ListSeparator)))
	out, err := child.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, got := range strings.Split(string(out), "\n")[:len(want)] {
		if got != want[i] {
			t.Errorf("%s: got\n%s\nwant\n%s", names[i], got, want[i])
		}
	}
}

func TestTheLayoutOfAModelFileIsFree(t *testing.T) {
	m := smallModels(t)["product-2d"]
	data := savedModel(t, m)
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.MarshalIndent(value, "", "\t")
	for name, text := range map[string]string{
		"indented and sorted": string(sorted),
		"from Windows":        "\ufeff" + strings.ReplaceAll(string(sorted), "\n", "\r\n") + "\r\n\r\n",
		"numbers respelt":     strings.Replace(string(data), "[1e-7,-0,3]", "[1e-07, 0, 3.0]", 1),
	} {
		got, err := LoadModel(strings.NewReader(text))
		if err != nil || text == string(data) || !slices.Equal(got.Theta, m.Theta) || got.At(0, 1) != m.At(0, 1) {
			t.Errorf("%s: got another model, or %v", name, err)
		}
	}
}

func modelBodyOf(t testing.TB, data []byte) string {
	file, err := decodeModelFile(data)
	if err != nil {
		t.Fatal(err)
	}
	return string(file.Model)
}

type endlessSpaces struct{}

func (endlessSpaces) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte(" "), 1<<16)), nil
}

func TestBadModelFilesAreRefusedWithTheCause(t *testing.T) {
	good := string(savedModel(t, smallModels(t)["kan-2d"]))
	edit := func(old, new string) string { return strings.Replace(good, old, new, 1) }
	resealed := func(old, new string) string {
		data, err := sealModel(1, []byte(modelBodyOf(t, []byte(edit(old, new)))))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	record, _ := json.Marshal(Record{})
	for _, test := range [][2]string{
		{" \n", "it is empty"},
		{"x,y\n0,1\n", "not JSON"},
		{"[1, 2]", "not a model file"},
		{string(record), "not a model file"},
		{good[:len(good)/2], "cut short"},
		{good + good, "more text follows"},
		{edit(`"theta":[`, `"theta":[,`), "damaged at byte"},
		{edit(`"version":1`, `"version":4,"checksum":{}`), "format version 4"},
		{edit(`"version":1`, `"version":"1"`), "no valid format version"},
		{edit(`"scale":3`, `"scale":3.0000000000000004`), "checksum"},
		{edit(`"checksum"`, `"sum"`), "checksum"},
		{edit(`"model":`, `"other":`), "checksum"},
		{edit(`"theta":[`, `"theta":[`+strings.Repeat("[],", maxModelParts)), "too large"},
		{resealed(`"theta":[`, `"theta":[1,`), "the space needs"},
		{resealed(`"kind":"kan"`, `"kind":"spline"`), `kind "spline"`},
		{resealed(`"width":3`, `"width":1000000000`), "width must be"},
		{resealed(`"width":3`, `"width":3,"grid":9`), `unknown field "grid"`},
		{resealed(`"side":1`, `"side":7`), "side"},
	} {
		if m, err := LoadModel(strings.NewReader(test[0])); m != nil || err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.50q: got %v, want an error with %q", test[0], err, test[1])
		}
	}
	if _, err := LoadModel(endlessSpaces{}); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("an endless file gave %v", err)
	}
}

func TestBadModelsOfElementsAreRefused(t *testing.T) {
	good := modelBodyOf(t, savedModel(t, smallModels(t)["elements-1d"]))
	for _, test := range [][3]string{
		{`"node":[0,`, `"node":[7,`, "cut 0 does not divide"},
		{`"axis":[0,`, `"axis":[`, "differ in length"},
		{`"degrees":[`, `"degrees":[3,`, "degrees for"},
		{`"degrees":[`, `"degrees":[100`, "a degree must be"},
		{`"theta":[`, `"theta":[1,`, "the space needs"},
	} {
		data, _ := sealModel(2, []byte(strings.Replace(good, test[0], test[1], 1)))
		if _, err := LoadModel(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s: got %v, want %q", test[1], err, test[2])
		}
	}
}

func TestEveryCutAndEveryChangedDigitIsNoticed(t *testing.T) {
	m := smallModels(t)["ridge:tanh-1d"]
	data := savedModel(t, m)
	for i := range len(data) - 1 {
		if _, err := LoadModel(bytes.NewReader(data[:i])); err == nil {
			t.Fatalf("the first %d bytes loaded", i)
		}
		changed := slices.Clone(data)
		changed[i] ^= 1
		// A change in the seventeenth digit may leave the number as it was.
		if got, err := LoadModel(bytes.NewReader(changed)); err == nil && !bytes.Equal(savedModel(t, got), data) {
			t.Fatalf("a change at byte %d loaded", i)
		}
	}
}

func TestSaveRefusesWhatCouldNotBeLoaded(t *testing.T) {
	type ownSpace struct{ trial.Space }
	for want, spoil := range map[string]func(*Model){
		"hold a vpinn.ownSpace": func(m *Model) { m.Space.Inner = ownSpace{m.Space.Inner} },
		"NaN":                   func(m *Model) { m.Theta[0] = math.NaN() },
		"the space needs":       func(m *Model) { m.Theta = nil },
		"no trial space":        func(m *Model) { m.Space = nil },
	} {
		m := smallModels(t)["kan-1d"]
		spoil(m)
		var out bytes.Buffer
		if err := m.Save(&out); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("wrote %d bytes with the error %v, want none and %q", out.Len(), err, want)
		}
	}
}

// The samples are never regenerated: every release must open them and give these values.
func TestSampleModelsKeepTheirValues(t *testing.T) {
	var pinned map[string][]struct {
		At []float64
		U  float64
	}
	data, err := os.ReadFile(filepath.Join(sampleModels, "values.json"))
	if err == nil {
		err = json.Unmarshal(data, &pinned)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, values := range pinned {
		m := loadedModel(t, filepath.Join(sampleModels, name))
		for _, want := range values {
			if got := m.At(want.At...); !(math.Abs(got-want.U) <= 1e-9) {
				t.Errorf("%s at %v: got %v, want %v", name, want.At, got, want.U)
			}
		}
	}
}

// sampleFiles returns the outer objects of the samples of one format version, or of all for zero.
func sampleFiles(t testing.TB, version int) (files []*modelFile) {
	paths, _ := filepath.Glob(filepath.Join(sampleModels, "*.json"))
	for _, path := range paths {
		if filepath.Base(path) == "values.json" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := decodeModelFile(data)
		if err != nil {
			t.Fatal(err)
		}
		if version == 0 || file.Version == version {
			files = append(files, file)
		}
	}
	if files == nil {
		t.Fatal("there are no samples")
	}
	return files
}

// So no stored field can be added, renamed or dropped unnoticed, whichever package its type is in.
func TestSampleModelsAreSavedAsTheyWere(t *testing.T) {
	for _, file := range sampleFiles(t, 0) {
		m, err := decodeModelBody(file.Version, file.Model)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := decodeModelFile(savedModel(t, m)); again.Version != file.Version || again.Checksum != file.Checksum {
			t.Errorf("%.300s\nis now saved as\n%.300s", file.Model, again.Model)
		}
	}
}

// loadsSafely loads a body under a valid checksum. Whatever loads must evaluate, and save as a file with the same values.
func loadsSafely(t *testing.T, version int, body []byte) (loaded bool) {
	file, _ := sealModel(version, body)
	m, err := LoadModel(bytes.NewReader(file))
	if err != nil {
		return false
	}
	if len(m.Axes()) != len(m.Domain) {
		t.Fatalf("the axes of %v are %v", m.Domain, m.Axes())
	}
	var mid mesh.Point
	copy(mid[:], m.Domain.Mid())
	m.Patches().Contains(mid) // as the command eval does
	if snapshot := m.Snapshot(m.Domain[len(m.Domain)-1].Mid()); snapshot != nil {
		modelBits(snapshot)
	}
	again, err := LoadModel(bytes.NewReader(savedModel(t, m)))
	if err != nil || modelBits(again) != modelBits(m) {
		t.Fatalf("saved and loaded again, it has other values, or %v:\n%s", err, body)
	}
	return true
}

func TestSpoiltModelsAreRefusedOrSafe(t *testing.T) {
	const tries = 20
	files := sampleFiles(t, 0)
	loaded := 0
	for i, file := range files {
		for seed := range tries {
			if loadsSafely(t, file.Version, mutate.JSON(file.Model, uint64(i*tries+seed))) {
				loaded++
			}
		}
	}
	if all := tries * len(files); loaded < all/10 || loaded > all*9/10 {
		t.Errorf("%d of %d loaded, so one of the two outcomes is hardly tested", loaded, all)
	}
}

// fuzzFormat spoils the samples of a version value by value.
func fuzzFormat(f *testing.F, version int) {
	files := sampleFiles(f, version)
	f.Add([]byte("seed"))
	f.Fuzz(func(t *testing.T, data []byte) {
		seed := mutate.Seed(data)
		loadsSafely(t, version, mutate.JSON(files[seed%uint64(len(files))].Model, seed))
	})
}

func FuzzModelFormat1(f *testing.F) { fuzzFormat(f, 1) }
func FuzzModelFormat2(f *testing.F) { fuzzFormat(f, 2) }
func FuzzModelFormat3(f *testing.F) { fuzzFormat(f, 3) }

// FuzzLoadModel changes bytes. It reads its input as a file, and as a body of each version.
func FuzzLoadModel(f *testing.F) {
	for _, m := range smallModels(f) {
		for p, v := range m.Theta { // short numbers leave more of the mutations to the structure
			m.Theta[p] = math.Round(v)
		}
		f.Add([]byte(modelBodyOf(f, savedModel(f, m))))
	}
	f.Add(savedModel(f, smallModels(f)["ridge:tanh-1d"]))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := LoadModel(bytes.NewReader(data)); err == nil {
			modelBits(m)
		}
		for version := 1; version <= modelVersion; version++ {
			loadsSafely(t, version, data)
		}
	})
}
