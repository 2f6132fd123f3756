package trial

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Fourier is a tanh network whose inputs are the sines and cosines of 16 fixed,
// normally distributed frequencies. It starts from Glorot's weights.
type Fourier struct {
	// Width and Depth count the neurons per hidden layer and the hidden layers:
	// by default 12 and 3. The paper's 32 and 3 give 3,201 parameters.
	Width, Depth int
	// Scale is the standard deviation of the frequencies, in periods across the
	// domain. The default, 0.25, did best overall of ⅛, ¼, ½ and 1 under Adam on two layer problems.
	Scale float64
}

// The number of frequencies, and the defaults of Fourier's fields.
const (
	fourierFrequencies         = 16
	fourierWidth, fourierDepth = 12, 3
	fourierScale               = 0.25
)

// String returns "fourier".
func (Fourier) String() string { return "fourier" }

func (f Fourier) space() *fourierSpace {
	return &fourierSpace{
		Width:       cmp.Or(f.Width, fourierWidth),
		Depth:       cmp.Or(f.Depth, fourierDepth),
		Frequencies: make([][]float64, fourierFrequencies),
	}
}

// Size returns the number of parameters, which is the same in any dimension.
func (f Fourier) Size(int) int { return f.space().Params() }

// Describes implements Resumable.
func (f Fourier) Describes(space Space) bool {
	s, ok := space.(*fourierSpace)
	return ok && agrees(f.Width, s.Width) && agrees(f.Depth, s.Depth)
}

// Build implements Design.
func (f Fourier) Build(site Site) (Space, []float64, error) {
	s := f.space()
	if err := cmp.Or(checkNetworkSite(site), checkNetworkSize(s.Width, s.Depth, s.Params()), checkStartScale(f.Scale)); err != nil {
		return nil, nil, fmt.Errorf("%v: %w", f, err)
	}
	s.Domain = slices.Clone(site.Domain)
	for i := range s.Frequencies {
		s.Frequencies[i] = make([]float64, len(s.Domain))
		fillNormal(s.Frequencies[i], cmp.Or(f.Scale, fourierScale), site.Rand)
	}
	theta := make([]float64, s.Params())
	matrix, rest := takeDense(theta, s.Width, 1)
	startGlorot(matrix, site.Rand)
	inputs := s.features()
	for range s.Depth {
		matrix, rest = takeDense(rest, inputs, s.Width)
		startGlorot(matrix, site.Rand)
		inputs = s.Width
	}
	return s, theta, nil
}

// fourierSpace is the space that Fourier builds. θ is laid out as in mlpSpace.
type fourierSpace struct {
	Domain mesh.Box `json:"domain"`
	Width  int      `json:"width"`
	Depth  int      `json:"depth"`
	// Frequencies holds wave vectors, in periods across the domain.
	Frequencies [][]float64 `json:"frequencies"`
}

func (s *fourierSpace) design() Design { return Fourier{Width: s.Width, Depth: s.Depth} }

// features counts the sines and cosines.
func (s *fourierSpace) features() int { return 2 * len(s.Frequencies) }

func (s *fourierSpace) validate(dim int) error {
	return cmp.Or(checkNetworkDomain(s.Domain, dim), checkCount("the number of frequencies", len(s.Frequencies), maxNetworkWidth/2),
		checkNetworkSize(s.Width, s.Depth, s.Params()), checkVectors("a frequency", dim, s.Frequencies...))
}

func (s *fourierSpace) Params() int {
	width := float64(s.Width)
	return saturate(denseSize(float64(s.features()), width) + (float64(s.Depth)-1)*denseSize(width, width) + denseSize(width, 1))
}

// Linear returns the number of weights and biases of the output layer.
func (s *fourierSpace) Linear() int { return s.Width + 1 }

func (s *fourierSpace) NewEvaluator() Evaluator { return evaluatorOf(s.network) }

func (s *fourierSpace) network() *network {
	// The features are a frozen layer of sines, each frequency with the phases 0 and π/2.
	var waves []float64
	for _, phase := range []float64{0, math.Pi / 2} {
		for _, frequency := range s.Frequencies {
			for _, periods := range frequency {
				waves = append(waves, 2*math.Pi*periods)
			}
			waves = append(waves, phase)
		}
	}
	features := hiddenLayers(compiledActivation{profile: kernel.ProfileSine}, len(s.Domain), s.features())
	features[0].load(waves)
	hidden := hiddenLayers(compiledActivation{profile: kernel.ProfileTanh}, s.features(), slices.Repeat([]int{s.Width}, s.Depth)...)
	layers := slices.Concat(features, hidden, []networkLayer{&denseLayer{inputs: s.Width, outputs: 1}})
	return &network{input: unitInput(s.Domain), layers: layers, frozen: len(features)}
}
