package forms

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Refinement says how far to divide prisms.
type Refinement struct {
	Points int // per axis, at which the residual of a prism is sampled
	Most   int // prisms
	// Enough is the roughness that a prism may keep, over the scale of u.
	Enough float64
}

// roughness is the part of a prism's residuals that varies fast, as the error of u that it causes.
type roughness struct {
	Prism
	size float64
	axis int // along which it varies most
}

// RefineToData is Refine for the constant in the middle of u's range, whose residuals are the data. It
// also looks where the problem's Probes point, for data that is too thin for the samples.
func (u *Unsteady) RefineToData(prisms Prisms, r Refinement) (Prisms, error) {
	return u.refine(prisms, &trial.Framed{Frame: u.survey.Frame(nil, nil), Inner: zero{}}, nil, r, true)
}

// Refine halves the prisms on which the residuals of a function are roughest, each across its
// roughest axis. Rows see a smooth residual, and a network can hide a rough one between their points.
func (u *Unsteady) Refine(prisms Prisms, space *trial.Framed, theta []float64, r Refinement) (Prisms, error) {
	return u.refine(prisms, space, theta, r, false)
}

func (u *Unsteady) refine(prisms Prisms, space *trial.Framed, theta []float64, r Refinement, probes bool) (Prisms, error) {
	const (
		reach = 0.995 // of the samples, toward the sides of a prism, where a Gauss rule is blind
		near  = 0.7   // share of the worst roughness above which a prism is halved in the same round
	)
	rule := quad.Rule{
		Nodes:   mesh.Uniform(mesh.Interval{Min: -reach, Max: reach}, r.Points-1),
		Weights: slices.Repeat([]float64{2 / float64(r.Points)}, r.Points),
	}
	a := u.assembler(Spec{About: trial.Member{Space: space, Theta: theta}}, space, rule)
	workers := make([]*worker, max(a.threads, 1))
	for i := range workers {
		workers[i] = (&Objective{space: space, assembler: a.assembler}).NewWorker().(*worker)
		workers[i].Load(theta)
	}
	var all []roughness
	for fresh := prisms; len(fresh) > 0; {
		found, errs := make([]roughness, len(fresh)), make([]error, len(fresh))
		kernel.Parallel(a.threads, len(fresh), func(w, i int) {
			found[i], errs[i] = a.roughnessOf(fresh[i], workers[w], probes)
		})
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
		all = append(all, found...)
		fresh = nil
		slices.SortStableFunc(all, func(a, b roughness) int { return cmp.Compare(b.size, a.size) })
		threshold := max(r.Enough, near*all[0].size)
		for len(all) > 0 && len(all)+len(fresh) < r.Most && all[0].size > threshold {
			lower, upper := all[0].halves(all[0].axis)
			all = all[1:]
			fresh = append(fresh, lower, upper)
		}
	}
	finer := make(Prisms, len(all))
	for i, p := range all {
		finer[i] = p.Prism
	}
	return finer, nil
}

// roughnessOf measures the second differences of a prism's rows along each axis. With probes, a residual
// at the Probes that the rows miss counts as roughness across the longer side.
func (a prismAssembler) roughnessOf(p Prism, w *worker, probes bool) (roughness, error) {
	const (
		unseen = 2 // the samples have missed a probe's residual if that is so many times their largest
		// A jump is as rough on every scale and would take all the cuts, so a prism counts by this power of its share of the area.
		areaPower = 0.125
	)
	parts, err := a.parts(p)
	if err != nil {
		return roughness{}, err
	}
	var squares [timeAxis + 1]float64
	n, largest := len(a.rule.Nodes), 0.0
	for _, part := range parts {
		rows := make([]float64, part.rows())
		part.residual(w, rows)
		largest = max(largest, num.Largest(rows)*math.Sqrt(float64(len(rows))))
		stride := len(rows)
		for _, axis := range part.axes {
			stride /= n
			squares[axis] += squaredDifferences(rows, n, stride)
		}
	}
	lengths := p.Lengths()
	if probes {
		peak, err := a.probe(p, w)
		if err != nil {
			return roughness{}, err
		}
		if peak > unseen*largest {
			squares[slices.Index(lengths[:], max(lengths[0], lengths[1]))] += peak * peak
		}
	}
	r := roughness{Prism: p}
	spacings := [...]float64{p.Spacing[0], p.Spacing[1], a.eq.Given.Time.Spacing()}
	for axis, span := range append(slices.Clone(p.Box), p.Time) {
		if size := math.Sqrt(squares[axis]); size > r.size && span.Len() > equation.ThinnestLayer*spacings[axis] {
			r.size, r.axis = size, axis
		}
	}
	r.size *= math.Pow(lengths[0]*lengths[1]/a.unsteady.measure, areaPower)
	return r, nil
}

// squaredDifferences sums the squared second differences, over four, along an axis of n points that are stride apart.
func squaredDifferences(values []float64, n, stride int) (sum float64) {
	for i, v := range values {
		if place := i / stride % n; 0 < place && place < n-1 {
			second := (values[i-stride] - 2*v + values[i+stride]) / 4
			sum += second * second
		}
	}
	return sum
}

// probe returns the largest weighted residual at the problem's Probes: of the equation in
// the middle of a prism's time, and of the initial data if it has the start.
func (a prismAssembler) probe(p Prism, w *worker) (peak float64, err error) {
	probed := func(t float64) mesh.Points {
		at := mesh.Scatter(nil, nil)
		visit := func(s0, s1 float64) {
			const reach = 1 - 1e-6 // data that jumps on a side of the cell needs no cut
			xi := p.Ref(mesh.Point{s0, s1})
			x, _ := p.Cell.At(mesh.Point{min(max(xi[0], -reach), reach), min(max(xi[1], -reach), reach)})
			at.Coord[0], at.Coord[1] = append(at.Coord[0], x[0]), append(at.Coord[1], x[1])
		}
		visit(p.Box[0].Mid(), p.Box[1].Mid())
		region := mesh.Region{Patch: p.Patch, Lo: p.Parameters(mesh.Point{-1, -1}), Hi: p.Parameters(mesh.Point{1, 1})}
		a.eq.Probes(region, t, nil, visit)
		return at
	}
	largest := func(b block) float64 {
		rows := make([]float64, b.rows())
		b.residual(w, rows)
		return num.Largest(rows)
	}
	t := p.Time.Mid()
	at := probed(t)
	op, err := a.operatorDuring(at, t)
	if err != nil {
		return 0, err
	}
	peak = a.weight(p, op) * largest(&pointBlock{at: during(at, t), op: op})
	if p.Time.Min > a.eq.Given.Time.Min {
		return peak, nil
	}
	at = probed(a.eq.T)
	rows, err := a.initialRows(at, slices.Repeat([]float64{1}, at.Len()))
	if err != nil {
		return 0, err
	}
	return max(peak, largest(rows)), nil
}

// zero is the space that holds only u = 0, and its evaluator.
type zero struct{}

func (zero) Params() int                       { return 0 }
func (zero) NewEvaluator() trial.Evaluator     { return zero{} }
func (zero) Load([]float64)                    {}
func (zero) Jacobian(trial.Matrix, *trial.Jet) {}
func (zero) Pullback([]float64, *trial.Jet)    {}

func (zero) Eval(dst *trial.Jet, _ mesh.Points) {
	for _, channel := range append([][]float64{dst.U, dst.Lap}, dst.Grad...) {
		clear(channel)
	}
}
