package vpinn

import (
	"strings"
	"testing"
)

func TestSolvabilityAllowsForTheQuadrature(t *testing.T) {
	mixed := func(net float64) supply { return supply{net: net, gross: 1, adds: true, removes: true} }
	for _, test := range []struct {
		coarse, fine float64
		want         string
	}{
		{1e-9, 1e-12, manySolutions},
		{0.0101, 0.01, "there is no solution"},
		{0.02, 0.01, eitherOutcome},
		{1e-3, 0, eitherOutcome},
	} {
		if got := solvability(mixed(test.coarse), mixed(test.fine), false); !strings.HasPrefix(got, test.want) {
			t.Errorf("%v: got %s", test, got)
		}
	}
}
