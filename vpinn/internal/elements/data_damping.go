package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// A source raises u by its size over the damping, the size of L on a function of the source's
// shape. The damping of a whole cell says little of a thin feature, or of a place where b and c vanish.

// foreseen returns b·∇sₖ and |c| at the patch's parameters s, and ∇sₖ·K∇sₖ, about the Background.
func (p *problem) localTerms(cell mesh.Cell, s mesh.Point) (flow mesh.Point, reaction float64, diffusion [2]float64) {
	at, d := cell.Map.At(s)
	b := p.Flow(at)
	for k, gradient := range d.Gradients() {
		flow[k], diffusion[k] = b.Dot(gradient), p.Diffusion(at, gradient.Times(1/gradient.Norm()))*gradient.Dot(gradient)
	}
	return flow, math.Abs(p.C.At(p.Interior(at[0], at[1]))), diffusion
}

// damping returns the damping of a hidden feature, inside a cell or in the data of a flux
// condition. Such data acts over its own width or that of the wall's layer or, where the flow
// enters, over the whole domain.
func (p *problem) damping(g *oscillation, height func(mesh.Point) float64) float64 {
	for _, side := range g.cell.Box.Sides() {
		if k := side.Axis(); g.box[k].Len() == 0 && g.box[k].Min == g.cell.Box.Wall(side) {
			flow, _, diffusion := p.localTerms(g.cell, g.at)
			at, normal := g.cell.OnSide(side, g.at[1-k])
			eps, piece := p.Diffusion(at, normal), p.PieceOn(g.cell.Patch, side, g.at[1-k])
			length, alpha := min(g.width[1-k]*math.Sqrt(eps/diffusion[1-k]), p.LayerWidth(at, normal)), math.Abs(piece.Alpha.At(at[0], at[1]))
			if side.Outward()*flow[k] < 0 {
				length = p.Domain.Diameter()
			}
			if piece.Kind == equation.Total {
				state := p.State(at[0], at[1])
				carried := normal.Dot(mesh.Point{p.ByU[equation.FluxX].At(state), p.ByU[equation.FluxY].At(state)})
				return alpha + eps/length + max(-carried, 0)
			}
			return alpha + 1/length
		}
	}
	return p.featureDamping(g, height)
}

// featureDamping returns the damping of a hidden feature inside its cell. height gives the
// feature's height at any place. The flow leaves it after its length along the flow, and
// diffusion spreads it as far as that and c allow.
func (p *problem) featureDamping(g *oscillation, height func(mesh.Point) float64) float64 {
	flow, damping, diffusion := p.localTerms(g.cell, g.at)
	if flow != (mesh.Point{}) {
		// The times at which the line along the flow leaves the cell, and takes a few floats.
		times, first := mesh.Interval{Min: math.Inf(-1), Max: math.Inf(1)}, math.Inf(1)
		for k := range g.cell.Box {
			if inner := g.inner(k); flow[k] != 0 {
				a, b := (inner.Min-g.at[k])/flow[k], (inner.Max-g.at[k])/flow[k]
				times, first = mesh.Interval{Min: max(times.Min, min(a, b)), Max: min(times.Max, max(a, b))}, min(first, g.margin(k)/math.Abs(flow[k]))
			}
		}
		along := func(t float64) float64 { return height(mesh.Point{g.at[0] + t*flow[0], g.at[1] + t*flow[1]}) }
		damping += 1 / max(bumpWidth(along, 0, times, first), first)
	}
	if g.isFlux() { // the sources on its two flanks cancel beyond its width
		k := 0
		if len(g.cell.Box) == 2 && diffusion[1]*g.width[0]*g.width[0] > diffusion[0]*g.width[1]*g.width[1] {
			k = 1
		}
		return (damping + diffusion[k]/(g.width[k]*g.width[k])) * g.width[k] * g.cell.Lengths()[k] / g.cell.Box[k].Len()
	}
	spread := 0.0
	for k, iv := range g.cell.Box {
		spread += diffusion[k] / (g.width[k] * max(min(math.Sqrt(diffusion[k]/damping), iv.Len()), g.width[k]))
	}
	return damping + spread
}

// contrast returns how many times weaker the damping is at its weakest place in a cell than
// on the whole of it, beyond what the cell's polynomials show. Where c and b vanish together, a
// residual that is harmless elsewhere raises a spike, which may be far too thin for any degree to show.
func (p *problem) contrast(g *grid, co *coefficients, flow [2][]float64, s *scratch) float64 {
	const (
		shown = 10 // a contrast that the polynomials' own coefficients reveal
		steps = 30 // halvings in the search for the weakest place
	)
	cell, rates, mean := g.cell, s.space(len(g.weights)), 0.0
	for i, c := range co.terms[equation.Reaction] {
		rates[i] = math.Abs(c) + math.Abs(flow[0][i])/2 + math.Abs(valueAt(flow[1], i))/2
		mean += rates[i]
	}
	mean /= float64(len(rates))
	weakest := slices.Index(rates, slices.Min(rates))
	if !(shown*rates[weakest] < 2*mean) {
		return 1
	}
	// damping returns the size of b·∇ + c at a place, on a function with the given widths.
	damping := func(at mesh.Point, widths [2]float64) float64 {
		flow, sum, _ := p.localTerms(cell, at)
		for k := range cell.Box {
			sum += math.Abs(flow[k]) / widths[k]
		}
		return sum
	}
	moved := func(at mesh.Point, k int, by float64) mesh.Point {
		inner := g.inner(k)
		at[k] = min(max(at[k]+by, inner.Min), inner.Max)
		return at
	}
	lengths := [2]float64{g.box[0].Len(), g.box[1].Len()}
	at, least := mesh.Point{g.nodes[0][weakest/len(g.nodes[1])], g.nodes[1][weakest%len(g.nodes[1])]}, rates[weakest]
	for step := range steps {
		for k := range cell.Box {
			for _, sign := range []float64{-1, 1} {
				if next := moved(at, k, sign*math.Ldexp(lengths[k], -step-3)); damping(next, lengths) < least {
					at, least = next, damping(next, lengths)
				}
			}
		}
	}
	// A spike takes the width at which diffusion and the other terms together are least.
	_, _, diffusion := p.localTerms(cell, at)
	strongest := 0.0
	for k := range cell.Box {
		least, widths := math.Inf(1), lengths
		for ; widths[k] > g.margin(k) && diffusion[k]/(widths[k]*widths[k]) < least; widths[k] /= 4 {
			around := max(damping(moved(at, k, -widths[k]), widths), damping(moved(at, k, widths[k]), widths))
			least = min(least, around+diffusion[k]/(widths[k]*widths[k]))
		}
		strongest = max(strongest, least)
	}
	return max(mean/strongest/shown, 1)
}
