package elements

import (
	"math"
	"strings"
	"testing"
)

func TestAdviceInTimeNamesTheLimitThatWasReached(t *testing.T) {
	for stop, want := range map[string]string{
		StopRounds:    "The solve had used its iters at t = 0.5. Raise iters",
		StopTime:      "The solve reached its max-time at t = 0.5. Raise max-time",
		StopWork:      "The solve reached its work limit at t = 0.5. Give a max-time, which lifts that limit",
		StopCancelled: "The solve was interrupted at t = 0.5. Let it run to its end",
	} {
		if got := adviceOnLimitInTime(stop, 0.5, false); got != want+"." {
			t.Errorf("%s: %q", stop, got)
		}
		if got := adviceOnLimitInTime(stop, 0.5, true); got != want+", or go on from this model with init." {
			t.Errorf("%s, with a model to go on from: %q", stop, got)
		}
	}
}

func TestAdviceOnNewtonAsksForNoGuessThatIsGiven(t *testing.T) {
	without, with := withSource(math.Exp, nil), withSource(math.Exp, func(x, _ float64) float64 { return x })
	for _, c := range []struct {
		reached float64
		stop    string
	}{{0, ""}, {0.1, ""}, {math.Inf(1), ""}, {0.1, StopWork}} {
		if got := adviceOnNewton(without, c.reached, c.stop); !strings.Contains(got, "give a guess") {
			t.Errorf("without a guess: %q", got)
		}
		if got := adviceOnNewton(with, c.reached, c.stop); !strings.Contains(got, "try another guess") {
			t.Errorf("with a guess: %q", got)
		}
	}
	if got := adviceOnNewton(with, 0.1, StopRounds); !strings.HasSuffix(got, "Raise iters.") {
		t.Errorf("after the last round: %q", got)
	}
}
