package trial

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// sampleFormulas have results that are z itself, constants or each other, functions that the kernels lack, and a branch that is NaN.
var sampleFormulas = []Activation{
	"sin(z)", "z", "z^2/8 + a; a=0.5", "exp(z/8)", "(a*z + b)/(z^2 + d^2); a=1; b=0.2; d=1",
	"z*(1 + erf(z/sqrt(2)))/2", "k - sech(k*z) + cos(k); k=0.7;", "where(z > -1e3, sqrt(z + 1e3 + a), log(-z - 1e3)) - 31; a=1",
}

// The integrated Cauchy activation with the parameters of the built-in one: λ₁, λ₂ and log d.
const icauchyFormula = "a/2*log(z^2 + exp(s)^2) + b/exp(s)*atan(z/exp(s)); a=0; b=1; s=0"

func TestAFormulaFollowsItsBuiltInActivation(t *testing.T) {
	for _, pair := range [][2]Design{
		{MLP{Activation: Tanh}, MLP{Activation: "tanh(z)"}}, {MLP{}, MLP{Activation: icauchyFormula}},
		{MLP{Depth: 1}, MLP{Activation: icauchyFormula, Depth: 1}}, {Ridge{Activation: Atan}, Ridge{Activation: "atan(z)"}},
	} {
		for _, domain := range []mesh.Box{mesh.Line(-3, -1), mesh.Rect(1, 4, -0.5, 0)} {
			for order := Values; order <= Laplacians; order++ {
				t.Run(fmt.Sprint(pair[1], len(domain), order), func(t *testing.T) {
					at := randomPointsIn(domain, 301)
					var theta []float64
					var results [2][][]float64
					for i, design := range pair {
						space, own := buildNetwork(t, design, networkSite(domain, 0.05))
						if i == 0 {
							theta = own
						}
						e, jet := space.NewEvaluator(), NewJet(len(domain), at.Len(), order)
						e.Load(theta)
						e.Eval(jet, at)
						jacobian, grad := kernel.NewMatrix(len(theta), at.Len()), make([]float64, len(theta))
						e.Jacobian(jacobian, jet)
						e.Pullback(grad, jet)
						results[i] = append(everyChannel(jet), jacobian.Data, grad)
					}
					for c, want := range results[0] {
						for i, size := 0, num.Largest(want); i < len(want); i++ {
							if got := results[1][c][i]; !(math.Abs(got-want[i]) <= 1e-12*size) {
								t.Fatalf("result %d has %v at %d; want %v", c, got, i, want[i])
							}
						}
					}
				})
			}
		}
	}
}

func TestParseActivation(t *testing.T) {
	for text, want := range map[string]Activation{
		" ICauchy": ICauchy, "tanh": Tanh, "a * sin( z ) ; a = 1;": "a*sin(z);a=1", "z > 0 and z < 1": "z>0 and z<1",
	} {
		if got, err := ParseActivation(text); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	for text, cause := range map[string]string{
		"relu": "unknown value", "sin": "such as sin(z)", "sin(x)": "write the formula in z",
		"a*z": "give a parameter its start", "sin(2)": "does not depend on z",
		"a*z;a": "expected NAME=START", "z;a=1": "does not use the parameter a", "a*z;a=1;a=2": "already defined", "z*z;z=1": "already defined",
		"a*z;a=z": "a: unknown name z", "e*z;e=1": "already a constant",
		strings.Repeat("sin(a*z*", 90) + "z" + strings.Repeat(")", 90) + ";a=1": "simplify",
	} {
		if _, err := ParseActivation(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v; want an error with %q", text, err, cause)
		}
	}
}
