package elements

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// region is a part of a cell on which data is sampled: all of it, or a segment of
// one side, which has no length on one axis.
type region struct {
	cell mesh.Cell
	box  [2]mesh.Interval // of the patch's parameters
}

func wholeOf(cell mesh.Cell) region {
	r := region{cell: cell}
	copy(r.box[:], cell.Box)
	return r
}

// margin returns the distance, a few floats, at which data has its limit from one side of a line.
func (r region) margin(axis int) float64 {
	if axis >= len(r.cell.Box) {
		return 0
	}
	return min(2*r.cell.Spacing[axis], r.cell.Box[axis].Len()/64)
}

// inset returns the distance from a cell's side at which data is surely that of the cell. A map
// rounds its points, so that a break in the data, or the domain's end, is not at one parameter.
func (r region) inset(axis int) float64 {
	if r.cell.Map == (mesh.Identity{}) {
		return r.margin(axis)
	}
	return min(2*fewestFloats*r.cell.Spacing[axis], r.cell.Box[axis].Len()/64)
}

// inner returns the region's extent on an axis, less the insets.
func (r region) inner(axis int) mesh.Interval {
	inset := min(r.inset(axis), r.box[axis].Len()/4)
	return mesh.Interval{Min: r.box[axis].Min + inset, Max: r.box[axis].Max - inset}
}

// point returns the place of the patch's parameters.
func (r region) point(s mesh.Point) (x, y float64) {
	p, _ := r.cell.Map.At(s)
	return p[0], p[1]
}

// nodes returns the parameters of its Gauss points on each axis.
func (r region) nodes(bases [2]*basis, s *scratch) (nodes [2][]float64) {
	for k, b := range bases {
		nodes[k] = s.space(len(b.Nodes))
		for i, t := range b.Nodes {
			nodes[k][i] = r.box[k].At(t)
		}
	}
	return nodes
}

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
	d := &s.samples.D
	g.x, g.weights, g.gradients = s.samples.X, s.space(n), *d
	d00, d01, d10, d11, at := d[0][0], d[0][1], d[1][0], d[1][1], 0
	for _, w0 := range bases[0].Weights {
		for _, w1 := range bases[1].Weights {
			det := d00[at]*d11[at] - d01[at]*d10[at]
			inverse := 1 / det
			g.weights[at] = w0 * w1 * det
			d00[at], d01[at], d10[at], d11[at] = d11[at]*inverse, -d01[at]*inverse, -d10[at]*inverse, d00[at]*inverse
			at++
		}
	}
	for i := 0; p.Symmetry != law.Planar && i < n; i++ {
		g.weights[i] *= p.Volume(g.x[0][i])
	}
	return g
}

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

// addProduct adds a·b to dst, point by point. A nil a is zero.
func addProduct(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] += v * b[i]
	}
}

// unround moves samples from the nodes as float64 holds them to the true Gauss points,
// to first order. In a cell 1e-12 thick the two differ by 1e-4 of the cell.
func (g *grid) unround(s *scratch, fields ...[]float64) {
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

func isConstant(values []float64) bool {
	for _, v := range values {
		if v != values[0] {
			return false
		}
	}
	return true
}

// isOnSide reports whether the region is a stretch of a side of a plane cell.
func (r region) isOnSide() bool {
	return len(r.cell.Box) == 2 && (r.box[0].Len() == 0 || r.box[1].Len() == 0)
}
