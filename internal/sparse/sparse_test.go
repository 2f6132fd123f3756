package sparse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomVector(n int) []float64 {
	x, rng := make([]float64, n), seeded()
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// each visits every entry of every element.
func (p *system) each(visit func(i, j int, v *float64)) {
	for _, e := range p.elements {
		rows := p.rows(e)
		for i := range rows {
			for j := range rows {
				visit(rows[i], rows[j], &e.Matrix.Row(i)[j])
			}
		}
	}
}

func (p *system) times(x []float64) []float64 {
	y := make([]float64, len(x))
	p.each(func(i, j int, v *float64) { y[i] += *v * x[j] })
	return y
}

// solve spoils whatever storage s has kept, and returns A⁻¹b.
func (p *system) solve(t *testing.T, s *Solver, threads int, b []float64) []float64 {
	t.Helper()
	s.Analyse(p.starts, p.elements)
	s.store = filled(s.store, cap(s.store), math.NaN())
	if err := s.Factor(t.Context(), threads, p.elements); err != nil {
		t.Fatal(err)
	}
	x := slices.Clone(b)
	s.Solve(threads, x)
	return x
}

func checkClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-11) {
		t.Errorf("%s: off by %g", what, floats.Distance(got, want, 2))
	}
}

func TestAgreesWithADenseSolve(t *testing.T) {
	rng := seeded()
	for _, elements := range []int{1, 2, 3, 7, 20, 40} {
		p := graded(rng, elements, func() int { return 1 + rng.IntN(min(20, 200/elements)) }).fill(rng)
		n := p.unknowns()
		a, b := mat.NewDense(n, n, nil), randomVector(n)
		p.each(func(i, j int, v *float64) { a.Set(i, j, a.At(i, j)+*v) })
		var want mat.VecDense
		if err := want.SolveVec(a, mat.NewVecDense(n, b)); err != nil {
			t.Fatal(err)
		}
		checkClose(t, fmt.Sprint(elements, " elements"), p.solve(t, new(Solver), 1, b), want.RawVector().Data)
	}
}

func TestOneSolverTakesAnyMeshWithTheSameBitsOnAnyThreads(t *testing.T) {
	rng := seeded()
	islands := newSystem(3000)
	for e := 0; e < 3000; e += 5 { // a chain of three, an element alone, and one with no blocks
		islands.link(2, e, e+1)
		islands.link(1, e+1, e+2)
		islands.link(0, e+2, e+3)
		islands.link(3, e+3)
	}
	var reused Solver
	for i, p := range []*system{
		newSystem(0), grid(2, 1, 1), grid(5000, 1, 1), grid(9, 8, 20), newSystem(2), islands, triangles(rng, 30, 2),
		graded(rng, 400, func() int { return rng.IntN(9) }), grid(3, 3, 70),
	} {
		want := randomVector(p.fill(rng).unknowns())
		b := p.times(want)
		var fresh Solver
		x := p.solve(t, &fresh, 1, b)
		checkClose(t, fmt.Sprint("mesh ", i), x, want)
		for _, threads := range []int{2, 7} {
			if !slices.Equal(p.solve(t, &reused, threads, b), x) || reused.Bytes() != fresh.Bytes() {
				t.Errorf("mesh %d: the solution or Bytes differs on %d threads", i, threads)
			}
		}
	}
}

func TestBadlyScaledBlocks(t *testing.T) {
	rng := seeded()
	p := grid(9, 9, 3).fill(rng)
	want := randomVector(p.unknowns())
	b, d := p.times(want), make([]float64, len(want))
	for i := 0; i < len(d); i += 3 {
		v := math.Pow(10, 16*rng.Float64()-8)
		d[i], d[i+1], d[i+2] = v, v, v
	}
	// Weak couplings make ruinous pivots, and without scaling they look large.
	p.each(func(i, j int, v *float64) {
		if i/3 != j/3 && d[i] > d[j] {
			b[i] -= (1 - 1e-9) * *v * want[j]
			*v *= 1e-9
		}
		*v *= d[i] * d[j]
	})
	floats.Mul(b, d)
	x := p.solve(t, new(Solver), 1, b)
	floats.Mul(x, d)
	checkClose(t, "D·A·D", x, want)
}

func TestPivotsWithinAFront(t *testing.T) {
	p := grid(6, 5, 4).fill(seeded())
	for _, e := range p.elements {
		for i := 0; i < e.Matrix.Rows; i += 2 {
			upper, lower := e.Matrix.Row(i), e.Matrix.Row(i+1)
			for j := range upper {
				upper[j], lower[j] = lower[j], upper[j]
			}
			upper[i], lower[i+1] = 0, 0
		}
	}
	want := randomVector(p.unknowns())
	checkClose(t, "zero diagonal", p.solve(t, new(Solver), 1, p.times(want)), want)
}

func TestOrderingIsNearNestedDissection(t *testing.T) {
	var s Solver
	for _, n := range []int{10, 25, 32, 100} {
		p := grid(n, n, 1)
		s.Analyse(p.starts, p.elements)
		if ratio := s.Flops() / dissectionFlops(n, 0, n, 0, n); ratio > 1.2 {
			t.Errorf("%d × %d: %.2f times the flops", n, n, ratio)
		}
	}
}

func TestSingular(t *testing.T) {
	spoilt := func(row int, value float64) *system {
		p := grid(8, 8, 5).fill(seeded())
		p.each(func(i, j int, v *float64) {
			if i == row && (value == 0 || j/5 != i/5) {
				*v = value
			}
		})
		return p
	}
	orphan := grid(2, 2, 1).fill(seeded())
	orphan.link(1)
	var s Solver
	for i, p := range []*system{spoilt(0, 0), spoilt(301, 0), spoilt(7, math.NaN()), spoilt(301, math.Inf(1)), orphan} {
		s.Analyse(p.starts, p.elements)
		if err := s.Factor(t.Context(), 1+i%2, p.elements); !errors.Is(err, errSingular) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

// countdown is cancelled after it has been polled a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelled(t *testing.T) {
	p := grid(8, 8, 5).fill(seeded())
	var s Solver
	s.Analyse(p.starts, p.elements)
	for _, polls := range []int64{0, 1, 40} {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(polls)
		if err := s.Factor(ctx, 2, p.elements); !errors.Is(err, context.Canceled) {
			t.Errorf("after %d polls: got %v", polls, err)
		}
	}
	want := randomVector(p.unknowns())
	checkClose(t, "afterwards", p.solve(t, &s, 2, p.times(want)), want)
}

func TestMistakesPanic(t *testing.T) {
	starts, one := []int{0, 1}, Element{Blocks: []int{0}, Matrix: kernel.NewMatrix(2, 2)}
	for name, mistake := range map[string]func(s *Solver){
		"three owners": func(s *Solver) { s.Analyse(starts, []Element{one, one, one}) },
		"block twice":  func(s *Solver) { s.Analyse(starts, []Element{{Blocks: []int{0, 0}}}) },
		"wrong size":   func(s *Solver) { _ = s.Factor(t.Context(), 1, []Element{one}) },
		"not factored": func(s *Solver) { s.Solve(1, []float64{1}) },
	} {
		t.Run(name, func(t *testing.T) {
			var s Solver
			s.Analyse(starts, []Element{one})
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			mistake(&s)
		})
	}
}

func BenchmarkSolver(b *testing.B) {
	rng := seeded()
	for _, c := range []struct {
		name string
		mesh func() *system
	}{
		{"grid25x25x9", func() *system { return grid(25, 25, 9) }},
		{"graded1000x6", func() *system { return graded(rng, 1000, func() int { return 6 }) }},
		{"chain100000", func() *system { return grid(100000, 1, 1) }},
		{"triangles150000x2", func() *system { return triangles(rng, 274, 2) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			rng = seeded()
			p, s := c.mesh().fill(rng), new(Solver)
			factor := func(threads int) {
				if err := s.Factor(b.Context(), threads, p.elements); err != nil {
					b.Fatal(err)
				}
			}
			run := func(name string, call func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						call()
					}
					b.ReportMetric(s.Flops()/1e6, "Mflop")
					b.ReportMetric(s.Bytes()/1e6, "MB")
				})
			}
			s.Analyse(p.starts, p.elements)
			run("Analyse", func() { s.Analyse(p.starts, p.elements) })
			factor(1)
			run("Factor", func() { factor(1) })
			run("Factor2", func() { factor(2) })
			x, rhs := make([]float64, p.unknowns()), randomVector(p.unknowns())
			run("Solve", func() {
				copy(x, rhs)
				s.Solve(2, x)
			})
		})
	}
}
