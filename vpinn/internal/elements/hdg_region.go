package elements

import "github.com/hpvpinn/hpvpinn/mesh"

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

// thinnestInset bounds the margin and the inset of a very thin cell, as a share of it.
const thinnestInset = 1.0 / 64

// margin returns the distance, a few floats, at which data has its limit from one side of a line.
func (r region) margin(axis int) float64 {
	if axis >= len(r.cell.Box) {
		return 0
	}
	return min(2*r.cell.Spacing[axis], thinnestInset*r.cell.Box[axis].Len())
}

// inset returns the distance from a cell's side at which data is surely that of the cell. A map
// rounds its points, so that a break in the data, or the domain's end, is not at one parameter.
func (r region) inset(axis int) float64 {
	if r.cell.Map == (mesh.Identity{}) {
		return r.margin(axis)
	}
	return min(2*fewestFloats*r.cell.Spacing[axis], thinnestInset*r.cell.Box[axis].Len())
}

// inner returns the region's extent on an axis, less the insets.
func (r region) inner(axis int) mesh.Interval {
	inset := min(r.inset(axis), r.box[axis].Len()/4)
	return mesh.Interval{Min: r.box[axis].Min + inset, Max: r.box[axis].Max - inset}
}

func (r region) lengths() [2]float64 { return [2]float64{r.box[0].Len(), r.box[1].Len()} }

// moved returns a point moved along an axis, as far as the inner extent allows.
func (r region) moved(at mesh.Point, axis int, by float64) mesh.Point {
	inner := r.inner(axis)
	at[axis] = min(max(at[axis]+by, inner.Min), inner.Max)
	return at
}

// point returns the place of the patch's parameters.
func (r region) point(s mesh.Point) (x, y float64) {
	p, _ := r.cell.Map.At(s)
	return p[0], p[1]
}

// ref returns the region's own coordinates, in [−1, 1], of the patch's parameters. That on an axis without a length is 0.
func (r region) ref(s mesh.Point) (xi mesh.Point) {
	for k, iv := range r.box {
		if iv.Len() > 0 {
			xi[k] = iv.Ref(s[k])
		}
	}
	return xi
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

// isOnSide reports whether the region is a stretch of a side of a plane cell.
func (r region) isOnSide() bool {
	return len(r.cell.Box) == 2 && (r.box[0].Len() == 0 || r.box[1].Len() == 0)
}
