package trial

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// defaultRidgeScale makes the random atoms nearly as wide as the domain: they are for the smooth part of the solution.
const defaultRidgeScale = 0.65

// atomStart is where an atom begins its training. Its lengths are those of the unit box.
type atomStart struct {
	origin               ridgeOrigin
	angle, offset, width float64
}

// atomOnFront puts an atom on a front. It is shifted and turned at random by about half the front's width,
// so that atoms on the same front differ, and still lie in the layer at the far side of the domain.
func atomOnFront(front Front, domain mesh.Box, rng *rand.Rand) atomStart {
	normal, width := front.inUnitBox(domain)
	start := atomStart{origin: ridgeOrigin{Anchor: slices.Clone(front.At), Normal: normal}}
	if len(domain) == 2 {
		start.angle = width * rng.NormFloat64() / 2
	}
	start.offset = width * (rng.Float64() - 0.5)
	start.width = widthOnFront(width, rng)
	return start
}

// atomAtRandom returns an atom that faces any way, with a width from half to one and a half of meanWidth.
// It may lie a little outside the domain, where only its smooth flank shows.
func atomAtRandom(domain mesh.Box, meanWidth float64, rng *rand.Rand) atomStart {
	const spread = 1.4 // the side of the box of anchors, over that of the domain
	origin := ridgeOrigin{Normal: []float64{1}}
	if len(domain) == 2 {
		sin, cos := math.Sincos(math.Pi * rng.Float64())
		origin.Normal = []float64{cos, sin}
	}
	for _, iv := range domain {
		origin.Anchor = append(origin.Anchor, iv.At(spread*(2*rng.Float64()-1)))
	}
	return atomStart{origin: origin, width: meanWidth * (0.5 + rng.Float64())}
}
