package vpinn_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
)

var allTwins = flag.Bool("twins", false, "solve the twins of every built-in case, the slow ones too")

// twin is a change of units, place and direction: x′ = origin + length·x, with the
// axes reversed if swap is set, u′ = level + height·u, and the equation times factor.
type twin struct {
	swap                  bool
	origin                float64
	length                [2]float64 // equal but for their signs
	level, height, factor float64
}

// from returns the axis of the original that becomes axis k.
func (w twin) from(k, dim int) int {
	if w.swap {
		return dim - 1 - k
	}
	return k
}

// point maps a point of the original to the twin.
func (w twin) point(at ...float64) []float64 {
	out := make([]float64, len(at))
	for k := range out {
		out[k] = w.origin + w.length[k]*at[w.from(k, len(at))]
	}
	return out
}

func (w twin) problem(p *vpinn.Problem) *vpinn.Problem {
	dim, length := len(p.Domain), math.Abs(w.length[0])
	back := func(x, y float64) (float64, float64) {
		var at [2]float64
		for k, v := range []float64{x, y}[:dim] {
			span := p.Domain[w.from(k, dim)]
			at[w.from(k, dim)] = min(max((v-w.origin)/w.length[k], span.Min), span.Max)
		}
		return at[0], at[1]
	}
	// mix returns a·f + b·g as a function on the twin.
	mix := func(a float64, f vpinn.Func, b float64, g vpinn.Func) vpinn.Func {
		return func(x, y float64) (sum float64) {
			if x, y = back(x, y); f != nil {
				sum = a * f(x, y)
			}
			if g != nil {
				sum += b * g(x, y)
			}
			return sum
		}
	}
	q := &vpinn.Problem{
		Eps: w.factor * length * length * p.Eps, Boundary: map[mesh.Side][]vpinn.Condition{},
		C: mix(w.factor, p.C, 0, nil), F: mix(w.factor*w.height, p.F, w.factor*w.level, p.C),
	}
	for k := range dim {
		span := p.Domain[w.from(k, dim)]
		a, b := w.origin+w.length[k]*span.Min, w.origin+w.length[k]*span.Max
		if q.Domain = append(q.Domain, mesh.Interval{Min: min(a, b), Max: max(a, b)}); p.B != nil {
			q.B = append(q.B, mix(w.factor*w.length[k], p.B[w.from(k, dim)], 0, nil))
		}
	}
	for _, side := range q.Domain.Sides() {
		original := mesh.Side(2 * w.from(side.Axis(), dim))
		if side.Outward()*w.length[side.Axis()] > 0 {
			original++
		}
		conditions := slices.Concat(p.Boundary[original])
		if conditions == nil {
			conditions = slices.Concat(p.Elsewhere)
		}
		if conditions == nil {
			conditions = append(conditions, vpinn.Dirichlet(p.Exact))
		}
		for _, c := range conditions {
			moved := vpinn.Dirichlet(mix(w.height, c.Value, w.level, vpinn.Const(1)))
			if c.Flux {
				moved = vpinn.Robin(mix(1/length, c.Alpha, 0, nil), mix(w.height/length, c.Value, w.level/length, c.Alpha))
			}
			if c.Where != nil {
				moved.Where = func(x, y float64) bool { return c.Where(back(x, y)) }
			}
			q.Boundary[side] = append(q.Boundary[side], moved)
		}
	}
	return q
}

// A branch or a constant that suits only a built-in case as it is stated fails here.
func TestNothingDependsOnUnitsPlaceOrDirection(t *testing.T) {
	t.Parallel()
	names := []string{"task2", "task5", "eriksson-johnson", "bvp-3.8", "reaction", "turning-point"}
	if *allTwins {
		names = nil
		for _, c := range cases.All() {
			if p := builtIn(t, c.Name); p.Shape == nil && isPlain(p) { // the random problems and shapes have twins of their own
				names = append(names, c.Name)
			}
		}
	}
	for _, name := range names {
		p := builtIn(t, name)
		res := solve(t, p, nil)
		for _, w := range []twin{
			{swap: true, length: [2]float64{0.02, -0.02}, level: 300, height: -0.5, factor: 7e4},
			{origin: -1000, length: [2]float64{-2000, 2000}, height: 1e-9, factor: 3e-6},
		} {
			other := solve(t, w.problem(p), nil)
			// Both errors are relative to the range of u, on which a solve stops.
			estimate := func(r *vpinn.Result) float64 { return r.Estimate * max(-r.Min, r.Max) / (r.Max - r.Min) }
			difference, lattices := 0.0, res.Lattices()
			for i := range 2000 {
				at := lattices[i%len(lattices)]
				x, y := at.XY(i * 7 % at.Len())
				point := []float64{x, y}[:len(p.Domain)]
				if !slices.ContainsFunc(res.Excluded, func(d vpinn.Disc) bool { return math.Hypot(x-d.Centre[0], y-d.Centre[1]) < d.Radius }) {
					difference = max(difference, math.Abs((other.At(w.point(point...)...)-w.level)/w.height-res.At(point...))/(res.Max-res.Min))
				}
			}
			t.Logf("%s: %s %d, estimate %.1e; twin %s %d, estimate %.1e; difference %.1e", name, res.Trial, res.Params, estimate(res), other.Trial, other.Params, estimate(other), difference)
			if !(difference <= estimate(res)+estimate(other)+1e-7) || estimate(other) > max(5*estimate(res), 2*vpinn.DefaultTol) || other.Trial != res.Trial {
				t.Errorf("%s differs from its twin %+v", name, w)
			}
		}
	}
}
