package training

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
)

// refine carries out the marks that follow a stage. It returns the reason to stop, or "" to go on.
func (t *trainer) refine(m marks, st *stage) (stop string) {
	f := t.now.function
	switch {
	case m.mesh != nil:
		t.now.mesh = *m.mesh
	case m.frame != nil:
		t.replace(f.inSpace(*m.frame, f.Space.Inner, f.Theta))
	case m.grow:
		return t.grow(st)
	case m.enrich != nil:
		return t.enrich(*m.enrich)
	}
	return m.stop
}

// replace goes on in another space, to which the optimiser's damping does not carry over.
func (t *trainer) replace(f *Function) {
	t.now.function = f
	t.damping = 0
}

// grow gives the space more parameters, and keeps the function.
func (t *trainer) grow(st *stage) (stop string) {
	const leastSteps = 3 // that the budget must allow in the larger space
	f := t.now.function
	inner, theta := f.Space.Inner.(trial.Growing).Grown(f.Theta)
	if inner == nil || len(theta) > maxGrownParams {
		return stopSize
	}
	t.replace(f.inSpace(f.Space.Frame, inner, theta))
	if !t.budget.affords(leastSteps * t.stepWork(&t.now)) {
		return st.stop()
	}
	return ""
}

// enrich refines an adaptive space, and lays its mesh anew. The next solve is linear, so it starts from zero.
func (t *trainer) enrich(goal trial.Goal) (stop string) {
	f := t.now.function
	inner := f.Space.Inner.(trial.Adaptive).Refine(f.Theta, goal)
	if inner == nil {
		return stopSize
	}
	t.replace(f.inSpace(f.Space.Frame, inner, make([]float64, inner.Params())))
	finer, tooLarge := t.plan.discretise(t.survey, t.now.function.Space)
	if tooLarge != nil {
		return stopSize
	}
	t.now.mesh = finer
	if !t.budget.affords(t.stepWork(&t.now)) {
		return stopWork
	}
	return ""
}

// finerMesh returns a state's mesh as refined for the marked cells, or nil if the plan or the memory allows none.
// If many are marked, all cells get one more test and point (p-refinement). Otherwise the worst are split (h-refinement).
func (p *Plan) finerMesh(st *state, marked []int) *forms.Discretisation {
	const (
		manyOneIn  = 5 // of the cells
		splitOneIn = 8 // of the cells, at most
	)
	next, dim := st.mesh, len(st.function.Space.Domain)
	switch {
	case len(marked) == 0:
		return nil
	case len(marked) > len(next.Cells)/manyOneIn && p.mayRaiseOrder(next.Quad, dim):
		next.Quad++
		if next.Tests > 0 {
			next.Tests++
		}
	case !p.fixedCells:
		next.Cells = splitCells(next.Cells, marked[:min(len(marked), len(next.Cells)/splitOneIn+1)])
	default:
		return nil
	}
	if p.checkMemory(dim, float64(len(next.Cells)), next.Quad, next.Tests, len(st.function.Theta)) != nil {
		return nil
	}
	return &next
}

// mayRaiseOrder reports whether cells with so many Gauss points per axis may get more.
func (p *Plan) mayRaiseOrder(quad, dim int) bool {
	mostTests := 8
	if dim == 1 {
		mostTests = 16
	}
	return p.Quad == 0 && p.Tests == 0 && quad < mostTests+surplusPoints
}

// splitCells halves the marked cells on each axis on which float64 leaves room for that.
func splitCells(cells []mesh.Cell, marked []int) (finer []mesh.Cell) {
	for i, cell := range cells {
		var axes []int
		for k, span := range cell.Box {
			if slices.Contains(marked, i) && span.Len() > equation.ThinnestLayer*cell.Spacing[k] {
				axes = append(axes, k)
			}
		}
		parts := mesh.Mesh{cell.Box}.Split(func(int) []int { return axes })
		finer = append(finer, cell.Cells(parts)...)
	}
	return finer
}
