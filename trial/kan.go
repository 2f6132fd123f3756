package trial

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// KAN is a Kolmogorov–Arnold network with Gaussian bases. Each layer normalises
// its inputs, scales and shifts each one, and expands it in 7 Gaussians with
// centres spread evenly over [−4, 4]: under Adam, that span did best of ±1, ±2, ±4
// and ±8 on two layer problems. The outputs are linear in those Gaussians and in
// the raw inputs, plus a bias.
//
// Normalising one or two inputs would leave no more than a sign, so such layers
// only scale and shift. So does the first, whose inputs are the coordinates.
type KAN struct {
	// Width and Depth count the outputs per hidden layer and the hidden layers:
	// by default 8 and 2. The paper's 20 and 3 give 7,065 parameters.
	Width, Depth int
}

// The defaults of KAN's fields.
const kanWidth, kanDepth = 8, 2

// String returns "kan".
func (KAN) String() string { return "kan" }

func (k KAN) space() *kanSpace {
	return &kanSpace{Width: cmp.Or(k.Width, kanWidth), Depth: cmp.Or(k.Depth, kanDepth)}
}

// Size returns the number of parameters in dim dimensions.
func (k KAN) Size(dim int) int { return k.space().size(dim) }

// Describes implements Resumable.
func (k KAN) Describes(space Space) bool {
	s, ok := space.(*kanSpace)
	return ok && agrees(k.Width, s.Width) && agrees(k.Depth, s.Depth)
}

// Build implements Design.
func (k KAN) Build(site Site) (Space, []float64, error) {
	s, inputs := k.space(), len(site.Domain)
	s.Domain = slices.Clone(site.Domain)
	if err := cmp.Or(checkNetworkSite(site), s.validate(inputs)); err != nil {
		return nil, nil, fmt.Errorf("%v: %w", k, err)
	}
	theta := make([]float64, s.Params())
	rest := startKANMatrix(theta, s.Width, 1, site.Rand)
	for l := range s.Depth + 1 {
		num.Fill(rest[:inputs], 1) // the scales; the shifts stay 0
		rest = rest[2*inputs:]
		if l < s.Depth {
			rest = startKANMatrix(rest, inputs, s.Width, site.Rand)
		}
		inputs = s.Width
	}
	return s, theta, nil
}

// startKANMatrix fills the front of θ with a layer's matrix, and returns the rest
// of θ. The Gaussians start small beside the linear branch, so that u starts smooth.
func startKANMatrix(theta []float64, inputs, outputs int, rng *rand.Rand) []float64 {
	const gaussianShare, linearShare = 0.1, 0.5 // of the deviation that keeps the inputs' variance
	matrix, rest := takeDense(theta, kanFeatures*inputs, outputs)
	deviation := 1 / math.Sqrt(float64(inputs))
	for j := range outputs {
		row := matrix.Row(j)
		fillNormal(row[:kanGaussians*inputs], gaussianShare*deviation, rng)
		fillNormal(row[kanGaussians*inputs:], linearShare*deviation, rng)
	}
	return rest
}

// kanSpace is the space that KAN builds. A layer's matrix has a row per output:
// the weights of the first Gaussian of every input, those of the second, and so
// on, then those of the raw inputs, then the bias. θ holds the last layer's
// matrix, and then for each layer its scales, its shifts and, but for the last, its matrix.
type kanSpace struct {
	Domain mesh.Box `json:"domain"`
	Width  int      `json:"width"`
	Depth  int      `json:"depth"`
}

func (s *kanSpace) design() Design { return KAN{Width: s.Width, Depth: s.Depth} }

func (s *kanSpace) size(dim int) int {
	layer := func(inputs, outputs int) float64 {
		return 2*float64(inputs) + denseSize(kanFeatures*float64(inputs), float64(outputs))
	}
	return saturate(layer(dim, s.Width) + (float64(s.Depth)-1)*layer(s.Width, s.Width) + layer(s.Width, 1))
}

func (s *kanSpace) validate(dim int) error {
	return cmp.Or(checkNetworkDomain(s.Domain, dim), checkNetworkSize(s.Width, s.Depth, s.Params()))
}

func (s *kanSpace) Params() int { return s.size(len(s.Domain)) }

// Linear returns the size of the last layer's matrix.
func (s *kanSpace) Linear() int { return kanFeatures*s.Width + 1 }

func (s *kanSpace) NewEvaluator() Evaluator { return evaluatorOf(s.network) }

func (s *kanSpace) network() *network {
	n := &network{input: centredInput(s.Domain)}
	inputs := len(s.Domain)
	for l, outputs := range append(slices.Repeat([]int{s.Width}, s.Depth), 1) {
		normalises := l > 0 && inputs > 2 // see KAN
		n.layers = append(n.layers, newKANBasis(inputs, normalises), &denseLayer{inputs: kanFeatures * inputs, outputs: outputs})
		inputs = outputs
	}
	return n
}
