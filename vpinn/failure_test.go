package vpinn_test

import (
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func TestAProblemWithoutASolutionFailsWithTheLastEpsOrTime(t *testing.T) {
	t.Parallel()
	const (
		bratu  = "{domain: {x: [0, 1]}, eps: 0.1, f: exp(u), boundary: 0}"
		fold   = 1 / 3.513830719                                       // the least eps at which that has a solution
		blowUp = "eps: 1, f: u^2, initial: 1, boundary: {neumann: 0}}" // u = 1/(1 − t)
		onLine = "{domain: {x: [0, 1], t: [0, 2]}, " + blowUp
		onBox  = "{domain: {x: [0, 1], y: [0, 1], t: [0, 2]}, " + blowUp
	)
	network := trial.MLP{Width: 4, Depth: 1}
	for _, c := range []struct {
		text     string
		settings vpinn.Settings
		name     string
		want     float64
	}{
		{bratu, vpinn.Settings{}, "eps", fold},
		{bratu, vpinn.Settings{Trial: trial.Product{}}, "eps", fold},
		{bratu, vpinn.Settings{Trial: network, Iters: 3}, "eps", fold},
		{onLine, vpinn.Settings{Trial: network, Iters: 2, Windows: 1}, "t", 1},
		{onBox, vpinn.Settings{Trial: network, Iters: 1, Cells: 1}, "t", 1},
	} {
		res := solve(t, parse(t, c.text), &c.settings)
		reached := math.NaN()
		if match := regexp.MustCompile(` ` + c.name + ` = (\d+(\.\d+)?)`).FindStringSubmatch(res.Advice); match != nil {
			reached, _ = strconv.ParseFloat(match[1], 64)
		}
		if res.Verdict != vpinn.Failed || !(math.Abs(reached/c.want-1) < 0.02) {
			t.Errorf("%s with %s: %s. %s", c.text, res.Trial, res.Verdict, res.Advice)
		}
	}
}
