package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// stepComparison is what the check of a step measures before it looks at single cells.
type stepComparison struct {
	low, high       *step
	lowEnd, highEnd *state // with their indicators
	pollution       float64
}

// check returns the window of two steps, with the largest difference between them as its error. lowEnd is
// the state at the first one's end. The result is the second, unless the degree is fixed.
func (m *stepper) check(low, high *step, lowEnd *state) (*Evolution, error) {
	const dropped = 0.02 // of the tolerance: the coefficients that a cell of the result may leave out
	s, started, window := m.solver, time.Now(), low.window
	m.countStall(max(low.stalled, high.stalled), window)
	highEnd, err := high.stageState(high.stages() - 1)
	if err != nil {
		return nil, err
	}
	highEnd.indicators = highEnd.system.indicators(highEnd.u, true, lowEnd.singularities)
	if why, _ := highEnd.illPosed(); why != "" && (!s.IsLinear || s.FlowUsesT()) {
		return &Evolution{Stop: StopStalled, Why: why}, nil
	}
	m.carrySharedError(highEnd, window.Len())
	if low.mayMagnify() { // otherwise nothing is perturbed
		high.magnifiable = high.magnifiableChange(highEnd, lowEnd.singularities)
	}

	c := &stepComparison{low, high, lowEnd, highEnd, lowEnd.pollution()}
	cells, times := make([]cellError, len(low.cells)), make([]float64, len(low.cells))
	high.each(func(i int, _ *element, scratch *scratch) { cells[i], times[i] = m.errorOf(c, i, scratch) })

	result, other := high, low
	if s.options.Degree > 0 {
		result, other = low, high
	}
	slab, lost := result.slab(s.mesh.Clone(), dropped*s.tol*lowEnd.scale)
	e := m.newEvolution(Window{Time: window, Slab: slab}, lowEnd)
	for i, cell := range cells {
		if m.isLeftOut(window) || s.isExcluded(low.cells[i].Corners(), lowEnd.singularities) {
			continue
		}
		e.Range = union(e.Range, shifted(cell.values, s.offset))
		if total := cell.total() + m.sharedError + lost; !(total <= e.Error) {
			e.Error, e.At, e.T = total, cell.at, times[i]
		}
	}
	if math.IsNaN(e.Error) {
		return nil, errDiverged
	}
	if high.mayKeepFalseJumps() && !m.isLeftOut(window) {
		if why := high.falseJump(knownErrors{cells, lowEnd.singularities, e.Error, lowEnd.scale, s.tol}); why != "" {
			return &Evolution{Stop: StopStalled, Why: why}, nil
		}
	}
	if s.options.Report != nil {
		if e.Rows, err = m.quantities(result, other, lowEnd, e); err != nil {
			return nil, err
		}
	}
	e.Checking = time.Since(started)
	e.Windows[0].Nearby, err = m.solveNearby(low, slab.Tree, lowEnd.scale)
	return e, err
}

// newEvolution returns that of one window, with what the estimate leaves out and without an
// error. end is the state at its end.
func (m *stepper) newEvolution(w Window, end *state) *Evolution {
	s, whole := m.solver, m.time()
	e := &Evolution{
		Windows: []Window{w}, Degree: w.Slab.degree(), Range: m.initial, Indicator: end.worst() / end.scale, T: w.Time.Max,
	}
	for _, point := range end.singularities {
		e.Range = union(e.Range, point.Values)
		e.Excluded = append(e.Excluded, Neighbourhood{point.At, whole.Mid(), s.radius, whole.Len() / 2})
	}
	if m.isInLayer(w.Time) {
		half := m.layer.Length / 2
		e.Excluded = append(e.Excluded, Neighbourhood{mesh.Point(s.Domain.Mid()), m.layer.Start + half, s.Domain.Diameter(), half})
	}
	return e
}

// errorOf returns the error of cell i over a step, and the time at which it is largest.
func (m *stepper) errorOf(c *stepComparison, i int, scratch *scratch) (cell cellError, when float64) {
	s, e, in := m.solver, c.high.elements[i], &c.highEnd.indicators[i]
	inTime := bases[c.high.stages()+1]()
	high, low := c.high.sample(i, inTime, scratch), c.low.sample(i, inTime, scratch)
	cell.values = rangeOf(nil)
	difference := -1.0
	for j, t := range inTime.denseNodes {
		d, at := compare(e.cell, e.view(high.Row(j)), c.low.elements[i].view(low.Row(j)), scratch)
		if !(d <= difference) {
			difference, cell.at, when = d, at, c.low.window.At(t)
		}
		cell.values = union(cell.values, e.valueRange(high.Row(j), scratch))
	}

	beyond := remainder(difference, in.tail, c.lowEnd.indicators[i].tail, e.mostModes())
	if !s.mayBeSingular(e.cell) { // its last coefficients are what the steps before have left, and show no rate
		beyond = min(beyond, difference)
	}
	cell.parts[Resolution] = resolutionError(difference, beyond, c.pollution, in)
	if s.options.Degree > 0 { // the result is the low solution, which is off by the difference and by the other's error
		cell.parts[Resolution] += min(difference, in.worst())
	}

	cell.parts[Rounding] = epsilon * (math.Abs(s.offset) + valueRoundings*c.highEnd.size*float64(m.accepted+1))
	if !s.Atlas.IsBox() {
		cell.parts[Rounding] += e.mapRounding(high.Row(high.Rows-1), scratch)
	}
	return cell, when
}

// sample returns the coefficients on cell i, with a row for each dense node of a basis in time
// that has at least the step's degree.
func (st *step) sample(i int, inTime *basis, s *scratch) matrix {
	modes := st.modes(i, s)
	values := s.matrix(inTime.dense.Rows, modes.Cols)
	kernel.Mul(values, inTime.dense.Slice(0, inTime.dense.Rows, 0, modes.Rows), modes)
	return values
}

// mayBeSingular reports whether a cell is as small as those at a singular point become, and
// touches the boundary or may touch a jump in the coefficients.
func (p *problem) mayBeSingular(c mesh.Cell) bool {
	const small = 0.02 // of the shortest side
	return sizeOf(c) < small*p.ShortestSide() && (p.DiffusionVaries() || touchesBoundary(c))
}

// countStall counts the size, which may be zero, at which the corrections of a window stopped shrinking.
func (m *stepper) countStall(size float64, window mesh.Interval) {
	m.sharedError += size
	if size > 0 && window.Len() < m.nearlyShortest() {
		m.jumpsCrossed++
	}
}

// carrySharedError carries that error through a step of some length, and adds that of the step's unresolved
// data. The factors give the response to such data over the time 1/γ, and the share of an error that is left
// after that time. Above 1 that share may be only an overshoot, so it counts as far as the terms allow growth.
func (m *stepper) carrySharedError(at *state, length float64) {
	if m.sharedError == 0 && !slices.ContainsFunc(at.indicators, indicator.hasUnresolvedData) {
		return
	}
	gamma := m.solver.Shift
	decayed := at.resolvent(at.one()) // with the factor below: what the time 1/γ leaves of u = 1
	kernel.Scale(decayed.cells, gamma)
	left := 0.0
	for i := range at.elements {
		left = max(left, at.meanOf(decayed, i))
	}
	times := gamma * length
	growth := min(math.Pow(left, times), math.Exp(at.fastestGrowth()*length))
	m.sharedError *= growth
	if response := at.dataResponse(at.u, decayed, at.indicators); response.cells != nil {
		// The responses of the successive times 1/γ add up, to a geometric series at most.
		m.sharedError += num.Largest(response.cells) * min(times*max(growth, 1), 1/max(1-left, 0))
	}
}
