package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// peerNames holds the names of the kinds of peer in setups.json.
var peerNames = map[string]string{
	"stated scikit": "scikit-fem",
	"best scikit":   "scikit-fem, best set-up",
	"q2 scikit":     "scikit-fem Q2 SUPG",
	"q2 supg":       "Q2 SUPG, per-axis assembly",
	"best supg":     "High-order SUPG, per-axis assembly",
	"best schur":    "High order, per-axis assembly and solve",
}

// elementTarget returns the project's aim against a peer, which the table sets beside the measured ratio.
func elementTarget(p peer) target {
	switch kind := p.kind(); {
	case p.Peer == "stated", p.Peer == "q2" && p.Problem == "task6" && p.Level == 1e-6:
		return target{least: 10}
	case p.Peer == "q2" && p.Problem == "task6" && p.Level == 1e-5:
		return target{least: 3}
	case kind == "best scikit", kind == "best supg":
		return target{least: 4}
	case kind == "best schur" && p.Problem == "task5":
		return target{least: 1 / 1.5}
	case kind == "best schur" && p.Level <= 1e-5:
		return target{least: 1}
	}
	return target{}
}

func elementPeers(problem string, level float64) ([]peer, error) {
	peers, err := storedPeers("setups.json", problem)
	return slices.DeleteFunc(peers, func(p peer) bool { return p.Level != level }), err
}

// problemSamples returns rows of x, y, ε, b, c, f and u, by which a peer verifies its problem.
func problemSamples(name string) (rows [][]float64, err error) {
	p, _, err := job{Problem: name}.build()
	if err != nil {
		return nil, err
	}
	line := []float64{0.1, 0.25, 0.5, 0.74, 1 - p.Eps}
	for _, x := range line {
		for _, y := range line {
			rows = append(rows, []float64{x, y, p.Eps, p.B[0](x, y), p.B[1](x, y), p.C(x, y), p.F(x, y), p.Exact(x, y)})
		}
	}
	return rows, nil
}

// againstElements adds a row for each peer at an error level, and returns by the
// peer's name whether we reached the level and were faster.
func (b *bench) againstElements(work, problem string, level float64, ours runner, aim func(peer) target) (map[string]bool, error) {
	peers, err := elementPeers(problem, level)
	if err != nil {
		return nil, err
	}
	samples, err := problemSamples(problem)
	if err != nil {
		return nil, err
	}
	sides := []runner{ours}
	for _, p := range peers {
		sides = append(sides, func() (sample, error) {
			r := request{"call": "elements", "name": problem, "method": p.Method, "setup": p.Setup, "samples": samples}
			s, err := b.python.call(r)
			if err == nil && !(s.Accuracy <= level) {
				err = fmt.Errorf("%s: %s reaches only %.2g; run tune.py", work, peerNames[p.kind()], s.Accuracy)
			}
			return s, err
		})
	}
	runs, err := b.interleave(sides...)
	if err != nil {
		return nil, err
	}
	won := map[string]bool{}
	for i, p := range peers {
		name := peerNames[p.kind()]
		r := row{work + " (" + runs[0][0].Setup + ")", name + " (" + runs[i+1][0].Setup + ")", runs[0], runs[i+1], "%.1e", aim(p)}
		r.target.unreached = !(runs[0][0].Accuracy <= level)
		won[name] = b.add(duration, r) > 1 && !r.target.unreached
	}
	return won, nil
}

// outflow compares on Task 5, by the largest error with the layers, with the loosest tolerance that gets there.
func (b *bench) outflow() error {
	const level = 1e-6
	ours, tolerances, err := loosestTolerance(job{Problem: "task5", ByLargest: true}, level, allTolerances)
	if err != nil {
		return err
	}
	_, err = b.againstElements("task5 to a largest error of 1e-06, tol "+tolerances[0], "task5", level, ours, elementTarget)
	return err
}

// atLevels compares a job at levels of grid_rms, each with the loosest tolerance
// that gets there, and notes where we win.
func (b *bench) atLevels(label string, j job, aim func(peer) target, tolerances []string, levels ...float64) error {
	wins, losses := map[string][]string{}, map[string][]string{}
	for _, level := range levels {
		ours, left, err := loosestTolerance(j, level, tolerances)
		if err != nil {
			return err
		}
		tolerances = left // the levels fall, so no looser one will do for the next
		text := fmt.Sprintf("%.0e", level)
		outcomes, err := b.againstElements(label+" to grid_rms "+text+", tol "+tolerances[0], j.Problem, level, ours, aim)
		if err != nil {
			return err
		}
		for name, won := range outcomes {
			if won {
				wins[name] = append(wins[name], text)
			} else {
				losses[name] = append(losses[name], text)
			}
		}
	}
	list := func(levels []string) string { return cmp.Or(strings.Join(levels, ", "), "no level") }
	for _, name := range slices.Sorted(maps.Values(peerNames)) {
		if wins[name] != nil || losses[name] != nil {
			b.note("%s against %s: we win at %s, and lose at %s.", label, name, list(wins[name]), list(losses[name]))
		}
	}
	return nil
}

// curvedLayer compares default settings on a problem with a curved interior layer.
func (b *bench) curvedLayer(problem string) error {
	return b.atLevels(problem, job{Problem: problem}, elementTarget, allTolerances, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
}

// network compares a plain network, which knows nothing of the layer's shape, on Task 6.
func (b *bench) network() error {
	mlp := job{Problem: "task6", Flags: options.Values{"trial": "mlp"}}
	return b.atLevels("task6 by mlp", mlp, func(peer) target { return target{} }, []string{"3e-3", "1e-3", "3e-4"}, 1e-4)
}
