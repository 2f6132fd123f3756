package trial

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestFitCurveResolvesAThinLayerWithItsDerivatives(t *testing.T) {
	const width = 1e-8
	layer := func(x float64) float64 { return math.Exp((x - 1) / width) }
	c := FitCurve(func(x float64) float64 { return math.Sin(3*x) + layer(x) }, mesh.Edges{0, 1}, 0)
	for _, x := range []float64{0, 0.37, 1 - 5*width, 1 - width/3, 1} {
		v, slope, curvature := c.At(x)
		scale := max(width, 1-x)
		if math.Abs(v-math.Sin(3*x)-layer(x)) > 1e-11 || math.Abs(slope-3*math.Cos(3*x)-layer(x)/width)*scale > 1e-9 ||
			math.Abs(curvature+9*math.Sin(3*x)-layer(x)/width/width)*scale*scale > 1e-7 {
			t.Errorf("at %v: %v, %v, %v", x, v, slope, curvature)
		}
	}
}

func TestFramedHasItsBoundaryValuesAndDerivativesOnAnySides(t *testing.T) {
	domain := mesh.Rect(-1, 1, 2, 3)
	data := func(x, y float64) float64 { return 5 + math.Exp(x)*math.Sin(2*y) }
	along := func(side mesh.Side, t float64) (x, y float64) {
		point := [2]float64{t, t}
		point[side.Axis()] = domain.Wall(side)
		return point[0], point[1]
	}
	inner, theta := buildNetwork(t, MLP{Width: 3, Depth: 2}, networkSite(domain, 0.3))
	for choice := range 81 { // each side is free, fixed by the distance, or fixed by a layer
		framed := &Framed{Frame{Domain: domain, Offset: 4, Scale: 0.5}, inner}
		for side, digits := mesh.Left, choice; side <= mesh.Top; side, digits = side+1, digits/3 {
			span := domain[1-side.Axis()]
			fixed := FixedSide{Side: side, Data: FitCurve(func(t float64) float64 { return data(along(side, t)) }, mesh.Edges{span.Min, span.Max}, 0)}
			if digits%3 == 2 {
				fixed.Rate = FitCurve(func(t float64) float64 { return 4 + math.Sin(t) }, mesh.Edges{span.Min, span.Max}, 0)
			}
			if digits%3 > 0 {
				framed.Sides = append(framed.Sides, fixed)
			}
		}
		if err := Check(framed, theta, randomPointsIn(domain, 4)); err != nil {
			t.Fatalf("choice %d: %v", choice, err)
		}
		e, u := framed.NewEvaluator(), NewJet(2, 1, Values)
		e.Load(theta)
		for _, fixed := range framed.Sides {
			for _, t0 := range mesh.Uniform(domain[1-fixed.Side.Axis()], 3) {
				x, y := along(fixed.Side, t0)
				e.Eval(u, mesh.Grid([]float64{x}, []float64{y}))
				if math.Abs(u.U[0]-data(x, y)) > 1e-11 {
					t.Fatalf("choice %d: u(%v, %v) = %v, want %v", choice, x, y, u.U[0], data(x, y))
				}
			}
		}
	}
}

func TestCurveFitTellsNoiseFromAKink(t *testing.T) {
	if !isNoise(1e-9, 1e-9, 5e-10, 1) || isNoise(1e-9, 1e-9, 1e-16, 1) || isNoise(1e-3, 1e-3, 1e-3, 1) {
		t.Error("only a small tail that stays in both halves is noise")
	}
}
