package quantity

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// quadratic is the space of u = a·x² + xy, with the one parameter a, and its evaluator.
type quadratic struct{ a float64 }

func (*quadratic) Params() int                       { return 1 }
func (*quadratic) NewEvaluator() trial.Evaluator     { return new(quadratic) }
func (q *quadratic) Load(theta []float64)            { q.a = theta[0] }
func (*quadratic) Jacobian(trial.Matrix, *trial.Jet) {}
func (*quadratic) Pullback([]float64, *trial.Jet)    {}

func (q *quadratic) Eval(dst *trial.Jet, at mesh.Points) {
	for i := range dst.U {
		x, y := at.XY(i)
		dst.U[i] = q.a*x*x + x*y
		for k := range dst.Grad {
			dst.Grad[k][i] = mesh.Point{2*q.a*x + y, x}[k]
		}
	}
}

var domain = mesh.Rect(0, 2, 0, 1)

// fieldOf returns a quadratic on two cells, which meet at x = 0.7.
func fieldOf(a float64) Field {
	tree := mesh.NewTree(mesh.BoxAtlas(domain))
	tree.Split(mesh.Cut{At: 0.7})
	return Field{U: trial.Member{Space: new(quadratic), Theta: []float64{a}}, Tree: tree}
}

func reportOf(t *testing.T, s equation.Statement, specs ...Spec) *Report {
	s.Domain = domain
	return &Report{Specs: specs, Statement: &s, Tol: 1e-9, Threads: 2, Context: t.Context()}
}

var (
	justU     = law.TimesU(func(_, _ float64) float64 { return 1 })
	rightSide = []bool{mesh.Right: true, mesh.Top: false}
)

func TestEachKindHasItsValueAndItsDistanceFromAReference(t *testing.T) {
	tensor := law.Terms{K: []law.Term{law.Const(2), law.Const(3), law.Const(0.5)}, Flux: []law.Term{justU}}
	above := law.Nonlinear(func(x, y, u float64) float64 { return max(math.Copysign(1, u-x*y-0.81), 0) }) // x > 0.9
	for name, c := range map[string]struct {
		statement equation.Statement
		spec      Spec
		want      float64
	}{
		"probe":     {spec: Spec{Kind: Probe, From: mesh.Point{1.5, 0.5}}, want: 3},
		"cut":       {spec: Spec{Kind: Cut, To: mesh.Point{4, 2}}, want: 2}, // half of it lies outside
		"integral":  {spec: Spec{Kind: Integral, Integrand: justU}, want: 8.0/3 + 1},
		"area":      {spec: Spec{Kind: Integral, Integrand: above}, want: 1.1},
		"side":      {spec: Spec{Kind: Integral, Integrand: justU, Boundaries: rightSide}, want: 5},
		"flux":      {equation.Statement{Eps: 0.1}, Spec{Kind: Flux, Boundaries: rightSide}, -0.45},
		"with K, F": {equation.Statement{Terms: tensor}, Spec{Kind: Flux, Boundaries: rightSide}, -2*4.5 - 0.5*2 + 5},
		"volume":    {equation.Statement{Symmetry: law.Cylindrical}, Spec{Kind: Integral, Integrand: law.Const(1)}, 4 * math.Pi},
	} {
		known := Row{Readings: []Reading{{Value: c.want + 1e-3, Estimate: 1e-4}}}
		got := reportOf(t, c.statement, c.spec).Against(fieldOf(1), fieldOf(1), known, Accuracy{Scale: 6}).Readings[0]
		if !(math.Abs(got.Value-c.want) < 1e-9 && math.Abs(got.Estimate-1.1e-3) < 1e-9) {
			t.Errorf("%s is %.12g ± %.4g, want %.12g ± 1.1e-3", name, got.Value, got.Estimate, c.want)
		}
	}
}

// The two fields differ by 1e-4·x², whose integral is 8e-4/3.
func TestAnIntegralIsAsUncertainAsTheTwoDegreesDiffer(t *testing.T) {
	r := reportOf(t, equation.Statement{}, Spec{Kind: Integral, Integrand: justU})
	got := r.Read(fieldOf(1), fieldOf(1+1e-4), Accuracy{Error: 1e-8, Scale: 6, Pollution: 0.5}).Readings[0]
	if math.Abs(got.Estimate-4e-4) > 1e-10 || math.Abs(got.Scale-11.0/3) > 1e-12 {
		t.Errorf("got %+v, want the estimate 4e-4 and the scale 11/3", got)
	}
	// Two degrees that agree by chance do not make it more accurate than u.
	if got := r.Read(fieldOf(1), fieldOf(1), Accuracy{Error: 1e-3, Scale: 6}).Readings[0]; got.Estimate < 1e-3/6*got.Scale {
		t.Errorf("got %+v", got)
	}
}

// withFluxes gives a field the fluxes through the bottom sides of its two cells, which have the values 0 and 1.
func withFluxes(fluxes ...float64) Field {
	f := fieldOf(1)
	for i, leaf := range f.Tree.Leaves() {
		span := f.Tree.Cell(leaf).Box[0]
		trace := []float64{float64(i)}
		f.Walls = append(f.Walls, Wall{Leaf: leaf, Side: mesh.Bottom, Span: span, Trace: trace, Moments: fluxes[i : i+1]})
	}
	return f
}

func TestDifferencesOfAFluxDoNotCancel(t *testing.T) {
	r := reportOf(t, equation.Statement{Eps: 1}, Spec{Kind: Flux, Boundaries: []bool{mesh.Bottom: true}})
	got := r.Read(withFluxes(3, -1), withFluxes(3.25, -1.25), Accuracy{Scale: 6}).Readings[0]
	if got.Value != 2 || got.Estimate != 0.5 || got.Scale != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestAFluxIsInfiniteOnlyIfItsBoundaryEndsAtAJump(t *testing.T) {
	r := reportOf(t, equation.Statement{Eps: 1}, Spec{Kind: Flux, Boundaries: []bool{mesh.Bottom: true}})
	for x, want := range map[float64]float64{0: math.Inf(1), 0.7: 2, 2: math.Inf(-1)} {
		jump := Disc{At: mesh.Point{x, 0}, Seam: mesh.Point{x, 0}, Radius: 1e-3, Jump: mesh.Interval{Max: 1}}
		got := r.Read(withFluxes(3, -1), withFluxes(3, -1), Accuracy{Scale: 6, Discs: []Disc{jump}}).Readings[0]
		if got.Value != want {
			t.Errorf("with a jump at x = %v it is %+v, want %v", x, got, want)
		}
	}
}

func TestALineIsDividedWhereItCrossesCells(t *testing.T) {
	f := fieldOf(1)
	var ends []float64
	for _, part := range f.crossings(mesh.Point{-1, 0.5}, mesh.Point{3, 0.5}) {
		ends = append(ends, part.Min, part.Max)
	}
	if !floats.EqualApprox(ends, []float64{0.25, 0.425, 0.425, 0.75}, 1e-11) {
		t.Errorf("got %v", ends)
	}
	atlas := f.Tree.Atlas()
	if !Meets(atlas, mesh.Point{-1, 0}, mesh.Point{1, 1}) || Meets(atlas, mesh.Point{-1, 1}, mesh.Point{1, -1}) {
		t.Error("a line meets the domain if it has some length inside, and not if it touches a corner")
	}
}

func TestWindowsReadEachInstantOnce(t *testing.T) {
	r := reportOf(t, equation.Statement{Time: mesh.Interval{Max: 4}})
	got := append(r.Instants(mesh.Interval{Max: 1}), r.Instants(mesh.Interval{Min: 1, Max: 4}, 1, 2)...)
	if !floats.EqualApprox(got, mesh.Uniform(r.Statement.Time, 40), 1e-14) {
		t.Errorf("got %v", got)
	}
}

func TestAHistoryIsWidenedAndSurvivesPacking(t *testing.T) {
	row := func(t, value, estimate float64) Row {
		return Row{t, []Reading{{Value: value, Estimate: estimate, Scale: 9}}}
	}
	rows := []Row{row(1, 5, 0.125), row(2, 6, 0.125), row(3, 7, 1)}
	Widen(rows, []Row{row(2, 6.5, 0), row(3, 7.25, 0)})
	want := []Row{row(1, 5, 0.5), row(2, 6, 0.5), row(3, 7, 1)}
	if got := Unpack(append(Pack(rows), 1, 2, 3), 1); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTheLastInstantIsHeldToTheTolerance(t *testing.T) {
	r := reportOf(t, equation.Statement{Time: mesh.Interval{Max: 4}})
	if before, last := r.quadratureTol(3.9), r.quadratureTol(4); before != 1e-3 || !(last < r.Tol/10) {
		t.Errorf("got %v and %v", before, last)
	}
}
