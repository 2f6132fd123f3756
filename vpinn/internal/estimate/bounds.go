package estimate

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Bound is one theorem's bound, or the hypothesis that fails. Its fields are those of vpinn.Bound.
type Bound struct {
	L2       float64
	Theorem  string
	Constant float64
	Fails    string
}

// residualNorms holds ‖r‖ and the largest mismatch on the boundary. Of several rules it
// keeps the larger, since a rule that misses a thin feature gives too little.
type residualNorms struct{ inside, mismatch float64 }

func (n *residualNorms) include(rule *Rule, residual []float64) {
	n.inside = max(n.inside, rule.norm(residual))
	for _, side := range rule.boundary {
		for _, p := range side.nodes {
			n.mismatch = max(n.mismatch, math.Abs(residual[p]))
		}
	}
}

// norm returns the L2 norm of values at the rule's points.
func (r *Rule) norm(values []float64) float64 {
	sum := 0.0
	for p, w := range r.Weights {
		sum += w * values[p] * values[p]
	}
	return math.Sqrt(sum)
}

// bounds returns the a-posteriori bounds ‖e‖ ≤ C‖r‖ + |Ω|^½·m. The energy, weighted
// and contraction constants are Theorems 3.6, 4.4 and 5.5 of Yoo and Lee. The term in m,
// the largest boundary mismatch, comes from the maximum principle.
func (c *Check) bounds(norms residualNorms) []Bound {
	const slack = 1.01 // of the quadrature of the distance
	rule := c.Rules()[0]
	root := math.Sqrt(rule.Measure())
	all := rule.constants(c.reference.FlowJumps)
	for i := range all {
		b := &all[i]
		if b.Fails != "" {
			continue
		}
		b.L2 = b.Constant*norms.inside + root*norms.mismatch
		if c.own != nil {
			b.L2 += c.own.InterfaceJumps.Bound(b.Constant)
		}
		switch {
		case c.own != nil && c.reference.FlowJumps:
			b.Fails = needsContinuousFlow
		case !num.Finite(b.L2):
			b.Fails = "it overflows float64"
		case c.reference.Cause == elements.Data && root*c.reference.Error > b.L2:
			b.Fails = "its quadrature cannot resolve the data"
		case c.distanceL2-root*c.reference.Error > slack*b.L2:
			b.Fails = "it needs a function with a continuous gradient, and no feature between the points of its quadrature"
		}
		if b.Fails != "" {
			*b = Bound{Theorem: b.Theorem, Fails: b.Fails}
		}
	}
	return all
}

const (
	needsContinuousFlow = "it needs a continuous b"
	needsSteady         = "it needs a steady problem"
	needsOneAxis        = "it holds in one dimension only"
)

// failing returns all bounds, with a hypothesis that fails.
func failing(cause string) []Bound {
	var all []Bound
	for _, theorem := range []string{"energy", "weighted", "contraction", "tilted"} {
		all = append(all, Bound{Theorem: theorem, Fails: cause})
	}
	return all
}

// UnsteadyBounds returns the bounds of a problem with time.
func UnsteadyBounds() []Bound { return failing(needsSteady) }

// commonFailure returns a hypothesis of all the theorems that fails, if there is one.
func (r *Rule) commonFailure() string {
	eq, leastC := r.Eq, slices.Min(r.op.Weights.U)
	switch {
	case eq.IsUnsteady():
		return needsSteady
	case !eq.IsLinear:
		return "it needs a linear equation"
	case eq.DiffusionVaries() || eq.BaseEps == 0:
		return "it needs a constant, scalar ε > 0"
	case eq.HasFlux():
		return "it needs an equation without a flux F"
	case eq.Symmetry != law.Planar:
		return "it needs a planar problem"
	case slices.ContainsFunc(slices.Concat(eq.Sides...), func(p equation.Piece) bool { return !p.IsFixed() }):
		return "it needs Dirichlet data on the whole boundary"
	case leastC < 0:
		return fmt.Sprintf("it needs c ≥ 0, but c falls to %.3g", leastC)
	}
	return ""
}

// constants returns each theorem's C, or the hypothesis that fails. Once commonFailure has found none, BaseEps is
// the whole of K. The theorems need of the domain only a box that holds it.
func (r *Rule) constants(flowJumps bool) []Bound {
	if cause := r.commonFailure(); cause != "" {
		return failing(cause)
	}
	bounds := failing("")
	energy, weighted, contraction, tilted := &bounds[0], &bounds[1], &bounds[2], &bounds[3]

	if r.Eq.Dim() == 1 {
		spread := r.logSpreadOfRho()
		energy.Constant = math.Exp(spread + 2*math.Log(r.Eq.Domain[0].Len()) - math.Log(r.Eq.BaseEps))
		if leastC := slices.Min(r.op.Weights.U); leastC > 0 {
			weighted.Constant = math.Exp(spread/2) / leastC
		} else {
			weighted.Fails = "it needs c ≥ λ > 0, but c falls to 0"
		}
	} else {
		energy.Fails, weighted.Fails = needsOneAxis, needsOneAxis
	}

	if flowJumps {
		contraction.Fails, tilted.Fails = needsContinuousFlow, needsContinuousFlow
		return bounds
	}
	coercivity := r.coercivity()
	if gamma := slices.Min(coercivity); gamma > 0 {
		contraction.Constant = 1 / gamma
	} else {
		contraction.Fails = fmt.Sprintf("it needs c − ½ div b > 0, but that falls to %.3g", gamma)
	}
	if constant := r.newTilting(coercivity).leastConstant(); num.Finite(constant) {
		tilted.Constant = constant
	} else {
		tilted.Fails = "no vector k was found that makes c − ½ div b + b·k − ε|k|² + επ²Σ1/L² positive"
	}
	return bounds
}

// logSpreadOfRho returns log(max ρ/min ρ) for ρ = exp(−∫b/ε).
func (r *Rule) logSpreadOfRho() float64 {
	integral, low, high := 0.0, 0.0, 0.0
	for p, w := range r.Weights {
		integral += w * r.op.Weights.Grad[0][p]
		low, high = min(low, integral), max(high, integral)
	}
	return (high - low) / r.Eq.BaseEps
}

// coercivity returns c − ½ div b at each node, lowered by the rounding error of its differences.
func (r *Rule) coercivity() []float64 {
	const stepShare, rounding = 1e-6, 1e-15 // of the axis; of b
	out := slices.Clone(r.op.Weights.U)
	for k, span := range r.Eq.Domain {
		if r.Eq.B[k] == nil {
			continue
		}
		step := stepShare * span.Len()
		inner := mesh.Interval{Min: equation.Inside(span, span.Min), Max: equation.Inside(span, span.Max)}
		for p := range out {
			x, y := r.At.XY(p)
			at := [2]float64{x, y}
			low, high := max(at[k]-step, inner.Min), min(at[k]+step, inner.Max)
			before, after := r.Eq.B[k](r.Eq.OnAxis(k, low, at[1-k])), r.Eq.B[k](r.Eq.OnAxis(k, high, at[1-k]))
			if before != after {
				out[p] -= (after - before + rounding*math.Abs(after)) / (2 * (high - low))
			}
		}
	}
	return out
}

// tilting holds the data of the tilted bound. That writes e = exp(k·x)·w, for which the contraction argument gives
//
//	C = exp(max k·x − min k·x)/γₖ,  γₖ = min(c − ½ div b + b·k − ε|k|²) + επ² Σ 1/Lᵢ².
type tilting struct {
	nodes [][3]float64 // c − ½ div b and b at a rule's points, without repeats
	box   mesh.Box
	eps   float64
}

func (r *Rule) newTilting(coercivity []float64) tilting {
	t := tilting{box: r.Eq.Domain, eps: r.Eq.BaseEps}
	for p, v := range coercivity {
		node := [3]float64{v}
		for axis := range t.box {
			node[1+axis] = r.op.Weights.Grad[axis][p]
		}
		if p == 0 || node != t.nodes[len(t.nodes)-1] {
			t.nodes = append(t.nodes, node)
		}
	}
	return t
}

// merit returns 1/C where that is positive, and else γₖ, which is concave in k. It looks at nodes that are stride apart.
func (t tilting) merit(k [2]float64, stride int) float64 {
	gamma, span := math.Inf(1), 0.0
	for p := 0; p < len(t.nodes); p += stride {
		node := &t.nodes[p]
		if v := node[0] + node[1]*k[0] + node[2]*k[1]; !(v >= gamma) {
			gamma = v
		}
	}
	for axis, iv := range t.box {
		gamma += t.eps * (math.Pi*math.Pi/(iv.Len()*iv.Len()) - k[axis]*k[axis])
		span += math.Abs(k[axis]) * iv.Len()
	}
	if gamma > 0 {
		return gamma * math.Exp(-span)
	}
	return gamma
}

// leastConstant returns the C of the best k that a pattern search finds, or infinity. The search looks at a
// sample of the nodes, and the result at them all, so it is a bound whatever the search misses.
func (t tilting) leastConstant() float64 {
	const (
		farthest, finest = 50, 0.01 // of |k|·L; exp of more is no use, and a shorter step changes C by 1%
		sampled          = 1000     // about so many nodes
	)
	stride := len(t.nodes)/(2*sampled)*2 + 1 // odd, so as not to keep to a few lines of a tensor grid
	var k [2]float64
	best := t.merit(k, stride)
	for step := 1.0; step > finest; {
		from := k
		for _, move := range [][2]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			next, reach := from, 0.0
			for axis, iv := range t.box {
				next[axis] += step * move[axis] / iv.Len()
				reach = max(reach, math.Abs(next[axis])*iv.Len())
			}
			if m := t.merit(next, stride); m > best && reach <= farthest {
				k, best = next, m
			}
		}
		if k == from {
			step /= 2
		}
	}
	return 1 / max(t.merit(k, 1), 0)
}
