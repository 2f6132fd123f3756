package main

import (
	"errors"
	"fmt"

	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// problemSet holds problems on which both sides are judged by their largest error at the
// points of references.py.
type problemSet struct {
	jobs   []job
	target target
	given  string // what the peers know of the problem
}

var (
	planeLayers = problemSet{
		[]job{{Problem: "skew"}, {Problem: "hemker"}, {Problem: "glazing"}},
		target{least: 15},
		"FreeFEM has a vertex on each jump of the data. It solves half of hemker, in log-polar coordinates, " +
			"and starts glazing from a mesh that is graded to the walls. It gives no error estimate, and its start is not timed.",
	}
	lineLayers = problemSet{
		[]job{
			{Problem: "bvp-4.5", Flags: options.Values{"eps": "1e-6"}},
			{Problem: "reaction"}, {Problem: "turning-point"}, {Problem: "troesch"}, {Problem: "lagerstrom-cole"},
		},
		target{least: 10},
		"solve_bvp has analytic Jacobians, and may scale u′ by the layers' width. Told the layers, it starts from " +
			"a mesh that is graded into them and, if the problem is nonlinear, from their asymptotic shape. " +
			"bvp-4.5 has ε = 1e-6.",
	}
	unsteady = problemSet{
		[]job{{Problem: "burgers"}, {Problem: "pulse"}},
		target{least: 2},
		"The methods of lines know that burgers is odd, and that pulse may be taken as periodic. " +
			"Told the shock, Chebyshev nodes crowd at x = 0. Their sizes were searched against the exact solution; " +
			"they keep only the instants that are compared, and give no error estimate.",
	}
)

// adaptiveNames holds the names of the kinds of peer in adaptive.json.
var adaptiveNames = map[string]string{
	"p2 freefem":        "FreeFEM adaptmesh",
	"best freefem":      "FreeFEM adaptmesh by P2, then one higher-order solve",
	"blind collocation": "solve_bvp from an even mesh",
	"told collocation":  "solve_bvp, told the layers",
	"blind sines":       "Sine series and ETDRK4",
	"told mapped":       "Mapped Chebyshev, told the shock",
	"blind fourier":     "Fourier collocation",
}

func (c problemSet) measure(b *bench) (failures error) {
	for _, j := range c.jobs {
		if err := b.againstAdaptive(j, c.target); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", j.Problem, err))
		}
	}
	b.note("%s", c.given)
	return failures
}

// againstAdaptive adds a row for each peer of a job, which takes the loosest tolerance
// that reaches their level.
func (b *bench) againstAdaptive(j job, aim target) error {
	peers, err := storedPeers("adaptive.json", j.Problem)
	if err != nil {
		return err
	}
	if len(peers) == 0 {
		return errors.New("no peer is stored; run search.py")
	}
	if err := b.python.ask(request{"call": "truth", "name": j.Problem}, &j.Truth); err != nil {
		return err
	}
	level := peers[0].Level
	ours, tolerances, err := loosestTolerance(j, level, allTolerances)
	if err != nil {
		return err
	}
	sides := []runner{ours}
	for _, p := range peers {
		sides = append(sides, func() (sample, error) {
			s, err := b.python.call(request{"call": "at_points", "name": j.Problem, "method": p.Method, "setup": p.Setup})
			if err == nil && !(s.Accuracy <= level) {
				err = fmt.Errorf("%s reaches only %.2g; run search.py %s", adaptiveNames[p.kind()], s.Accuracy, j.Problem)
			}
			return s, err
		})
	}
	runs, err := b.interleave(sides...)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("%s to %.0e at %d points, tol %s (%s)", j.Problem, level, len(j.Truth), tolerances[0], runs[0][0].Setup)
	aim.unreached = !(runs[0][0].Accuracy <= level)
	for i, p := range peers {
		b.add(duration, row{work, adaptiveNames[p.kind()] + " (" + runs[i+1][0].Setup + ")", runs[0], runs[i+1], "%.1e", aim})
	}
	return nil
}
