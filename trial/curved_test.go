package trial

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// ellipseSite has fronts round an ellipse, with normals that point either way.
func ellipseSite(width float64) Site {
	site := Site{Domain: mesh.Rect(0, 2, 0, 1)}
	for i := range 120 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 120)
		length := math.Hypot(cos/0.6, sin/0.3) * float64(1-2*(i%3%2))
		site.Fronts = append(site.Fronts, Front{At: []float64{0.9 + 0.6*cos, 0.5 + 0.3*sin}, Normal: []float64{cos / 0.6 / length, sin / 0.3 / length}, Width: width})
	}
	return site
}

func TestLevelLinesFollowAClosedFront(t *testing.T) {
	site := ellipseSite(0.01)
	level, ok := fitLevelLines(site.Domain, site.Fronts)
	if !ok || level.degree != 2 || level.values[len(level.values)-1]-level.values[0] > level.width {
		t.Errorf("ok %v: %+v", ok, level)
	}
}

func TestCurvedRefusesFrontsThatFollowNoLines(t *testing.T) {
	site, rng := Site{Domain: mesh.Rect(0, 1, 0, 1)}, rand.New(rand.NewPCG(1, 2))
	for range 200 {
		sin, cos := math.Sincos(7 * rng.Float64())
		site.Fronts = append(site.Fronts, Front{At: []float64{rng.Float64(), rng.Float64()}, Normal: []float64{cos, sin}, Width: 0.01})
	}
	if _, _, err := (Curved{}).Build(site); !errors.Is(err, ErrNoFront) {
		t.Errorf("got %v", err)
	}
}

func TestCurvedDerivativesAndGrowth(t *testing.T) {
	site := ellipseSite(0.1)
	space, theta := buildNetwork(t, Curved{}, site)
	copy(theta, wavyParameters(space.(Linear).Linear()))
	at := randomPointsIn(site.Domain, 9)
	if err := Check(space, theta, at); err != nil {
		t.Error(err)
	}
	values := func(space Space, theta []float64) []float64 {
		e, u := space.NewEvaluator(), NewJet(2, at.Len(), Values)
		e.Load(theta)
		e.Eval(u, at)
		return u.U
	}
	grown, grownTheta := space.(Growing).Grown(theta)
	for i, want := range values(space, theta) {
		if got := values(grown, grownTheta)[i]; math.Abs(got-want) > 1e-13 || grown.Params() <= space.Params() {
			t.Errorf("point %d: %v with %d parameters, %v with %d", i, want, space.Params(), got, grown.Params())
		}
	}
}
