package elements

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// grid is the Gauss points of a region, with the second axis running fastest.
type grid struct {
	region
	bases     [2]*basis
	nodes     [2][]float64 // parameters
	x         [2][]float64
	weights   []float64       // of the rule, times the Jacobian of the cell and the Volume
	gradients [2][2][]float64 // of the cell's coordinates ξ, by axis and component
}

func (p *problem) newGrid(r region, bases [2]*basis, s *scratch) *grid {
	g := s.grid()
	g.region, g.bases, g.nodes = r, bases, r.nodes(bases, s)
	n := len(g.nodes[0]) * len(g.nodes[1])
	s.samples = mesh.NewSamples(n, s.space(6*n))
	r.cell.OnGrid(g.nodes, &s.samples)
	g.x, g.weights = s.samples.X, s.space(n)
	g.gradients = s.samples.D // the map's Jacobian, which is inverted in place
	d00, d01, d10, d11 := g.gradients[0][0], g.gradients[0][1], g.gradients[1][0], g.gradients[1][1]
	at := 0
	for _, w0 := range bases[0].Weights {
		for _, w1 := range bases[1].Weights {
			det := d00[at]*d11[at] - d01[at]*d10[at]
			inverse := 1 / det
			g.weights[at] = w0 * w1 * det
			d00[at], d01[at], d10[at], d11[at] = d11[at]*inverse, -d01[at]*inverse, -d10[at]*inverse, d00[at]*inverse
			at++
		}
	}
	if p.Symmetry != law.Planar {
		for i, x := range g.x[0] {
			g.weights[i] *= p.Volume(x)
		}
	}
	return g
}

// missingWeight returns the factor by which a grid's weights exceed the true measure. The
// missing axis of an interval has a one-point rule on [−1, 1], with the weight 2.
func (p *problem) missingWeight() float64 { return float64(3 - p.Dim()) }

func (g *grid) xy(i int) (x, y float64) { return g.x[0][i], g.x[1][i] }

func (g *grid) view(values []float64) matrix {
	return kernel.View(len(g.nodes[0]), len(g.nodes[1]), values)
}

// slope returns the derivative of sampled values along one of the region's own coordinates.
func (g *grid) slope(values []float64, axis int, s *scratch) []float64 {
	out := s.space(len(values))
	if axis == 0 {
		kernel.Mul(g.view(out), g.bases[0].slopes, g.view(values))
	} else {
		kernel.MulT(g.view(out), g.view(values), g.bases[1].slopes)
	}
	return out
}

// contravariant returns v·∇ξₖ for each axis, from the components of v, of which nil is zero.
func (g *grid) contravariant(v [2][]float64, s *scratch) (along [2][]float64) {
	for k := range g.cell.Box {
		along[k] = s.vector(len(g.weights))
		for component, values := range v {
			addProduct(along[k], values, g.gradients[k][component])
		}
	}
	return along
}

// moveToGaussPoints moves samples from the nodes as float64 holds them to the true Gauss points,
// to first order. In a cell 1e-12 thick the two differ by 1e-4 of the cell.
func (g *grid) moveToGaussPoints(s *scratch, fields ...[]float64) {
	const negligible = 1e-14 // of the cell
	const passes = 3         // the first takes its slopes from the samples that it corrects
	for k, b := range g.bases {
		iv := g.box[k]
		if len(b.Nodes) == 1 || iv.Spacing() < negligible*iv.Len() {
			continue
		}
		var shifts []float64
		for _, values := range fields {
			if isConstant(values) {
				continue
			}
			if shifts == nil {
				shifts = g.shifts(k, s)
			}
			sampled := s.clone(values)
			for range passes {
				for p, slope := range g.slope(values, k, s) {
					values[p] = sampled[p] - shifts[p]*slope
				}
			}
		}
	}
}

// shifts returns how far each point lies from its Gauss point along an axis, in ξ.
func (g *grid) shifts(axis int, s *scratch) []float64 {
	own := s.space(len(g.nodes[axis]))
	for i, node := range g.nodes[axis] {
		own[i] = g.box[axis].Ref(node) - g.bases[axis].Nodes[i]
	}
	all := g.view(s.space(len(g.weights)))
	for i := range all.Rows {
		if axis == 0 {
			num.Fill(all.Row(i), own[i])
		} else {
			copy(all.Row(i), own)
		}
	}
	return all.Data
}
