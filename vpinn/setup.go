package vpinn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Thresholds of survey.resolve. A space that follows the data needs it well
// resolved; a network only needs to be told where it is steep. A frozen mesh must do for both.
const (
	fineData     = 1e-3
	coarseData   = 5e-2
	frozenData   = 5e-3
	maxDataCells = 800
)

// maxAdaptiveParams limits a space that grows: its solve then takes a few seconds.
const maxAdaptiveParams = 6400

// train builds a design's space and trains it. Unless insist is set, it gives
// trial.ErrTooLarge for a space that cannot follow the data within its limit.
func (r *run) train(design trial.Design, insist bool) error {
	thinnest := math.Inf(1)
	if holder, ok := design.(trial.LayerHolder); ok && !r.Frozen {
		thinnest = holder.ThinnestLayer(r.dim())
	}
	mode := r.BC
	if mode == AutoBC && r.Penalty > 0 {
		mode = Penalty
	}
	sides, err := r.fixedSides(mode, thinnest)
	if err != nil {
		return err
	}
	frame := r.frame(sides, r.FactorWidths)
	if r.Unscaled {
		frame.Offset, frame.Scale = 0, 1
	}
	for threshold := fineData; ; threshold *= 8 {
		site, err := r.site(&frame, threshold)
		if err != nil {
			return err
		}
		space, theta, err := design.Build(site)
		switch {
		case err == nil:
			return r.adapt(&Model{Domain: r.domain, Design: design.String(), Space: &trial.Framed{Frame: frame, Inner: space}, Theta: theta}, site)
		case !insist && (errors.Is(err, trial.ErrNoFront) || threshold > fineData):
			return err
		case !errors.Is(err, trial.ErrTooLarge) || threshold > 1e3:
			return inputErrorf("trial", "%v", err)
		}
	}
}

// resume goes on from Settings.Init, with the boundary values and layers of this problem.
func (r *run) resume() error {
	old := r.Init.Space
	var sides []mesh.Side
	for _, side := range old.Sides {
		if obstacle := r.obstacle(side.Side, sides); obstacle != "" {
			return inputErrorf("init", "the model has its boundary values built in, which cannot be done here because %s", obstacle)
		}
		sides = append(sides, side.Side)
	}
	if has := treatment(&old.Frame); r.BC == Hard && has != "hard" || r.BC == Penalty && has != "penalty" || r.Penalty > 0 && has == "hard" {
		return inputErrorf("bc", "the model given to init has bc %s; leave bc and penalty out", has)
	}
	frame := r.frame(sides, r.FactorWidths)
	frame.Offset, frame.Scale = old.Offset, old.Scale
	site, err := r.site(&frame, fineData)
	if err != nil {
		return err
	}
	m := &Model{Domain: r.domain, Design: r.Init.Design, Space: &trial.Framed{Frame: frame, Inner: old.Inner}, Theta: r.Init.Theta, TauTheta: r.Init.TauTheta}
	if adaptive, ok := old.Inner.(trial.Adaptive); ok {
		m.Space.Inner = adaptive.Moved(site)
	}
	return r.adapt(m, site)
}

// discretise chooses the mesh, quadrature and tests for a space, as far as the settings leave them open.
func (r *run) discretise(space *trial.Framed) (discretisation, error) {
	weak, isWeak := r.Form.(Weak)
	if strong, _ := r.Form.(Strong); strong.Points > 0 {
		return discretisation{}, r.checkMemory(r.dim(), 0, 10, 0, space.Params())
	}
	adaptive, isAdaptive := space.Inner.(trial.Adaptive)
	isAdaptive = isAdaptive && !r.Frozen

	// An error that the tests cannot see has a degree above theirs, and the rule
	// must be exact for their product with it.
	const surplus = 2
	tests := 5
	if r.Frozen {
		tests = 6
	}
	if r.dim() == 1 {
		tests = 10
	}
	if r.Quad > 0 {
		tests = max(1, r.Quad-surplus)
	}
	tests = cmp.Or(weak.Tests, tests)
	d := discretisation{quad: cmp.Or(r.Quad, tests+surplus), tests: tests}
	rowsPerAxis := tests
	if !isWeak {
		if !r.Frozen {
			d.quad = cmp.Or(r.Quad, tests+1)
		}
		d.tests, rowsPerAxis = 0, d.quad
	}

	var err error
	axes := make([]mesh.Edges, r.dim())
	switch {
	case r.Cells > 0:
		for k, span := range r.domain {
			axes[k] = mesh.Uniform(span, r.Cells)
		}
		d.cells = mesh.Tensor(axes...)
	case isAdaptive:
		oversampling := 1.5
		if r.dim() == 1 {
			oversampling = 3
		}
		for k := range axes {
			axes[k] = adaptive.Edges(k, float64(rowsPerAxis)/oversampling)
		}
		d.cells = mesh.Tensor(axes...)
	case r.Frozen:
		d.cells, err = r.dataMesh(baseCells, noSide)
	default:
		const rowsPerParam = 3
		base := math.Pow(rowsPerParam*float64(space.Params()), 1/float64(r.dim())) / float64(rowsPerAxis)
		d.cells, err = r.dataMesh(max(baseCells, int(math.Ceil(min(base, 200)))), builtIn(&space.Frame))
	}
	return d, cmp.Or(err, r.checkMemory(r.dim(), float64(len(d.cells)), d.quad, d.tests, space.Params()))
}

// dataMesh returns a mesh that is graded into the layers, resolves the data, and
// follows the singular points and their wakes.
func (r *run) dataMesh(base int, builtIn func(mesh.Side) bool) (mesh.Mesh, error) {
	threshold := coarseData
	if r.dim() == 1 {
		threshold = fineData
	} else if r.Frozen {
		threshold = frozenData
	}
	data, err := r.resolve(r.layerMesh(base, builtIn), threshold, maxDataCells, r.Threads)
	cells := towardFronts(data.cells, r.singularFronts(), 1, len(data.cells)+200)
	return towardFronts(cells, slices.Concat(r.wakes, r.kinkWakes), 6, len(cells)+400), err
}
