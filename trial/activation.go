package trial

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Activation is the function of one variable that an atom or a neuron applies: one of the constants, or a
// formula in z such as "sin(z)". Names after semicolons are trained for each neuron, from the starts
// that they are given: "(a*z + b)/(z^2 + d^2); a=1; b=0; d=1".
type Activation string

// The built-in activations.
const (
	ICauchy Activation = ""       // integrated Cauchy: (λ₁/2) log(z²+d²) + (λ₂/d) atan(z/d)
	Cauchy  Activation = "cauchy" // its derivative, (λ₁z + λ₂)/(z²+d²)
	Tanh    Activation = "tanh"
	Atan    Activation = "atan"
)

// Activations returns the built-in activations, the default first. A model file holds them by their places here.
func Activations() []Activation { return []Activation{ICauchy, Cauchy, Tanh, Atan} }

var profiles = map[Activation]kernel.Profile{
	ICauchy: kernel.ProfileICauchy, Cauchy: kernel.ProfileCauchy, Tanh: kernel.ProfileTanh, Atan: kernel.ProfileAtan,
}

// ParseActivation reads the name of a built-in activation, in any case, or checks a formula.
func ParseActivation(text string) (Activation, error) {
	for _, a := range Activations() {
		if strings.EqualFold(strings.TrimSpace(text), a.String()) {
			return a, nil
		}
	}
	_, err := formula.ParseActivation(text)
	if err == nil {
		return Activation(Activation(text).String()), nil
	}
	if looksLikeFormula := strings.ContainsAny(text, "z("); looksLikeFormula {
		return "", err
	}
	return "", fmt.Errorf("unknown value %q; use icauchy, cauchy, tanh, atan, or a formula in z such as sin(z)", text)
}

// spareSpaces matches an operator or a bracket with the spaces round it.
var spareSpaces = regexp.MustCompile(`\s*([^\pL\pN_\s])\s*`)

// String returns icauchy, cauchy, tanh, atan, or the formula without spaces round its operators.
func (a Activation) String() string {
	if a == ICauchy {
		return "icauchy"
	}
	return strings.TrimSuffix(spareSpaces.ReplaceAllString(strings.TrimSpace(string(a)), "$1"), ";")
}

// HasShape reports whether the activation has the parameters λ₁, λ₂ and d, which are called its shape.
func (a Activation) HasShape() bool { return a == ICauchy || a == Cauchy }

func (a Activation) isFormula() bool { return !slices.Contains(Activations(), a) }

// formulaParams counts the parameters of a formula.
func (a Activation) formulaParams() int {
	return max(len(strings.FieldsFunc(a.String(), func(r rune) bool { return r == ';' }))-1, 0)
}

// compiledActivation is an Activation that is ready to use: a profile of the vector kernels, or else a parsed formula.
type compiledActivation struct {
	profile kernel.Profile
	formula *formula.Activation // nil for a built-in activation
}

func (a Activation) compile() (compiledActivation, error) {
	if profile, isBuiltIn := profiles[a]; isBuiltIn {
		return compiledActivation{profile: profile}, nil
	}
	parsed, err := formula.ParseActivation(string(a))
	if err != nil {
		return compiledActivation{}, fmt.Errorf("activation: %w", err)
	}
	return compiledActivation{formula: parsed}, nil
}

// startFormula fills the front of θ with the starts of a formula's parameters, for so many neurons,
// and returns the rest of θ.
func (a compiledActivation) startFormula(theta []float64, width int) []float64 {
	if a.formula == nil {
		return theta
	}
	for _, start := range a.formula.Starts {
		num.Fill(theta[:width], start)
		theta = theta[width:]
	}
	return theta
}

// layer returns a layer of so many neurons.
func (a compiledActivation) layer(width int) networkLayer {
	if a.formula != nil {
		return &formulaLayer{neurons: a.formula.NewNeurons(width), width: width, perNeuron: len(a.formula.Starts)}
	}
	return &activationLayer{neurons: kernel.NewNeurons(a.profile, width), width: width}
}

// MarshalJSON writes a built-in activation as its number, and a formula as its text.
func (a Activation) MarshalJSON() ([]byte, error) {
	if a.isFormula() {
		return json.Marshal(string(a))
	}
	return json.Marshal(slices.Index(Activations(), a))
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (a *Activation) UnmarshalJSON(data []byte) error {
	var number uint
	if json.Unmarshal(data, &number) == nil && number < uint(len(Activations())) {
		*a = Activations()[number]
		return nil
	}
	if json.Unmarshal(data, (*string)(a)) != nil {
		return fmt.Errorf("unknown activation %.40s", data)
	}
	return nil
}

// shapeFactors returns the f₁ and f₂ that scale a Cauchy activation to d = 1:
//
//	Φ(z; λ₁, λ₂, d) = Φ(z/d; f₁λ₁, f₂λ₂, 1) + λ₁ log d   for ICauchy,
//
// and the same without the last term for Cauchy.
func (a Activation) shapeFactors(d float64) (f1, f2 float64) {
	if a == ICauchy {
		return 1, 1 / d
	}
	return 1 / d, 1 / (d * d)
}
