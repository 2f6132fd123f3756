package inverse

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Uncertainty is what a misfit tells of the errors of its unknowns.
type Uncertainty struct {
	linear *Linear

	// Freedom is the number of values beyond those that the unknowns use up.
	Freedom int
	// Noise is the standard deviation of one weighted value, or NaN if nothing tells it.
	Noise float64

	d         *decomposition
	rank      int
	step      []float64 // to the least misfit
	left      []float64 // the misfit there
	hasSigmas bool
}

// Uncertainty returns that of the unknowns. hasSigmas says that the weights of the misfit are 1/σ. The noise
// is then 1, or more if the misfit is larger than those σ explain.
func (l *Linear) Uncertainty(hasSigmas bool) *Uncertainty {
	u := &Uncertainty{linear: l, hasSigmas: hasSigmas, Noise: math.NaN()}
	u.d, u.rank = l.normalised()
	u.step, _ = u.d.step(l.R, u.rank, 0)
	u.left = floats.AddTo(make([]float64, len(l.R)), l.R, l.Change(u.step))
	u.Freedom = len(l.R) - u.rank
	if u.Freedom > 0 {
		u.Noise = floats.Norm(u.left, 2) / math.Sqrt(float64(u.Freedom))
	}
	if hasSigmas && !(u.Noise > 1) {
		u.Noise = 1
	}
	return u
}

// Remaining returns Jδ for the step to the least misfit.
func (u *Uncertainty) Remaining() []float64 { return u.linear.Change(u.step) }

// Valley returns the direction in which an unknown changes by 1, and the others make up for that as far as they can.
func (u *Uncertainty) Valley(k int) []float64 {
	direction := make([]float64, len(u.linear.J))
	for other, scale := range u.d.scales {
		for j := 0; j < u.rank && scale > 0; j++ {
			direction[other] += u.d.v.At(k, j) * u.d.v.At(other, j) / (u.d.values[j] * u.d.values[j] * scale)
		}
	}
	floats.Scale(1/direction[k], direction)
	return direction
}

// Of returns the standard error of Σ weights·unknowns, which is infinite if the data does not determine that. It
// counts the noise, the solver's error, and the step that is left.
//
// Without σ the noise may differ from value to value, as where it is a share of each. So the variance is the larger
// of the usual one and that which takes each value's noise from its own misfit (White's, with its leverage).
func (u *Uncertainty) Of(weights []float64) float64 {
	const mostLeverage = 0.99 // beyond which a value's misfit says nothing of its noise
	if u.undetermined(weights) || math.IsNaN(u.Noise) {
		return math.Inf(1)
	}
	along := u.components(weights)
	var usual, robust float64 // the two variances
	numerical := 0.0
	for i, r := range u.left {
		var influence, leverage float64 // of value i: on the combination, and on its own fit
		for j := range u.rank {
			influence += along[j] / u.d.values[j] * u.d.u.At(i, j)
			leverage += u.d.u.At(i, j) * u.d.u.At(i, j)
		}
		variance := u.Noise * u.Noise
		usual += influence * influence * variance
		if !u.hasSigmas && leverage < mostLeverage {
			variance = r * r / (1 - leverage)
		}
		robust += influence * influence * variance
		numerical += math.Abs(influence) * u.linear.Errors[i]
	}
	return math.Hypot(math.Sqrt(max(usual, robust)), numerical+math.Abs(floats.Dot(weights, u.step)))
}

// components returns those of a combination of the unknowns along the singular directions.
func (u *Uncertainty) components(weights []float64) []float64 {
	along := make([]float64, len(weights))
	for k, w := range weights {
		for j := 0; j < len(along) && w != 0; j++ {
			along[j] += w / u.d.scales[k] * u.d.v.At(k, j)
		}
	}
	return along
}

// leastComponent returns the least component of a singular direction that counts, given that they are known to about J's accuracy.
func (u *Uncertainty) leastComponent() float64 {
	const atMost = 0.1
	return min(math.Sqrt(u.linear.Accuracy), atMost)
}

// undetermined reports whether a combination of the unknowns has a part in the null space of J.
func (u *Uncertainty) undetermined(weights []float64) bool {
	along := u.components(weights)
	whole := floats.Norm(along, 2)
	return !(floats.Norm(along[u.rank:], 2) <= u.leastComponent()*whole) || math.IsInf(whole, 0)
}

// Confounded returns the other unknowns that can make up for a change in one: those that share a part of the null space with it.
func (u *Uncertainty) Confounded(k int) (others []int) {
	inNullSpace := func(k int) []float64 { return u.d.v.RawRowView(k)[u.rank:] }
	own, least := floats.Norm(inNullSpace(k), 2), u.leastComponent()
	if !(u.d.scales[k] > 0 && own > least) {
		return nil
	}
	for other, scale := range u.d.scales {
		if other != k && scale > 0 && math.Abs(floats.Dot(inNullSpace(k), inNullSpace(other))) > least*own {
			others = append(others, other)
		}
	}
	return others
}

// ProfileReach returns how far along an unknown's Valley χ² rises by 4, as the linear theory says that it does at the
// distance linear of two standard errors. It returns zero if that theory holds well enough, and infinity if χ² has not
// risen so at the distance farthest. rootRise gives the square root of the rise at a distance. Where it cannot, the search ends.
func ProfileReach(rootRise func(distance float64) (float64, bool), linear, farthest float64) float64 {
	const wanted, enough = 4, 2.5 // rises of χ²
	before := 0.0                 // the root at half the distance
	for distance := linear; distance < farthest; distance *= 2 {
		root, ok := rootRise(distance)
		switch {
		case !ok:
			return distance
		case distance == linear && root*root >= enough:
			return 0
		case root*root >= wanted: // interpolate linearly in the root
			return distance * (1 - (root-math.Sqrt(wanted))/(root-before)/2)
		}
		before = root
	}
	return math.Inf(1)
}
