package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/scan"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// oscillation is the part of one function of the data that the Gauss points of a region do not resolve.
// Either its samples have a slow decay of their coefficients, or a probe has found a hidden feature between them.
type oscillation struct {
	region
	kind equation.Kind // on the boundary, Source is the value and Reaction is α
	// isSlope says that the function is the derivative in u of such a term, which is linear in u.
	isSlope bool
	valueAt func(s mesh.Point) float64 // by the patch's parameters
	mean    [2]float64                 // over the region, by the axis across which a cut would help
	peak    float64                    // the largest difference from the interpolant at a probe

	// at is the place of the hidden feature that does the most harm, and width its size. Without
	// one, width is zero, and the roughest lines of samples pass through at.
	at    mesh.Point
	width [2]float64
	// Of that feature: its height, and the change of u at it for each unit of what the function multiplies.
	height, response float64
	// highest is the place of the highest hidden feature, and highestWidth its size.
	highest      mesh.Point
	highestWidth [2]float64
	bandEntry    *bandEntry // if that is a band of u in which the flow enters the cell
}

// isFlux reports whether the function is a part of F or of K, so that an error in it is a flux and not a source.
func (o *oscillation) isFlux() bool { return o.kind >= equation.FluxX }

// isHidden reports whether it has a feature that no Gauss point hits.
func (o *oscillation) isHidden() bool { return o.width != [2]float64{} }

// place returns the point of the hidden feature, or else the middle of the region.
func (o *oscillation) place() mesh.Point {
	at := o.at
	if !o.isHidden() {
		at = mesh.Point{o.box[0].Mid(), o.box[1].Mid()}
	}
	x, y := o.point(at)
	return mesh.Point{x, y}
}

// feature is a probe at which a function stands out from its interpolant, by some height.
type feature struct {
	at     mesh.Point
	height float64
}

// measure fills in the oscillation from samples and probes, or returns a place where the function is not finite.
func (o *oscillation) measure(
	p *problem, samples *grid, values []float64, probes []mesh.Point, s *scratch,
) (bad mesh.Point, finite bool) {
	const (
		rounding    = 3e-14 // of a sum of coefficients, over the largest sample
		unexplained = 8     // an interpolant is seldom off by so many times its last coefficients
	)
	noise := rounding * num.Largest(values)
	coefficients, tails := o.measureDecay(samples, values, noise, s)
	difference := func(at mesh.Point) float64 { return math.Abs(o.valueAt(at) - interpolate(coefficients, o.ref(at))) }
	var hidden []feature
	var peakAt mesh.Point
	for _, at := range probes {
		height := difference(at)
		if !num.Finite(height) { // a single point, as 0/0, does no harm
			at = o.beside(at)
			height = difference(at)
		}
		if !num.Finite(height) {
			return at, false
		}
		if height > max(o.peak, noise) {
			o.peak, peakAt = height, at
		}
		if height > unexplained*(tails+noise) {
			hidden = append(hidden, feature{at, height})
		}
	}
	o.measureFeatures(p, hidden, difference)
	for k, iv := range o.box {
		if o.peak > 0 && iv.Len() > 0 {
			o.mean[k] += o.singularIntegral(peakAt, k) / iv.Len()
		}
	}
	return mesh.Point{}, true
}

// measureDecay sets the means from the last Legendre coefficients of the samples, as far as they are above the noise.
// It returns all the coefficients, and the sum of those last ones.
func (o *oscillation) measureDecay(
	samples *grid, values []float64, noise float64, s *scratch,
) (coefficients matrix, tails float64) {
	if isConstant(values) {
		return samples.view(values).Slice(0, 1, 0, 1), 0
	}
	coefficients = s.sandwich(samples.bases[0].analysis, samples.view(values), samples.bases[1].analysis)
	for k, sums := range modeSums(coefficients, s) {
		q := len(sums)
		if q == 1 {
			continue
		}
		tail := max(sums[q-1]+sums[q-2]-noise, 0)
		tails += tail
		if mean := quadratureError(tail, sums[q-3]+sums[q-4], sums[q/2]+sums[q/2-1]); mean > noise {
			o.mean[k] = mean
			o.at[1-k] = samples.roughestLine(values, k)
		}
	}
	return coefficients, tails
}

// measureFeatures takes on the hidden feature with the largest mean or the largest response. difference
// gives the function's distance from its interpolant.
func (o *oscillation) measureFeatures(p *problem, hidden []feature, difference func(mesh.Point) float64) {
	const most = 16 // that are measured; the cuts toward them bring the others into view
	slices.SortStableFunc(hidden, func(a, b feature) int { return cmp.Compare(b.height, a.height) })
	largestMean := max(o.mean[0], o.mean[1])
	for i, f := range hidden[:min(len(hidden), most)] {
		width, share := o.extent(f.at, difference)
		if i == 0 {
			o.highest, o.highestWidth = f.at, width
		}
		candidate := *o
		candidate.at, candidate.width, candidate.height = f.at, width, f.height
		response := f.height / p.damping(&candidate, difference)
		mean := max(f.height*share, largestMean)
		if !(mean > largestMean || response > o.response) {
			continue
		}
		candidate.response = max(response, o.response)
		candidate.mean = [2]float64{}
		for k, thin := range candidate.thinAxes() {
			if thin {
				candidate.mean[k] = mean
			}
		}
		*o = candidate
		largestMean = mean
	}
}

// singularIntegral returns what the samples along an axis miss if the function has a pole one margin from its peak.
func (o *oscillation) singularIntegral(peak mesh.Point, axis int) float64 {
	inward := o.cell.Patch.Box[axis].Mid() - peak[axis]
	return scan.SingularIntegral(func(distance float64) float64 {
		at := peak
		at[axis] += math.Copysign(distance, inward)
		return o.valueAt(at)
	}, o.margin(axis))
}

// beside returns a point a few floats from at, toward the middle of the region. The steps on the
// two axes differ, so that it leaves a diagonal too.
func (o *oscillation) beside(at mesh.Point) mesh.Point {
	for k, iv := range o.box {
		if iv.Len() > 0 {
			at[k] += math.Copysign(float64(3+k)*o.margin(k), iv.Mid()-at[k])
		}
	}
	return at
}

// quadratureError returns the error of a Gauss rule in a function's mean, from the sizes of the
// last pair of coefficients that it shows, of the pair before and of that halfway. The rule is
// exact to twice the degree, and the decay is taken to go on, unless it has ended in a plateau, as
// that of a weak jump on a smooth function does. At a jump, the rule errs by a third of the tail.
func quadratureError(tail, before, halfway float64) float64 {
	const level, deep = 0.2, 1e-3 // the tail of a plateau, over the pair before and over that halfway
	if tail == 0 {
		return 0
	}
	decay := min(tail/halfway, 1)
	if decay < deep && tail > level*before {
		decay = 1
	}
	return tail * decay * decay / 3
}

// roughestLine returns the parameter, on the other axis, of the line of samples along
// an axis whose last coefficients are largest.
func (g *grid) roughestLine(values []float64, axis int) (at float64) {
	analysis, strides := g.bases[axis].analysis, [2]int{len(g.nodes[1]), 1}
	roughest := -1.0
	for j, node := range g.nodes[1-axis] {
		var last, previous float64
		for i := range analysis.Cols {
			v := values[i*strides[axis]+j*strides[1-axis]]
			last += v * analysis.At(analysis.Rows-1, i)
			previous += v * analysis.At(analysis.Rows-2, i)
		}
		if size := math.Abs(last) + math.Abs(previous); size > roughest {
			at, roughest = node, size
		}
	}
	return at
}

// thinShare is the width, as a share of its region, of a feature that is thin along an axis.
const thinShare = 1.0 / 16

// thinAxes returns the axes along which a hidden feature is thin or, if it is nowhere thin, all.
func (o *oscillation) thinAxes() (thin [2]bool) {
	for k, iv := range o.box {
		thin[k] = o.width[k] < thinShare*iv.Len()
	}
	if thin == [2]bool{} {
		return [2]bool{o.box[0].Len() > 0, o.box[1].Len() > 0}
	}
	return thin
}

// extent returns the widths of a feature along the axes through its peak, and the share
// of the region that it may cover. One that is thin along both may be an oblique strip.
func (o *oscillation) extent(peak mesh.Point, height func(mesh.Point) float64) (width [2]float64, share float64) {
	shares := [2]float64{1, 1}
	for k, iv := range o.box {
		if iv.Len() == 0 {
			continue
		}
		line := func(t float64) float64 {
			at := peak
			at[k] = t
			return height(at)
		}
		width[k] = scan.PeakWidth(line, peak[k], o.inner(k), o.margin(k))
		shares[k] = width[k] / iv.Len()
	}
	if max(shares[0], shares[1]) < thinShare {
		return width, max(shares[0], shares[1])
	}
	return width, shares[0] * shares[1]
}

// breakLine returns the parameter on an axis of a line across the region on
// which the function jumps or kinks, if there is one.
func (o *oscillation) breakLine(axis int) (at float64, found bool) {
	const (
		widths   = 2    // of a hidden feature, to either side of it, within which to search
		shift    = 0.01 // of the feature's length, to a second search beside the first
		straight = 1e-9 // of the span; the break is a line if it moves no more than that
	)
	span, other := o.inner(axis), o.box[1-axis]
	length := other.Len()
	if o.isHidden() {
		span.Min = max(span.Min, o.at[axis]-widths*o.width[axis])
		span.Max = min(span.Max, o.at[axis]+widths*o.width[axis])
		length = o.width[1-axis]
	}
	onLine := func(t float64) (float64, bool) {
		return scan.Break(func(x float64) float64 {
			var s mesh.Point
			s[axis], s[1-axis] = x, t
			return o.valueAt(s)
		}, span, o.margin(axis)/2)
	}
	at, found = onLine(o.at[1-axis])
	if !found || other.Len() == 0 {
		return at, found
	}
	for _, t := range []float64{o.at[1-axis] - shift*length, o.at[1-axis] + shift*length} {
		if !other.Contains(t) {
			continue
		}
		if next, found := onLine(t); found && math.Abs(next-at) <= max(straight*span.Len(), o.margin(axis)) {
			return at, true
		}
	}
	return 0, false
}
