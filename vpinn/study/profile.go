package study

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// profile is a run and the truth along a cut, at the points that lie in the domain.
type profile struct {
	Along []float64 `json:"along"` // the distance from its start
	U     []float64 `json:"u"`
	Truth []float64 `json:"truth"`
}

// isWhole reports whether a profile that was read from a file can be drawn, if there is one.
func (p *profile) isWhole() bool {
	return p == nil || len(p.Along) > 1 && len(p.U) == len(p.Along) && len(p.Truth) == len(p.Along)
}

// sample returns a model and the truth at shares of a line. They are NaN outside the domain.
func (l line) sample(shares []float64, m *vpinn.Model, truth func(mesh.Points) []float64) (u, want []float64) {
	at := mesh.Points{Coord: make([][]float64, len(m.Domain))}
	last := len(m.Domain) - 1
	for _, s := range shares {
		x := l.at(s)
		for k, span := range m.Domain {
			if k == last && m.IsUnsteady() {
				at.Coord[k] = append(at.Coord[k], span.Max)
			} else {
				at.Coord[k] = append(at.Coord[k], min(max(x[k], span.Min), span.Max))
			}
		}
	}
	u, want = m.Eval(at, trial.Values).U, truth(at)
	for i, s := range shares {
		if m.Atlas != nil && !m.Atlas.Contains(l.at(s)) {
			u[i], want[i] = math.NaN(), math.NaN()
		}
	}
	return u, want
}

// resolve returns shares of a line between which neither function changes by much, with their values.
func (l line) resolve(m *vpinn.Model, truth func(mesh.Points) []float64) (shares mesh.Edges, u, want []float64) {
	const (
		evenSteps  = 256   // to start from
		mostPoints = 4000  // which bounds the size of a run's file
		leastStep  = 1e-14 // of the line; a jump is never resolved
		levels     = 100   // a step may change a function by the range of the truth over this
	)
	shares = mesh.Uniform(mesh.Interval{Max: 1}, evenSteps)
	for {
		u, want = l.sample(shares, m, truth)
		limit := finiteRange(want).Len() / levels
		var more []float64
		for i := range shares.Cells() {
			crossesBoundary := math.IsNaN(u[i]) != math.IsNaN(u[i+1])
			change := max(math.Abs(u[i+1]-u[i]), math.Abs(want[i+1]-want[i]))
			if step := shares.Cell(i); step.Len() > leastStep && (crossesBoundary || change > limit) {
				more = append(more, step.Mid())
			}
		}
		if len(more) == 0 || len(shares)+len(more) > mostPoints {
			return shares, u, want
		}
		shares = slices.Sorted(slices.Values(append(shares, more...)))
	}
}

// finiteRange returns that of the finite values. If there are none, its Min is above its Max.
func finiteRange(values []float64) mesh.Interval {
	r := mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, v := range values {
		if num.Finite(v) {
			r = mesh.Interval{Min: min(r.Min, v), Max: max(r.Max, v)}
		}
	}
	return r
}

// measureCut sets the figures of a run along a line.
func (o *Outcome) measureCut(l line, m *vpinn.Model, truth func(mesh.Points) []float64, keepsProfile bool) {
	shares, u, want := l.resolve(m, truth)
	var p profile
	for i, s := range shares {
		if num.Finite(u[i] + want[i]) {
			p.Along = append(p.Along, s*l.from.Distance(l.to))
			p.U = append(p.U, u[i])
			p.Truth = append(p.Truth, want[i])
		}
	}
	noise := truthNoise(o.Record)
	if width, found := p.layerWidth(noise); found {
		o.LayerWidth = &width
	}
	span := finiteRange(p.Truth)
	if ratio := l.relativeError(shares, m, truth); num.Finite(ratio) && max(-span.Min, span.Max) > noise {
		o.RelLine = &ratio
	}
	if keepsProfile && len(p.Along) > 1 {
		o.curves.Profile = &p
	}
}

// truthNoise returns the size below which the truth of a run is lost in its own error: that of the reference, or rounding.
func truthNoise(r *vpinn.Record) float64 {
	const rounding = 1e-12 // of the largest |u|
	size := max(-r.Min, r.Max)
	if r.Errors != nil && r.Errors.Reference != nil {
		return max(rounding, *r.Errors.Reference) * size
	}
	return rounding * size
}

// relativeError returns ‖u − truth‖/‖truth‖ in L2 along a line, with a Gauss rule between each two shares.
func (l line) relativeError(shares mesh.Edges, m *vpinn.Model, truth func(mesh.Points) []float64) float64 {
	const points = 3 // enough, since neither function changes by much between two shares
	rule := quad.Gauss(points).Over(shares)
	u, want := l.sample(rule.Nodes, m, truth)
	var ofError, ofTruth float64
	for i, w := range rule.Weights {
		if num.Finite(u[i] + want[i]) {
			ofError += w * square(u[i]-want[i])
			ofTruth += w * square(want[i])
		}
	}
	return math.Sqrt(ofError / ofTruth)
}

// layerWidth returns that of the run's layer. There is none if the truth varies by no more than
// its noise, or by so much less than the run that the run's error would pass for a layer.
func (p *profile) layerWidth(noise float64) (width float64, found bool) {
	const mostSwing = 10 // the range of the run over that of the truth
	layer, found := p.layerOf(p.U)
	return layer.Len(), found && finiteRange(p.Truth).Len() > max(noise, finiteRange(p.U).Len()/mostSwing)
}

// layerOf returns the shortest stretch over which a function passes between a tenth and nine tenths of the range of the truth.
func (p *profile) layerOf(u []float64) (shortest mesh.Interval, found bool) {
	span := finiteRange(p.Truth)
	if !(span.Len() > 0) {
		return shortest, false
	}
	levels := [2]float64{span.At(-0.8), span.At(0.8)}
	passed := [2]float64{math.NaN(), math.NaN()} // where each level was last passed
	for i := 1; i < len(u); i++ {
		for j, level := range levels {
			if (u[i-1] < level) == (u[i] < level) {
				continue
			}
			passed[j] = p.Along[i-1] + (p.Along[i]-p.Along[i-1])*(level-u[i-1])/(u[i]-u[i-1])
			between := mesh.Interval{Min: min(passed[0], passed[1]), Max: max(passed[0], passed[1])}
			if !math.IsNaN(between.Len()) && (!found || between.Len() < shortest.Len()) {
				shortest = between
				found = true
			}
		}
	}
	return shortest, found
}
