package survey

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

func coefficients(b, c float64) *trial.Jet {
	return &trial.Jet{U: []float64{c}, Grad: [][]float64{{b}}}
}

// Each weight is compared with the largest value of the exact solution for a unit source on the cell.
func TestAWeightIsTheResponseToAUnitResidual(t *testing.T) {
	const h = 1e-3
	for name, c := range map[string]struct{ eps, b, c, from, exact, least, most float64 }{
		"convection": {eps: 1e-9, b: 2, from: 0.5, exact: h / 2, least: 0.99, most: 1},
		"reaction":   {eps: 1e-12, c: 5, from: 0.5, exact: 1.0 / 5, least: 0.99, most: 1},
		// Green's function is 1/4 in the middle, and the weight takes its mean, 1/6.
		"diffusion": {eps: 3, from: 0.5, exact: h / 4 / 3, least: 0.66, most: 0.67},
		// heldLengths is five times the 6 of a side, and ten times the 3 of a reaction. The term |c| takes a third off that.
		"beside a side":    {eps: 3, from: 0.01, exact: h * 0.0105 / 3, least: 4.9, most: 5.1},
		"under a reaction": {eps: 1e-4, c: 1, from: 0.5, exact: h / (2 * 1e-2), least: 6.6, most: 6.7},
	} {
		eq := equation.Statement{Domain: mesh.Line(0, 1), Eps: c.eps, B: [2]equation.Func{constant(c.b)}, C: constant(c.c)}
		s := examine(t, eq, nil)
		cell := mesh.Cell{Patch: s.Eq.Atlas.Patches[0], Box: mesh.Line(c.from, c.from+h)}
		if ratio := s.Weights().Cell(cell, coefficients(c.b, c.c), math.Inf(1)) / c.exact; ratio < c.least || ratio > c.most {
			t.Errorf("%s: the weight is %.3g times the response", name, ratio)
		}
	}
}

func TestRowsCountLessTowardAJump(t *testing.T) {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-6, B: [2]equation.Func{constant(1)}}
	s := examine(t, eq, func(_, y float64) float64 { return math.Copysign(1, y-0.3) })
	// The wake is 1e-3 wide at the far side, and 1e-4 at the edge of the disc.
	got := []float64{s.Importance(0.5, 0.5), s.Importance(1e-5, 0.3), s.FollowingJumps().Importance(1e-5, 0.3)}
	if !floats.EqualApprox(got, []float64{1, 0.01, 0.1}, 1e-9) {
		t.Errorf("got %v", got)
	}
}

func TestTheScaleIsThatOfTheSolution(t *testing.T) {
	line := mesh.Line(0, 2)
	for name, c := range map[string]struct {
		eq            equation.Statement
		g             equation.Func
		offset, scale float64
	}{
		"data":       {equation.Statement{Eps: 1}, func(x, _ float64) float64 { return 300 + x }, 301, 1},
		"reaction":   {equation.Statement{Eps: 1e-9, C: constant(4), F: constant(20)}, nil, 0, 5},
		"convection": {equation.Statement{Eps: 1e-9, B: [2]equation.Func{constant(4)}, F: constant(20)}, nil, 0, 10},
		"nothing":    {equation.Statement{Eps: 1}, nil, 0, 1},
	} {
		c.eq.Domain = line
		if s := examine(t, c.eq, c.g); s.Offset != c.offset || math.Abs(s.Scale/c.scale-1) > 1e-6 {
			t.Errorf("%s: the offset is %v and the scale %v", name, s.Offset, s.Scale)
		}
	}
}
