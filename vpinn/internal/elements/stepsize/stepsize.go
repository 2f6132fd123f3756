// Package stepsize holds the decisions of a solve in time, as pure functions of numbers. It knows neither
// meshes nor equations; package elements applies what it decides.
//
//	stepsize.go  the length of the next step or window, and how accurately a step is solved (start here)
//	layer.go     the initial layer after a jump in the data
//
// An excess is an error over its tolerance. The constants are tuned, not derived.
package stepsize

import "math"

// longest is the largest factor between a step and the next.
const longest = 2.5

// Factor returns the factor on a step whose error has an excess, and goes with a power of its length.
// It is the classical controller, with a safety factor and limits.
func Factor(excess float64, power int) float64 {
	const safety, shortest = 0.8, 0.2
	return min(max(safety*math.Pow(excess, -1/float64(power)), shortest), longest)
}

// Predictor chooses the step after one that was accepted. Steps that have had to shrink are taken
// to go on so, as before a blow-up, where every other step would otherwise be rejected. Its zero value is ready to use.
type Predictor struct {
	ideal float64 // the length that would have suited the step before
}

// Next returns the length that follows an accepted step, given the Factor of that.
func (p *Predictor) Next(length, factor float64) float64 {
	const steepest = 0.5
	ideal, trend := length*factor, 1.0
	if p.ideal > 0 && factor < longest {
		trend = min(max(ideal/p.ideal, steepest), 1)
	}
	p.ideal = ideal
	return trend * ideal
}

// KeepsFactors reports whether the factors of γM + A for the shift that they have can serve a step that would like another.
// Where u can grow fast, a shift that is much too large could hide a growing mode.
func KeepsFactors(has, wanted float64, growsFast bool) bool {
	const usual, ifGrowing = 2.5, 1.3 // ratios of the two
	return wanted < usual*has && has < usual*wanted && (!growsFast || has < ifGrowing*wanted)
}

// AlgebraicShare returns the share of the tolerance to which the equations of a step are solved.
// Both solutions of the check may make that error, and it adds up over the
// steps, so one that is short beside the whole time gets less.
func AlgebraicShare(length, whole float64) float64 {
	const ofTol, usualSteps, least = 0.003, 50, 0.01
	return ofTol * min(max(usualSteps*length/whole, least), 1)
}

// Shortest returns the length of a step below which a solution is taken not to go on. spacing is that of the floats
// in the whole time. A step across a jump errs in proportion to its length, so a strict tolerance allows shorter ones.
func Shortest(whole, spacing, tol float64) float64 {
	const fewestFloats, ofTol = 100, 1e-3
	return max(min(ShortestShare, ofTol*tol)*whole, fewestFloats*spacing)
}

// ShortestShare is the share of the whole time below which a window is taken to have shrunk to nothing.
const ShortestShare = 1e-10

// NextPlane returns the length of the window of x and t after one that needed so many cells beyond its beginning.
// The work of a window grows faster than its cells, while each new one must resolve its initial data again.
func NextPlane(length float64, cells int) float64 {
	const wantedCells, shortest, longest = 150, 0.5, 3
	return length * min(max(wantedCells/float64(cells+1), shortest), longest)
}

// Tightening returns the factor on the windows' tolerance for another pass through the time,
// after one whose errors added up to an estimate above tol. That pass judged them on a scale of u
// which was too large by the factor overrated, and the next will not.
func Tightening(estimate, tol, overrated float64) float64 {
	const safety, strongest = 0.4, 0.01
	return min(max(safety*max(overrated, 1)*tol/estimate, strongest), 1)
}

// StartScale returns the scale of u on which another pass judges its first windows. The pass before began with the
// scale before, and u reached another. An early error is weighed against all that u becomes, but it may itself grow by
// the factor e^growth, so the scale is raised only as far as that allows.
func StartScale(before, reached, growth float64) float64 {
	return max(min(before, reached), reached*math.Exp(-growth))
}
