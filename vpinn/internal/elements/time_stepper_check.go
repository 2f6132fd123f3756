package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// checkStep returns the window of two steps, with the largest difference between them as its error. at is
// the state at the first one's end. The result is the second, unless the degree is fixed.
func (m *stepper) checkStep(steers, checks *step, at *state) (*Evolution, error) {
	const ofDropped = 0.02 // of the aim: the coefficients that a cell of the result may leave out
	started, window := time.Now(), steers.window
	end, err := checks.examined(len(checks.nodes)-1, math.Inf(1), func(*state) []Jump { return at.singularities })
	if err != nil {
		return nil, err
	}
	if why, _ := end.illPosed(); why != "" && (!m.IsLinear || m.FlowUsesT()) {
		return &Evolution{Stop: StopStalled, Why: why}, nil
	}
	m.noteUnseen(end, window.Len())
	inTime, pollution, dropped := bases[checks.legendre.Rows](), at.pollution(), ofDropped*m.tol*at.scale
	errs, times := make([]cellError, len(steers.cells)), make([]float64, len(steers.cells))
	checks.each(func(i int, e *element, s *scratch) {
		second, first, c := checks.modes(i, s), steers.modes(i, s), &errs[i]
		c.values = rangeOf(nil)
		values, others, difference := s.matrix(inTime.dense.Rows, second.Cols), s.matrix(inTime.dense.Rows, first.Cols), -1.0
		kernel.Mul(values, inTime.dense, second)
		kernel.Mul(others, inTime.dense.Slice(0, inTime.dense.Rows, 0, first.Rows), first)
		for j, t := range inTime.denseNodes {
			if d, where := compare(e.cell, e.view(values.Row(j)), steers.elements[i].view(others.Row(j)), s); !(d <= difference) {
				difference, c.at, times[i] = d, where, window.At(t)
			}
			c.values = union(c.values, rangeOf(s.sandwich(e.bases[0].dense, e.view(values.Row(j)), e.bases[1].dense).Data))
		}
		in := &end.indicators[i]
		beyond := remainder(difference, in.tail, at.indicators[i].tail, e)
		if !m.mayBeSingular(e) { // its last coefficients are what the steps before have left, and show no rate
			beyond = min(beyond, difference)
		}
		c.parts[Resolution] = max(difference+max(beyond, pollution*difference), in.jump, in.spike)
		if m.options.Degree > 0 {
			c.parts[Resolution] += min(difference, in.worst())
		}
		if c.parts[Rounding] = epsilon * (math.Abs(m.offset) + 4*end.size*float64(m.accepted+1)); !m.Atlas.IsBox() {
			c.parts[Rounding] += e.displacement(values.Row(values.Rows-1), s)
		}
	})
	result, other := checks, steers
	if m.options.Degree > 0 {
		result, other = steers, checks
	}
	e := &Evolution{Range: m.start, Indicator: at.worst() / at.scale, T: window.Max}
	slab, lost := result.slab(m.mesh.Clone(), dropped)
	e.Windows, e.Degree = []Window{{Time: window, Slab: slab}}, slab.degree()
	whole := m.Given.Time
	for _, jump := range at.singularities {
		e.Range, e.Excluded = union(e.Range, jump.Values), append(e.Excluded, Neighbourhood{jump.At, whole.Mid(), m.radius, whole.Len() / 2})
	}
	inGrace := m.isRough && window.Max <= m.event+m.grace()
	if inGrace {
		e.Excluded = append(e.Excluded, Neighbourhood{mesh.Point(m.Domain.Mid()), m.event + m.grace()/2, m.Domain.Diameter(), m.grace() / 2})
	}
	for i, c := range errs {
		if inGrace && window.Max < whole.Max || m.isExcluded(steers.cells[i].Corners(), at.singularities) {
			continue
		}
		e.Range = union(e.Range, mesh.Interval{Min: m.offset + c.values.Min, Max: m.offset + c.values.Max})
		if total := c.total() + m.unseen + lost; !(total <= e.Error) {
			e.Error, e.At, e.T = total, c.at, times[i]
		}
	}
	if math.IsNaN(e.Error) {
		return nil, errDiverged
	}
	if m.options.Report != nil {
		if e.Rows, err = m.read(result, other, at, e, inGrace); err != nil {
			return nil, err
		}
	}
	e.Checking = time.Since(started)
	e.Windows[0].Shadows, err = m.shadows(steers, slab.Tree, at.scale)
	return e, err
}

// mayBeSingular reports whether a cell is as small as those at a singular point become, and
// touches the boundary or may touch a jump in the coefficients.
func (m *stepper) mayBeSingular(e *element) bool {
	const small = 0.02 // of the shortest side
	lengths := e.cell.Lengths()
	return max(lengths[0], lengths[1]) < small*m.ShortestSide() && (m.DiffusionVaries() || slices.ContainsFunc(e.cell.Box.Sides(), e.cell.OnBoundary))
}

// noteUnseen carries the error from unresolved data through a step. The factors give the
// response to it over the time 1/γ, and the share of an error that is left after that time.
// Above 1 that share may be only an overshoot, so it counts as far as the terms allow growth.
func (m *stepper) noteUnseen(at *state, length float64) {
	if m.unseen == 0 && !slices.ContainsFunc(at.indicators, func(in indicator) bool { return in.oscillation != nil || in.unsampled > 0 }) {
		return
	}
	one, times := at.resolvent(at.one()), m.Shift*length
	kernel.Scale(one.cells, m.Shift)
	left, rate := 0.0, 0.0
	for i, e := range at.elements {
		left, rate = max(left, one.cells[at.cellStarts[i]]), max(rate, at.growthRate(e))
	}
	growth := min(math.Pow(left, times), math.Exp(rate*length))
	m.unseen *= growth
	if response := at.unsampledResponse(at.u, one, at.indicators); response.cells != nil {
		m.unseen += num.Largest(response.cells) * min(times*max(growth, 1), 1/max(1-left, 0))
	}
}
