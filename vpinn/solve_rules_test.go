package vpinn

import (
	"math"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

func TestStopIsThatOfTheFunctionThatIsReturned(t *testing.T) {
	type pass struct {
		stop          string
		quantityError float64
	}
	first := pass{stopTolerance, 1e-3}
	for _, c := range []struct {
		second   pass
		returned int
		want     string
	}{
		{pass{stopTolerance, 1e-7}, 1, stopTolerance},
		{pass{stopSize, 1e-4}, 1, stopSize},
		{pass{stopSize, 1e-2}, 0, stopStalled},
		{pass{"not finite", math.Inf(1)}, 0, stopStalled},
		{pass{stopTime, 1e-2}, 0, stopTime}, // the user's limit ends the whole solve
	} {
		var made []*outcome
		engine := func(job) (*outcome, error) {
			p := []pass{first, c.second}[len(made)]
			made = append(made, &outcome{
				Result:   &Result{Model: &Model{}, Record: Record{Stop: p.stop, Assessment: Assessment{relative: 1e-7}}},
				readings: []quantity.Row{{Readings: []quantity.Reading{{Value: 1, Scale: 1, Estimate: p.quantityError}}}},
			})
			return made[len(made)-1], nil
		}
		out, err := withQuantities(engine)(newJob(t.Context(), adaptiveElements(DefaultTol, 1), poisson(t), time.Now()))
		if err != nil || out != made[c.returned] || out.Stop != c.want {
			t.Errorf("after %v: stop %q, %v; want pass %d with %q", c.second, out.Stop, err, c.returned, c.want)
		}
	}
}

func poisson(t *testing.T) *equation.Equation {
	eq, err := (&Problem{Domain: mesh.Line(0, 1), Eps: 1, Elsewhere: []Condition{Dirichlet(nil)}}).equation()
	if err != nil {
		t.Fatal(err)
	}
	return eq
}

func TestTheNextPassIsAsMuchStricterAsItsQuantityNeeds(t *testing.T) {
	for _, c := range []struct{ reached, miss, want float64 }{
		{1e-6, 10, 3e-8},  // in proportion
		{1e-6, 0.5, 3e-7}, // always somewhat stricter
		{1e-6, 1e9, 1e-9}, // and never by too much at once
		{1e-8, 10, 3e-10}, // from the error that u has reached
	} {
		if got := stricterTol(1e-6, c.reached, c.miss); math.Abs(got/c.want-1) > 1e-12 {
			t.Errorf("%+v: %g", c, got)
		}
	}
}

func TestWindowsThatUseAllTheirTimeLeaveSomeForTheCheck(t *testing.T) {
	const whole, kept = 600 * time.Second, 60 * time.Second
	for _, windows := range []int{1, 2, 16, maxWindows} {
		left := whole
		for i := range windows {
			left -= timeShare(left, 1/float64(windows-i), kept)
		}
		if left < kept*9/10 || left > kept+time.Second {
			t.Errorf("%d windows leave %v", windows, left)
		}
	}
	if got := timeShare(10*time.Second, 1, kept); got != time.Second {
		t.Errorf("after an overrun the last window gets %v", got)
	}
}

func TestAWindowIsHalvedOnlyWhileThatHelps(t *testing.T) {
	never := math.Inf(1)
	for _, c := range []struct {
		stop               string
		relative, unhalved float64
		want               bool
	}{
		{stopStalled, 0.5, 0.6, true}, // lost
		{stopIterations, 0.5, never, false},
		{stopWork, 0.05, never, true},
		{stopWork, 0.05, 0.06, false},
		{stopWork, 1e-3, never, false}, // more work would do
		{stopSize, 1e-3, never, true},
		{stopSize, 1e-7, never, false},
	} {
		if got := needsHalving(c.stop, c.relative, c.unhalved, 1e-6); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestTheWeightOfTheDataMovesTowardItsBalance(t *testing.T) {
	for _, c := range []struct{ weight, equation, data, want float64 }{
		{1, 1, 10, 1}, {1, 4, 10, 2}, {1, 1, 0, 10}, {50, 1, 0, 100}, {1, 0, 1, 0.1}, {3, 0, 0, 3},
	} {
		if got := nextDataWeight(c.weight, c.equation, c.data); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
