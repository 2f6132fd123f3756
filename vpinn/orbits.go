package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// eddy is the extent of a closed streamline. On it only ε and c damp an error,
// while the check's scheme adds a diffusion of its own, about |b|h/4, that may be
// a million times ε. The scheme's error is too small by up to gain.
type eddy struct {
	box  mesh.Box
	gain float64
}

// findEddies follows the flow backward from a lattice of points, and keeps the
// paths that neither leave the domain nor come to rest.
func (g *checkGrid) findEddies() []eddy {
	const lattice = 16
	if g.dim() == 1 || slices.ContainsFunc(g.op.weights.Grad, func(b []float64) bool { return slices.Min(b) >= 0 || slices.Max(b) <= 0 }) {
		return nil
	}
	gap := max(slices.Max(g.axes[0].Weights), slices.Max(g.axes[1].Weights))
	wavenumber := 20 / g.shortestSide() // of the finest error that the gain allows for
	var eddies []eddy
	for i := range lattice * lattice {
		x, y := g.domain[0].At((2*float64(i/lattice)+1.1)/lattice-1), g.domain[1].At((2*float64(i%lattice)+0.9)/lattice-1)
		box, speed, reaction, closed := g.orbit(x, y)
		if peclet := speed * gap / (2 * g.eps); closed {
			added := g.eps * (peclet/math.Tanh(peclet) - 1) / 2
			eddies = append(eddies, eddy{box, 1 + added/(g.eps+reaction/(wavenumber*wavenumber))})
		}
	}
	return eddies
}

// orbit returns the extent of the path upstream from a point, with the mean |b|
// and the least c on it, if it stays in the domain for several turns.
func (eq *equation) orbit(x, y float64) (box mesh.Box, speed, reaction float64, closed bool) {
	const steps = 8 / streamStep
	box, reaction = mesh.Rect(x, x, y, y), math.Inf(1)
	var lastX, lastY float64
	for range int(steps) {
		bx, by := eq.b[0].at(x, y), eq.b[1].at(x, y)
		speed, reaction = speed+math.Hypot(bx, by)/steps, min(reaction, max(eq.c.at(x, y), 0))
		x, y = eq.drift(x, y, -streamStep/math.Hypot(bx/eq.domain[0].Len(), by/eq.domain[1].Len()))
		if !eq.domain.Contains(x, y) || bx*lastX+by*lastY < 0 {
			return nil, 0, 0, false
		}
		lastX, lastY = bx, by
		box[0], box[1] = mesh.Interval{Min: min(box[0].Min, x), Max: max(box[0].Max, x)}, mesh.Interval{Min: min(box[1].Min, y), Max: max(box[1].Max, y)}
	}
	// A path that only trembles at a stagnation point is no orbit.
	return box, speed, reaction, min(box[0].Len()/eq.domain[0].Len(), box[1].Len()/eq.domain[1].Len()) > 2*streamStep
}

// eddyGains returns the largest gain of the eddies round each node, or nil if there are none.
func (g *checkGrid) eddyGains() []float64 {
	eddies := g.findEddies()
	if eddies == nil {
		return nil
	}
	gains, ny := slices.Repeat([]float64{1}, len(g.weights)), g.stride(0)
	for _, e := range eddies {
		first, end := g.nodesIn(e.box)
		for i := first[0]; i < end[0]; i++ {
			for j := first[1]; j < end[1]; j++ {
				gains[i*ny+j] = max(gains[i*ny+j], e.gain)
			}
		}
	}
	return gains
}
