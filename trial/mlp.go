package trial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// MLP is a fully connected network. With a Cauchy activation every neuron has its own λ₁, λ₂ and d.
// MLP{Depth: 1} is the paper's LRX-PINN,
//
//	u = c + Σⱼ αⱼ Φ(wⱼ·x + bⱼ; λ₁ⱼ, λ₂ⱼ, dⱼ),
//
// with 120 neurons and, in the plane, 841 parameters.
type MLP struct {
	Activation Activation
	// Width and Depth count the neurons per hidden layer and the hidden layers:
	// by default 8 and 6, as depth builds a curved layer in far fewer steps than
	// width does. At Depth 1 the default Width is 120.
	Width, Depth int
	// Widths, if not empty, gives each hidden layer's width in place of Width and Depth.
	Widths []int
	// Scale is the starting d of a Cauchy activation; by default 1.
	Scale float64
	// Aux adds a second output, which Eval gives in Jet.Aux.
	Aux bool
	// Start says how the first weights are drawn; by default OnFronts.
	Start Start
}

// Start is a way to draw the first weights of an MLP.
type Start int

// The starts.
const (
	// OnFronts is Random, with a third of the first layer moved onto the site's fronts.
	OnFronts Start = iota
	// Random draws normal weights and biases, so that each neuron of the first
	// layer bends somewhere in the domain.
	Random
	// Glorot takes Glorot's uniform weights and zero biases, with the input on the unit box.
	Glorot
)

// String returns a name such as "mlp:icauchy".
func (m MLP) String() string { return "mlp:" + m.Activation.String() }

// The default sizes. See MLP.Width for the reasons.
const (
	shallowWidth         = 120
	deepWidth, deepDepth = 8, 6
)

func (m MLP) widthAndDepth() (width, depth int) {
	if m.Depth == 1 {
		return cmp.Or(m.Width, shallowWidth), 1
	}
	return cmp.Or(m.Width, deepWidth), cmp.Or(m.Depth, deepDepth)
}

// Size returns the number of parameters in dim dimensions.
func (m MLP) Size(dim int) int {
	s := mlpSpace{Activation: m.Activation, Widths: m.Widths, Aux: m.Aux}
	if len(m.Widths) > 0 {
		return saturate(s.size(dim))
	}
	width, depth := m.widthAndDepth()
	s.Widths = []int{width}
	return saturate(s.size(dim) + (float64(depth)-1)*s.layerSize(width, width))
}

// HasAux implements TwoOutputs.
func (m MLP) HasAux() bool { return m.Aux }

// Describes implements Resumable.
func (m MLP) Describes(space Space) bool {
	s, ok := space.(*mlpSpace)
	if !ok || s.Activation.String() != m.Activation.String() || m.Aux && !s.Aux {
		return false
	}
	if len(m.Widths) > 0 {
		return slices.Equal(m.Widths, s.Widths)
	}
	return agrees(m.Depth, len(s.Widths)) && agrees(m.Width, slices.Min(s.Widths)) && agrees(m.Width, slices.Max(s.Widths))
}

func (m MLP) space(site Site) (*mlpSpace, error) {
	if err := cmp.Or(checkNetworkSite(site), checkStartScale(m.Scale)); err != nil {
		return nil, err
	}
	if m.Start < OnFronts || m.Start > Glorot {
		return nil, fmt.Errorf("unknown start %d", m.Start)
	}
	if m.Scale != 0 && !m.Activation.HasShape() {
		return nil, errors.New("scale sets the width d, which only the icauchy and cauchy activations have")
	}
	dim := len(site.Domain)
	s := &mlpSpace{
		Activation: m.Activation,
		Domain:     slices.Clone(site.Domain),
		Widths:     slices.Clone(m.Widths),
		Aux:        m.Aux,
		UnitBox:    m.Start == Glorot,
	}
	if len(s.Widths) == 0 {
		width, depth := m.widthAndDepth()
		if err := checkNetworkSize(width, depth, m.Size(dim)); err != nil {
			return nil, err
		}
		s.Widths = slices.Repeat([]int{width}, depth)
	}
	return s, s.validate(dim)
}

// Build implements Design.
func (m MLP) Build(site Site) (Space, []float64, error) {
	s, err := m.space(site)
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", m, err)
	}
	return s, s.start(m.Start, cmp.Or(m.Scale, 1), site), nil
}

// mlpSpace is the space that MLP builds. θ holds the output layer and then the
// hidden layers in order. A layer has a row of weights and a bias for each
// neuron; with a Cauchy activation, λ₁ of every neuron follows, then λ₂, then log d.
// The parameters of a formula follow in the same way.
type mlpSpace struct {
	Activation Activation `json:"activation"`
	Domain     mesh.Box   `json:"domain"`
	Widths     []int      `json:"widths"`
	Aux        bool       `json:"aux"`
	// UnitBox says that the input ranges over [0, 1] on each axis, not [−1, 1].
	UnitBox bool `json:"unit_box"`

	compiled compiledActivation // set by validate
}

func (s *mlpSpace) design() Design {
	return MLP{Activation: s.Activation, Widths: s.Widths, Aux: s.Aux}
}

func (s *mlpSpace) HasAux() bool { return s.Aux }

func (s *mlpSpace) lastWidth() int { return s.Widths[len(s.Widths)-1] }

func (s *mlpSpace) outputs() int {
	if s.Aux {
		return 2
	}
	return 1
}

// layerSize counts the parameters of a hidden layer.
func (s *mlpSpace) layerSize(inputs, width int) float64 {
	size := denseSize(float64(inputs), float64(width)) + float64(s.Activation.formulaParams())*float64(width)
	if s.Activation.HasShape() {
		size += kernel.ShapeParams * float64(width)
	}
	return size
}

func (s *mlpSpace) size(inputs int) (size float64) {
	for _, width := range s.Widths {
		size += s.layerSize(inputs, width)
		inputs = width
	}
	return size + denseSize(float64(inputs), float64(s.outputs()))
}

func (s *mlpSpace) validate(dim int) (err error) {
	s.compiled, err = s.Activation.compile()
	err = cmp.Or(err, checkNetworkDomain(s.Domain, dim), checkCount("depth", len(s.Widths), maxNetworkDepth))
	for _, width := range s.Widths {
		err = cmp.Or(err, checkCount("width", width, maxNetworkWidth))
	}
	return cmp.Or(err, checkCount("the number of parameters", s.Params(), maxNetworkParams))
}

func (s *mlpSpace) Params() int { return saturate(s.size(len(s.Domain))) }

// Linear returns the number of weights and biases of the output u.
func (s *mlpSpace) Linear() int { return s.lastWidth() + 1 }

func (s *mlpSpace) NewEvaluator() Evaluator {
	if len(s.Widths) == 1 && !s.Aux && !s.Activation.isFormula() && len(s.Domain) <= timeAxis {
		return &shallowNetwork{activation: s.Activation, sum: newAtomSum(s.Activation, s.Widths[0]), general: s.network()}
	}
	return evaluatorOf(s.network)
}

func (s *mlpSpace) network() *network {
	n := &network{input: centredInput(s.Domain), layers: hiddenLayers(s.compiled, len(s.Domain), s.Widths...)}
	n.layers = append(n.layers, &denseLayer{inputs: s.lastWidth(), outputs: s.outputs()})
	if s.UnitBox {
		n.input = unitInput(s.Domain)
	}
	return n
}
