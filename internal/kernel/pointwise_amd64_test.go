//go:build !purego

package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// compareWithPortable runs compute with and without assembly, from the same
// random numbers, and compares the matrices that it returns.
func compareWithPortable(t *testing.T, what string, compute func(rng *rand.Rand) []Matrix) {
	t.Helper()
	if !useAVX2 {
		t.Skip("no AVX2")
	}
	got := compute(rand.New(rand.NewPCG(1, 2)))
	useAVX2 = false
	defer func() { useAVX2 = true }()
	for k, want := range compute(rand.New(rand.NewPCG(1, 2))) {
		checkMatrix(t, fmt.Sprint(what, ", result ", k), got[k], want, 1e-11)
	}
}

func forEachJetShape(do func(JetShape)) {
	for _, points := range []int{1, 6, 16, 31} {
		for dim := 1; dim <= 2; dim++ {
			for order := range 3 {
				do(JetShape{points, dim, order})
			}
		}
	}
}

func randomJets(rng *rand.Rand, rows int, shape JetShape) Jets {
	return Jets{randomView(rng, rows, shape.Channels()*shape.Points), shape, make([]float64, shape.Points)}
}

func TestNeuronsMatchPortableCode(t *testing.T) {
	const count = 3
	for profile := ProfileICauchy; profile <= ProfileSine; profile++ {
		forEachJetShape(func(shape JetShape) {
			compareWithPortable(t, fmt.Sprint("profile ", profile, shape), func(rng *rand.Rand) []Matrix {
				n := NewNeurons(profile, count)
				n.SetShapes([]float64{0.3, -1, 2, 1, 0.5, -0.7, 0, -0.4, 1})
				if profile == ProfileInverseRoot || profile == ProfileSine {
					copy(n.Shift, []float64{6, 3 * math.Pi, 50})
				}
				out, w, v := randomJets(rng, count, shape), randomJets(rng, count, shape), randomJets(rng, count, shape)
				grad, jacobian := randomView(rng, 1, ShapeParams*count), randomView(rng, ShapeParams*count, shape.Points)
				n.Forward(out, randomJets(rng, count, shape))
				if profile != ProfileSine {
					n.Pullback(grad.Row(0), w)
				}
				if profile.HasShape() {
					n.Jacobian(jacobian, v)
				}
				results := []Matrix{out.Matrix, w.Matrix, v.Matrix, grad, jacobian}
				for _, m := range results {
					checkGuards(t, m)
				}
				return results
			})
		})
	}
}

func TestAtomsMatchPortableCode(t *testing.T) {
	const count = 3
	for profile := ProfileICauchy; profile <= ProfileAtan; profile++ {
		forEachJetShape(func(shape JetShape) {
			compareWithPortable(t, fmt.Sprint("profile ", profile, shape), func(rng *rand.Rand) []Matrix {
				s := NewAtoms(profile, count)
				var coord [][]float64
				for j := range count {
					a := Atom{Lambda1: rng.Float64(), Lambda2: rng.Float64(), Shift: rng.Float64(), Slide: rng.Float64()}
					for k := range shape.Dim {
						a.Slope[k], a.Anchor[k], a.Turn[k] = rng.NormFloat64(), rng.Float64(), rng.Float64()
					}
					s.Set(j, a)
				}
				for range shape.Dim {
					coord = append(coord, randomView(rng, 1, shape.Points).Row(0))
				}
				block := func() Matrix { return randomView(rng, count, shape.Points) }
				u := randomView(rng, 4, shape.Points)
				channels := Channels{u.Row(0), u.Row(1), u.Row(2), u.Row(3)}
				all, linear := AtomRows{block(), block(), block(), block(), block()}, AtomRows{Lambda1: block(), Lambda2: block()}
				s.Add(channels, shape.Order, coord)
				s.Jacobian(&all, channels)
				s.Jacobian(&linear, channels)
				s.Pullback(channels)
				results := []Matrix{u, all.Lambda1, all.Lambda2, all.Turn, all.Slide, all.Widen, linear.Lambda1, linear.Lambda2}
				for _, m := range results {
					checkGuards(t, m)
				}
				gradient := NewMatrix(gradientFields, count)
				gradient.CopyFrom(s.gradient)
				s.AddDerivatives(channels, shape.Order, coord)
				s.Pullback(channels)
				checkGuards(t, u)
				return append(results, gradient, s.gradient)
			})
		})
	}
}

func TestJetProductsMatchPortableCode(t *testing.T) {
	forEachJetShape(func(shape JetShape) {
		compareWithPortable(t, fmt.Sprint(shape), func(rng *rand.Rand) []Matrix {
			a, b, single := randomJets(rng, 3, shape), randomJets(rng, 3, shape), randomJets(rng, 1, shape)
			AddJetProduct(&a, &b, &single)
			AddJetProductAdjoint(&single, &a, &b)
			return []Matrix{a.Matrix, single.Matrix}
		})
	})
}
