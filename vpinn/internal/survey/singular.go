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
	// The widths of the wake of a jump here, once it has crossed the domain and at the
	// edge of the excluded disc. Neither is more than the radius of that disc.
	farWidth, nearWidth float64
}

func (p singularity) distance(x, y float64) float64 { return math.Hypot(x-p.at[0], y-p.at[1]) }

// jumpSize is the least difference in the data that counts as a jump. A smaller one is lost in the tolerance,
// or in the error of the fits.
func (s *Survey) jumpSize() float64 {
	const timesBelowTol, fitError = 10, 1e-9
	return max(s.options.Tol/timesBelowTol, fitError) * s.Scale
}

// singularExtent returns how far along an axis a singular point or line shapes u, if no layer confines it.
// Polynomials do as well further away.
func singularExtent(axis mesh.Interval) float64 { return axis.Len() / 4 }

// addSingularity records a singular point with structure up to coarse on each
// axis. unbounded says that the gradient of u is so there.
func (s *Survey) addSingularity(x, y float64, jump, unbounded bool, coarse [2]float64) {
	// A space starts with functions down to this share of the wake's width at a jump, and of coarse elsewhere.
	const finestAtJump, finestElsewhere = 3e-3, 2e-3
	point := s.singularityAt(x, y, jump)
	s.singular = append(s.singular, point)
	for k, span := range s.Eq.Domain {
		spot := trial.Spot{At: point.at[k], Coarse: coarse[k], Singular: true}
		if jump {
			spot.Fine = finestAtJump * point.nearWidth
		} else if unbounded {
			spot.Fine = finestElsewhere * spot.Coarse
		}
		addSpot(&s.likely[k], span, spot)
	}
}

func (s *Survey) singularityAt(x, y float64, jump bool) singularity {
	eq, at := s.Eq, mesh.Point{x, y}
	radius, b := ExcludedShare*eq.ShortestSide(), eq.Flow(at)
	widthAfter := func(distance float64) float64 {
		return min(radius, math.Sqrt(eq.CrossDiffusion(at)*distance/math.Hypot(b[0], b[1])))
	}
	return singularity{at: at, jump: jump, farWidth: widthAfter(eq.ShortestSide()), nearWidth: widthAfter(radius)}
}
