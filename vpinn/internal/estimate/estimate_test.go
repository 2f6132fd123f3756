package estimate

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// ofX is a function of one variable with its two derivatives.
type ofX func(x float64) (u, slope, curvature float64)

func (f ofX) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	jet := trial.NewJet(1, at.Len(), order)
	for i, x := range at.Coord[0] {
		u, slope, curvature := f(x)
		jet.U[i] = u
		for _, grad := range jet.Grad {
			grad[i] = slope
		}
		if jet.Lap != nil {
			jet.Lap[i] = curvature
		}
	}
	return jet
}

// sine returns shift + a·sin(πx).
func sine(a, shift float64) ofX {
	return func(x float64) (u, slope, curvature float64) {
		sin, cos := math.Sincos(math.Pi * x)
		return shift + a*sin, a * math.Pi * cos, -a * math.Pi * math.Pi * sin
	}
}

func constant(v float64) equation.Func { return func(_, _ float64) float64 { return v } }

// sineProblem returns −εu″ + bu′ + cu = f on [0, 1], with the solution sin(πx).
func sineProblem(eps, b, c float64) equation.Statement {
	f := func(x, _ float64) float64 {
		u, slope, curvature := sine(1, 0)(x)
		return -eps*curvature + b*slope + c*u
	}
	return equation.Statement{Domain: mesh.Line(0, 1), Eps: eps, B: [2]equation.Func{constant(b)}, C: constant(c), F: f}
}

// onBox gives a statement u = 0 on the sides that have no condition yet.
func onBox(t *testing.T, s equation.Statement) *equation.Equation {
	t.Helper()
	for len(s.Boundaries) < len(s.Domain.Sides()) {
		s.Boundaries = append(s.Boundaries, equation.Boundary{Conditions: []equation.Condition{{}}})
	}
	return must(equation.New(s, mesh.BoxAtlas(s.Domain)))(t)
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func gridOf(t *testing.T, eq *equation.Equation) *Grid {
	t.Helper()
	s := must(survey.New(eq, survey.Options{Tol: 1e-6, Threads: 1}))(t)
	return must(NewGrid(s, s.ResolvedCells(), 7, &trial.Frame{}, nil))(t)
}

func check(t *testing.T, s equation.Statement, f ofX) *Check {
	t.Helper()
	eq := onBox(t, s)
	reference := must(NewReference(t.Context(), eq, 1))(t)
	return must(reference.Check(t.Context(), f, gridOf(t, eq), 0))(t)
}

func TestTheEstimateIsJustAboveTheErrorAtEverySize(t *testing.T) {
	for _, err := range []float64{0.3, 1e-4, 1e-11} {
		c := check(t, sineProblem(0.1, 1, 1), sine(1+err, 0))
		if !(0.99*err <= c.Error && c.Error <= 1.5*err) || math.Abs(c.At[0]-0.5) > 0.1 || c.ReferenceFails {
			t.Errorf("an error of %g at 0.5 has the estimate %g at %v", err, c.Error, c.At)
		}
	}
}

func TestAFunctionThatIsNotANumberHasAnInfiniteError(t *testing.T) {
	if c := check(t, sineProblem(1, 0, 0), sine(math.NaN(), 0)); !math.IsInf(c.Error, 1) || c.Relative() <= FailedAbove {
		t.Errorf("the error is %v", c.Error)
	}
}

func TestTheExtremesLieBetweenTheSamples(t *testing.T) {
	r := check(t, sineProblem(1, 0, 0), sine(1, 0)).Summarise().Range
	if math.Abs(r.Min) > 1e-15 || math.Abs(r.Max-1) > 1e-11 {
		t.Errorf("the range is %v", r)
	}
}

// The error a·sin(πx) is an eigenfunction. So without a flow the tilted bound is attained, and the others
// exceed it by known factors.
func TestTheBoundsAreAsSharpAsTheirTheorems(t *testing.T) {
	const eps, c, a = 0.01, 2, 1e-3
	eigenvalue := c + eps*math.Pi*math.Pi
	want := map[string]float64{"energy": eigenvalue / eps, "weighted": eigenvalue / c, "contraction": eigenvalue / c, "tilted": 1}
	for _, b := range check(t, sineProblem(eps, 0, c), sine(1+a, 0)).Summarise().Bounds {
		if factor := b.L2 / (a / math.Sqrt2); !(math.Abs(factor/want[b.Theorem]-1) < 1e-9) {
			t.Errorf("%+v is %.10g times the error, want %.10g", b, factor, want[b.Theorem])
		}
	}
}

func TestTheBoundsHoldUnderAFlowAndABoundaryMismatch(t *testing.T) {
	for _, e := range []struct{ a, shift float64 }{{1e-3, 0}, {0, 1e-3}, {-2e-3, 1e-3}} {
		norm := math.Sqrt(e.a*e.a/2 + 4*e.a*e.shift/math.Pi + e.shift*e.shift)
		for _, b := range check(t, sineProblem(0.5, 1, 0.1), sine(1+e.a, e.shift)).Summarise().Bounds {
			if !(b.L2 >= norm) {
				t.Errorf("%+v is below the error %g", b, norm)
			}
		}
	}
}

// With c = 0 and a small ε, C = exp(k)/(bk) is least at k = 1.
func TestTheTiltedBoundFindsItsVector(t *testing.T) {
	got := tilting{nodes: [][3]float64{{0, 2}}, box: mesh.Line(0, 1), eps: 1e-12}.leastConstant()
	if math.Abs(got-math.E/2) > 1e-9 {
		t.Errorf("C is %v, want e/2", got)
	}
	if got := (tilting{nodes: [][3]float64{{-1, 2}, {-1, -2}}, box: mesh.Line(0, 1), eps: 1e-12}).leastConstant(); num.Finite(got) {
		t.Errorf("C is %v, though no vector makes γ positive", got)
	}
}

func TestEachHypothesisIsChecked(t *testing.T) {
	for want, change := range map[string]func(*equation.Statement){
		"c ≥ 0":    func(s *equation.Statement) { s.C = constant(-0.1) },
		"linear":   func(s *equation.Statement) { s.Terms.C = law.TimesU(constant(1)) },
		"constant": func(s *equation.Statement) { s.Terms.K = []law.Term{law.Field(constant(1))} },
		"flux":     func(s *equation.Statement) { s.Terms.Flux = []law.Term{law.TimesU(constant(1))} },
		"planar":   func(s *equation.Statement) { s.Symmetry = law.Spherical },
		"Dirichlet": func(s *equation.Statement) {
			s.Boundaries = []equation.Boundary{{Conditions: []equation.Condition{{Kind: equation.Robin}}}}
		},
	} {
		s := sineProblem(1, 0, 1)
		change(&s)
		if got := gridOf(t, onBox(t, s)).commonFailure(); !strings.Contains(got, want) {
			t.Errorf("got %q, want the word %q", got, want)
		}
	}
}

func TestCoercivityTakesHalfTheDivergence(t *testing.T) {
	s := equation.Statement{Domain: mesh.Rect(0, 1, 0, 2), Eps: 1, C: constant(5)}
	s.B = [2]equation.Func{func(x, y float64) float64 { return 4*x + y }, func(_, y float64) float64 { return -y }}
	values := gridOf(t, onBox(t, s)).coercivity()
	if low, high := slices.Min(values), slices.Max(values); low < 3.5-1e-8 || high > 3.5+1e-9 {
		t.Errorf("it lies between %v and %v, want 3.5", low, high)
	}
}

func TestAGridIntegratesALayerAndReachesTheBoundary(t *testing.T) {
	const eps = 1e-7
	b := [2]equation.Func{constant(1), constant(-1)}
	g := gridOf(t, onBox(t, equation.Statement{Domain: mesh.Rect(0, 1, 0, 2), Eps: eps, B: b}))
	sum := 0.0
	for p, w := range g.Weights {
		x, y := g.At.XY(p)
		sum += w * math.Exp((x-1)/eps) / eps * y
	}
	if math.Abs(g.Measure()-2) > 1e-13 || math.Abs(sum-2) > 2e-3 {
		t.Errorf("the area is %v and the layer's integral %v, want 2 and 2", g.Measure(), sum)
	}
	for side, checked := range g.boundary {
		for _, p := range checked.nodes {
			if side := mesh.Side(side); g.point(p)[side.Axis()] != g.Eq.Domain.Wall(side) || g.Weights[p] != 0 {
				t.Fatalf("%v is no point of the %v side", g.point(p), side)
			}
		}
	}
}

func TestACheckHasMorePointsThanTrainingAndOtherOnes(t *testing.T) {
	edges := mesh.Uniform(mesh.Interval{Max: 1}, 30)
	for trained := 3; trained < 12; trained++ {
		for _, limit := range []int{math.MaxInt, 200} {
			for _, order := range checkOrders(edges, edges, trained, limit) {
				sharesPoints := order == trained || order%2 == 1 && trained%2 == 1
				if sharesPoints || limit == math.MaxInt && order < trained || 30*order > limit {
					t.Fatalf("%d points, after training with %d, under the limit %d", order, trained, limit)
				}
			}
		}
	}
}

func TestClimbFindsAPeakThatTheSamplesShowLower(t *testing.T) {
	hills := func(at mesh.Points) (values []float64) {
		for i := range at.Len() {
			x, y := at.XY(i)
			values = append(values, max(1-9*math.Pow(x-0.2, 2), 1.5-99*(math.Pow(x-0.77, 2)+math.Pow(y-1.01, 2))))
		}
		return values
	}
	reach := [2]float64{0.1, 0.1}
	starts := []peak{{mesh.Point{0.2, 0.5}, 1, reach}, {mesh.Point{0.7, 0.95}, 0.6585, reach}}
	best := climb(mesh.BoxAtlas(mesh.Rect(0, 1, 0, 1.02)), hills, starts, 1e-9)
	if math.Abs(best.value-1.5) > 1e-9 {
		t.Errorf("got %+v, want 1.5", best)
	}
}

func TestTolForImprovesOnlyAReferenceThatIsTooRough(t *testing.T) {
	for _, c := range [][3]float64{{1e-3, 1e-1, 0}, {1e-3, 1e-3, 2.5e-4}, {1e-3, 0, 1e-14}, {1e-14, 0, 0}} {
		if got := TolFor(c[0], c[1]); got != c[2] {
			t.Errorf("TolFor(%g, %g) is %g, want %g", c[0], c[1], got, c[2])
		}
	}
}

func TestAReferenceOutlivesACancelledSolve(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	longer, stop := WithGrace(ctx)
	defer stop()
	if _, limited := longer.Deadline(); !limited || longer.Err() == context.Canceled {
		t.Errorf("limited: %v, with %v", limited, longer.Err())
	}
}

func TestThePointLimitFollowsTheCellsOnALine(t *testing.T) {
	edges := func(n int) mesh.Edges { return mesh.Uniform(mesh.Interval{Max: 1}, n) }
	cells := mesh.Tensor(edges(100), edges(4))
	if long, short := pointLimit(cells, 0, 7), pointLimit(cells, 1, 7); long != 1200 || short != 240 {
		t.Errorf("got %d and %d", long, short)
	}
}
