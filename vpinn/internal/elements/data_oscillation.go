package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// oscillation is the part of one function of the data that the Gauss points of a region do not resolve.
type oscillation struct {
	region
	kind equation.Kind // on the boundary, Source is the value and Reaction is α
	// isSlope says that the function is the derivative in u of such a term, which is linear in u.
	isSlope bool
	valueAt func(s mesh.Point) float64 // by the patch's parameters
	mean    [2]float64                 // over the region, by the axis across which a cut would help
	peak    float64                    // the largest difference from the interpolant at a probe

	// at is the place of a feature that no Gauss point hits, and width its size. If the
	// points do show the feature, width is zero, and the roughest lines pass through at.
	at    mesh.Point
	width [2]float64
	// Of such a feature: its height, and the change of u at it for each unit of what it multiplies.
	height, response float64
	// summit is the place of the highest such feature, and summitWidth its size.
	summit, summitWidth mesh.Point
	hold                *hold // if that is a band of u in which the flow enters the cell
}

// isFlux reports whether the function is a part of F or of K, so that an error in it is a flux and not a source.
func (g *oscillation) isFlux() bool { return g.kind >= equation.FluxX }

// measure fills in the oscillation from samples and probes, or returns a place where the data is not finite.
func (g *oscillation) measure(p *problem, samples *grid, values []float64, probes []mesh.Point, s *scratch) (bad mesh.Point, finite bool) {
	const (
		rounding     = 3e-14 // of a sum of coefficients, over the largest sample
		unexplained  = 8     // an interpolant is seldom off by so many times its last coefficients
		mostFeatures = 16    // that are measured; their cuts bring the others into view
	)
	coefficients, noise, tails := samples.view(values).Slice(0, 1, 0, 1), rounding*num.Largest(values), 0.0
	if !isConstant(values) {
		coefficients = s.sandwich(samples.bases[0].analysis, samples.view(values), samples.bases[1].analysis)
		for k, sums := range modeSums(coefficients, s) {
			if q := len(sums); q > 1 {
				tail := max(sums[q-1]+sums[q-2]-noise, 0)
				tails += tail
				if mean := aliased(tail, sums[q-3]+sums[q-4], sums[q/2]+sums[q/2-1]); mean > noise {
					g.mean[k], g.at[1-k] = mean, samples.roughestLine(values, k)
				}
			}
		}
	}
	difference := func(at mesh.Point) float64 {
		var xi mesh.Point
		for k, iv := range g.box {
			if iv.Len() > 0 {
				xi[k] = iv.Ref(at[k])
			}
		}
		return math.Abs(g.valueAt(at) - interpolate(coefficients, xi))
	}
	type feature struct {
		at     mesh.Point
		height float64
	}
	var hidden []feature
	var highest mesh.Point
	for _, at := range probes {
		height := difference(at)
		if !num.Finite(height) { // a single point, as 0/0, does no harm
			if at = g.beside(at); !num.Finite(difference(at)) {
				return at, false
			}
			height = difference(at)
		}
		if height > max(g.peak, noise) {
			g.peak, highest = height, at
		}
		if height > unexplained*(tails+noise) {
			hidden = append(hidden, feature{at, height})
		}
	}
	slices.SortStableFunc(hidden, func(a, b feature) int { return cmp.Compare(b.height, a.height) })
	largest := max(g.mean[0], g.mean[1])
	for i, f := range hidden[:min(len(hidden), mostFeatures)] {
		candidate := *g
		candidate.at, candidate.height = f.at, f.height
		var share float64
		candidate.width, share = g.extent(f.at, difference)
		if i == 0 {
			g.summit, g.summitWidth, candidate.summit, candidate.summitWidth = f.at, candidate.width, f.at, candidate.width
		}
		candidate.response = f.height / p.damping(&candidate, difference)
		mean := max(f.height*share, largest)
		if mean > largest || candidate.response > g.response {
			candidate.mean, candidate.response, largest = [2]float64{}, max(candidate.response, g.response), mean
			for k, thin := range candidate.thinAxes() {
				if thin {
					candidate.mean[k] = mean
				}
			}
			*g = candidate
		}
	}
	for k, iv := range g.box {
		if g.peak > 0 && iv.Len() > 0 {
			g.mean[k] += g.unsampled(highest, k) / iv.Len()
		}
	}
	return mesh.Point{}, true
}

// beside returns a point a few floats from at, toward the middle of the region.
func (g *oscillation) beside(at mesh.Point) mesh.Point {
	for k, iv := range g.box {
		if iv.Len() > 0 {
			at[k] += math.Copysign(float64(3+k)*g.margin(k), iv.Mid()-at[k])
		}
	}
	return at
}

// aliased returns the error of a Gauss rule in a function's mean, from the sizes of the last pair of coefficients
// that it shows, of the pair before and of that halfway. The rule is exact to twice the degree, and the decay is taken to
// go on, unless it has ended in a plateau, as that of a weak jump on a smooth function does. At a jump, the rule errs by a third of the tail.
func aliased(tail, before, halfway float64) float64 {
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

// modeSums returns, for each axis and polynomial, the sum of the magnitudes of its coefficients.
func modeSums(coefficients matrix, s *scratch) [2][]float64 {
	rows, columns := s.vector(coefficients.Rows), s.vector(coefficients.Cols)
	for i := range rows {
		for j, v := range coefficients.Row(i) {
			rows[i] += math.Abs(v)
			columns[j] += math.Abs(v)
		}
	}
	return [2][]float64{rows, columns}
}

// roughestLine returns the parameter, on the other axis, of the line of samples along
// an axis whose last coefficients are largest.
func (g *grid) roughestLine(values []float64, axis int) (at float64) {
	analysis, strides, roughest := g.bases[axis].analysis, [2]int{len(g.nodes[1]), 1}, -1.0
	for j, node := range g.nodes[1-axis] {
		var last, previous float64
		for i := range analysis.Cols {
			v := values[i*strides[axis]+j*strides[1-axis]]
			last, previous = last+v*analysis.At(analysis.Rows-1, i), previous+v*analysis.At(analysis.Rows-2, i)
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
func (g *oscillation) thinAxes() (thin [2]bool) {
	for k, iv := range g.box {
		thin[k] = g.width[k] < thinShare*iv.Len()
	}
	if thin == [2]bool{} {
		return [2]bool{g.box[0].Len() > 0, g.box[1].Len() > 0}
	}
	return thin
}

// extent returns the widths of a feature along the axes through its peak, and the share
// of the region that it may cover. One that is thin along both may be an oblique strip.
func (g *oscillation) extent(peak mesh.Point, height func(mesh.Point) float64) (width [2]float64, share float64) {
	shares := [2]float64{1, 1}
	for k, iv := range g.box {
		if iv.Len() == 0 {
			continue
		}
		line := func(t float64) float64 {
			at := peak
			at[k] = t
			return height(at)
		}
		width[k] = bumpWidth(line, peak[k], g.inner(k), g.margin(k))
		shares[k] = width[k] / iv.Len()
	}
	if max(shares[0], shares[1]) < thinShare {
		return width, max(shares[0], shares[1])
	}
	return width, shares[0] * shares[1]
}

// bumpWidth returns the integral of what f ≥ 0 has above its least value, over the
// same at its peak. It samples at distances that grow by a factor from the first.
func bumpWidth(f func(float64) float64, peak float64, span mesh.Interval, first float64) float64 {
	const growth, level = 4, 0.9 // a function that stays above this share of its peak has no bump
	top := f(peak)
	least, integral := top, 0.0
	for _, end := range []float64{span.Min, span.Max} {
		reach, before, previous := math.Abs(end-peak), 0.0, top
		for d := first; before < reach; d *= growth {
			d = min(d, reach)
			v := f(peak + math.Copysign(d, end-peak))
			if !num.Finite(v) {
				v = previous
			}
			least, integral = min(least, v), integral+(d-before)*(v+previous)/2
			before, previous = d, v
		}
	}
	if least > level*top {
		return span.Len()
	}
	return min(max((integral-least*span.Len())/(top-least), first), span.Len())
}

// unsampled returns, if the function grows like a power of the distance from a point,
// its integral below the floats that can tell so: a fifth of the whole, for x^−0.95.
func (g *oscillation) unsampled(peak mesh.Point, axis int) float64 {
	const (
		nearest      = 256 // margins; the peak itself is one margin from the pole
		weakest      = 0.3 // below this power, the samples have nearly all
		steady, pole = 0.05, 1e-3
	)
	var sizes [3]float64
	for i := range sizes {
		at := peak
		at[axis] += math.Copysign(nearest*g.margin(axis)*math.Pow(4, float64(i)), g.cell.Patch.Box[axis].Mid()-peak[axis])
		sizes[i] = math.Abs(g.valueAt(at))
	}
	power := math.Log2(sizes[0]/sizes[1]) / 2
	if !(power > weakest && math.Abs(math.Log2(sizes[1]/sizes[2])/2-power) < steady) {
		return 0
	}
	return math.Abs(g.valueAt(peak)) * g.margin(axis) / max(1-power, pole)
}
