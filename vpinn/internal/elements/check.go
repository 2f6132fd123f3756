package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const (
	// checkDegrees is how far the degrees of the check lie above those of the mesh.
	checkDegrees = 2
	epsilon      = 0x1p-52
)

// cellError is the estimated error of one cell, by its causes.
type cellError struct {
	parts  [causes]float64
	at     mesh.Point
	values mesh.Interval // the range of u − offset at the samples
}

func (c *cellError) total() float64 { return norm1(c.parts[:]) }

// check solves again with higher degrees on the same cells, and estimates the error.
// The solution is the second one, unless the degree is fixed. It raises the state's
// indicators to those of the second solution.
func (s *Solver) check(st *state) (*Solution, error) {
	started := time.Now()
	firstGain := st.solution(forGain)
	finer, others, err := s.solveFiner(st, num.Largest(firstGain.cells))
	if err != nil {
		return nil, err
	}
	y, u, noise := finer.system, finer.u, finer.noise
	indicators, gain := y.indicators(u, true, st.singularities), y.solution(forGain)
	gainIndicators, largestGain := y.indicators(gain, false, st.singularities), num.Largest(gain.cells)
	s.addShiftedBreaks(y, u, indicators)
	unsampled := y.unsampledResponse(u, gain, indicators)
	rounding, shown := s.roundingOfTerms(y, st), 1.0
	if s.correctsRounding {
		shown = resolvedShare(y.noise())
	}

	cells, pollution := make([]cellError, len(y.elements)), st.pollution()
	y.each(func(i int, e *element, scratch *scratch) {
		c, in := &cells[i], &indicators[i]
		second, _ := y.of(u, i)
		c.values = rangeOf(scratch.sandwich(e.bases[0].dense, e.view(second), e.bases[1].dense).Data)
		difference := -1.0
		for _, other := range others {
			first, _ := other.of(other.u, i)
			if d, at := compare(e.cell, e.view(second), other.elements[i].view(first), scratch); !(d <= difference) {
				difference, c.at = d, at
			}
		}
		c.parts[Resolution] = max(difference+max(remainder(difference, in.tail, st.indicators[i].tail, e), pollution*difference), in.jump, in.spike)
		if finer == st {
			c.parts[Resolution] += in.worst()
		} else if s.options.Degree > 0 {
			c.parts[Resolution] += min(difference, in.worst())
		}
		w, _ := y.of(gain, i)
		firstW, _ := st.of(firstGain, i)
		c.parts[Rounding] = noise + rounding*norm1(w)/shown + epsilon*math.Abs(s.offset) + 4*epsilon*st.size
		if !s.Atlas.IsBox() {
			c.parts[Rounding] += e.displacement(second, scratch)
		}
		if !agree(w[0], firstW[0]) || s.mayHideGain(e) && !(gainIndicators[i].worst() <= s.gainResolution(w, largestGain)) {
			c.parts[UnknownGain] = st.size
		}
		if unsampled.cells != nil {
			e, _ := y.of(unsampled, i)
			c.parts[Data] = norm1(e) / shown
		}
		if in.worst() > st.indicators[i].worst() {
			st.indicators[i] = *in
		}
	})
	y.boundUnknownGain(cells, gain, st)
	solution := s.newSolution(y, cells, indicators, st.singularities)
	st.magnifyOscillations(cells, solution.Error)
	if why, at := y.illPosed(); why != "" && !s.IsLinear {
		solution.Error, solution.Cause, solution.Why, solution.At = math.Inf(1), Unsolved, why, at
	}
	if s.servesNearby {
		s.finer, s.finerSpace = finer, s.function(y, u)().Space
	}
	own, other := finer, st
	if s.options.Degree > 0 {
		own, other, y, u = st, finer, st.system, st.u
	}
	if s.options.Report != nil {
		if err := s.prepareReading(solution, own, other, cells, indicators, st); err != nil {
			return nil, err
		}
	}
	solution.Function, solution.Seams = s.function(y, u)(), y.seams(u)
	solution.Gain, solution.Indicator = largestGain, st.worst()/st.scale
	solution.hidesGrowth = s.isWindow && y.dampsGrowth(gain, gainIndicators, s.Domain[1].Len()/s.Stretch)
	s.checking += time.Since(started)
	solution.Checking = s.checking
	return solution, nil
}

// solveFiner returns the solution of the check's degrees, and those to compare it with. If both the cells and the degree
// are fixed, the state stands for it: nothing is to be decided, and the caller measures it against a reference.
func (s *Solver) solveFiner(st *state, gain float64) (finer *state, others []*state, err error) {
	// Above this gain one mode may carry the whole error, and two degrees have the same share
	// of it by chance. So the degree between them is solved for too.
	const amplifying = 10
	if others = []*state{st}; s.options.Cells > 0 && s.options.Degree > 0 {
		return st, others, nil
	}
	if s.budget().bytes > maxBytes/4 { // making them again is quicker than touching so much fresh memory
		st.dropMatrices()
	}
	if gain > amplifying {
		between, err := s.solveOnce(checkDegrees/2, true)
		if err != nil {
			return nil, nil, err
		}
		between.dropMatrices()
		others = append(others, between)
	}
	finer, err = s.solveOnce(checkDegrees, true)
	return finer, others, err
}

// magnifyOscillations raises the indicators of unresolved data to the response that it has, if that is a fair share of the error.
// They know nothing of the gain, and would wait behind errors that do far less harm.
func (st *state) magnifyOscillations(cells []cellError, total float64) {
	const fair = 0.25
	response, indicated := 0.0, 0.0
	for i := range cells {
		response, indicated = max(response, cells[i].parts[Data]), max(indicated, num.Largest(st.indicators[i].dataError[:]))
	}
	for i := 0; i < len(cells) && response > max(fair*total, indicated) && indicated > 0; i++ {
		kernel.Scale(st.indicators[i].dataError[:], response/indicated)
	}
}

// displacement returns how much u changes on a cell if a point moves by a float, as it may on
// its way through a patch's map. The slope of the Legendre polynomial i is at most i(i + 1)/2.
func (e *element) displacement(u []float64, s *scratch) (change float64) {
	const floats = 4 // in a patch's Spacing
	sums, h, whole := modeSums(e.view(u), s), e.cell.Lengths(), mesh.Cell{Patch: e.cell.Patch, Box: e.cell.Patch.Box}
	for k, iv := range whole.Box {
		float := e.cell.Spacing[k] / floats * whole.Lengths()[k] / iv.Len()
		for i, size := range sums[k] {
			change += size * float64(i*(i+1)) * float / h[k]
		}
	}
	return change
}

// compare returns the largest difference between the second and the first solution on a cell, and its place.
func compare(cell mesh.Cell, second, first matrix, s *scratch) (difference float64, at mesh.Point) {
	pair := [2]*basis{bases[second.Rows](), bases[second.Cols]()}
	samples, worst := s.sandwich(pair[0].dense, subtract(second, first, s), pair[1].dense), 0
	for p, v := range samples.Data {
		if !(math.Abs(v) <= difference) {
			difference, worst = math.Abs(v), p
		}
	}
	at, _ = cell.At(mesh.Point{pair[0].denseNodes[worst/samples.Cols], pair[1].denseNodes[worst%samples.Cols]})
	return difference, at
}

func rangeOf(values []float64) mesh.Interval {
	r := mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, v := range values {
		r.Min, r.Max = min(r.Min, v), max(r.Max, v)
	}
	return r
}

// remainder returns how far the second solution may be off, beyond its difference from the
// first, at the rate that the last coefficients of the two show. If two degrees gain the
// factor r, it is off by r/(1 − r) differences. Beside a singular point the rate worsens
// with the degree, which doubles that, up to the degree itself. The rate tells nothing
// of the part of a difference that comes from other cells.
func remainder(difference, tail, firstTail float64, e *element) float64 {
	const ownTails = 3 // the most of a difference that the last coefficients account for
	if tail == 0 {
		return 0
	}
	r := min(tail/firstTail, 1)
	return min(max(2*r/(1-r)-1, 0), float64(max(e.bases[0].modes, e.bases[1].modes))) * min(difference, ownTails*tail)
}

// agree reports whether a cell's means of the gain at the two degrees do. Where the true gain is
// exponentially large, the mesh's own error stands in for the tiny terms that fix u. Both degrees may
// then give the same wrong u, but they differ in the gain.
func agree(gain, first float64) bool {
	const agreement, ordinary = 0.1, 1 // below an ordinary gain, a difference does no harm
	return math.Abs(gain-first) <= agreement*math.Abs(gain)+ordinary
}

// mayHideGain reports whether growing modes can arise in a cell. A larger gain from elsewhere can mask
// them, and a coarse cell can hide them, so such a cell must also resolve the gain. In time they
// grow no faster than the coefficients, which the cells show.
func (p *problem) mayHideGain(e *element) bool { return !p.IsUnsteady() && !e.isCoercive() }

// dampsGrowth reports whether the response w to a positive source, over a time, is negative where u can grow fast, or is far
// from resolved there by its indicators, if it has any. The cells or the step are then too long for a growing mode, and may damp it.
func (y *system) dampsGrowth(w field, indicators []indicator, duration float64) bool {
	const trifle = 0.02 // of the largest response
	limit := trifle * num.Largest(w.cells)
	for i, e := range y.elements {
		if y.growthRate(e)*duration > mostGrowth && (w.cells[y.cellStarts[i]] < -limit || indicators != nil && indicators[i].worst() > limit) {
			return true
		}
	}
	return false
}

// growthRate returns a bound on that of any mode in a cell, from its terms and from a flux condition that feeds it.
func (p *problem) growthRate(e *element) float64 {
	rate := e.expansion
	for _, f := range e.faces {
		if c := f.boundary; c != nil && c.kind != equation.Dirichlet && c.transfer < 0 {
			rate = max(rate, c.transfer*c.transfer/e.diffusion[f.side.Axis()], -c.transfer/p.ShortestSide())
		}
	}
	return rate
}

// gainResolution returns the indicator below which a cell resolves its gain, given the largest gain.
// In a nonlinear equation that is largest in a front, as the shift of it, and the cells show that mode anyway.
func (p *problem) gainResolution(gain []float64, largest float64) float64 {
	const resolved, noise, ofFront = 1e-3, 1e-13, 1e-2
	if !p.IsLinear {
		return resolved + noise*largest + ofFront*norm1(gain)
	}
	return resolved + noise*largest
}

// isCoercive reports whether the element takes energy from every function: whether
// c − ½ div (b − a) ≥ 0 on it, and kα + ½ (b ± a)·n ≥ 0 under a flux condition, with the minus in a total flux.
func (e *element) isCoercive() bool {
	const rounding = 1e-6 // over the size of the terms
	for _, f := range e.faces {
		c, outflow := f.boundary, f.crossing
		if c == nil || c.kind == equation.Dirichlet {
			continue
		}
		if c.kind == equation.Total {
			outflow -= 2 * f.carried
		}
		if c.transfer+outflow/2 < -rounding*e.speed {
			return false
		}
	}
	return e.expansion*e.measure[0] <= rounding*e.rate[0]
}

// boundUnknownGain lowers the errors of the cells whose gain has not settled, if the problem
// is coercive. Its gain is then at most ρL²/ε, as inside closed streamlines, and an error
// can be larger than it seems only by the ratio of that to the gain which the mesh shows.
func (y *system) boundUnknownGain(cells []cellError, gain field, st *state) {
	longest, rate, seen := max(y.Domain[0].Len(), y.Domain[y.Dim()-1].Len()), 0.0, 0.0
	eps := math.Inf(1)
	for i, e := range y.elements {
		if eps = min(eps, e.leastEps); !e.isCoercive() || !(eps > 0) || y.Symmetry != law.Planar {
			return
		}
		rate = max(rate, norm1(e.rate)/norm1(e.measure))
		seen = max(seen, cells[i].parts[Resolution]+cells[i].parts[Data])
	}
	const poincare = 2 // −εΔw = ρ with one fixed side has w ≤ ρL²/(2ε)
	most := rate * longest * longest / (poincare * eps)
	for i := range cells {
		shown := max(math.Abs(gain.cells[y.cellStarts[i]]), 1)
		cells[i].parts[UnknownGain] = min(cells[i].parts[UnknownGain], most*(seen/shown+epsilon*st.size))
	}
}

// addShiftedBreaks counts, as a source that is not sampled, that a line on which the
// data breaks is known only to the nearest float.
func (s *Solver) addShiftedBreaks(y *system, u field, indicators []indicator) {
	for i, e := range y.elements {
		for k, iv := range e.cell.Box {
			if breaks := s.mesh.breaks[line{e.cell.Index, k}]; slices.Contains(breaks, iv.Min) || slices.Contains(breaks, iv.Max) {
				own, _ := y.of(u, i)
				indicators[i].unsampled += math.Abs(e.meanSource-e.meanReaction*own[0]) * e.cell.Spacing[k] / iv.Len()
			}
		}
	}
}

// subtract returns the coefficients of a polynomial less one of no higher degree.
func subtract(a, b matrix, s *scratch) matrix {
	difference := s.matrix(a.Rows, a.Cols)
	difference.CopyFrom(a)
	addPolynomial(difference, -1, b)
	return difference
}

// roundingOfTerms returns the error of u that rounding causes for each unit of the gain.
// The level of u takes part only if c, F or a flux condition multiplies it, or the equation is nonlinear.
func (s *Solver) roundingOfTerms(y *system, st *state) float64 {
	const roundings = 2 // in the sum of an equation's terms
	size := st.size
	for _, e := range y.elements {
		multiplied := e.reaction > 0 || s.HasFlux() || !s.IsLinear
		for _, f := range e.faces {
			multiplied = multiplied || f.boundary != nil && f.boundary.transfer != 0
		}
		if multiplied {
			size = st.size + math.Abs(s.offset)
		}
	}
	return roundings * epsilon * size
}

// unsampledResponse returns the change in u that the data's oscillations can cause, each with
// the sign that does most harm. It has no cells if there is no oscillation.
func (y *system) unsampledResponse(u, gain field, indicators []indicator) field {
	if !slices.ContainsFunc(indicators, func(in indicator) bool { return in.oscillation != nil || in.unsampled > 0 }) {
		return field{}
	}
	f, sign := y.newField(), func(i int) float64 { return math.Copysign(1, gain.cells[y.cellStarts[i]]) }
	y.each(func(i int, e *element, s *scratch) {
		own, _ := y.of(u, i)
		_, fluxes := y.of(f, i)
		e.eachFace(nil, s, func(face *face, _ []float64, from, to int) {
			if face.boundary != nil && to > from {
				for _, g := range face.boundary.oscillations {
					fluxes[from] += sign(i) * y.multiplier(&g, own) * max(g.mean[0], g.mean[1]) * face.boundary.conductance
				}
			}
		})
	})
	return y.response(f, func(i int) [rightSides]float64 {
		return [rightSides]float64{forSource: sign(i) * indicators[i].unsampled}
	})
}
