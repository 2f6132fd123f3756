package equation

import (
	"cmp"
	"math"
)

// WithMoreDiffusion returns the equation with a constant added to K.
func (eq *Equation) WithMoreDiffusion(added float64) *Equation {
	out := *eq
	out.BaseEps += added
	return &out
}

// balancing returns the diffusion at which no layer is thinner than an eighth of the domain: a Péclet number of 8.
func (eq *Equation) balancing() float64 {
	const peclet = 8
	length := eq.ShortestSide() / peclet
	return max(eq.typicalSpeed*length, eq.typicalReaction*length*length)
}

// HasLayers reports whether the diffusion is too weak to balance the other terms.
func (eq *Equation) HasLayers() bool { return eq.balancing() > eq.LeastEps }

// Steps says how far one step of Continue may lower the diffusion.
type Steps struct {
	First, Longest, Shortest float64 // factors above 1
}

// Outcome is that of one step.
type Outcome int

// The outcomes. After an Easy step, which changed next to nothing, the next may be of any length.
const (
	Failed Outcome = iota
	Solved
	Easy
)

// Continue solves with a diffusion added to K, and lowers that to zero. It starts where diffusion
// outweighs the other terms, and shortens a step that fails. solve goes on from its latest success.
// Continue returns the least that was added in a success, which is infinite if there was none.
func (eq *Equation) Continue(steps Steps, solve func(added float64) (Outcome, error)) (reached float64, err error) {
	const (
		faintest   = 1e-7 // without a least K, the share of the start from which to go to zero at once
		mostSteps  = 80
		lengthened = 1.25 // the power of its factor that the step after a success takes
	)
	reached, err = firstSuccess(cmp.Or(max(eq.balancing(), eq.LeastEps, faintest*eq.LargestEps), 1), solve)
	if err != nil || math.IsInf(reached, 1) {
		return reached, err
	}
	least, factor := cmp.Or(eq.LeastEps, faintest*reached), steps.First
	for i := 0; i < mostSteps && reached > 0 && factor >= steps.Shortest; i++ {
		next := nextAdded(reached, least, factor)
		outcome, err := solve(next)
		switch {
		case err != nil:
			return reached, err
		case outcome == Easy:
			reached = next
			factor *= factor
		case outcome == Solved:
			reached = next
			factor = min(math.Pow(factor, lengthened), steps.Longest)
		default: // half the step, on a logarithmic scale
			factor = math.Sqrt((least + reached) / (least + next))
		}
	}
	return reached, nil
}

// firstSuccess raises the added diffusion tenfold until a solve succeeds, and returns that, or infinity.
func firstSuccess(added float64, solve func(added float64) (Outcome, error)) (float64, error) {
	const attempts = 6
	for range attempts {
		outcome, err := solve(added)
		if err != nil {
			return math.Inf(1), err
		}
		if outcome != Failed {
			return added, nil
		}
		added *= 10
	}
	return math.Inf(1), nil
}

// nextAdded returns the diffusion to add after one that has been reached. The way from least + reached down to least
// is divided into equal ratios of about the given factor, so that the last step is no short one.
func nextAdded(reached, least, factor float64) float64 {
	const slack = 0.2 // the share of a step that the others take on, rather than leave it to one more
	left := math.Log1p(reached / least)
	count := math.Ceil(left/math.Log(factor) - slack)
	return least * math.Expm1(left*max(count-1, 0)/max(count, 1))
}
