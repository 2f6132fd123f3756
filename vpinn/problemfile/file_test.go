package problemfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Heads of test files. What is appended to one starts on line 3.
const (
	square = "domain: {x: [0, 1], y: [0, 1]}\neps: 0.01\n"
	line   = "domain: {x: [0, 1]}\neps: 0.01\n"
)

func load(text string, overrides map[string]string) (*vpinn.Problem, error) {
	file, err := Parse("p.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return file.Problem(overrides)
}

func mustLoad(t *testing.T, text string) *vpinn.Problem {
	t.Helper()
	p, err := load(text, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return p
}

// describe lists everything a problem states, with its functions' values at (0.5, 0.25).
func describe(p *vpinn.Problem) string {
	at := func(funcs ...vpinn.Func) (values []any) {
		for _, f := range funcs {
			if f == nil {
				values = append(values, nil)
			} else {
				values = append(values, f(0.5, 0.25))
			}
		}
		return values
	}
	text := fmt.Sprint(p.Domain, " eps ", p.Eps, " b ", at(p.B...), " c,f,exact ", at(p.C, p.F, p.Exact))
	list := func(name string, conditions []vpinn.Condition) {
		for _, c := range conditions {
			text += fmt.Sprint("; ", name, " ", c.Where == nil || c.Where(0.5, 0.25), c.Flux, at(c.Alpha, c.Value))
		}
	}
	for _, side := range p.Domain.Sides() {
		list(side.String(), p.Boundary[side])
	}
	list("all", p.Elsewhere)
	return text
}

const clean = `domain:
  x: [-1, 1]
  y: [0, 1/2]
params:
  alpha: 2*beta
  beta: 100*eps
eps: 1/200
b: ["pow(x, 2)", "-y"]
c: alpha
f: x + y
boundary:
  all: 3
  top:
    robin: {alpha: 2, value: x}
  bottom:
    - where: x <= 0
      dirichlet: 1
    - neumann: 4
`

const cleanDescription = "[-1, 1] × [0, 0.5] eps 0.005 b [0.25 -0.25] c,f,exact [1 0.75 <nil>]; " +
	"bottom false false [<nil> 1]; bottom true true [<nil> 4]; top true true [2 0.5]; all true false [<nil> 3]"

func TestSameAsCleanFile(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":          clean,
		"mark and CRLF":  "\ufeff" + edit("\n", "\r\n"),
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"comments":       "# caf\xe9\n" + edit("\n", " # note: [\n\n"),
		"document marks": "---\n" + clean + "---\n",
		"version":        "%YAML 1.2\n---\n" + clean,
		"older version":  "# made by a script\n%YAML 1.1\n---\n" + clean + "...\n",
		"upper case": edit("domain:", "DOMAIN:", " x:", " X:", "params:", "PARAMS:", "eps:", "EPS:", "b:", "B:", "c:", "C:", "f:", "F:",
			"boundary:", "BOUNDARY:", "all:", "ALL:", "top:", "TOP:", "robin: {alpha", "ROBIN: {ALPHA", "where", "WHERE", "neumann", "NEUMANN"),
		"capitals":        edit("boundary:", "Boundary:", "bottom", "Bottom", "dirichlet", "Dirichlet"),
		"quoted numbers":  edit("all: 3", `all: "3"`, "[-1, 1]", `['-1', "1"]`),
		"pasted spaces":   edit(" ", "\u00a0"),
		"unquoted commas": edit(`["pow(x, 2)", "-y"]`, "[pow(max(x,0),2), -y]"),
		"block list":      edit(` ["pow(x, 2)", "-y"]`, "\n  - pow(x, 2)\n  - -y"),
		"several lines":   edit("f: x + y", "f: x\n  + 2*y\n  - y", "c: alpha", "c: |\n  2*alpha\n  - 1"),
		"aliases":         edit("c: alpha", "c: &one 1", "dirichlet: 1", "dirichlet: *one"),
		"domain last":     clean[strings.Index(clean, "params"):] + "domain: {y: [0, .5], x: [-1, 1]}",
		"JSON": "{\n\t" + `"domain":{"x":[-1,1],"y":[0,0.5]},"eps":5E-3,"b":["x^2","-y"],"c":1,"f":"x+y",` + "\n\t" +
			`"boundary":{"all":3,"top":{"robin":{"alpha":2,"value":"x"}},"bottom":[{"where":"x\u003c=0","dirichlet":1},{"neumann":4}]}` + "\n}",
	} {
		if got := describe(mustLoad(t, text)); got != cleanDescription {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOneConditionForAllSides(t *testing.T) {
	for _, text := range []string{"{neumann: 0}", "{Neumann: 0}", "\n  NEUMANN: 0", "[{neumann: 0}]"} {
		if p := mustLoad(t, square+"c: 1\nboundary: "+text); len(p.Boundary) > 0 || len(p.Elsewhere) != 1 || !p.Elsewhere[0].Flux {
			t.Errorf("%q: got %s", text, describe(p))
		}
	}
}

func TestNamesThatDifferOnlyInCase(t *testing.T) {
	known := []string{"Wall", "WALL", "inlet", "inlet", "wall"}
	for name, want := range map[string]string{"WALL": "WALL", "wall": "wall", "wALL": "wALL", "Inlet": "inlet", "out": "out"} {
		if got := standardName(name, known); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAnExactKeyWinsOverOneInAnotherCase(t *testing.T) {
	const holed = "domain: {x: [-2, 2], y: [-2, 2], holes: [{circle: {centre: [0, 0], radius: 1}, name: Flux}]}\neps: 1\nc: 1\n"
	if p := mustLoad(t, holed+"boundary: {flux: 0}"); len(p.Named) > 0 || !p.Elsewhere[0].Total {
		t.Errorf("flux is no closed wall: %s", describe(p))
	}
	if p := mustLoad(t, holed+"boundary: {Flux: 1, all: 0}"); len(p.Named["Flux"]) != 1 {
		t.Errorf("Flux is not the hole: %v", p.Named)
	}
	checkRefused(t, map[string]string{holed + "boundary: {flux: 0, all: 1}": "a condition stands among the names"})
	if p := mustLoad(t, line+"params: {Periodic: 2}\nboundary: Periodic"); p.Elsewhere[0].Periodic {
		t.Error("Periodic is not the parameter")
	}
}

// A new kind of condition need not parse its sources for the sake of the code that examines them.
func TestConditionsAreExaminedBeforeTheyAreBuilt(t *testing.T) {
	file, err := Parse("p.yaml", []byte(square+"boundary: {robin: {alpha: x, value: y}}"))
	if err != nil {
		t.Fatal(err)
	}
	for _, examine := range []func(*builder, *vpinn.Problem){(*builder).checkPointlikeData, (*builder).setThinFeatures} {
		b := newBuilder(file, nil)
		examine(b, &vpinn.Problem{Domain: mesh.Rect(0, 1, 0, 1)})
		if b.err != nil {
			t.Error(b.err)
		}
	}
}

func TestDefaults(t *testing.T) {
	if got := describe(mustLoad(t, line+"boundary: 7")); got != "[0, 1] eps 0.01 b [] c,f,exact [<nil> <nil> <nil>]; all true false [<nil> 7]" {
		t.Error(got)
	}
}

func TestDerivedFromExact(t *testing.T) {
	p := mustLoad(t, square+"b: [y, 2]\nc: x\nexact: x^3*y^2\nlayer: x > 1 - 5*eps")
	const x, y = 0.5, 0.25
	want := -0.01*(6*x*y*y+2*x*x*x) + y*3*x*x*y*y + 2*2*x*x*x*y + x*x*x*x*y*y
	if got := p.F(x, y); math.Abs(got-want) > 1e-16 {
		t.Errorf("f = %v, want %v", got, want)
	}
	if p.ExactGrad[0](x, y) != 3*x*x*y*y || p.ExactGrad[1](x, y) != 2*x*x*x*y || p.Layer(0.94, 0) || !p.Layer(0.96, 0) {
		t.Error("wrong gradient or layer")
	}
}

func TestOverrides(t *testing.T) {
	p, err := load(clean, map[string]string{"eps": "1/100", "alpha": "beta + x"})
	if err != nil || p.Eps != 0.01 || p.C(0.5, 0) != 1.5 {
		t.Fatalf("got %v, %v", p, err)
	}
	for want, overrides := range map[string]map[string]string{
		`p.yaml: no parameter "alfa" to set; choose from eps, alpha, beta`: {"alfa": "1"},
		"p.yaml: override of beta: no operator":                            {"beta": "2x"},
		"p.yaml: override of eps: is -1":                                   {"eps": "-1"},
		"p.yaml: override of eps: is defined by itself":                    {"eps": "beta"},
	} {
		_, err := load(clean, overrides)
		wantError(t, fmt.Sprint(overrides), err, want)
	}
}

func TestSolverSectionAndLocate(t *testing.T) {
	file, err := Parse("p.yaml", []byte(clean+"solver:\n  cells: 2.5\n  trial: mlp:tanh\n"))
	if err != nil {
		t.Fatal(err)
	}
	if want := []Setting{{"cells", "2.5", 20}, {"trial", "mlp:tanh", 21}}; !reflect.DeepEqual(file.Solver, want) {
		t.Errorf("got %v", file.Solver)
	}
	for key, want := range map[string]string{
		"eps": "p.yaml:7: ", "boundary.top": "p.yaml:13: ", "boundary.left": "p.yaml:12: ", "cells": "p.yaml:20: ", "width": "",
	} {
		input := &vpinn.InputError{Key: key, Cause: "is wrong"}
		if got := file.Locate(file.Locate(input)); got.Error() != want+key+": is wrong" || !errors.Is(got, input) {
			t.Errorf("%s: got %v", key, got)
		}
	}
	if file.Locate(nil) != nil || file.Locate(fs.ErrClosed) != fs.ErrClosed {
		t.Error("Locate changed an error that is not about the input")
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.yaml")
	_, err := Read(path)
	if wantError(t, path, err, "p.yaml: cannot read the file"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v does not wrap fs.ErrNotExist", err)
	}
	if err := os.WriteFile(path, []byte(clean), 0o666); err != nil {
		t.Fatal(err)
	}
	if file, err := Read(path); err != nil || file.Name != path || string(file.Text) != clean {
		t.Errorf("got %v, %v", file, err)
	}
	if err := os.Truncate(path, 2*maxBytes); err != nil {
		t.Fatal(err)
	}
	_, err = Read(path)
	wantError(t, path, err, "larger than 256 KiB")
}

func TestDocumentedFiles(t *testing.T) {
	var page []byte
	for _, name := range []string{"problem-file.md", "domains.md", "tables.md"} {
		text, err := os.ReadFile("../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		page = append(page, text...)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("cable.msh", []byte(strings.Replace(twoTriangles, "dirichlet", "sheath", 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("wind.csv", []byte(windTable(9)), 0o666); err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(page), "```yaml")[1:]
	if len(examples) == 0 {
		t.Fatal("the pages have no example")
	}
	for _, example := range examples {
		text, _, _ := strings.Cut(example, "```")
		mustLoad(t, text)
	}
}

func TestSmallUnits(t *testing.T) {
	const channel = "domain: {x: [0, 0.02], y: [0, 0.002]}\neps: 1.4e-7\nb: [0.1, 0]\n" +
		"exact: 300 + sin(pi*y/0.002)*(1 - exp(0.1*(x - 0.02)/eps))\n"
	p := mustLoad(t, channel+"f: eps*(pi/0.002)^2*sin(pi*y/0.002)*(1 - exp(0.1*(x - 0.02)/eps))")
	if !reflect.DeepEqual(p.Domain, mesh.Rect(0, 0.02, 0, 0.002)) {
		t.Errorf("domain %v", p.Domain)
	}
	_, err := load(channel+"f: 0", nil)
	wantError(t, channel, err, ":5: f: disagrees with exact")
}
