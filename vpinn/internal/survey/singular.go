package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// ExcludedShare is the radius, relative to the domain's shortest side, round a
// jump in the Dirichlet data within which no continuous function is near u.
const ExcludedShare = 0.01

// singularity is a point of the boundary at which u is not smooth.
type singularity struct {
	at   [2]float64
	jump bool
	// reach is the width of a jump's layer across the domain, and nearReach its
	// width at the edge of the excluded disc. An error thinner than that has faded by there.
	reach, nearReach float64
}

// jumpSize is the least difference in the data that counts as a jump.
func (s *Survey) jumpSize() float64 { return max(s.options.Tol/10, 1e-9) * s.Scale }

// addSingularity records a singular point with structure up to coarse on each
// axis. strong says that the gradient of u is unbounded there.
func (s *Survey) addSingularity(x, y float64, jump, strong bool, coarse [2]float64) {
	point := s.singularityAt(x, y, jump)
	s.singular = append(s.singular, point)
	for k, span := range s.Eq.Domain {
		spot := trial.Spot{At: point.at[k], Coarse: coarse[k], Singular: true}
		if jump {
			spot.Fine = 3e-3 * point.nearReach
		} else if strong {
			spot.Fine = 2e-3 * spot.Coarse
		}
		addSpot(&s.likely[k], span, spot)
	}
}

func (s *Survey) singularityAt(x, y float64, jump bool) singularity {
	radius, b := ExcludedShare*s.Eq.ShortestSide(), s.Eq.Flow(mesh.Point{x, y})
	wakeAt := func(distance float64) float64 { // the width of the jump's layer so far downstream
		return min(radius, math.Sqrt(s.Eq.CrossDiffusion(mesh.Point{x, y})*distance/math.Hypot(b[0], b[1])))
	}
	return singularity{[2]float64{x, y}, jump, wakeAt(s.Eq.ShortestSide()), wakeAt(radius)}
}
