package equation

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// About returns the equation with another Background, which a linear equation does without.
func (eq *Equation) About(w Func) *Equation {
	out := *eq
	out.Background = w
	if eq.IsLinear {
		out.Background = nil
	}
	if eq.isPlain {
		return &out
	}
	// view returns a function of the state as one of the point, or nil if all the terms that it is made of are zero.
	view := func(value func(law.State) float64, of ...law.Term) Func {
		for _, t := range of {
			if !t.IsZero() {
				return func(x, y float64) float64 { return value(out.State(x, y)) }
			}
		}
		return nil
	}
	var divergence, divergenceByU [2]law.Term // the parts of ∇·F at a fixed u, and of its derivative in u
	for k := range eq.Domain {
		b, carried := eq.Terms[FlowX+Kind(k)], eq.ByU[FluxX+Kind(k)]
		out.B[k] = view(func(s law.State) float64 { return b.At(s) + carried.At(s) }, b, carried)
		divergence[k] = eq.along(eq.Terms[FluxX+Kind(k)], k)
		divergenceByU[k] = eq.inU(divergence[k])
	}
	f, c, fByU, cByU := eq.Terms[Source], eq.Terms[Reaction], eq.ByU[Source], eq.ByU[Reaction]
	// The derivative of cu + ∇·F − f in u is c + extra.
	extra := func(s law.State) float64 {
		return s.U*cByU.At(s) - fByU.At(s) + divergenceByU[0].At(s) + divergenceByU[1].At(s)
	}
	out.C = view(func(s law.State) float64 { return c.At(s) + extra(s) }, c, fByU, divergenceByU[0], divergenceByU[1])
	out.F = view(func(s law.State) float64 {
		return f.At(s) + s.U*extra(s) - divergence[0].At(s) - divergence[1].At(s)
	}, f, cByU, divergence[0], divergence[1])
	return &out
}

// From returns the equation with another guess.
func (eq *Equation) From(guess Func) *Equation {
	out := eq.About(guess)
	out.HasGuess = !eq.IsLinear
	return out
}

// State returns the state of the Background at a point.
func (eq *Equation) State(x, y float64) law.State {
	return law.State{X: x, Y: y, T: eq.T, U: eq.Background.At(x, y)}
}

// Field returns a term as a function of the point alone, for a u at which it is unlikely to vanish.
// It is nil if the term is zero.
func (eq *Equation) Field(kind Kind) Func {
	const generic, leastSpread = 0.137, 1e-3 // no round share of the spread; of the level
	t, u := eq.Terms[kind], eq.level+generic*max(eq.spread, leastSpread*math.Abs(eq.level))
	if u == 0 {
		u = generic
	}
	if t.IsZero() {
		return nil
	}
	return func(x, y float64) float64 { return t.Value(law.State{X: x, Y: y, T: eq.T, U: u}) }
}

// Flow returns the velocity at a point, or just inside the domain's box.
func (eq *Equation) Flow(at mesh.Point) mesh.Point {
	x, y := eq.Interior(at[0], at[1])
	return mesh.Point{eq.B[0].At(x, y), eq.B[1].At(x, y)}
}

// Diffusion returns n·Kn at a point, for a unit vector n. In place of zero it gives a
// diffusion that is too small to matter, so that every layer has a width.
func (eq *Equation) Diffusion(at, n mesh.Point) float64 {
	const negligible = 1e-11 // a layer's share of the domain
	k := eq.BaseEps
	if eq.DiffusionVaries() {
		k = eq.K(eq.State(eq.Interior(at[0], at[1]))).Along(n)
	}
	if k > 0 {
		return k
	}
	length := negligible * eq.ShortestSide()
	return max(eq.typicalSpeed*length, eq.typicalReaction*length*length, negligible*negligible*eq.LargestEps)
}

// AxisDiffusion is Diffusion along an axis.
func (eq *Equation) AxisDiffusion(axis int, x, y float64) float64 {
	var n mesh.Point
	n[axis] = 1
	return eq.Diffusion(mesh.Point{x, y}, n)
}

// CrossDiffusion is Diffusion across the flow or, where there is none, the larger of those along the axes.
func (eq *Equation) CrossDiffusion(at mesh.Point) float64 {
	if b := eq.Flow(at); eq.Dim() == 2 && b.Norm() > 0 {
		return eq.Diffusion(at, mesh.Point{-b[1], b[0]}.Times(1/b.Norm()))
	}
	return max(eq.AxisDiffusion(0, at[0], at[1]), eq.AxisDiffusion(eq.Dim()-1, at[0], at[1]))
}

// LayerWidth returns the width of a layer at a point, on a line with the given normal that
// points away from the layer. The flow along the line damps it as c would, over the domain's extent.
func (eq *Equation) LayerWidth(at, normal mesh.Point) float64 {
	b, extent := eq.Flow(at), 1.0
	if eq.Dim() == 2 {
		extent = eq.Extent(mesh.Point{normal[1], normal[0]})
	}
	damping := max(eq.C.At(eq.Interior(at[0], at[1])), 0) + math.Abs(b.Cross(normal))/extent
	return 1 / Decay(eq.Diffusion(at, normal), b.Dot(normal), damping)
}

// Extent returns the length of the domain's box in the direction of a unit vector.
func (eq *Equation) Extent(direction mesh.Point) (length float64) {
	for k, iv := range eq.Domain {
		length += math.Abs(direction[k]) * iv.Len()
	}
	return length
}
