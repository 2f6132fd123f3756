package elements

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// marking says which cells of a state to refine.
type marking struct {
	cellTol float64
	order   []int // the elements, the worst first
	// threshold is the indicator above which a cell is marked. It follows the worst cell that can be refined.
	threshold float64
	// isLocal says that few cells are marked. The others above cellTol then get the degrees that they are sure to need.
	isLocal bool
}

// mark ranks the cells. It first clears the indicators that are no reason to refine.
func (s *Solver) mark(st *state, cellTol float64) *marking {
	m := &marking{cellTol: cellTol, order: make([]int, len(st.cells))}
	ofData := 0.0
	for i, c := range st.cells {
		m.order[i] = i
		in := &st.indicators[i]
		for k, stuck := range c.stuck {
			if stuck {
				in.error[k], in.dataError[k] = 0, 0
			}
		}
		ofData = max(ofData, in.worstOfData())
	}
	for i := range st.indicators { // an error below that of the data may be its effect, and goes once the data is resolved
		if in := &st.indicators[i]; in.worstOfU() < ofData {
			in.error = [2]float64{}
		}
	}
	slices.SortStableFunc(m.order, func(a, b int) int { return cmp.Compare(st.indicators[b].worst(), st.indicators[a].worst()) })
	return m
}

// setWorst sets the threshold, given the worst indicator that may yet be refined.
func (m *marking) setWorst(worst float64, indicators []indicator) {
	m.threshold = hp.Threshold(worst, m.cellTol)
	m.isLocal = indicators[m.order[hp.FewCells(len(m.order))]].worst() <= m.threshold
}

// includes reports whether anything is to be done for a cell.
func (m *marking) includes(in *indicator) bool {
	return in.worst() > m.threshold || m.isLocal && in.worst() > m.cellTol
}

// refine refines the marked cells, the worst first, as far as the budget goes. It reports whether it changed any.
func (s *Solver) refine(st *state, m *marking) (changed bool) {
	leaves, budget := s.mesh.Leaves(), s.budget()
	for _, i := range m.order {
		in := &st.indicators[i]
		if !changed {
			if !(in.worst() > m.cellTol) {
				break
			}
			m.setWorst(in.worst(), st.indicators)
		}
		if !m.includes(in) {
			break
		}
		s.limit = budget.exceeded()
		if s.limit != "" {
			break
		}
		if s.refineWithin(budget, st, i, leaves[i], m) {
			changed = true
		}
	}
	if s.limit != "" {
		return changed
	}
	s.gradeVertices(m.isLocal)
	if m.isLocal && changed && !s.Atlas.IsBox() {
		s.mesh.evenOutStrips()
	}
	return changed
}

// refineWithin refines element i of a state, which is at a node of the mesh, and keeps the budget up to date.
func (s *Solver) refineWithin(budget *budget, st *state, i, node int, m *marking) (changed bool) {
	in, whole := &st.indicators[i], s.mesh.cells[node]
	firstPart := s.mesh.Nodes()
	budget.add(whole, -1)
	if m.isLocal && s.raiseDegreesEarly(whole, in, m.cellTol) {
		changed = true
	}
	if in.worst() > m.threshold && s.refineCell(node, in, m, st.singularities) {
		changed = true
	}
	budget.add(s.mesh.cells[node], 1)
	for _, part := range s.mesh.cells[firstPart:] {
		if part != nil {
			s.lowerDegrees(part, &polynomial{whole.Box, st.elements[i].view(st.cellOf(st.u, i))}, m.cellTol)
			budget.add(part, 1)
		}
	}
	return changed
}
