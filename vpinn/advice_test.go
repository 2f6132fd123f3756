package vpinn

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// leaveOut removes the setting of a key, and reports whether it was given.
func leaveOut(s *Settings, key string) (wasGiven bool) {
	switch key {
	case "bc":
		return reset(&s.BC)
	case "cells":
		return reset(&s.Cells)
	case "degree":
		wasGiven = s.Trial != nil && s.Trial != trial.Elements{}
		s.Trial = trial.Elements{}
		return wasGiven
	case "form", "tau":
		return reset(&s.Form)
	case "init":
		return reset(&s.Init)
	case "iters":
		return reset(&s.Iters)
	case "loss":
		return reset(&s.Loss)
	case "max-time":
		return reset(&s.MaxTime)
	case "optimizer":
		return reset(&s.Optimizer)
	case "penalty":
		return reset(&s.Penalty)
	case "quad":
		return reset(&s.Quad)
	case "the preset":
		return reset(&s.Unscaled)
	}
	return false
}

func reset[T comparable](field *T) (wasSet bool) {
	var zero T
	wasSet = *field != zero
	*field = zero
	return wasSet
}

// keysAfter returns the list of keys that follows some words of an advice.
func keysAfter(advice, words string) []string {
	match := regexp.MustCompile(words + ` (.+?)(, so |, or |\.$)`).FindStringSubmatch(advice)
	if match == nil {
		return nil
	}
	return strings.Split(strings.ReplaceAll(match[1], " and ", ", "), ", ")
}

func TestARemedyAsksOnlyForAChangeThatCanBeMade(t *testing.T) {
	p := &Problem{Domain: mesh.Line(0, 1), Eps: 1, F: Const(1), Elsewhere: []Condition{Dirichlet(nil)}}
	network := trial.MLP{Width: 2, Depth: 1}
	saved, err := Solve(t.Context(), p, &Settings{Trial: network, Iters: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []Settings{
		{}, {Iters: 3}, {MaxTime: time.Hour}, {Cells: 2}, {Trial: trial.Elements{Degree: 2}}, {Trial: trial.Elements{Degree: 2}, Cells: 2},
		{Trial: network}, {Trial: network, Iters: 3}, {Trial: trial.Product{}, Cells: 2}, {Init: saved.Model}, {Unscaled: true},
		{Form: Strong{}}, {Form: Strong{}, Loss: Loss{Limited: true}}, {Form: Weak{Tau: supg.Learned{}}},
		{Optimizer: optim.LM{}}, {Optimizer: optim.Adam{}, Quad: 5, BC: Hard}, {Penalty: 10},
	} {
		pl, err := s.plan(p)
		if err != nil {
			t.Fatal(err)
		}
		stops := []string{stopStalled, stopSize, stopWork, stopTime, stopInterrupted, string(optim.Diverged)}
		if s.Iters > 0 {
			stops = append(stops, stopIterations)
		}
		for _, stop := range stops {
			for _, cause := range []obstacle{obstacleResolution, obstacleReference, obstacleFloats} {
				advice := pl.remedy(cause, stop)
				if fault := faultOf(advice, s, pl.isElements(), p); fault != "" {
					t.Errorf("%+v, stop %s: %q %s", s, stop, advice, fault)
				}
			}
		}
	}
}

// faultOf follows an advice from some settings, and says what is wrong with it.
func faultOf(advice string, given Settings, isElements bool, p *Problem) string {
	isGiven := func(key string) bool { return leaveOut(new(given), key) }
	for _, key := range append(keysAfter(advice, "Leave out"), keysAfter(advice, "allow more")...) {
		if key != "time" && !isGiven(key) {
			return "names " + key + ", which is not given"
		}
	}
	switch {
	case advice == "":
		return "is empty"
	case strings.Contains(advice, "Give iters") && isGiven("iters"):
		return "asks for iters, which is given"
	case !strings.Contains(advice, "take trial elements"):
		return ""
	case isElements:
		return "asks for elements, which are in force"
	}
	for _, key := range keysAfter(advice, "elements without") {
		if !leaveOut(&given, key) {
			return "names " + key + ", which is not given"
		}
	}
	given.Trial = trial.Elements{}
	if err := given.Validate(p); err != nil {
		return "leads to " + err.Error()
	}
	return ""
}

func TestAdviceSaysSoIfNoRemedyIsKnown(t *testing.T) {
	pl := &plan{Settings: adaptiveElements(DefaultTol, 1)}
	if advice := pl.remedy(obstacleResolution, stopStalled); !strings.HasSuffix(advice, noRemedy) {
		t.Errorf("for elements that adapt and have stalled: %q", advice)
	}
}

func TestAnErrorIsPlacedInTheLayerThatIsNearestInItsWidths(t *testing.T) {
	layers := []survey.Layer{{At: 0.5, Width: 1e-6}, {At: 1, Width: 1e-2}}
	if l, found := layerAt(layers, [2]float64{0.74}); !found || l.At != 1 {
		t.Errorf("at 26 widths of the wide layer: %v, %v", l, found)
	}
	if l, found := layerAt(layers, [2]float64{0.51}); found {
		t.Errorf("far from both: %v", l)
	}
}
