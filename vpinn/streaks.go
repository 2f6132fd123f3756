package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// streak returns the largest error that the flow gathers along a streamline, and
// the node that the streamline passes. Where the flow crosses the grid at an
// angle, the upwind scheme smears a thin streak of error; this follows the
// streamlines through the largest residuals instead, and integrates r along them.
func (c *check) streak(u Function) (worst float64, node int) {
	g := c.grid
	for _, seed := range c.streakSeeds() {
		x, y := g.at.XY(seed)
		path := g.streamline(x, y, min(g.axes[0].Weights[g.position(seed, 0)]/g.domain[0].Len(), g.axes[1].Weights[g.position(seed, 1)]/g.domain[1].Len())/4)
		if len(path.times) == 0 {
			continue
		}
		op, err := g.operatorAt(path.at)
		if err != nil {
			continue
		}
		r := make([]float64, len(path.times))
		op.apply(r, u.Eval(path.at, trial.Laplacians))
		damping := g.eps * c.curvature(seed) / 2 // halved, since a streak widens as it fades
		// Samples of the other sign count threefold and one sample is not enough,
		// since the steps are too long for a residual that oscillates along the path.
		var gathered, single [2]float64
		for i, dt := range path.times {
			decay := math.Exp(-dt * (max(op.weights.U[i], 0) + damping))
			for k, sign := range [2]float64{-1, 1} {
				gain := (2*sign*r[i] - math.Abs(r[i])) * dt * decay
				if gathered[k], single[k] = gathered[k]*decay+gain, max(single[k]*decay, gain); gathered[k] < 0 {
					gathered[k], single[k] = 0, 0
				}
				if gathered[k]-single[k] > worst {
					worst, node = gathered[k]-single[k], seed
				}
			}
		}
	}
	return worst, node
}

// curvature returns −Δr/r at a node, by differences, if that is positive.
func (c *check) curvature(node int) float64 {
	g, r, sum := c.grid, c.residual, 0.0
	for k, axis := range g.axes {
		i, stride := g.position(node, k), g.stride(k)
		if 1 < i && i < len(axis.Nodes)-2 {
			sum += ((r[node]-r[node-stride])/(axis.Nodes[i]-axis.Nodes[i-1]) + (r[node]-r[node+stride])/(axis.Nodes[i+1]-axis.Nodes[i])) / axis.Weights[i]
		}
	}
	return max(sum/r[node], 0)
}

// streakSeeds returns the nodes of the largest residual in a few parts of the
// domain, among those where the scheme's own diffusion exceeds ε.
func (c *check) streakSeeds() []int {
	const parts, seeds = 6, 12
	g := c.grid
	if g.dim() == 1 {
		return nil
	}
	discs, ny := g.excluded(), g.stride(0)
	type seed struct {
		node int
		rate float64
	}
	var best [parts * parts]seed
	for p, r := range c.residual {
		bx, by := math.Abs(g.op.weights.Grad[0][p]), math.Abs(g.op.weights.Grad[1][p])
		if (g.axes[0].Weights[p/ny]*by+g.axes[1].Weights[p%ny]*bx)*bx*by <= 2*g.eps*(bx*bx+by*by) || g.weights[p] == 0 {
			continue
		}
		x, y := g.at.XY(p)
		part := int((g.domain[0].Ref(x)+1)/2.001*parts)*parts + int((g.domain[1].Ref(y)+1)/2.001*parts)
		if rate := math.Abs(r) / (bx + by); rate > best[part].rate && g.inBulk(x, y) && !inDiscs(discs, g.at, p) {
			best[part].node, best[part].rate = p, rate
		}
	}
	slices.SortStableFunc(best[:], func(a, b seed) int { return cmp.Compare(b.rate, a.rate) })
	var nodes []int
	for _, b := range best[:seeds] {
		if b.rate > 0 {
			nodes = append(nodes, b.node)
		}
	}
	return nodes
}

// inBulk reports whether a point lies in the domain, clear of its boundary layers and jumps.
func (s *survey) inBulk(x, y float64) bool {
	for side, w := range s.walls {
		if w.kind != "" && math.Abs([2]float64{x, y}[side/2]-w.At) < max(4*w.Thick, streamStep*s.domain[side/2].Len()) {
			return false
		}
	}
	return s.domain.Contains(x, y) && s.importance(x, y) >= 1
}

// streamStep is the step along a streamline, relative to the domain.
const streamStep = 1.0 / 128

// path is a streamline's points, downstream, with the time spent at each.
type path struct {
	at    mesh.Points
	times []float64
}

// streamline follows the flow both ways from a point, with steps that grow from
// first, since the residual there may be a short patch.
func (s *survey) streamline(startX, startY, first float64) path {
	const maxSteps = 2 / streamStep // each way; a closed streamline never ends
	var xs, ys, times []float64
	for _, direction := range []float64{-1, 1} {
		x, y, length := startX, startY, min(first, streamStep)
		for step := 0; step < maxSteps; step++ {
			dt := length / math.Hypot(s.b[0].at(x, y)/s.domain[0].Len(), s.b[1].at(x, y)/s.domain[1].Len())
			length = min(1.15*length, streamStep)
			if direction > 0 || step > 0 {
				xs, ys, times = append(xs, x), append(ys, y), append(times, dt)
			}
			if x, y = s.drift(x, y, direction*dt); !s.inBulk(x, y) {
				break
			}
		}
		if direction < 0 {
			slices.Reverse(xs)
			slices.Reverse(ys)
			slices.Reverse(times)
		}
	}
	return path{mesh.Scatter(xs, ys), times}
}

// drift moves a point with the flow for a time, by the midpoint rule.
func (eq *equation) drift(x, y, dt float64) (float64, float64) {
	bx, by := eq.b[0].at(x, y), eq.b[1].at(x, y)
	if midX, midY := x+bx*dt/2, y+by*dt/2; eq.domain.Contains(midX, midY) {
		bx, by = eq.b[0].at(midX, midY), eq.b[1].at(midX, midY)
	}
	return x + bx*dt, y + by*dt
}
