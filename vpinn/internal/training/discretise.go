package training

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// surplusPoints is the number of Gauss points beyond that of the tests. An error that the tests
// cannot see has a degree above theirs, and the rule must be exact for their product with it.
const surplusPoints = 2

// discretise chooses the mesh, the quadrature and the tests for a space, as far as the plan leaves them open.
func (p *Plan) discretise(found *survey.Survey, space *trial.Framed) (d forms.Discretisation, err error) {
	dim := len(found.Eq.Domain)
	if p.Rows.Points > 0 {
		const batchPerAxis = 10 // random points are evaluated in batches about as large as a cell with so many
		return d, p.checkMemory(dim, 0, batchPerAxis, 0, space.Params())
	}
	d.Quad, d.Tests = p.orders(dim)
	rowsPerAxis := float64(cmp.Or(d.Tests, d.Quad)) // of one cell
	perAxis := cellsPerAxis(space.Params(), dim, rowsPerAxis)
	if p.ignoresSpace {
		perAxis = survey.BaseCells
	}
	adaptive, isAdaptive := space.Inner.(trial.Adaptive)
	patches := found.Eq.Atlas.Patches
	var boxes mesh.Mesh // in each patch
	switch {
	case p.Cells > 0:
		boxes = uniformMesh(patches[0].Box, p.Cells)
	case !found.Eq.Atlas.IsBox():
		d.Cells = found.FinerCells(int(math.Ceil(perAxis * perAxis)))
	case p.ignoresSpace:
		boxes, err = found.DataMesh(0, &trial.Frame{})
	case isAdaptive:
		boxes = meshFollowing(adaptive, dim, rowsPerAxis)
	default:
		boxes, err = found.DataMesh(int(math.Ceil(perAxis)), &space.Frame)
	}
	if err != nil {
		return d, err
	}
	count := float64(len(d.Cells)) + float64(len(boxes))*float64(len(patches))
	if err := p.checkMemory(dim, count, d.Quad, d.Tests, space.Params()); err != nil {
		return d, err
	}
	for _, patch := range patches {
		d.Cells = append(d.Cells, patch.Cells(boxes)...)
	}
	return d, nil
}

// cellsPerAxis returns the size of an even mesh that has enough rows to determine so many parameters.
func cellsPerAxis(params, dim int, rowsPerAxis float64) float64 {
	const rowsPerParam, most = 3, 200
	return min(math.Pow(rowsPerParam*float64(params), 1/float64(dim))/rowsPerAxis, most)
}

func uniformMesh(box mesh.Box, perAxis int) mesh.Mesh {
	axes := make([]mesh.Edges, len(box))
	for k, span := range box {
		axes[k] = mesh.Uniform(span, perAxis)
	}
	return mesh.Tensor(axes...)
}

// meshFollowing returns the mesh that follows the functions of an adaptive space.
func meshFollowing(space trial.Adaptive, dim int, rowsPerAxis float64) mesh.Mesh {
	rowsPerFunction := 1.5 // on each axis
	if dim == 1 {
		rowsPerFunction = 3
	}
	axes := make([]mesh.Edges, dim)
	for k := range axes {
		axes[k] = space.Edges(k, rowsPerAxis/rowsPerFunction)
	}
	return mesh.Tensor(axes...)
}

// orders returns the Gauss points and the tests per cell and axis. The strong form has no tests.
func (p *Plan) orders(dim int) (quad, tests int) {
	const (
		onALine   = 10
		inAPlane  = 5
		ifNoRaise = 6 // in a plane, where refinement cannot add tests later
	)
	switch {
	case p.Tests > 0:
		tests = p.Tests
	case p.Quad > 0:
		tests = max(1, p.Quad-surplusPoints)
	case dim == 1:
		tests = onALine
	case p.ignoresSpace:
		tests = ifNoRaise
	default:
		tests = inAPlane
	}
	switch {
	case p.isWeak():
		return cmp.Or(p.Quad, tests+surplusPoints), tests
	case p.ignoresSpace: // the points of the weak form, so that the two compare
		return cmp.Or(p.Quad, tests+surplusPoints), 0
	}
	return cmp.Or(p.Quad, tests+1), 0
}
