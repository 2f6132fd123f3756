package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The check solves again on the same cells with higher degrees, and estimates the error of each cell as a sum
// of parts, one for each Cause. docs/elements.md says what each part catches.

// checkDegrees is how far the degrees of the check lie above those of the mesh.
const checkDegrees = 2

// amplifying is the gain above which a problem is taken to magnify errors.
const amplifying = 10

// comparison is what the check measures before it looks at single cells.
type comparison struct {
	first, second *state      // of the mesh's degrees, and of the check's
	lower         []*state    // those that second is compared with
	indicators    []indicator // of second

	firstGain, gain field // of the two states
	gainIndicators  []indicator
	largestGain     float64

	dataResponse field   // to the unresolved data; it may have no cells
	rounding     float64 // the error from the rounding of the terms, for each unit of the gain
	resolved     float64 // the share of a response that one solve surely finds
	pollution    float64
}

// check estimates the error of a state. The solution that it returns is that of the higher degrees, unless the degree
// is fixed. It raises the state's indicators to what it has found, in case the refinement goes on.
func (s *Solver) check(st *state) (*Solution, error) {
	started := time.Now()
	c, err := s.newComparison(st)
	if err != nil {
		return nil, err
	}
	cells := make([]cellError, len(st.elements))
	c.second.each(func(i int, _ *element, scratch *scratch) { cells[i] = s.errorOf(c, i, scratch) })
	c.second.boundUnknownGain(cells, c.gain, st.size)
	solution := s.newSolution(c, cells)
	st.learnFrom(c.indicators, cells, solution.Error)
	why, at := c.second.illPosed()
	if why == "" && c.second.mayKeepFalseJumps() {
		why, at = c.second.falseJump(c.second.u, s.knownErrorsOf(solution, cells, st.scale))
	}
	if why != "" && !s.IsLinear {
		solution.Error, solution.Cause = math.Inf(1), Unsolved
		solution.Why, solution.At = why, at
	}
	if s.servesNearby {
		s.finer, s.finerSpace = c.second, s.function(c.second)().Space
	}
	result, other := s.resultAndOther(c)
	if s.options.Report != nil {
		if err := s.prepareQuantities(solution, c, cells, result, other); err != nil {
			return nil, err
		}
	}
	solution.Function = s.function(result)()
	solution.InterfaceJumps = result.interfaceJumps()
	solution.Indicator = st.worst() / st.scale
	if s.isWindow {
		duration := s.Domain[1].Len() / s.Stretch
		solution.growth = c.second.fastestGrowth() * duration
		solution.hidesGrowth = c.second.dampsGrowth(c.gain, c.gainIndicators, duration)
	}
	s.checking += time.Since(started)
	solution.Checking = s.checking
	return solution, nil
}

// resultAndOther returns the state that the user gets, and the other one.
func (s *Solver) resultAndOther(c *comparison) (result, other *state) {
	if s.options.Degree > 0 {
		return c.first, c.second
	}
	return c.second, c.first
}

func (s *Solver) newComparison(st *state) (*comparison, error) {
	c := &comparison{first: st, firstGain: st.solution(forGain), resolved: 1, pollution: st.pollution()}
	var err error
	if c.second, c.lower, err = s.solveHigher(st, num.Largest(c.firstGain.cells)); err != nil {
		return nil, err
	}
	sys, u := c.second.system, c.second.u
	c.indicators = sys.indicators(u, true, st.singularities)
	s.addShiftedBreaks(c.second, c.indicators)
	c.gain = sys.solution(forGain)
	c.gainIndicators = sys.indicators(c.gain, false, st.singularities)
	c.largestGain = num.Largest(c.gain.cells)
	if c.largestGain > amplifying || sys.canGrow() {
		for i, source := range sys.magnifiableSources(c.indicators, st.singularities) {
			c.indicators[i].unsampled += source
		}
	}
	c.dataResponse = sys.dataResponse(u, c.gain, c.indicators)
	c.rounding = sys.roundingOfTerms(st.size)
	if s.correctsRounding {
		c.resolved = resolvedShare(sys.noise())
	}
	return c, nil
}

// solveHigher returns the solution of the check's degrees, and those to compare it with. If both the cells and the degree
// are fixed, the state stands for it: nothing is to be decided, and the caller measures it against a reference.
func (s *Solver) solveHigher(st *state, gain float64) (second *state, lower []*state, err error) {
	// Above this memory, making the first elements again is quicker than touching so much fresh memory.
	const large = maxBytes / 4
	lower = []*state{st}
	if s.options.Cells > 0 && s.options.Degree > 0 {
		return st, lower, nil
	}
	if s.budget().bytes > large {
		st.dropMatrices()
	}
	if gain > amplifying { // one mode may carry the whole error, and two degrees have the same share of it by chance
		middle, err := s.solve(checkDegrees/2, true)
		if err != nil {
			return nil, nil, err
		}
		middle.dropMatrices()
		lower = append(lower, middle)
	}
	second, err = s.solve(checkDegrees, true)
	return second, lower, err
}

// errorOf returns the error of cell i.
func (s *Solver) errorOf(c *comparison, i int, scratch *scratch) (cell cellError) {
	second, e, in := c.second, c.second.elements[i], &c.indicators[i]
	u := second.cellOf(second.u, i)
	cell.values = e.valueRange(u, scratch)

	difference := -1.0
	for _, lower := range c.lower {
		d, at := compare(e.cell, e.view(u), lower.elements[i].view(lower.cellOf(lower.u, i)), scratch)
		if !(d <= difference) {
			difference, cell.at = d, at
		}
	}
	beyond := remainder(difference, in.tail, c.first.indicators[i].tail, e.mostModes())
	cell.parts[Resolution] = resolutionError(difference, beyond, c.pollution, in)
	if second == c.first { // there is no difference to measure
		cell.parts[Resolution] += in.worst()
	} else if s.options.Degree > 0 { // the result is the first, which is off by the difference and by the second's error
		cell.parts[Resolution] += min(difference, in.worst())
	}

	w := second.cellOf(c.gain, i)
	magnified := c.rounding * norm1(w) / c.resolved
	cell.parts[Rounding] = second.noise + magnified + epsilon*math.Abs(s.offset) + valueRoundings*epsilon*c.first.size
	if !s.Atlas.IsBox() {
		cell.parts[Rounding] += e.mapRounding(u, scratch)
	}

	hidesGain := s.mayHideGain(e) && !(c.gainIndicators[i].worst() <= gainResolution(w, c.largestGain, s.IsLinear))
	if hidesGain || !gainsAgree(w[0], c.first.meanOf(c.firstGain, i)) {
		cell.parts[UnknownGain] = c.first.size
	}

	if c.dataResponse.cells != nil {
		cell.parts[Data] = norm1(second.cellOf(c.dataResponse, i)) / c.resolved
	}
	return cell
}

// learnFrom raises a state's indicators to those of its check, whose cells have errors of up to total.
func (st *state) learnFrom(indicators []indicator, cells []cellError, total float64) {
	var response, indicated float64 // both of the unresolved data
	for i := range st.indicators {
		if indicators[i].worst() > st.indicators[i].worst() {
			st.indicators[i] = indicators[i]
		}
		response = max(response, cells[i].parts[Data])
		indicated = max(indicated, st.indicators[i].worstOfData())
	}
	factor := dataMagnification(response, indicated, total)
	for i := range st.indicators {
		kernel.Scale(st.indicators[i].dataError[:], factor)
	}
}

// dataMagnification returns the factor that raises the indicators of unresolved data to the
// response that it has, if that is a fair share of the total error. They know nothing of the
// gain, and would wait behind errors that do far less harm.
func dataMagnification(response, indicated, total float64) float64 {
	const fair = 0.25
	if response > max(fair*total, indicated) && indicated > 0 {
		return response / indicated
	}
	return 1
}

// newSolution gathers the errors of the cells outside the discs. It leaves the function to the caller.
func (s *Solver) newSolution(c *comparison, cells []cellError) *Solution {
	const ownIndicators = 100 // the most of a cell's error that is its own, and not pollution
	solution := &Solution{
		Equation: s.Equation, Guides: s.align.guides, Singularities: c.first.singularities, Range: rangeOf(nil),
		Breaks: [2][]float64{slices.Clone(s.mesh.breaks[line{0, 0}]), slices.Clone(s.mesh.breaks[line{0, 1}])},
		Gain:   c.largestGain, FlowJumps: c.second.flowJumps(), leastScale: s.leastScale,
	}
	for _, point := range solution.Singularities {
		solution.Range = union(solution.Range, point.Values)
	}
	solution.dataErrors = map[int]dataError{}
	for i, leaf := range s.mesh.Leaves() {
		if e := (dataError{cells[i].fromData(), c.indicators[i].spike}); e.response > 0 {
			solution.dataErrors[leaf] = e
		}
	}
	var worst cellError
	worstData := new(indicator)
	stuck := 0.0 // the largest error of a cell that cannot be refined
	for i, cell := range cells {
		in := &c.indicators[i]
		if in.worstOfData() > worstData.worstOfData() {
			worstData = in
		}
		solution.Missed = math.Hypot(solution.Missed, math.Sqrt(in.missed))
		if s.isExcluded(c.second.cells[i].Corners(), solution.Singularities) {
			continue
		}
		solution.Range = union(solution.Range, shifted(cell.values, s.offset))
		if s.options.Cells == 0 && c.second.cells[i].isStuck() {
			stuck = max(stuck, min(cell.parts[Resolution], ownIndicators*in.worst()))
		}
		if !(cell.total() <= worst.total()) && !math.IsNaN(worst.total()) {
			worst = cell
		}
	}
	solution.Error, solution.At, solution.Cause = worst.total(), worst.at, worst.cause()
	solution.rounding = worst.parts[Rounding]
	solution.BelowFloats = stuck > max(worst.total()/2, s.tol*solution.scale())
	if !num.Finite(solution.Error) {
		solution.Error = math.Inf(1)
	}
	if solution.Cause == Data && worstData.oscillation != nil {
		solution.At = worstData.oscillation.place()
	}
	return solution
}
