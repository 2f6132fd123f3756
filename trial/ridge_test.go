package trial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestRidgeFollowsItsFormula(t *testing.T) {
	const a, b, constant, angle, offset, width = 0.7, -1.3, 0.2, 0.4, 0.1, 0.25
	formulas := map[Activation]func(t float64) float64{
		ICauchy: func(t float64) float64 { return a*math.Atan(t) + b/2*math.Log1p(t*t) },
		Cauchy:  func(t float64) float64 { return (a + b*t) / (1 + t*t) },
		Tanh:    func(t float64) float64 { return a * math.Tanh(t) },
		Atan:    func(t float64) float64 { return a * math.Atan(t) },
	}
	domain := mesh.Rect(0, 2, 1, 5)
	at := randomPointsIn(domain, 30)
	for activation, formula := range formulas {
		space := &ridgeSpace{Activation: activation, Domain: domain, Atoms: []ridgeOrigin{{Anchor: []float64{1, 2}, Normal: []float64{0, 1}}}}
		theta := append([]float64{a, b}[:activation.ridgeCoefficients()], constant, angle, offset, math.Log(width))
		for i, got := range evalNetwork(space, theta, at, Values).U {
			x, y := at.XY(i)
			want := constant + formula((-math.Sin(angle)*(x-1)/2+math.Cos(angle)*(y-2)/4-offset)/width)
			if !(math.Abs(got-want) < 1e-14) {
				t.Errorf("%v: u(%g, %g) = %v, want %v", activation, x, y, got, want)
			}
		}
	}
}

func TestRidgeStartsHalfItsAtomsOnFronts(t *testing.T) {
	const width = 1e-8
	space, theta := buildNetwork(t, Ridge{Width: 20, Scale: 0.1}, networkSite(mesh.Rect(0, 3, 0, 1), width))
	s := space.(*ridgeSpace)
	at := s.layout()
	for j, atom := range s.Atoms {
		rho := math.Exp(theta[at.logWidth+j])
		onFront := atom.Anchor[0] == 3 && atom.Normal[0] == 1 && width < rho && rho < 5*width &&
			math.Abs(theta[at.offset+j]) < width && math.Abs(theta[at.angle+j]) < 3*width
		if j < 10 && !onFront || j >= 10 && !(0.05 <= rho && rho <= 0.15) {
			t.Errorf("atom %d is %v with ρ = %g", j, atom, rho)
		}
	}
}

func TestRidgeDerivativesInsideAThinLayer(t *testing.T) {
	const width = 1e-8
	// The front lies along x, so that an angle measured from the x axis would lose precision.
	front := Front{At: []float64{0.5, 1}, Normal: []float64{0, 1}, Width: width}
	site := Site{Domain: mesh.Rect(0, 1, 0, 1), Fronts: []Front{front}, Rand: rand.New(rand.NewPCG(1, 2))}
	at := mesh.Grid([]float64{0.1, 0.6, 0.9}, []float64{0.3, 1 - 5*width, 1 - width})
	for _, activation := range Activations() {
		space, theta := buildNetwork(t, Ridge{Activation: activation, Width: 6}, site)
		if err := Check(space, theta, at); err != nil {
			t.Errorf("%v: %v", activation, err)
		}
	}
}

func TestRidgeAtomsStartNearTheirFrontOrTheDomain(t *testing.T) {
	domain, rng := mesh.Rect(0, 2, 0, 1), rand.New(rand.NewPCG(1, 2))
	front := Front{At: []float64{1, 0.5}, Normal: []float64{1, 0}, Width: 0.02} // 0.01 in the unit box
	for range 100 {
		if a := atomOnFront(front, domain, rng); math.Abs(a.offset) > 0.005 || math.Abs(a.angle) > 0.02 || a.width < 0.015 || a.width > 0.04 {
			t.Fatalf("on a front: %+v", a)
		}
		if a := atomAtRandom(domain, 1, rng); !mesh.Rect(-0.4, 2.4, -0.2, 1.2).Contains(a.origin.Anchor...) || a.width < 0.5 || a.width > 1.5 {
			t.Fatalf("at random: %+v", a)
		}
	}
}
