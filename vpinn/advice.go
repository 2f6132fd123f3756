package vpinn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// The advice of a failed verdict has two parts. The diagnosis comes from the check. The remedy is added once, at the end
// of a solve, from the final reason to stop and the user's own settings. It asks only for a change to those settings.

// obstacle is what keeps a solve from a smaller error, as far as the remedy depends on that.
type obstacle int

const (
	obstacleExplained  obstacle = iota // the diagnosis says all: no setting is to blame
	obstacleUnsolved                   // likewise, and it is that the reference has found no solution
	obstacleResolution                 // the function is too coarse, or not trained enough
	obstacleReference                  // the reference is, so a trained function may be better than its estimate
	obstacleFloats                     // u changes faster than cells of float64 can follow
)

func obstacleOf(check *estimate.Check) obstacle {
	switch cause, _ := check.Blame(); cause {
	case elements.Resolution:
		return obstacleResolution
	case elements.Unsolved:
		return obstacleUnsolved
	}
	return obstacleExplained
}

const notFinite = "The error cannot be estimated, because the solution is not finite."

// diagnosis says where the error of a steady function lies, or why no solver could avoid it.
func diagnosis(eq *equation.Equation, c *estimate.Check, layers []survey.Layer) string {
	const causes = "as where c is near a resonance, a Robin coefficient is negative, " +
		"or c = 0 and the flow leaves a region on all sides"
	cause, gain := c.Blame()
	place := eq.Place(c.At[0], c.At[1])
	switch {
	case cause == elements.Unsolved:
		return c.Why()
	case cause == elements.Rounding && !num.Finite(gain):
		return "The problem is singular, so it has no solution or many, " + causes + ". Check b, c and the boundary conditions."
	case cause == elements.Rounding:
		return fmt.Sprintf("The problem magnifies an error in its terms by %.0e or more near %s, so float64 cannot settle it, %s. "+
			"Try a larger eps, or check b, c and the boundary conditions.", gain, place, causes)
	case !num.Finite(c.Error):
		return notFinite
	case cause == elements.Data:
		return "The data cannot be resolved near " + place + ": it is too thin or too rough there, " +
			"along a line that the cells cannot follow, or it is unbounded. Widen or smooth it."
	}
	if l, found := layerAt(layers, c.At); found && !eq.IsUnsteady() {
		return fmt.Sprintf("The error is largest near %s, in the %s layer at %c = %.6g, which is %.1e wide.",
			place, l.Kind, "xy"[l.Axis], l.At, l.Width)
	}
	return "The error is largest near " + place + "."
}

// layerAt returns the layer to which a point is nearest, measured in its widths, if that is near enough to name it.
func layerAt(layers []survey.Layer, at [2]float64) (nearest survey.Layer, found bool) {
	const within = 30 // widths
	if len(layers) == 0 {
		return nearest, false
	}
	widths := func(l survey.Layer) float64 { return math.Abs(at[l.Axis]-l.At) / l.Width }
	nearest = slices.MinFunc(layers, func(a, b survey.Layer) int { return cmp.Compare(widths(a), widths(b)) })
	return nearest, widths(nearest) < within
}

// addRemedy completes the advice of a failed verdict.
func (o *outcome) addRemedy(pl *plan) {
	if o.Verdict == Failed {
		o.Advice = strings.TrimSpace(o.Advice + " " + pl.remedy(o.obstacle, o.Stop))
	}
}

const noRemedy = "No setting is known that would help."

// remedy says what to change after a solve has failed, or that nothing is known.
func (pl *plan) remedy(cause obstacle, stop string) string {
	switch {
	case cause == obstacleExplained || cause == obstacleUnsolved:
		return ""
	case stop == stopInterrupted:
		return "The solve was interrupted: go on from this model with init."
	case training.IsCutShort(stop):
		return "The solve was cut short: allow more " + pl.limitName(stop) + ", or go on from this model with init."
	case cause == obstacleReference:
		return "The elements that check this function cannot resolve the problem there, " +
			"so it may be better than its estimate. " + noRemedy
	case pl.isElements():
		return pl.elementsRemedy(cause, stop)
	}
	return pl.trainedRemedy(stop)
}

// limitName returns what has run out, for a reason to stop that is stopIterations or stopTime.
func (pl *plan) limitName(stop string) string {
	switch {
	case stop == stopIterations:
		return "iters"
	case pl.MaxTime > 0:
		return "max-time"
	}
	return "time" // that of the caller's context
}

func (pl *plan) elementsRemedy(cause obstacle, stop string) string {
	const tooMany = "The cells that it needs pass the %s, as for a very thin layer along a curve that they cannot follow. "
	fixed := keysGiven([]givenSetting{{"cells", pl.Cells > 0}, {"degree", pl.Trial != trial.Elements{}}})
	switch {
	case len(fixed) > 0:
		return "Leave out " + listOf(fixed) + ", so that the mesh adapts to the layers."
	case cause == obstacleFloats:
		return "There u changes by that much within a few floats, as at a re-entrant corner " +
			"between a Dirichlet and a flux condition. Round the corner, or try a larger eps."
	case stop == stopWork && pl.Iters == 0:
		return fmt.Sprintf(tooMany, stop) + "Give iters, which lifts that limit, or try a larger eps."
	case stop == stopWork || stop == stopSize:
		return fmt.Sprintf(tooMany, stop) + "Try a larger eps."
	}
	return "More cells did not help. " + noRemedy
}

func (pl *plan) trainedRemedy(stop string) string {
	// fixed holds the settings that keep the training from adapting, and notForElements those that elements would refuse.
	fixed := keysGiven([]givenSetting{
		{"bc", pl.BC != AutoBC}, {"penalty", pl.Penalty > 0}, {"cells", pl.Cells > 0}, {"quad", pl.Quad > 0},
		{"windows", pl.Windows > 0}, {"loss", pl.Loss != Loss{}}, {"optimizer", !pl.Optimizer.IsGaussNewton()},
	})
	notForElements := slices.Clone(pl.trainedOnly)
	if pl.Unscaled { // only a published protocol sets it, and that sets the others too
		fixed, notForElements = []string{"the preset"}, []string{"the preset"}
	}
	if pl.Init != nil {
		notForElements = append(notForElements, "init")
	}
	takeElements := "take trial elements"
	if len(notForElements) > 0 {
		takeElements += " without " + listOf(notForElements)
	}
	switch {
	case len(fixed) > 0:
		return "Leave out " + listOf(fixed) + ", so that the training adapts to the layers, or " + takeElements + "."
	case stop == stopWork && pl.Iters == 0:
		return "Give iters to train beyond the work limit, or " + takeElements + "."
	case pl.Init != nil:
		return "Start afresh without init, or " + takeElements + "."
	case trial.TakesTime(pl.Trial): // a deep network, whose start is random
		return "Try another seed or another trial space, or " + takeElements + "."
	}
	return "Try another trial space, or " + takeElements + "."
}

// listOf joins one or more words as in "a, b and c".
func listOf(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
