package krylov

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

type vector []float64

func (v vector) Dot(other vector) float64               { return kernel.Dot(v, other) }
func (v vector) AddScaled(factor float64, other vector) { kernel.Axpy(v, factor, other) }
func (v vector) Scale(factor float64)                   { kernel.Scale(v, factor) }

const size = 200

// smoothing returns a system of two stages whose W is diagonal, and falls as the inverse of a
// Laplacian does. It counts the uses of W.
func smoothing(uses *int) System[vector] {
	return System[vector]{
		Z: kernel.View(2, 2, []float64{-0.9, 0.5, -4.5, 0.1}),
		W: func(v vector) vector {
			*uses++
			image := make(vector, size)
			for i := range image {
				image[i] = v[i] / float64(3+i*i)
			}
			return image
		},
		Noise: 1e-15, Zero: func() vector { return make(vector, size) }, Threads: 2,
	}
}

func TestSolveLeavesNoResidual(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, given := range []int{1, 2} {
		var b, spent []vector
		for range given {
			v := make(vector, size)
			for i := range v {
				v[i] = rng.NormFloat64()
			}
			b, spent = append(b, v), append(spent, slices.Clone(v))
		}
		s := smoothing(new(int))
		x, _, converged := s.Solve(spent, 1e-10)
		if !converged {
			t.Fatalf("%d right-hand sides: no convergence", given)
		}
		for i := range x {
			residual := slices.Clone(b[i%given])
			residual.AddScaled(-1, x[i])
			for j := range x {
				residual.AddScaled(-s.Z.At(i, j), s.W(x[j]))
			}
			if worst := num.Largest(residual); !(worst < 1e-9) {
				t.Errorf("%d right-hand sides, stage %d: residual %.1e", given, i, worst)
			}
		}
	}
}

func TestOneShapeCostsOneUse(t *testing.T) {
	b := []vector{make(vector, size), make(vector, size)}
	b[0][1], b[1][1] = 1, -3
	uses := 0
	if _, residual, converged := smoothing(&uses).Solve(b, 1e-12); !converged || residual > 1e-14 || uses != 1 {
		t.Errorf("converged %v after %d uses of W", converged, uses)
	}
}
