package equation

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func constant(v float64) Func { return func(_, _ float64) float64 { return v } }

// onBox returns the equation of a statement. Its sides have the given conditions in order, and then u = 0.
func onBox(t *testing.T, s Statement, conditions ...[]Condition) *Equation {
	t.Helper()
	eq, err := New(withSides(s, conditions...), mesh.BoxAtlas(s.Domain))
	if err != nil {
		t.Fatal(err)
	}
	return eq
}

func withSides(s Statement, conditions ...[]Condition) Statement {
	for i, side := range s.Domain.Sides() {
		b := Boundary{Key: side.String(), Name: side.String(), Conditions: []Condition{{}}}
		if i < len(conditions) {
			b.Conditions = conditions[i]
		}
		s.Boundaries = append(s.Boundaries, b)
	}
	return s
}

func wantNear(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.15g, want %.15g", name, got, want)
	}
}

func TestDecayIsTheRootThatKeepsItsDigits(t *testing.T) {
	wantNear(t, "an outflow layer", Decay(1e-8, 2, 0), 2e8, 1e-15)
	wantNear(t, "a reaction layer", Decay(1e-8, 0, 4), 2e4, 1e-15)
	wantNear(t, "both", Decay(1, 1, 6), 3, 1e-15)
	wantNear(t, "an inflow", Decay(1e-20, -2, 6), 3, 1e-15) // the usual formula cancels to 0
}

func TestErrorScaleIgnoresAnAddedConstant(t *testing.T) {
	for _, c := range [][3]float64{{0, 1, 1}, {300, 301, 1}, {-301, -300, 1}, {-1, 2, 2}, {5, 5 + 1e-14, 5}} {
		wantNear(t, fmt.Sprint(c[:2]), ErrorScale(c[0], c[1]), c[2], 1e-13)
	}
}

func TestTensorEigenvalues(t *testing.T) {
	least, largest := Tensor{XX: 5, YY: 2, XY: 2}.Eigenvalues()
	if least != 1 || largest != 6 {
		t.Errorf("got %v and %v, want 1 and 6", least, largest)
	}
	if (Tensor{0.1, 0.9, 0.3}).IsNegative() || !(Tensor{1, 1, 1.001}).IsNegative() {
		t.Error("a singular tensor is not negative, and an indefinite one is")
	}
}

func TestLinearityFollowsWhereUStands(t *testing.T) {
	affine := law.TimesU(constant(2))
	for name, c := range map[string]struct {
		terms     law.Terms
		condition Condition
		want      bool
	}{
		"f":        {terms: law.Terms{F: affine}, want: true},
		"flux":     {terms: law.Terms{Flux: []law.Term{affine}}, want: true},
		"g":        {condition: Condition{Kind: Robin, ValueTerm: affine}, want: true},
		"c":        {terms: law.Terms{C: affine}},
		"alpha":    {condition: Condition{Kind: Robin, AlphaTerm: affine}},
		"curved f": {terms: law.Terms{F: law.Nonlinear(func(_, _, u float64) float64 { return u * u })}},
	} {
		eq := onBox(t, Statement{Domain: mesh.Line(0, 1), Eps: 1, Terms: c.terms}, []Condition{c.condition})
		if eq.IsLinear != c.want {
			t.Errorf("with u in %s, IsLinear is %v", name, eq.IsLinear)
		}
	}
}

func TestASideIsSplitWhereItsConditionChanges(t *testing.T) {
	window := Condition{Kind: Robin, Where: func(s law.State) bool { return 0.3 < s.Y && s.Y < 0.301 }}
	pieces := onBox(t, Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1}, []Condition{window, {}}).Sides[mesh.Left]
	if len(pieces) != 3 || !pieces[0].IsFixed() || pieces[1].Kind != Robin || !pieces[2].IsFixed() {
		t.Fatalf("got %v", pieces)
	}
	wantNear(t, "its start", pieces[1].Span.Min, 0.3, 1e-15)
	wantNear(t, "its end", pieces[1].Span.Max, 0.301, 1e-15)
}

func TestWithoutDiffusionOnlyTheInflowHasACondition(t *testing.T) {
	s := Statement{Domain: mesh.Rect(0, 1, 0, 1), B: [2]Func{constant(1)}}
	for side, pieces := range onBox(t, s).Sides {
		if isOpen := pieces[0].Kind == Open; len(pieces) != 1 || isOpen == (mesh.Side(side) == mesh.Left) {
			t.Errorf("%v has %v", mesh.Side(side), pieces)
		}
	}
	_, err := New(withSides(s, []Condition{{Kind: Robin}}), mesh.BoxAtlas(s.Domain))
	if err == nil || !strings.Contains(err.Error(), "the flow enters left") {
		t.Errorf("a Robin condition at the inflow gives %v", err)
	}
}

func TestStableLevelPassesOverAnUnstableOne(t *testing.T) {
	level, _ := stableLevel(func(u float64) float64 { return (u - 3) * (u - 700) })
	wantNear(t, "the positive level", level, 700, 2e-6)
	level, _ = stableLevel(func(u float64) float64 { return u + 5 })
	wantNear(t, "the negative level", level, -5, 2e-6)
	if _, found := stableLevel(func(u float64) float64 { return -math.Exp(u) }); found {
		t.Error("a body that only gains has a level")
	}
}

// On [0, 2], the source 8 balances u⁴ = 16 through one end, whether that is stated as a slope or as a flux.
func TestTheStartBalancesTheBody(t *testing.T) {
	power := func(factor float64) law.Term {
		return law.Nonlinear(func(_, _, u float64) float64 { return factor * u * u * u * u })
	}
	for _, c := range []Condition{{Kind: Total, ValueTerm: power(1)}, {Kind: Robin, ValueTerm: power(-2)}} {
		eq := onBox(t, Statement{Domain: mesh.Line(0, 2), Eps: 0.5, F: constant(8)}, []Condition{c}, []Condition{{Kind: Robin}})
		wantNear(t, "the level", eq.level, 2, 2e-6)
	}
}

func TestContinueShortensItsStepsAndStopsAtAFold(t *testing.T) {
	eq := onBox(t, Statement{Domain: mesh.Line(0, 1), Eps: 1e-6, B: [2]Func{constant(1)}})
	for _, fold := range []float64{0, 1e-3} {
		last := math.NaN()
		reached, err := eq.Continue(Steps{First: 10, Longest: 10, Shortest: 1.1}, func(added float64) (Outcome, error) {
			if added < fold || (last+1e-6)/(added+1e-6) > 3 {
				return Failed, nil
			}
			last = added
			return Solved, nil
		})
		if err != nil || reached != last || reached < fold || reached > 1.25*fold {
			t.Errorf("with a fold at %g it reached %g: %v", fold, reached, err)
		}
	}
}

func TestNextAddedTakesEqualRatios(t *testing.T) {
	wantNear(t, "the first of three steps", nextAdded(999, 1, 12), 99, 1e-12)
	wantNear(t, "a last step that is a little long", nextAdded(11, 1, 10), 0, 0)
}

func TestAWakeFollowsACircle(t *testing.T) {
	const eps, radius = 1e-8, 0.5
	b := [2]Func{func(_, y float64) float64 { return -y }, func(x, _ float64) float64 { return x }}
	w := onBox(t, Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: eps, B: b}).WakeFrom(mesh.Point{radius, 0})
	wantNear(t, "the length", w.Length, radius*math.Pi/2, 1e-8)
	wantNear(t, "the width over √(2εt)", w.Width/math.Sqrt(eps*math.Pi), 1, 1e-2)
	for _, curve := range w.Guide {
		x, _ := curve.At(0.37)
		wantNear(t, "the radius", x.Norm(), radius, 1e-9)
	}
}

func TestBlindProbesFindTheLeastOfAnOutline(t *testing.T) {
	centre := mesh.Point{0.3141, 0.2718}
	outline := func(x, y float64) float64 { return centre.Distance(mesh.Point{x, y}) }
	eq := onBox(t, Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1, Outlines: []Func{outline}})
	nearest := math.Inf(1)
	eq.blindProbes(mesh.Region{Patch: eq.Atlas.Patches[0], Hi: mesh.Point{1, 1}}, 0, nil, func(x, y float64) {
		nearest = min(nearest, outline(x, y))
	})
	wantNear(t, "the nearest probe", nearest, 0, 1e-10)
}

func TestAFingerprintSeesOnlyThePast(t *testing.T) {
	fingerprint := func(changed, until float64) string {
		source := law.Unsteady(func(x, _, t float64) float64 { return x + max(t-changed, 0) })
		s := Statement{Domain: mesh.Line(0, 1), Eps: 1, Terms: law.Terms{F: source}}
		s.Time, s.Initial = mesh.Interval{Max: 3}, constant(0)
		s.Probes = func(mesh.Region, float64, func(mesh.Point) float64, func(_, _ float64)) {}
		sum, err := onBox(t, s).Fingerprint(until, mesh.Interval{Max: 1})
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	if fingerprint(1.5, 1) != fingerprint(2.5, 1) || fingerprint(1.5, 2) == fingerprint(2.5, 2) {
		t.Error("it must change with the data before its time, and with no other")
	}
}
