package study

import (
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// ParseCut reads the ends of a line: "X0,Y0,X1,Y1", or "X0,X1" in one dimension, with any brackets.
func ParseCut(text string) (ends []float64, err error) {
	for _, item := range formula.SplitList(strings.NewReplacer("[", "", "]", "").Replace(text)) {
		v, err := formula.Constant(item)
		if err != nil {
			return nil, cutError(err.Error())
		}
		ends = append(ends, v)
	}
	return ends, nil
}

func cutError(cause string) error { return &vpinn.InputError{Key: "--cut", Cause: cause} }

// checkCut refuses ends that are not two different points of a domain's box.
func checkCut(ends []float64, p *vpinn.Problem) error {
	box := p.Domain
	if p.Shape != nil {
		box = p.Shape.Bounds()
	}
	switch dim := len(box); {
	case ends == nil:
	case len(ends) != 2*dim:
		example := "X0,Y0,X1,Y1"
		if dim == 1 {
			example = "X0,X1"
		}
		return cutError("give the two ends of a line, as " + example)
	case slices.Equal(ends[:dim], ends[dim:]):
		return cutError("its ends are the same point")
	case !box.Contains(ends[:dim]...) || !box.Contains(ends[dim:]...):
		return cutError("an end lies outside the domain")
	}
	return nil
}

// line is a straight cut through the domain, at the end of the time if there is one.
type line struct{ from, to mesh.Point }

// at returns the point at a share of the way along the line.
func (l line) at(share float64) mesh.Point { return l.from.Plus(l.to.Minus(l.from).Times(share)) }

// line returns the cut that was given, or else one across the reference's first layer, or else the middle line along x.
func (m *measurer) line(model *vpinn.Model) (l line) {
	box := model.Domain
	if model.IsUnsteady() {
		box = box[:len(box)-1]
	}
	if m.cut != nil {
		copy(l.from[:], m.cut[:len(box)])
		copy(l.to[:], m.cut[len(box):])
		return l
	}
	axis := 0
	switch r := m.reference; {
	case r == nil || len(box) == 1:
	case len(r.Layers) > 0:
		axis = r.Layers[0].Axis
	case r.Crossings != nil:
		if crossings := r.Crossings(); len(crossings) > 0 {
			return across(crossings[0], r.Model)
		}
	}
	copy(l.from[:], box.Mid())
	l.to = l.from
	l.from[axis], l.to[axis] = box[axis].Min, box[axis].Max
	return l
}

// across returns a short line through a layer, which ends on the boundary if that lies there.
func across(c vpinn.Crossing, m *vpinn.Model) line {
	const reach = 0.15 // of the shortest side, each way
	step := c.Normal.Times(reach * min(m.Domain[0].Len(), m.Domain[1].Len()))
	if c.Kind == "boundary" {
		return line{c.At, c.At.Plus(step)}
	}
	return line{c.At.Minus(step), c.At.Plus(step)}
}
