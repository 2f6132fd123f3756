package options

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/trial"
)

// space is one value of the option trial.
type space struct {
	name          string
	hasActivation bool
	hasDepth      bool
	lacksWidth    bool
	// ownMesh says that the space has atoms that only its own mesh can see, and
	// coefficients that need a direct solve. No published protocol suits it.
	ownMesh  bool
	hasScale func(trial.Activation) bool // nil for never
	design   func(sizes) trial.Design
}

// sizes is what the options and the protocol say of a trial space. Zero is the space's default.
type sizes struct {
	activation   trial.Activation
	width, depth int
	degree       int
	scale        float64
	paper        networks
}

const elements = "elements"

func always(trial.Activation) bool { return true }

var spaces = []space{
	{name: "auto", ownMesh: true, design: func(sizes) trial.Design { return nil }},
	{name: elements, design: func(s sizes) trial.Design { return trial.Elements{Degree: s.degree} }},
	{name: "ridge", hasActivation: true, hasScale: always, design: func(s sizes) trial.Design {
		return trial.Ridge{Activation: s.activation, Width: s.width, Scale: s.scale}
	}},
	{name: "product", ownMesh: true, design: func(s sizes) trial.Design { return trial.Product{Width: s.width} }},
	{name: "curved", ownMesh: true, design: func(s sizes) trial.Design { return trial.Curved{Width: s.width} }},
	{name: "mlp", hasActivation: true, hasDepth: true, hasScale: trial.Activation.HasShape, design: mlp},
	{name: "fourier", hasDepth: true, hasScale: always, design: func(s sizes) trial.Design {
		paper := s.paper.fourier
		return trial.Fourier{Width: cmp.Or(s.width, paper.Width), Depth: cmp.Or(s.depth, paper.Depth), Scale: s.scale}
	}},
	{name: "kan", hasDepth: true, design: func(s sizes) trial.Design {
		return trial.KAN{Width: cmp.Or(s.width, s.paper.kan.Width), Depth: cmp.Or(s.depth, s.paper.kan.Depth)}
	}},
}

// trialHelp returns the help of the option trial. The first of the spaces is the default.
func trialHelp() string {
	names := namesOf(func(space) bool { return true })
	names[0] += " (default)"
	return "trial `SPACE`: " + strings.Join(names, ", ") + ";\n" +
		"some (" + spacesWithActivation() + ") take :icauchy (default), :cauchy, :tanh, :atan or a formula such as :a*sin(z);a=1"
}

// namesOf returns the names of the built-in spaces that have some property.
func namesOf(has func(space) bool) (names []string) {
	for _, s := range spaces {
		if has(s) {
			names = append(names, s.name)
		}
	}
	return names
}

func spacesWithActivation() string {
	return strings.Join(namesOf(func(s space) bool { return s.hasActivation }), ", ")
}

func spacesWithDepth() string {
	return strings.Join(namesOf(func(s space) bool { return s.hasDepth }), ", ")
}

// spacesWithScale lists a space with its activations if only some of them have a scale.
func spacesWithScale() string {
	var names []string
	for _, s := range spaces {
		var variants []string
		for _, a := range trial.Activations() {
			if s.hasScale != nil && s.hasScale(a) {
				variants = append(variants, s.name+":"+a.String())
			}
		}
		if len(variants) == len(trial.Activations()) {
			variants = []string{s.name}
		}
		names = append(names, variants...)
	}
	return strings.Join(names, ", ")
}

// allSpaces adds the registered designs to the built-in ones.
func allSpaces() []space {
	all := slices.Clone(spaces)
	for _, design := range trial.Registered() {
		all = append(all, registeredSpace(design))
	}
	return all
}

// registeredSpace returns the space of a design of another module. The options width, depth
// and scale set its fields of those names, and are refused if it has none.
func registeredSpace(design trial.Design) space {
	_, hasWidth := withField(design, "Width", 0)
	_, hasDepth := withField(design, "Depth", 0)
	_, hasScale := withField(design, "Scale", 0.0)
	return space{
		name:       design.String(),
		lacksWidth: !hasWidth,
		hasDepth:   hasDepth,
		hasScale:   func(trial.Activation) bool { return hasScale },
		design: func(s sizes) trial.Design {
			sized, _ := withField(design, "Width", s.width)
			sized, _ = withField(sized, "Depth", s.depth)
			sized, _ = withField(sized, "Scale", s.scale)
			return sized
		},
	}
}

// withField returns a copy of a design with a field set, unless the value is zero, and reports whether it has that field.
func withField[T int | float64](design trial.Design, name string, value T) (trial.Design, bool) {
	original := reflect.ValueOf(design)
	copied := reflect.New(reflect.Indirect(original).Type())
	copied.Elem().Set(reflect.Indirect(original))
	if copied.Elem().Kind() != reflect.Struct {
		return design, false
	}
	field := copied.Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return design, false
	}
	if value != 0 {
		field.Set(reflect.ValueOf(value))
	}
	if original.Kind() != reflect.Pointer {
		copied = copied.Elem()
	}
	return copied.Interface().(trial.Design), true
}

// mlp returns the paper's network with the given sizes. Either size makes its layers equally wide.
func mlp(s sizes) trial.Design {
	network := s.paper.mlp
	if layers := network.Widths; len(layers) > 0 && s.width+s.depth > 0 {
		network.Width, network.Depth = slices.Max(layers), len(layers)
		network.Widths = nil
	}
	network.Activation = s.activation
	network.Width, network.Depth = cmp.Or(s.width, network.Width), cmp.Or(s.depth, network.Depth)
	network.Scale = cmp.Or(s.scale, network.Scale)
	if !s.activation.HasShape() {
		network.Scale = 0
	}
	return network
}

// parseTrial reads a name such as "mlp:tanh".
func parseTrial(text string) (space, trial.Activation, error) {
	name, activation, given := strings.Cut(text, ":")
	s, err := choose(strings.TrimSpace(name), allSpaces(), func(s space) string { return s.name })
	switch {
	case err != nil || !given:
		return s, trial.Activations()[0], err
	case !s.hasActivation:
		return s, "", fmt.Errorf("%s takes no activation; these do: %s", s.name, spacesWithActivation())
	}
	a, err := trial.ParseActivation(activation)
	if err != nil {
		return s, a, fmt.Errorf("activation of %s: %w", s.name, err)
	}
	return s, a, nil
}

func readTrial(text string) (string, error) {
	s, activation, err := parseTrial(text)
	if s.hasActivation {
		return s.name + ":" + activation.String(), err
	}
	return s.name, err
}

// space returns the trial space, which is zero if none is given.
func (v Values) space() (space, trial.Activation) {
	s, activation, _ := parseTrial(v["trial"])
	return s, activation
}

// design returns the trial space. Sizes that are left out are the paper's.
func (v Values) design(paper networks) trial.Design {
	s, activation := v.space()
	return s.design(sizes{activation, v.count("width"), v.count("depth"), v.count("degree"), v.number("scale"), paper})
}
