package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// discretise chooses the mesh, quadrature and tests for a space, as far as the settings leave them open.
func (r *run) discretise(space *trial.Framed) (d forms.Discretisation, err error) {
	s, domain := r.settings, r.survey.Eq.Domain
	if s.strong().Points > 0 {
		return d, s.checkMemory(len(domain), 0, 10, 0, space.Params())
	}
	d.Quad, d.Tests = s.orders(len(domain))
	rowsPerAxis := float64(cmp.Or(d.Tests, d.Quad))
	adaptive, isAdaptive := space.Inner.(trial.Adaptive)
	const rowsPerParam, mostCells = 3, 200 // the latter per axis
	perAxis := min(math.Pow(rowsPerParam*float64(space.Params()), 1/float64(len(domain)))/rowsPerAxis, mostCells)
	if s.Frozen { // whatever the space
		perAxis = survey.BaseCells
	}
	var boxes mesh.Mesh // in each patch
	axes, patches := make([]mesh.Edges, len(domain)), r.survey.Eq.Atlas.Patches
	switch {
	case s.Cells > 0:
		for k, span := range patches[0].Box {
			axes[k] = mesh.Uniform(span, s.Cells)
		}
		boxes = mesh.Tensor(axes...)
	case !r.survey.Eq.Atlas.IsBox():
		d.Cells = r.survey.FinerCells(int(math.Ceil(perAxis * perAxis)))
	case s.Frozen:
		boxes, err = r.survey.DataMesh(0, &trial.Frame{})
	case isAdaptive:
		oversampling := 1.5
		if len(domain) == 1 {
			oversampling = 3
		}
		for k := range axes {
			axes[k] = adaptive.Edges(k, rowsPerAxis/oversampling)
		}
		boxes = mesh.Tensor(axes...)
	default:
		boxes, err = r.survey.DataMesh(int(math.Ceil(perAxis)), &space.Frame)
	}
	count := float64(len(d.Cells)) + float64(len(boxes))*float64(len(patches))
	if err = cmp.Or(err, s.checkMemory(len(domain), count, d.Quad, d.Tests, space.Params())); err != nil {
		return d, err
	}
	for _, patch := range patches {
		d.Cells = append(d.Cells, patch.Cells(boxes)...)
	}
	return d, nil
}

// orders returns the Gauss points and the tests per cell and axis. The strong form has no tests.
func (s *Settings) orders(dim int) (quad, tests int) {
	// An error that the tests cannot see has a degree above theirs, and the rule
	// must be exact for their product with it.
	const surplus = 2
	switch {
	case s.Quad > 0:
		tests = max(1, s.Quad-surplus)
	case dim == 1:
		tests = 10
	case s.Frozen: // which cannot raise them later
		tests = 6
	default:
		tests = 5
	}
	weak, isWeak := s.Form.(Weak)
	switch tests = cmp.Or(weak.Tests, tests); {
	case isWeak:
		return cmp.Or(s.Quad, tests+surplus), tests
	case s.Frozen: // the points of the weak form, so that the two compare
		return cmp.Or(s.Quad, tests+surplus), 0
	}
	return cmp.Or(s.Quad, tests+1), 0
}

// finerMesh returns a discretisation that sees what a state's misses, or nil.
// A cell is missing something if the residual at the check's points is large and
// far above the norm of its rows. If few are, they are split (h); if many, all cells
// get more tests and points (p).
func (r *run) finerMesh(st *state, rowNorms []float64) *forms.Discretisation {
	const (
		unseen   = 4 // ratio of the checked to the trained residual
		maxTests = 8
	)
	s, cells, dim := r.settings, st.mesh.Cells, r.survey.Eq.Dim()
	checked := make([]float64, len(cells))
	total := 0.0
	for i, residual := range st.check.CellResiduals(cells) {
		if checked[i] = residual.RMS; residual.Mismatch > unseen*math.Sqrt(st.loss) { // no boundary row can have seen it
			checked[i] = max(checked[i], residual.Mismatch)
		}
		total += checked[i] * checked[i]
	}
	var missing []int
	missed := 0.0
	for i, rms := range checked {
		if rms > unseen*rowNorms[i] && rms*rms > total/float64(len(checked)) {
			missing, missed = append(missing, i), missed+rms*rms
		}
	}
	if !(missed > total/2) {
		return nil
	}
	next := st.mesh
	switch {
	case len(missing) > len(cells)/5 && s.Quad == 0 && s.weak().Tests == 0 && next.Quad < maxTests*(3-dim)+2:
		if next.Quad++; next.Tests > 0 {
			next.Tests++
		}
	case s.Cells == 0:
		slices.SortFunc(missing, func(a, b int) int { return cmp.Compare(checked[b], checked[a]) })
		missing = missing[:min(len(missing), len(cells)/8+1)]
		next.Cells = nil
		for i, cell := range cells {
			next.Cells = append(next.Cells, cell.Cells(mesh.Mesh{cell.Box}.Split(func(int) (axes []int) {
				for k, iv := range cell.Box {
					if slices.Contains(missing, i) && iv.Len() > equation.ThinnestLayer*cell.Spacing[k] {
						axes = append(axes, k)
					}
				}
				return axes
			}))...)
		}
	default:
		return nil
	}
	if s.checkMemory(dim, float64(len(next.Cells)), next.Quad, next.Tests, len(st.model.Theta)) != nil {
		return nil
	}
	return &next
}
