package trial

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// affine applies rows of weights, each followed by a bias, from the front of θ.
func affine(theta, in []float64, outputs int) (out, rest []float64) {
	for range outputs {
		sum := theta[len(in)]
		for i, x := range in {
			sum += theta[i] * x
		}
		out, theta = append(out, sum), theta[len(in)+1:]
	}
	return out, theta
}

// layerByFormula applies a hidden layer from the front of θ.
func layerByFormula(activation Activation, theta, in []float64, width int) (out, rest []float64) {
	out, rest = affine(theta, in, width)
	for j, z := range out {
		switch activation {
		case Tanh:
			out[j] = math.Tanh(z)
		case Atan:
			out[j] = math.Atan(z)
		default:
			l1, l2, d := rest[j], rest[width+j], math.Exp(rest[2*width+j])
			out[j] = (l1*z + l2) / (z*z + d*d)
			if activation == ICauchy {
				out[j] = l1/2*math.Log(z*z+d*d) + l2/d*math.Atan(z/d)
			}
		}
	}
	if activation.HasShape() {
		rest = rest[3*width:]
	}
	return out, rest
}

func mlpByFormula(s *mlpSpace, theta, in []float64) []float64 {
	if s.UnitBox {
		for k := range in {
			in[k] = (in[k] + 1) / 2
		}
	}
	rest := theta[s.outputs()*s.Linear():]
	for _, width := range s.Widths {
		in, rest = layerByFormula(s.Activation, rest, in, width)
	}
	out, _ := affine(theta, in, s.outputs())
	return out
}

func fourierByFormula(s *fourierSpace, theta, point []float64) []float64 {
	var sines, cosines []float64
	for _, frequency := range s.Frequencies {
		phase := 0.0
		for k, x := range point {
			phase += math.Pi * frequency[k] * (x + 1)
		}
		sines, cosines = append(sines, math.Sin(phase)), append(cosines, math.Cos(phase))
	}
	return mlpByFormula(&mlpSpace{Activation: Tanh, Widths: slices.Repeat([]int{s.Width}, s.Depth)}, theta, append(sines, cosines...))
}

func kanByFormula(s *kanSpace, theta, in []float64) []float64 {
	rest := theta[s.Linear():]
	for layer := 0; ; layer++ {
		n := len(in)
		mean, variance := 0.0, 1.0
		if n > 2 {
			square := 0.0
			for _, x := range in {
				mean, square = mean+x/float64(n), square+x*x/float64(n)
			}
			variance = square - mean*mean + 1e-5
		}
		var features []float64
		for m := range 7 {
			for i, x := range in {
				y := rest[i]*(x-mean)/math.Sqrt(variance) + rest[n+i]
				features = append(features, math.Exp(-math.Pow(0.75*(y+4)-float64(m), 2)))
			}
		}
		features = append(features, in...)
		if layer == s.Depth {
			out, _ := affine(theta, features, 1)
			return out
		}
		in, rest = affine(rest[2*n:], features, s.Width)
	}
}

func TestLayeredNetworksFollowTheirFormulas(t *testing.T) {
	forEachNetwork(t, func(t *testing.T, space Space, theta []float64, domain mesh.Box) {
		at := randomPointsIn(domain, 7)
		jet := evalNetwork(space, theta, at, Values)
		for i := range at.Len() {
			var point, want []float64
			for k, iv := range domain {
				point = append(point, iv.Ref(at.Coord[k][i]))
			}
			switch s := space.(type) {
			case *mlpSpace:
				if s.Activation.isFormula() {
					return
				}
				want = mlpByFormula(s, theta, point)
			case *fourierSpace:
				want = fourierByFormula(s, theta, point)
			case *kanSpace:
				want = kanByFormula(s, theta, point)
			}
			for k, got := range []float64{jet.U[i], jet.Aux[i]}[:len(want)] {
				if !(math.Abs(got-want[k]) < 1e-12) {
					t.Errorf("output %d at point %d is %v, want %v", k, i, got, want[k])
				}
			}
		}
	})
}

func TestMLPStartsAThirdOfItsFirstLayerOnFronts(t *testing.T) {
	for _, start := range []Start{OnFronts, Random, Glorot} {
		space, theta := buildNetwork(t, MLP{Width: 12, Activation: Tanh, Start: start}, networkSite(mesh.Rect(0, 3, 0, 1), 1e-8))
		first, _ := takeDense(theta[space.(Linear).Linear():], 2, 12)
		for j := range first.Rows {
			slope, bias := first.At(j, 0), first.At(j, 2)
			// The wall is at input 1, and a width of 1/200 of the domain is a slope of 100.
			onFront := 20 < slope && slope <= 100 && math.Abs(slope+bias) < 1
			if onFront != (j < 4 && start == OnFronts) || (start == Glorot) != (bias == 0) {
				t.Errorf("start %v: neuron %d is %v", start, j, first.Row(j))
			}
		}
	}
}

func TestMLPStaysFiniteAsWidthsVanish(t *testing.T) {
	for _, design := range []MLP{{Width: 2, Depth: 1}, {Width: 2, Depth: 1, Aux: true}, {Activation: Cauchy, Width: 2, Depth: 1, Aux: true}} {
		design.Start = Glorot
		space, theta := buildNetwork(t, design, networkSite(mesh.Line(0, 1), 0.1))
		theta[len(theta)-2], theta[len(theta)-1] = math.Inf(-1), 1e300
		e, jet, grad := space.NewEvaluator(), NewJet(1, 2, Laplacians), make([]float64, len(theta))
		e.Load(theta)
		e.Eval(jet, mesh.Scatter([]float64{0, 0.5})) // z = 0 at the first point
		ones := []float64{1, 1}
		e.Pullback(grad, &Jet{U: ones, Grad: [][]float64{ones}, Lap: ones})
		if err := checkVectors("the result", len(grad)+4, slices.Concat(grad, jet.U, jet.Lap)); err != nil {
			t.Errorf("%+v: %v", design, err)
		}
	}
}

func TestMostNeuronsOfARandomFirstLayerBendInTheDomain(t *testing.T) {
	space, theta := buildNetwork(t, MLP{Depth: 1, Start: Random}, networkSite(mesh.Rect(0, 1, 0, 1), 0.1))
	_, hidden, _ := space.NewEvaluator().(*shallowNetwork).split(theta)
	bending := 0
	for j := range hidden.Rows {
		if row := hidden.Row(j); math.Abs(row[2]) < math.Abs(row[0])+math.Abs(row[1]) {
			bending++
		}
	}
	if bending < hidden.Rows*3/4 {
		t.Errorf("only %d of %d neurons bend in the domain", bending, hidden.Rows)
	}
}
