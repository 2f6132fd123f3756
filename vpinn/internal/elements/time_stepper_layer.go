package elements

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/stepsize"
)

// No polynomial is near u just after a jump in the initial data or a switch of the boundary data. If the steps from
// such an instant shrink without end, the stepper begins again with an initial layer, which the estimate leaves out.

// markInstant notes an instant at which the data may have been switched, with the mesh to go back to.
func (m *stepper) markInstant(t float64, cells *partition) {
	m.layer = stepsize.NewInitialLayer(t, m.time().Len())
	m.hasLayer = false
	m.layerMesh = cells
}

// needsLayer reports whether the steps from a time have shrunk too far, and the data may have been switched then.
func (m *stepper) needsLayer(from float64) bool {
	s := m.solver
	if m.layer.Start != from && !s.UsesT && !s.HasChoices() {
		return false
	}
	return m.length < m.nearlyShortest() || m.layer.IsNeeded(m.length, s.mesh.Nodes()-m.layerMesh.Nodes())
}

// beginLayer starts again from a time, with an initial layer.
func (m *stepper) beginLayer(from float64) {
	if m.layer.Start != from { // a switch that was not announced
		m.markInstant(from, m.solver.mesh)
	}
	m.hasLayer = true
	m.solver.mesh = m.layerMesh.clone()
	m.length = m.layer.FirstStep()
}

// isInLayer reports whether a window lies in an initial layer.
func (m *stepper) isInLayer(window mesh.Interval) bool {
	return m.hasLayer && window.Max <= m.layer.End()
}

// isLeftOut reports whether the estimate leaves a window out. The last one always counts.
func (m *stepper) isLeftOut(window mesh.Interval) bool {
	return m.isInLayer(window) && window.Max < m.time().Max
}

// timeError returns that of a step, as far as it is felt after an initial layer and outside the discs of a state.
func (m *stepper) timeError(st *step, at *state) float64 {
	err := st.timeError(at.singularities)
	if m.hasLayer {
		err *= m.layer.TimeWeight(st.window.Max)
	}
	return err
}

// spaceWeight returns the share of an element's error in a window that is felt after an initial layer.
func (m *stepper) spaceWeight(window mesh.Interval, e *element) float64 {
	if !m.hasLayer {
		return 1
	}
	h := e.cell.Lengths()
	return m.layer.SpaceWeight(window.Max, min(h[0]*h[0]/e.diffusion[0], h[1]*h[1]/e.diffusion[1]))
}
