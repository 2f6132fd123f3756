package elements

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// These are the messages of a solve that has no result to measure. Each says what happened and what to try. It
// names only a setting that would change the outcome.

// adviceOnNewton explains why Newton's method failed on an equation. reached is the least
// diffusion that continuation had to add, and stop the limit that ended it, if any.
func adviceOnNewton(eq *equation.Equation, reached float64, stop string) string {
	guess := "give a guess"
	if eq.HasGuess {
		guess = "try another guess"
	}
	switch {
	case stop == StopSize || stop == StopWork:
		return "Newton's method had not converged when the solve " + ending(stop) + ". Try a larger eps, or " + guess + "."
	case stop != "":
		return "Newton's method had not converged when the solve " + ending(stop) + ". " + liftLimit(stop) + "."
	case math.IsInf(reached, 1):
		return "Newton's method does not converge, even with far more diffusion, so the problem may have no solution. " +
			"Check the signs of its terms and its conditions, or " + guess + "."
	case reached == 0:
		return "Newton's method converges on coarse cells and not on fine ones, so the problem may have no solution, " +
			"or none that is continuous. Try a larger eps, or " + guess + "."
	}
	where := fmt.Sprintf("at eps = %.3g", eq.BaseEps+reached)
	if eq.DiffusionVaries() {
		where = fmt.Sprintf("with eps raised by %.3g", reached)
	}
	return "Newton's method converges " + where + " and not below that. The solution's branch seems to end there, as at a fold, " +
		"so the problem may have no solution. Try a larger eps or a weaker source, or " + guess + " on another branch."
}

// ending says how a solve met a limit.
func ending(stop string) string {
	switch stop {
	case StopCancelled:
		return "was interrupted"
	case StopRounds:
		return "had used its iters"
	}
	return "reached its " + stop
}

// liftLimit says how to get past a limit of the user's, or the limit on the work of a solve in time.
func liftLimit(stop string) string {
	switch stop {
	case StopRounds:
		return "Raise iters"
	case StopTime:
		return "Raise max-time"
	case StopWork: // which holds only without max-time
		return "Give a max-time, which lifts that limit"
	}
	return "Let it run to its end"
}

// adviceOnLimitInTime is for a solve that a limit ended at some time. canGoOn says that init can go on from its model.
func adviceOnLimitInTime(stop string, now float64, canGoOn bool) string {
	remedy := liftLimit(stop)
	if canGoOn {
		remedy += ", or go on from this model with init"
	}
	return fmt.Sprintf("The solve %s at t = %.6g. %s.", ending(stop), now, remedy)
}

func adviceOnModelSize(now float64) string {
	return fmt.Sprintf("The model has reached its limit of %d million coefficients at t = %.6g. Raise tol, or end the time there.",
		maxModelSize>>20, now)
}

func adviceOnLostSolution(now float64) string {
	return fmt.Sprintf("The error has grown as large as u by t = %.6g, so the solve ends there. The solution may blow up, "+
		"be unstable, or have a moving layer that is too thin; try a larger eps or a shorter time.", now)
}

func adviceOnBlowUp(now float64) string {
	return fmt.Sprintf("No step goes beyond t = %.8g, however short: the solution seems to blow up or to break there. "+
		"Check the signs of the terms, or end the time earlier.", now)
}

func adviceOnNegativeDiffusion(place string) string {
	return "eps is negative near " + place + ", for the function that Newton's method found. " +
		"Write it so that it cannot be, as in max(u, 0)."
}

func adviceOnOpenInflow(place string) string {
	return "The flow enters near " + place + ", where no condition holds. " +
		"Give dirichlet data there, with a value for which it enters."
}

// adviceOnFalseJump is for a jump that the limit ε → 0 does not have.
func adviceOnFalseJump(place string, onBoundary bool) string {
	what := "The function that was found has a jump near " + place + " that the least diffusion would move or change"
	if onBoundary {
		what = "The function that was found ignores the boundary data near " + place + ", which should enter as a shock or a fan"
	}
	return what + ". Where nothing diffuses, the solver cannot follow that. Give a small eps, such as 1e-4."
}

// withObstacle adds to a message the latest fault that Newton's method met, which may be nil.
func withObstacle(advice string, obstacle *equation.Fault) string {
	if obstacle == nil {
		return advice
	}
	return advice + " On the way, " + obstacle.Key + " " + obstacle.Cause + "."
}
