package training

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// marker decides what to refine after a stage that has missed the tolerance. It changes nothing in the trainer.
type marker interface {
	mark(t *trainer, st *stage) marks
}

// marks says what to refine. One of its first five fields is set.
type marks struct {
	stop   string                // nothing, for this reason
	mesh   *forms.Discretisation // go on with this finer mesh
	frame  *trial.Frame          // or in this frame, which has fewer sides built in
	grow   bool                  // or let a trial.Growing space grow
	enrich *trial.Goal           // or refine a trial.Adaptive space toward this goal

	layers []survey.Layer // that the residual has shown
}

// meshMarker refines the mesh while that misses some of the residual. When it no longer does, a space that can grow grows.
type meshMarker struct {
	growth stallCounter // of the loss
}

// newMeshMarker gives up after two growths in a row that have not halved the loss.
func newMeshMarker() *meshMarker { return &meshMarker{growth: newStallCounter(0.5, 2, false)} }

func (m *meshMarker) mark(t *trainer, st *stage) marks {
	switch {
	case st.finer != nil:
		return marks{mesh: st.finer}
	case !t.canGrow():
		return marks{stop: st.stop()}
	}
	gained := m.growth.observe(t.now.loss)
	if !gained && t.plan.releasesSides {
		if frame := withoutFalseLayers(&t.now, t.survey); frame != nil {
			*m = *newMeshMarker()
			return marks{frame: frame}
		}
	}
	if m.growth.hasStalled() {
		return marks{stop: st.stop()}
	}
	return marks{grow: true}
}

// checkedResiduals returns the residual in each cell, as the points of a state's check see it.
func checkedResiduals(st *state) []float64 {
	checked := make([]float64, len(st.mesh.Cells))
	for i, residual := range st.check.CellResiduals(st.mesh.Cells) {
		checked[i] = residual.RMS
		if residual.Mismatch > unseenRatio*math.Sqrt(st.loss) { // of the boundary data, which no row can then have seen
			checked[i] = max(checked[i], residual.Mismatch)
		}
	}
	return checked
}

// unseenRatio is that of a checked residual to the trained one, above which the rows count as blind to it.
const unseenRatio = 4

// markCells returns the cells whose rows are blind to a residual that is above the average, the worst
// first. It returns none unless they hold over half the squared residual: otherwise more training gains more.
func markCells(checked, rowNorms []float64) []int {
	total := 0.0
	for _, residual := range checked {
		total += residual * residual
	}
	var marked []int
	unseen := 0.0
	for i, residual := range checked {
		if residual > unseenRatio*rowNorms[i] && residual*residual > total/float64(len(checked)) {
			marked = append(marked, i)
			unseen += residual * residual
		}
	}
	if !(unseen > total/2) {
		return nil
	}
	slices.SortFunc(marked, func(a, b int) int { return cmp.Compare(checked[b], checked[a]) })
	return marked
}

// withoutFalseLayers returns a state's frame without the built-in sides at which no layer has formed, or nil if
// there are none. Their factor forces on the space a false layer, δ times the slope of u high, which it cannot
// undo. Away from those sides the function stays the same, provided that every factor is that of a layer.
func withoutFalseLayers(st *state, found *survey.Survey) *trial.Frame {
	const lowest = 0.1 // height of a layer, in scales of u
	space := st.function.Space
	if slices.ContainsFunc(space.Sides, func(f trial.FixedSide) bool { return f.Rate == nil }) {
		return nil
	}
	frame := space.Frame
	frame.Sides = nil
	outer := trial.Member{Space: &trial.Framed{Frame: frame, Inner: space.Inner}, Theta: st.function.Theta} // u outside the layers
	for _, fixed := range space.Sides {
		at := found.Eq.SidePoints(fixed.Side, 2, st.check.Grid.Edges)
		along := at.Coord[(1-fixed.Side.Axis())%found.Eq.Dim()]
		for i, u := range outer.Eval(at, trial.Values).U {
			data, _, _ := fixed.Data.At(along[i])
			if !(math.Abs(u-data) < lowest*found.Scale) {
				frame.Sides = append(frame.Sides, fixed)
				break
			}
		}
	}
	if len(frame.Sides) == len(space.Sides) {
		return nil
	}
	return &frame
}

// enrichmentMarker sets the goal of an adaptive space's next refinement.
type enrichmentMarker struct {
	site     trial.Site   // with the layers that the residual has shown so far
	stall    stallCounter // of the relative error
	previous float64      // the relative error of the round before
}

// enrichmentGain is the factor by which a round of enrichment must lower the error to count as a gain.
const enrichmentGain = 0.7

func (t *trainer) newEnrichmentMarker(site trial.Site) *enrichmentMarker {
	const patience = 3
	if t.plan.fixedCells { // their rows can determine no more parameters than there are of them
		d := t.now.mesh
		rows := float64(len(d.Cells))*num.Power(cmp.Or(d.Tests, d.Quad), t.survey.Eq.Dim()) + float64(t.plan.Rows.Points)
		site.MaxParams = int(min(rows, float64(site.MaxParams)))
	}
	return &enrichmentMarker{site: site, stall: newStallCounter(enrichmentGain, patience, true), previous: math.Inf(1)}
}

func (m *enrichmentMarker) mark(t *trainer, _ *stage) marks {
	const fastGain = 10 // a round that lowers the error less may lack a layer altogether
	check := t.now.check
	relative := check.Relative()
	m.stall.observe(relative)
	if isPreasymptotic(relative, len(t.now.function.Theta)) && !check.ReferenceFails {
		m.stall.excuse()
	}
	if m.stall.hasStalled() {
		return marks{stop: stopStalled}
	}
	var layers []survey.Layer
	if relative > m.previous/fastGain {
		layers = t.survey.Extend(&m.site, check.WorstCells())
	}
	goal := &trial.Goal{
		Site: m.site, Gain: relative / t.plan.Tol, Stuck: relative > enrichmentGain*m.previous, Importance: t.weights.Importance,
	}
	m.previous = relative
	return marks{enrich: goal, layers: layers}
}

// isPreasymptotic reports whether a space is so small and so far off that it cannot be expected to converge yet.
func isPreasymptotic(relative float64, params int) bool {
	const smallSpace = 400
	return relative > estimate.FailedAbove && params < smallSpace
}
