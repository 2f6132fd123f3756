package fivepoint

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var grids = [][2]int{{1, 1}, {2, 1}, {13, 1}, {1, 50}, {3000, 1}, {2, 2}, {2, 40}, {4, 4}, {7, 5}, {31, 3}, {26, 27}, {61, 90}}

// filled returns a system with the given couplings, those that leave the grid included.
func filled(nx, ny int, coupling func() float64) *System {
	s := NewSystem(nx, ny)
	for p := range s.Excess {
		s.West[p], s.East[p], s.South[p], s.North[p] = coupling(), coupling(), coupling(), coupling()
	}
	return s
}

func (s *System) scaleRow(p int, factor float64) {
	for _, field := range [][]float64{s.West, s.East, s.South, s.North, s.Excess} {
		field[p] *= factor
	}
}

func (s *System) apply(u []float64) []float64 {
	rhs := make([]float64, len(u))
	for p := range u {
		i, j := p/s.Ny, p%s.Ny
		rhs[p] = s.Excess[p] * u[p]
		if i > 0 {
			rhs[p] += s.West[p] * (u[p] - u[p-s.Ny])
		}
		if i < s.Nx-1 {
			rhs[p] += s.East[p] * (u[p] - u[p+s.Ny])
		}
		if j > 0 {
			rhs[p] += s.South[p] * (u[p] - u[p-1])
		}
		if j < s.Ny-1 {
			rhs[p] += s.North[p] * (u[p] - u[p+1])
		}
	}
	return rhs
}

// checkSolution solves for the right-hand side of want, and compares relative to each value.
func checkSolution(t *testing.T, s *System, rhs, want []float64, tol float64) {
	t.Helper()
	var solutions [][]float64
	for _, threads := range []int{1, 3} {
		f, ok := s.Factor(threads)
		if !ok {
			t.Fatalf("%d×%d: refused", s.Nx, s.Ny)
		}
		u := slices.Clone(rhs)
		f.Solve(u)
		solutions = append(solutions, u)
	}
	for p, u := range solutions[0] {
		if !(math.Abs(u-want[p]) <= tol*want[p]) {
			t.Fatalf("%d×%d: u[%d] = %v, want %v", s.Nx, s.Ny, p, u, want[p])
		}
	}
	if !slices.Equal(solutions[0], solutions[1]) {
		t.Errorf("%d×%d: the solution depends on the number of threads", s.Nx, s.Ny)
	}
}

func TestRecoversARandomSolution(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, g := range append(grids, [2]int{0, 4}) {
		s, u := filled(g[0], g[1], rng.Float64), make([]float64, g[0]*g[1])
		for p := range u {
			u[p], s.Excess[p] = 1+rng.Float64(), 0.01+0.1*rng.Float64()
			if rng.IntN(20) == 0 {
				s.scaleRow(p, 0)
				s.Excess[p] = 1
			}
			s.scaleRow(p, math.Pow(10, 25*rng.Float64()-12))
		}
		checkSolution(t, s, s.apply(u), u, 1e-13)
	}
}

// The only excess is on one node, which its neighbours reach by couplings that
// vanish when added to their others.
func TestNearlySingularSystemsKeepAConstant(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, g := range grids {
		for _, aspect := range []float64{1, 1e18} {
			n := g[0] * g[1]
			s := filled(g[0], g[1], func() float64 { return 1 + 0.1*rng.Float64() })
			drain := rng.IntN(n)
			s.Excess[drain] = 1
			s.East[(drain-s.Ny+n)%n] *= 1e-17
			s.West[(drain+s.Ny)%n] *= 1e-17
			s.North[(drain-1+n)%n] *= 1e-17
			s.South[(drain+1)%n] *= 1e-17
			for p := range n {
				s.South[p] *= aspect
				s.North[p] *= aspect
				s.scaleRow(p, math.Pow(10, 25*rng.Float64()-12))
			}
			checkSolution(t, s, s.Excess, slices.Repeat([]float64{1}, n), 1e-13)
		}
	}
}

// With West = 1 and East = 4, u = 4⁻ⁱ solves every row, down to 1e-120.
func TestTinyValuesKeepTheirRelativeAccuracy(t *testing.T) {
	s := filled(200, 30, func() float64 { return 1 })
	u := make([]float64, len(s.Excess))
	for p := range u {
		i := p / s.Ny
		u[p], s.East[p] = math.Ldexp(1, -2*i), 4
		if i == 0 || i == s.Nx-1 {
			s.scaleRow(p, 0)
			s.Excess[p] = 1
		}
	}
	checkSolution(t, s, s.apply(u), u, 1e-13)
}

func TestNegativeExcess(t *testing.T) {
	const n = 20
	s, u := filled(n, n, func() float64 { return 1 }), make([]float64, n*n)
	for p := range u {
		u[p], s.Excess[p] = 2+math.Sin(float64(p)), -1e-3
		if p < n {
			s.Excess[p] = 1
		}
	}
	checkSolution(t, s, s.apply(u), u, 1e-12)
}

func TestRefusesBadPivots(t *testing.T) {
	for _, g := range grids {
		n := g[0] * g[1]
		for _, p := range []int{0, n / 2, n - 1} {
			for _, excess := range []float64{0, math.NaN(), math.Inf(1)} {
				s := filled(g[0], g[1], func() float64 { return 1 })
				s.Excess[p] = excess
				if _, ok := s.Factor(2); ok {
					t.Errorf("%d×%d: accepted a sole excess of %v at node %d", s.Nx, s.Ny, excess, p)
				}
			}
		}
	}
}

func BenchmarkSystem(b *testing.B) {
	for _, g := range [][2]int{{120, 120}, {400, 400}, {10000, 1}} {
		s := filled(g[0], g[1], func() float64 { return 1 })
		s.Excess[0] = 1
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("factor/%dx%d/threads=%d", s.Nx, s.Ny, threads), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					s.Factor(threads)
				}
			})
		}
		b.Run(fmt.Sprintf("solve/%dx%d", s.Nx, s.Ny), func(b *testing.B) {
			f, _ := s.Factor(1)
			u := make([]float64, len(s.Excess))
			for b.Loop() {
				copy(u, s.Excess)
				f.Solve(u)
			}
		})
	}
}
