package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/scan"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// A source raises u by its size over the damping, which is the size of L on a function of the source's
// shape. The damping of a whole cell says little of a thin feature, or of a place where b and c vanish.
// All of it is taken about the Background, and is good to a small factor only.

// localTerms returns, at the patch's parameters s, the flow b·∇sₖ, the reaction |c| and the diffusion ∇sₖ·K∇sₖ.
func (p *problem) localTerms(cell mesh.Cell, s mesh.Point) (flow mesh.Point, reaction float64, diffusion [2]float64) {
	at, d := cell.Map.At(s)
	b := p.Flow(at)
	for k, gradient := range d.Gradients() {
		flow[k] = b.Dot(gradient)
		diffusion[k] = p.Diffusion(at, gradient.Times(1/gradient.Norm())) * gradient.Dot(gradient)
	}
	return flow, math.Abs(p.C.At(p.Interior(at[0], at[1]))), diffusion
}

// damping returns that of the hidden feature of an oscillation. height gives the feature's height at any place.
func (p *problem) damping(o *oscillation, height func(mesh.Point) float64) float64 {
	for _, side := range o.cell.Box.Sides() {
		if across := o.box[side.Axis()]; across.Len() == 0 && across.Min == o.cell.Box.Wall(side) {
			return p.boundaryDamping(o, side)
		}
	}
	return p.interiorDamping(o, height)
}

// boundaryDamping is damping for the data of a condition. That acts over its own width or that of
// the boundary layer or, where the flow enters, over the whole domain.
func (p *problem) boundaryDamping(o *oscillation, side mesh.Side) float64 {
	k := side.Axis()
	flow, _, diffusion := p.localTerms(o.cell, o.at)
	at, normal := o.cell.OnSide(side, o.at[1-k])
	eps := p.Diffusion(at, normal)
	length := min(o.width[1-k]*math.Sqrt(eps/diffusion[1-k]), p.LayerWidth(at, normal))
	if side.Outward()*flow[k] < 0 {
		length = p.Domain.Diameter()
	}
	piece := p.PieceOn(o.cell.Patch, side, o.at[1-k])
	alpha := math.Abs(piece.Alpha.At(at[0], at[1]))
	if piece.Kind != equation.Total {
		return alpha + 1/length
	}
	state := p.State(at[0], at[1])
	carried := normal.Dot(mesh.Point{p.ByU[equation.FluxX].At(state), p.ByU[equation.FluxY].At(state)})
	return alpha + eps/length + max(-carried, 0)
}

// interiorDamping is damping for a term of the equation. The flow leaves the feature after its length along
// the flow, and diffusion spreads it as far as that and c allow.
func (p *problem) interiorDamping(o *oscillation, height func(mesh.Point) float64) float64 {
	flow, damping, diffusion := p.localTerms(o.cell, o.at)
	if flow != (mesh.Point{}) {
		damping += 1 / o.transitTime(flow, height)
	}
	if o.isFlux() { // the sources on its two flanks cancel beyond its width
		k := 0 // the axis along which it diffuses fastest
		if len(o.cell.Box) == 2 && diffusion[1]*o.width[0]*o.width[0] > diffusion[0]*o.width[1]*o.width[1] {
			k = 1
		}
		return (damping + diffusion[k]/(o.width[k]*o.width[k])) * o.width[k] * o.cell.Lengths()[k] / o.cell.Box[k].Len()
	}
	spread := 0.0
	for k, iv := range o.cell.Box {
		reach := max(min(math.Sqrt(diffusion[k]/damping), iv.Len()), o.width[k])
		spread += diffusion[k] / (o.width[k] * reach)
	}
	return damping + spread
}

// transitTime returns the time that a flow, in the patch's parameters, takes through the hidden feature.
func (o *oscillation) transitTime(flow mesh.Point, height func(mesh.Point) float64) float64 {
	inCell := mesh.Interval{Min: math.Inf(-1), Max: math.Inf(1)} // the times
	shortest := math.Inf(1)                                      // to move by a few floats
	for k := range o.cell.Box {
		if flow[k] == 0 {
			continue
		}
		inner := o.inner(k)
		times := between((inner.Min-o.at[k])/flow[k], (inner.Max-o.at[k])/flow[k])
		inCell = mesh.Interval{Min: max(inCell.Min, times.Min), Max: min(inCell.Max, times.Max)}
		shortest = min(shortest, o.margin(k)/math.Abs(flow[k]))
	}
	along := func(t float64) float64 { return height(mesh.Point{o.at[0] + t*flow[0], o.at[1] + t*flow[1]}) }
	return max(scan.PeakWidth(along, 0, inCell, shortest), shortest)
}

// spikeContrast returns how many times weaker the damping is at its weakest place in a cell than
// on the whole of it, beyond what the cell's polynomials show. Where c and b vanish together, a
// residual that is harmless elsewhere raises a spike, which may be far too thin for any degree to show.
func (p *problem) spikeContrast(g *grid, co *coefficients, flow [2][]float64, s *scratch) float64 {
	const shown = 10 // a contrast that the polynomials' own coefficients reveal
	rates := s.space(len(g.weights))
	mean := 0.0
	for i, c := range co.terms[equation.Reaction] {
		rates[i] = math.Abs(c) + math.Abs(flow[0][i])/2 + math.Abs(valueAt(flow[1], i))/2
		mean += rates[i]
	}
	mean /= float64(len(rates))
	i := slices.Index(rates, slices.Min(rates))
	if !(shown*rates[i] < 2*mean) { // not even half that contrast at any Gauss point
		return 1
	}
	node := mesh.Point{g.nodes[0][i/len(g.nodes[1])], g.nodes[1][i%len(g.nodes[1])]}
	weakest := p.weakestPlace(g.region, node, rates[i])
	return max(mean/p.spikeDamping(g.region, weakest)/shown, 1)
}

// transportDamping returns the size of b·∇ + c at a place, on a function with the given widths.
func (p *problem) transportDamping(cell mesh.Cell, at mesh.Point, widths [2]float64) float64 {
	flow, sum, _ := p.localTerms(cell, at)
	for k := range cell.Box {
		sum += math.Abs(flow[k]) / widths[k]
	}
	return sum
}

// weakestPlace returns the place of the least transportDamping in a region, by a compass search
// from a point where it is least so far.
func (p *problem) weakestPlace(r region, at mesh.Point, least float64) mesh.Point {
	const halvings, firstStep = 30, 1.0 / 8 // the latter of the region, about the distance between Gauss points
	lengths := r.lengths()
	for n := range halvings {
		for k := range r.cell.Box {
			step := math.Ldexp(firstStep*lengths[k], -n)
			for _, by := range []float64{-step, step} {
				next := r.moved(at, k, by)
				if damping := p.transportDamping(r.cell, next, lengths); damping < least {
					at, least = next, damping
				}
			}
		}
	}
	return at
}

// spikeDamping returns that of a spike at a place. On each axis it takes the width at which
// diffusion and the other terms together are least.
func (p *problem) spikeDamping(r region, at mesh.Point) (strongest float64) {
	const ratio = 4 // between the widths that are tried
	_, _, diffusion := p.localTerms(r.cell, at)
	for k := range r.cell.Box {
		least := math.Inf(1)
		for widths := r.lengths(); widths[k] > r.margin(k); widths[k] /= ratio {
			diffusive := diffusion[k] / (widths[k] * widths[k])
			if !(diffusive < least) {
				break
			}
			before := p.transportDamping(r.cell, r.moved(at, k, -widths[k]), widths)
			after := p.transportDamping(r.cell, r.moved(at, k, widths[k]), widths)
			least = min(least, max(before, after)+diffusive)
		}
		strongest = max(strongest, least)
	}
	return strongest
}
