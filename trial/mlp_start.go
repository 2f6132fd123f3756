package trial

import (
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The standard deviations of the starts Random and OnFronts.
const (
	// With inputs in [−1, 1], these two put the zero of w·x + b inside the domain for most neurons of the first layer.
	firstWeightDeviation = 0.75
	biasDeviation        = 0.5
	// logTermDeviation is that of λ₁ at d = 1, where λ₂ is 1: a neuron starts mostly as the bounded arctangent.
	logTermDeviation = 0.3
)

// start draws the first θ. d is the starting width of a Cauchy activation.
func (s *mlpSpace) start(how Start, d float64, site Site) []float64 {
	theta := make([]float64, s.Params())
	head, rest := takeDense(theta, s.lastWidth(), s.outputs())
	inputs := len(s.Domain)
	for l, width := range s.Widths {
		var matrix Matrix
		matrix, rest = takeDense(rest, inputs, width)
		switch {
		case how == Glorot:
			startGlorot(matrix, site.Rand)
		case l == 0:
			startNormal(matrix, firstWeightDeviation, biasDeviation, site.Rand)
		default:
			startNormal(matrix, glorotDeviation(matrix), biasDeviation, site.Rand)
		}
		if l == 0 && how == OnFronts {
			startOnFronts(matrix, d, site)
		}
		if s.Activation.HasShape() {
			rest = s.Activation.startShapes(rest, width, d, site.Rand)
		}
		rest = s.compiled.startFormula(rest, width)
		inputs = width
	}
	if how == Glorot {
		startGlorot(head, site.Rand)
	} else {
		startNormal(head, startingSize, 0, site.Rand)
	}
	return theta
}

// startShapes fills the front of θ with λ₁, λ₂ and log d for a layer, such that each neuron's height
// is about 1 whatever d is. It returns the rest of θ.
func (a Activation) startShapes(theta []float64, width int, d float64, rng *rand.Rand) []float64 {
	f1, f2 := a.shapeFactors(d)
	fillNormal(theta[:width], logTermDeviation/f1, rng)
	num.Fill(theta[width:2*width], 1/f2)
	num.Fill(theta[2*width:3*width], math.Log(d))
	return theta[kernel.ShapeParams*width:]
}

// startOnFronts puts a third of a first layer's neurons on fronts, and leaves the others for the smooth part of the
// solution. A neuron has the width ρ = d/|w| in x, so one of a given width on a front has w = n·d/ρ.
func startOnFronts(matrix Matrix, d float64, site Site) {
	const thinnest = 1.0 / 200 // of the domain: steeper neurons stall the training of the layers that follow them
	if len(site.Fronts) == 0 {
		return
	}
	for j := range matrix.Rows / 3 {
		front := site.Fronts[site.Rand.IntN(len(site.Fronts))]
		normal, width := front.inUnitBox(site.Domain)
		steepness := d / (2 * widthOnFront(max(width, thinnest), site.Rand)) // the input's box has sides of length 2
		bias := d * (site.Rand.Float64() - 0.5)
		for k, iv := range site.Domain {
			matrix.Set(j, k, steepness*normal[k])
			bias -= steepness * normal[k] * iv.Ref(front.At[k])
		}
		matrix.Set(j, len(normal), bias)
	}
}
