package options

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// protocol is the way a paper solves a case. Its methods keep as much of that
// as still has a meaning beside the values in effect. The zero protocol gives
// the solver's defaults.
type protocol struct {
	choices  Values // the options that it sets
	networks networks
	scales   []startScale

	strong      vpinn.Strong
	weak        vpinn.Weak
	cells, quad int
	meanSquare  bool // the loss is the plain mean square of the residuals

	penalty      float64
	factorWidths map[mesh.Side]float64

	plain, withLearnedTau schedule
}

// networks holds a paper's sizes of the trial spaces that it compares.
type networks struct {
	mlp     trial.MLP
	fourier trial.Fourier
	kan     trial.KAN
}

// startScale is the starting d at one ε.
type startScale struct{ eps, d float64 }

// schedule is how long a protocol trains, and how fast.
type schedule struct {
	adam  optim.Adam
	iters int
	tol   float64
}

// unreachable is a tolerance that lets a protocol run its full length.
const unreachable = 1e-15

// The starting scales are Table 18 of Guo, Li and Xia.
var protocols = map[string]protocol{
	"task1":   collocation(),
	"task2":   collocation(0.5, 0.2, 0.18, 0.02),
	"task3":   collocation(0.3, 0.25, 0.2, 0.06),
	"task4":   collocation(0.5, 0.35, 0.2, 0.09),
	"task5":   variational,
	"task6":   variational,
	"bvp-3.7": twoPoint(16, 32),
	"bvp-3.8": twoPoint(50, 50),
	"bvp-4.5": twoPoint(50, 50),
	"bvp-5.6": twoPoint(50, 50),
	"bvp-5.7": twoPoint(50, 50),
}

func presetCases() []string { return slices.Sorted(maps.Keys(protocols)) }

// collocation is the protocol of Tasks 1–4, with d at ε = 0.5, 0.1, 0.05 and 0.01.
// The paper leaves the points, the rate and the starting weights open.
func collocation(d ...float64) protocol {
	p := protocol{
		choices: Values{"trial": "mlp:icauchy", "form": "strong", "bc": "penalty", "optimizer": "adam+lbfgs"},
		networks: networks{
			mlp:     trial.MLP{Depth: 1, Width: 120, Start: trial.Random},
			fourier: trial.Fourier{Width: 32, Depth: 3},
			kan:     trial.KAN{Width: 20, Depth: 3},
		},
		strong:     vpinn.Strong{Points: 10000, BoundaryPoints: 400},
		meanSquare: true,
		penalty:    40,
		plain:      schedule{optim.Adam{Rate: 1e-3}, 20000, unreachable},
	}
	for i, eps := range []float64{0.5, 0.1, 0.05, 0.01}[:len(d)] {
		p.scales = append(p.scales, startScale{eps, d[i]})
	}
	return p
}

// variational is the protocol of Tasks 5 and 6, whose flow enters at the left and the bottom.
var variational = protocol{
	choices:        Values{"trial": "mlp:icauchy", "form": "weak", "tau": "learned", "bc": "hard", "optimizer": "adam"},
	networks:       networks{mlp: trial.MLP{Depth: 7, Width: 30, Start: trial.Glorot}},
	weak:           vpinn.Weak{Tests: 6, DropDiffusion: true},
	cells:          8,
	quad:           10,
	meanSquare:     true,
	factorWidths:   map[mesh.Side]float64{mesh.Left: 1.0 / 30, mesh.Bottom: 1.0 / 30},
	plain:          schedule{optim.Adam{Rate: 1.0 / 2700}, 100000, unreachable},
	withLearnedTau: schedule{optim.Adam{Rate: 1.0 / 900}, 50000, unreachable},
}

// twoPoint is the protocol of Yoo and Lee, who leave the starting weights open.
// An infinite width makes the factor the plain distance.
func twoPoint(widths ...int) protocol {
	return protocol{
		choices:      Values{"trial": "mlp:tanh", "form": "strong", "bc": "hard", "optimizer": "adam"},
		networks:     networks{mlp: trial.MLP{Widths: widths, Start: trial.Random}},
		strong:       vpinn.Strong{Points: 10000, Resample: true},
		meanSquare:   true,
		penalty:      2, // their boundary loss is the sum over the two ends, not the mean
		factorWidths: map[mesh.Side]float64{mesh.Left: math.Inf(1), mesh.Right: math.Inf(1)},
		plain:        schedule{optim.Adam{Rate: 0.1, Decay: 0.98}, 500, unreachable},
	}
}

// formOnly keeps the form and the boundary treatment.
func (p protocol) formOnly() protocol {
	return protocol{choices: Values{"form": p.choices["form"], "bc": p.choices["bc"]}, penalty: p.penalty}
}

// networksAt returns the paper's networks, with the starting d of the nearest published ε.
func (p protocol) networksAt(v Values, eps float64) networks {
	n := p.networks
	n.mlp.Aux = p.sharesTau(v)
	nearest := math.Inf(1)
	for _, s := range p.scales {
		if distance := math.Abs(math.Log(s.eps / eps)); distance < nearest {
			n.mlp.Scale = s.d
			nearest = distance
		}
	}
	return n
}

// learnsTau reports whether the protocol learns τ, and the values have not changed that.
func (p protocol) learnsTau(v Values) bool {
	return p.choices["tau"] == "learned" && v["tau"] == "learned"
}

// sharesTau reports whether τ is the network's second output. Only an mlp has one.
func (p protocol) sharesTau(v Values) bool {
	return p.learnsTau(v) && strings.HasPrefix(v["trial"], "mlp")
}

// points returns the strong form. A mesh that is asked for replaces random
// points, and only Adam can follow points that are drawn afresh.
func (p protocol) points(v Values) vpinn.Strong {
	if v.has("cells") || v.has("quad") {
		return vpinn.Strong{}
	}
	form := p.strong
	form.Resample = form.Resample && v["optimizer"] == "adam"
	return form
}

// unscaled reports whether the loss is the plain mean square. Plain weak residuals
// shrink with the cell, so they suit only the uniform mesh of a weak protocol.
func (p protocol) unscaled(v Values) bool {
	return p.meanSquare && (v["form"] == "strong" || p.choices["form"] == "weak")
}

// schedule returns the rate and the budget. Those of a first-order method mean
// nothing to Levenberg–Marquardt, which keeps its own.
func (p protocol) schedule(v Values) schedule {
	switch {
	case v["optimizer"] == "lm":
		return schedule{}
	case p.learnsTau(v):
		return p.withLearnedTau
	}
	return p.plain
}
