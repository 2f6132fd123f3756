package problemfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// wantError checks that err is a one-line *Error that holds the parts of want, which "…" separates.
func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok {
		t.Errorf("%.200q: got %v, want an *Error with %q", input, err, want)
		return
	}
	for part := range strings.SplitSeq(want, "…") {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.200q:\n got %v\nwant %s", input, err, want)
			return
		}
	}
}

func checkRefused(t *testing.T, tests map[string]string) {
	t.Helper()
	for text, want := range tests {
		_, err := load(text, nil)
		wantError(t, text, err, want)
	}
}

func TestWhatYAMLMisreads(t *testing.T) {
	checkRefused(t, map[string]string{
		square + "b: (2, 3)":                             `p.yaml:3: b: …write b: ["2", "3"]`,
		square + "b: 2, pow(x, 2)":                       `:3: b: …write b: ["2", "pow(x, 2)"]`,
		square + "b: [2 3]":                              `:3: b: …write b: ["2", "3"]`,
		square + "b: [0,5, 1]":                           ":3: b: …found 3",
		square + "b: 1":                                  ":3: b: …two formulas",
		line + "b: [1, 0]":                               ":3: b: expected one formula",
		square + "b: [x>0 ? 1 : 0, 1]":                   `:3: b: …["`,
		square + "b: [- x, 1]":                           `:3: b: …write b: ["- x", "1"]`,
		square + "b: [1, 2\nc: 1":                        `:3: b: …write b: ["1", "2"]`,
		square + "f: x>0 ? 1 : 0":                        `:3: f: …write f: "x>0 ? 1 : 0"`,
		square + "f: - x^2 # source\nc: 1":               `:3: f: …write f: "- x^2"`,
		square + "f:\n  - x^2":                           `:3: f: …write f: "-x^2"`,
		line + "b:\n  - 2":                               `:3: b: …write b: "-2"`,
		square + "f: |x|":                                `:3: f: …write f: "|x|"`,
		square + "f: *x":                                 `:3: f: …write f: "*x"`,
		square + "f: \"x\" + 1":                          ":3: f: …quotes round a whole formula",
		square + "f: \"x\nc: 1":                          ":3: f: …close each quote",
		square + "layer: !(x>0)":                         `:3: layer: …write layer: "!(x>0)"`,
		square + "layer: ! (x>0)":                        `:3: layer: …write layer: "! (x>0)"`,
		square + "c:1\nf: 1":                             ":3: c: …write c: 1",
		square + "c: 1\n\tf: 1":                          ":4: f: …not tabs",
		square + "boundary: {left: 0,\n  right: 1\nc: 1": ":3: boundary: …close each quote and bracket",
		"%YAML 1.2\n---\n" + square + "f: *x":            `:5: f: …write f: "*x"`,
		square + "c = 1":                                 ":3: c: …write c: 1",
		square + "boundary:\n\tall: 0":                   ":4: …not tabs",
		square + "c: 1\n  f: 1":                          ":4: f: …line the key up",
		square + "boundary:\n  top:\n    - 1":            `:4: boundary.top: …write top: "-1"`,
		square + "params: {a: max(x,y)}":                 `:3: params: …{a: "max(x, 0)"}`,
		square + "boundary: {all: 0,5}":                  ":3: boundary: …decimals as 0.5",
		square + "boundary: 0\n---\n" + square:           ":4: a second document",
		"eps: 1\ndomain: [0, 1]":                         ":2: domain: …x: [0, 1]",
		"eps: 1\ndomain:\n  x: (0, 1)":                   `:3: domain.x: …write x: ["0", "1"]`,
		"eps: 1\ndomain:\n  x: [0, 1]\n y: [0]":          ":4: y: …line the key up",
		"// note\n{\"eps\": 1}":                          ":1: …start a comment with #",
		"```yaml\n" + square:                             ":1: …remove the line",
		"just some text":                                 "p.yaml:1: expected keys with values",
		"# nothing\n":                                    "p.yaml: the file is empty",
		"\x89PNG\x00\x00":                                "not text",
	})
}

func TestKeys(t *testing.T) {
	checkRefused(t, map[string]string{
		square + "boundry: 0":               ":3: boundry: unknown key; did you mean boundary?",
		square + "Exakt: x":                 "did you mean exact?",
		square + "F: u^2/2":                 ":3: F: …the source or the flux",
		square + "EPS: 1":                   ":3: eps: the key is already on line 2",
		square + "solver: {tol: 1, TOL: 2}": ":3: solver.tol: the key is already",
		"DOMAIN: {X: [0, 1]}\nEPS: 1\nBOUNDARY: 0\nPARAMS:\n  F: 1": ":5: params.F: …remove its indent",
		square + "boundary:\n  rigth: 0":                            ":4: boundary.rigth: …did you mean right?",
		square + "boundary:\n  top: {neuman: 0}":                    ":4: boundary.top.neuman: …did you mean neumann?",
		line + "boundary: {top: 0}":                                 "boundary.top: …left, right, all",
		square + "eps: 1":                                           ":3: eps: the key is already on line 2",
		square + "params:\n  a: 1\n  a: 2":                          ":5: params.a: the key is already on line 4",
		square + "solver:\n  tol: 1\n  tol: 2":                      ":5: solver.tol: the key is already",
		square + "solver:\n  cells: [2, 3]":                         ":4: solver.cells: expected one value",
		square + "f:\nc: 1":                                         ":3: f: the key has no value",
		square + "f: ~":                                             ":3: f: the key has no value",
		square + `f: ""`:                                            ":3: f: the formula is empty",
		square + `"": 1`:                                            ":3: a value has no key",
		square + "c: .nan":                                          ":3: c: .nan is not a finite number",
		square + "params:\n  a: 1\n  f: a\nboundary: 0":             ":5: params.f: …remove its indent",
		"eps: 1":                                 "p.yaml: domain: the key is missing",
		"domain: {x: [0, 1]}":                    "p.yaml: eps: the key is missing",
		"eps: 1\ndomain: {y: [0, 1]}":            ":2: domain: x is missing",
		"eps: 1\ndomain: {x: [0, 1], z: [0, 1]}": ":2: domain.z: unknown key",
	})
	mustLoad(t, square+"params: {c: 2}\nexact: sin(c*x)")
}

func TestFormulaFaults(t *testing.T) {
	checkRefused(t, map[string]string{
		square + "f: 2x":                           ":3: f: …write 2*x",
		square + "exact: x\nb:\n  - 1\n  - 2y":     ":6: b: …write 2*y",
		square + "f: a\nparams:\n  a: b\n  b: 0,5": ":6: params.b: …decimal point",
		square + "params:\n  a: b\n  b: a":         ":4: params.a: …a → b → a",
		square + "params: {x: 1}":                  ":3: params.x: x is already a coordinate",
		square + "params: {pi: 3}":                 ":3: params.pi: pi is already a constant",
		square + "params: {eps: 3}":                ":3: params.eps: eps is already defined",
		square + "layer: 5*eps":                    ":3: layer: must be a condition",
		line + "f: y":                              ":3: f: …1D",
		"domain: {x: [0, 1/0]}\neps: 1":            ":1: domain.x: must be a finite number",
	})
}

func TestBoundaryFaults(t *testing.T) {
	const top = square + "boundary:\n  all: 0\n  top: "
	checkRefused(t, map[string]string{
		square: "p.yaml: boundary.left: …no condition",
		square + "boundary: {left: 0, right: 0, top: 0}": ":3: boundary.bottom: …no condition",
		top + "Neumann": ":5: boundary.top: …write top: {neumann: 0}",
		top + "[{where: x > 2, dirichlet: 1}, 0]": ":5: boundary.top: …matches nothing",
		top + "{where: x < 0.5, dirichlet: 1}":    ":5: boundary.top: no condition covers",
		top + "{where: x = 0, dirichlet: 1}":      ":5: boundary.top.where: …==",
		top + "[0, {neumann: 0}]":                 ":5: boundary.top: this condition never applies",
		top + "[]":                                ":5: boundary.top: the list is empty",
		top + "{where: x < 0.5}":                  ":5: boundary.top: no condition is given",
		top + "{dirichlet: 0, neumann: 0}":        ":5: boundary.top.neumann: a second condition",
		top + "{robin: 1}":                        ":5: boundary.top.robin: …{alpha: A, value: G}",
		top + "{robin: {alpha: 1}}":               ":5: boundary.top.robin: needs both",
	})
}

func TestMathematicalFaults(t *testing.T) {
	checkRefused(t, map[string]string{
		"domain: {x: [0, 1]}\neps: -1\nboundary: 0":                                  ":2: eps: is -1",
		"domain: {x: [1, 0]}\neps: 1\nboundary: 0":                                   ":1: domain: ",
		"domain: {x: [1, 1]}\neps: 1\nboundary: 0":                                   ":1: domain: ",
		"domain: {x: [1e6, 1e6+1]}\neps: 1e-10\nb: 1\nboundary: 0":                   ":2: eps: …too thin",
		"domain: {x: [0, 1]}\neps: 1e-4\nexact: (exp(x/eps)-1)/(exp(1/eps)-1)\nb: 1": ":3: exact: is NaN at x = ",
		line + "f: sqrt(x-0.5)\nboundary: 0":                                         ":3: f: is NaN at x = ",
		line + "exact: 1e305*sin(1000*x)":                                            ":3: exact: the f derived from it",
		line + "exact: x\nboundary: 0":                                               ":4: boundary.right: is 0 at x = 1, where exact gives 1",
		line + "exact: x^2\nf: 0.02":                                                 ":4: f: disagrees with exact: at x = …f is 0.02, but exact needs -0.02",
	})
}

func TestSourceAgainstExact(t *testing.T) {
	for _, test := range []struct{ problem, right, wrong string }{
		{"b: 1\nexact: x - exp((x-1)/eps)", "1", "1.0001"},
		{"b: 1\nexact: x - exp(x/eps - 1/eps)", "1", "1 + exp((x-1)/eps)/eps"},
		{"b: 2\nexact: exp((x-1)/eps)", "exp(x/eps - 1/eps)/eps", "0"},
		{"b: -2\nexact: exp(-x/eps)", "exp(-x/eps)/eps", "0"},
		{"exact: x + tanh((x-0.3137)/eps)", "2*tanh((x-0.3137)/eps)/cosh((x-0.3137)/eps)^2/eps", "0"},
		{"exact: sech((x-0.5)/eps)", "sech((x-0.5)/eps)*(1 - 2*tanh((x-0.5)/eps)^2)/eps", "0"},
		{"b: 1\nexact: sin(x)^2 + cos(x)^2", "0", "1e-6"},
		{"b: 1\nexact: max(x-0.5, 0)^2", "where(x >= 0.5, 2*(x-0.5) - 2*eps, 0)", "2*(x-0.5)"},
		{"exact: sin(40*pi*x)", "eps*1600*pi^2*sin(40*pi*x)", "eps*1600*9.87*sin(40*pi*x)"},
	} {
		for _, eps := range []string{"1e-2", "1e-5", "1e-8"} {
			head := "domain: {x: [0, 1]}\neps: " + eps + "\n" + test.problem + "\nf: "
			mustLoad(t, head+test.right)
			checkRefused(t, map[string]string{head + test.wrong: "f: disagrees with exact"})
		}
	}
}

func TestLimits(t *testing.T) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i, i+1)
		}
		return text.String()
	}
	sum := strings.Repeat("x+", 2900) + "1"
	checkRefused(t, map[string]string{
		square + "params:\n" + repeat(6, "  a%d: %d+"+sum+"\n"):                                                       ":9: params.a5: …more than 30000",
		square + "params: {a: " + sum + "}\nboundary:\n  top:\n" + repeat(40, "  - {where: a < %d, dirichlet: %d}\n"): "boundary.top.where: …more than 100000",
		square + strings.Repeat("#", maxBytes):                                                                        "larger than 256 KiB",
		square + "f: " + strings.Repeat("x+", 100000):                                                                 ":3: f: …more than 6000",
		square + "f: " + strings.Repeat("(", 200):                                                                     ":3: f: …nested more than 100",
		square + "f: " + strings.Repeat("[", 100000):                                                                  ":3: f: …nested more than 16",
		square + "f: &a [*a]":                                                                                         ":3: f: …nested more than 16",
		square + "a0: &a0 x\n" + repeat(30, "a%[2]d: &a%[2]d ["+strings.Repeat("*a%[1]d,", 9)+"]\n"):                  "aliases expanded",
		square + "params:\n" + repeat(maxItems+1, "  a%d: a%d\n"):                                                     ":3: params: has more than 500",
		square + "boundary: {top: [" + strings.Repeat("0,", maxItems+1) + "]}":                                        "boundary.top: has more than 500",
		square + "exact: " + strings.Repeat("x^", 2000) + "y":                                                         ":3: exact: …more than 20000 operations",
	})
}

func TestSourceAtOnePoint(t *testing.T) {
	const inTime = "domain: {x: [0, 1], t: [0, 1]}\neps: 1\nboundary: 0\n"
	const planeInTime = "domain: {x: [0, 1], y: [0, 1], t: [0, 1]}\neps: 1\nboundary: 0\n"
	const disc = "domain: {circle: {centre: [0, 0], radius: 1}}\neps: 1\n"
	const ell = "domain: {polygon: [[-1, -1], [0.1, -1], [0.1, 0], [1, 0], [1, 1], [-1, 1]], t: [0, 1]}\neps: 1\n"
	const meshed = "domain: {mesh: ../../testdata/meshes/mixed.msh}\neps: 1\n"
	checkRefused(t, map[string]string{
		inTime + "initial: x == 0 or x == 0.5":                        ":4: initial: …no effect",
		planeInTime + "initial: x == 0.5":                             ":4: initial: …no effect",
		square + "boundary: x == 0 and y == 0":                        ":3: boundary: …no effect",
		disc + "boundary: x == 1 and y == 0":                          ":3: boundary: …no effect",
		ell + "initial: 0\nboundary: x == 0.5":                        ":4: boundary: …no effect",
		meshed + "boundary: x == 0.123":                               ":3: boundary: …no effect",
		square + "boundary: 0\nf: x == 0 and y == 0":                  ":4: f: …no effect…where(hypot(x - 0.5, y - 0.5) < r, Q/(pi*r^2), 0)",
		line + "boundary: 0\nf: where(x == 0.5, 1e3, 0)":              ":4: f: …where(abs(x - 0.5) < r, Q/(2*r), 0)",
		square + "boundary: 0\nf: 1 + 9*well\nparams: {well: x == y}": ":4: f: …no effect",
		line + "boundary: 1\nc: 100*(x == 0.5)":                       ":4: c: …no effect",
		square + "boundary: 0\nf: hypot(x, y) <= r\nparams: {r: 0}":   ":4: f: …no effect",
		square + "boundary: {all: 0, top: {neumann: x == 0.5}}":       ":3: boundary.top.neumann: …no effect",
		square + "boundary: x == 0.5":                                 ":3: boundary: …no effect",
		inTime + "initial: x == 0.5":                                  ":4: initial: …no effect",
		inTime + "initial: 0\nf: x*(t == 0.5)":                        ":5: f: …no effect",
	})
	mustLoad(t, line+"boundary: 0\nf: where(x == 0, 1, sin(x)/x) + (floor(4*x) == 1)")
	mustLoad(t, square+"boundary: x == 0") // which holds on a whole side
	mustLoad(t, square+"boundary: {all: 0, top: 'where(y == 1, x, 0)'}")
	mustLoad(t, square+"boundary: x*(y == 0) + y*(x == 1)")
	mustLoad(t, line+"boundary: x == 1")
	mustLoad(t, ell+"initial: x == 0.1\nboundary: x == 0.1")
	mustLoad(t, meshed+"boundary: y == 0")
	mustLoad(t, inTime+"initial: where(x == 0, 1, 0)")
	mustLoad(t, planeInTime+"initial: (x == 0 and y == 0.5) + (y == 1)")
	mustLoad(t, line+"boundary: 0\nf: abs(x - 0.5) == x - 0.5")
	mustLoad(t, square+"boundary: {all: 0, top: abs(x - 0.9) == x - 0.9}")
}

func TestNoConditionFixesTheLevel(t *testing.T) {
	const none, many, either = "boundary: …there is no solution", "boundary: …there are many solutions", "boundary: …either no solution or many"
	const closed = "boundary: {neumann: 0}\n"
	checkRefused(t, map[string]string{
		square + closed:                                                    ":3: " + many + "…not unique",
		square + closed + "f: 1":                                           ":3: " + none,
		square + closed + "f: x - 0.4":                                     none + "…0.1",
		square + closed + "f: cos(pi*x)":                                   many,
		square + closed + "f: hypot(x - 0.3, y - 0.3) < 1e-4":              none,
		square + closed + "b: [1, 0]":                                      many,
		square + closed + "b: [1, 0]\nf: x":                                none,
		square + closed + "b: [1, 0]\nf: x - 0.5":                          either,
		line + "f: 1\nboundary: {neumann: -50}":                            many,
		line + "f: 1\nboundary: {neumann: -0.5}":                           none,
		line + "f: 1\nboundary: {flux: 0.5}":                               many,
		line + "f: 1\nflux: u\nboundary: {flux: 0}":                        none,
		line + "f: sin(2*pi*x)\nboundary: periodic":                        many,
		line + "f: 3\nsymmetry: spherical\nboundary: {right: {flux: 1}}":   many,
		line + "f: 3\nsymmetry: cylindrical\nboundary: {right: {flux: 1}}": none,
		line + "b: 1\nexact: x\nboundary: {neumann: nx}":                   many,
		disc + "f: 2\nboundary: {neumann: -1}":                             many,
	})
}

func TestDiffusionMustNotBeNegative(t *testing.T) {
	checkRefused(t, map[string]string{
		unitSquare + "eps: x - 0.5\nboundary: 0":                              ":2: eps: …at (x, y) = (…cannot be negative",
		unitSquare + "eps: [1, -1e-3]\nboundary: 0":                           ":2: eps: …at (x, y) = (",
		unitSquare + "eps: [[1, 2*x], [2*x, 1]]\nboundary: 0":                 ":2: eps: has the eigenvalue -…at (x, y) = (",
		"domain: {x: [0, 1], t: [0, 2]}\neps: 1 - t\ninitial: 0\nboundary: 0": ":2: eps: …at (x, t) = (",
	})
	mustLoad(t, unitSquare+"eps: [[1, 1], [1, 1]]\nboundary: 0")
}
