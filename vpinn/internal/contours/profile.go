package contours

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

const (
	// fieldNoise is the relative error allowed to a field, whose terms may cancel.
	fieldNoise = 1e-12
	// frontSpan is the δ/w at which the defects of tanh(s/w) and exp(−(s/w)²) reach half their peaks.
	frontSpan = 4
	// longestSpan is the longest δ over the thickest width, enough for a defect to level off.
	longestSpan = 4 * frontSpan
	// kinkRatio bounds the fall of a defect as δ halves: 1 at a jump, 2 and 4 at kinks in
	// the first two derivatives, 32 or more where the field is smooth.
	kinkRatio = 6
	// scaleProbes is the number of probes from which a field's scale is taken.
	scaleProbes = 256
)

// run is a part of a line, without corners, across which a field is abrupt.
type run struct {
	line *line
	path []vertex
	profile
}

// abruptRuns returns the longest runs of the line that are not among the known ones.
func (l *line) abruptRuns(known []run) (runs []run) {
	start := 0
	for end, v := range l.vertices {
		if end == 0 || !v.cut && end+1 < len(l.vertices) {
			continue
		}
		r := run{line: l, path: l.vertices[start : end+1]}
		start = end
		middle, _ := l.partWay(r.path, 0.5)
		holdsMiddle := func(k run) bool { return k.line.locate(k.path, middle) >= 0 }
		if !(l.finder.depth(middle) > l.slack()) || slices.ContainsFunc(known, holdsMiddle) {
			continue
		}
		r.profile = l.profileAlong(r.path)
		if r.strength == 0 {
			continue
		}
		if len(runs) == 0 || !runs[len(runs)-1].extend(r) {
			runs = append(runs, r)
		}
	}
	if last := len(runs) - 1; l.closed && last > 0 && runs[last].extend(runs[0]) {
		return runs[1:]
	}
	return runs
}

// extend appends the next run, if that carries on smoothly and is of the same kind.
func (r *run) extend(next run) bool {
	if end := r.path[len(r.path)-1]; end.corner || end.point != next.path[0].point || !r.like(next.profile) {
		return false
	}
	r.path = slices.Concat(r.path, next.path[1:])
	r.profile = r.with(next.profile)
	return true
}

// profile is what the fields do across a line.
type profile struct {
	strength float64 // the largest defect over the field's size nearby; 0 if all are smooth
	width    float64
}

// like reports whether both are fronts, or neither.
func (p profile) like(q profile) bool { return (p.width == 0) == (q.width == 0) }

// with returns the greater strength and the lesser width.
func (p profile) with(q profile) profile {
	switch {
	case p.strength == 0:
		return q
	case q.strength == 0:
		return p
	}
	return profile{max(p.strength, q.strength), min(p.width, q.width)}
}

// profileAlong samples a path at several places, since a jump may vanish at some, or the
// domain not reach them. They are spread by the golden ratio, to avoid symmetries.
func (l *line) profileAlong(path []vertex) (p profile) {
	const fewest, perSide, firstShare = 2, 4, 0.23 // places; more of them for each length of the Box
	for k := range fewest + int(perSide*length(path)/l.finder.size) {
		_, share := math.Modf(firstShare + float64(k)*math.Phi)
		x, i := l.partWay(path, share)
		for field := range l.finder.Fields {
			p = p.with(l.profileAt(field, x, leftOf(direction(path[i].point, path[i+1].point))))
		}
	}
	return p
}

// profileAt judges a field on x + s·n. Its defects fall as a low power of δ at a jump or a kink. At a front
// they level off above its width, and fall fast below.
func (l *line) profileAt(field int, x, n point) profile {
	defects, longest, size := l.defects(func(s float64) float64 { return l.finder.eval(l.finder.Fields[field], along(x, n, s)) })
	if len(defects) == 0 {
		return profile{}
	}
	peak := num.Largest(defects)
	if isPowerLaw(defects) {
		return profile{strength: peak / size}
	}
	width := longest * halfPeak(defects) / frontSpan
	isThin := width <= l.finder.thickest
	if isThin && peak > fieldNoise*l.finder.scale(field) && isSmoothFront(defects) && l.isClear(x, n, frontSpan*width) {
		return profile{peak / size, width}
	}
	return profile{}
}

// defects returns those of a field f(s) across the line at distances δ that halve from the longest, down to the last
// that is above the noise. With O and E the odd and even parts of f(s) − f(0), the defect
//
//	|O(δ) − 10·O(δ/2) + 16·O(δ/4)|/7 + |E(δ) − 20·E(δ/2) + 64·E(δ/4)|/45
//
// vanishes on quartics, and is about the height of a step or ridge much thinner than δ. size is the largest |f| seen.
func (l *line) defects(f func(s float64) float64) (defects []float64, longest, size float64) {
	// Kinks are sought from a cell of the grid down, even if no front is wanted.
	longest = min(max(longestSpan*l.finder.thickest, l.finder.size/gridCells/4), l.finder.size)
	least, centre := leastStep*l.noise, f(0)
	leastOdd := (f(least) - f(-least)) / 2
	if !num.Finite(leastOdd) {
		return nil, 0, 0
	}
	if !num.Finite(centre) { // as g/|g| is
		centre = f(least) - leastOdd
	}
	var odd, even, sizes [3]float64 // at the last three δ
	var samples, aboveNoise int
	defects = make([]float64, 0, 64) // δ cannot halve more often
	for delta := longest; delta > 4*l.slack(); delta /= 2 {
		a, b := f(delta), f(-delta)
		if !num.Finite(a - b) { // outside the domain: start again below
			longest = delta / 2
			defects = defects[:0]
			samples, aboveNoise = 0, 0
			continue
		}
		odd = [3]float64{odd[1], odd[2], (a - b) / 2}
		even = [3]float64{even[1], even[2], (a+b)/2 - centre}
		sizes = [3]float64{sizes[1], sizes[2], max(math.Abs(a), math.Abs(b), math.Abs(centre))}
		size = max(size, sizes[2])
		samples++
		if samples < len(odd) {
			continue
		}
		defect := math.Abs(odd[0]-10*odd[1]+16*odd[2])/7 + math.Abs(even[0]-20*even[1]+64*even[2])/45
		defects = append(defects, defect)
		slope := (math.Abs(odd[1]-odd[2]) + math.Abs(even[1]-even[2])) / delta
		noise := fieldNoise*num.Largest(sizes[:]) + l.slack()*slope
		// If the slope at δ is not yet that at the least distance, something thinner is still to come.
		isLinear := math.Abs(leastOdd-odd[2]*least/delta) <= noise+math.Abs(leastOdd)/2
		if defect > noise {
			aboveNoise = len(defects)
		} else if isLinear {
			break
		}
	}
	return defects[:aboveNoise], longest, size
}

// isPowerLaw reports whether the last defects fall slowly, and by a steady ratio as noise does not.
func isPowerLaw(defects []float64) bool {
	const ratios, steady = 4, 1.25
	if len(defects) <= ratios {
		return false
	}
	lo, hi := math.Inf(1), 0.0
	for k := len(defects) - ratios; k < len(defects); k++ {
		ratio := defects[k-1] / defects[k]
		lo, hi = min(lo, ratio), max(hi, ratio)
	}
	return hi < kinkRatio && hi < steady*lo
}

// isSmoothFront reports whether the defects end far below their peak, as noise does not.
func isSmoothFront(defects []float64) bool {
	const fall = 100
	return fall*defects[len(defects)-1] < num.Largest(defects)
}

// halfPeak returns the least δ, over the longest, at which the defects are half their peak.
// It is infinite if they have not levelled off by the longest.
func halfPeak(defects []float64) float64 {
	// The peak is the first to count from the short end: longer δ meet other features,
	// such as the far side of a small disc.
	const level, counts = 1.3, 1.0 / 8 // a rise by less than this factor is level; a peak has this share of the largest
	k, least := len(defects)-1, counts*num.Largest(defects)
	for k > 0 && (defects[k] < least || defects[k-1] > level*defects[k]) {
		k--
	}
	half := max(defects[k], defects[max(k-1, 0)]) / 2
	for k := len(defects) - 2; k > 0; k-- {
		if defects[k] >= half {
			return math.Exp2(-float64(k) - (defects[k]-half)/(defects[k]-defects[k+1]))
		}
	}
	return math.Inf(1)
}

// isClear reports whether no other line passes within a reach of x along ±n. If one does,
// what looks like a front may belong to that.
func (l *line) isClear(x, n point, reach float64) bool {
	for _, g := range l.finder.Outlines {
		for _, s := range [...]float64{reach, -reach, reach / 2, -reach / 2, reach / 4, -reach / 4} {
			if (l.finder.eval(g, along(x, n, s)) > 0) != (l.finder.eval(g, along(x, n, math.Copysign(l.slack(), s))) > 0) {
				return false
			}
		}
	}
	return true
}

// scale returns a field's largest finite magnitude at the probes, against which the far
// tail of a bell is nothing.
func (f *finder) scale(field int) float64 {
	if f.scales == nil {
		f.scales = make([]float64, len(f.Fields))
		for i, g := range f.Fields {
			for _, x := range f.probes[:min(len(f.probes), scaleProbes)] {
				if v := f.eval(g, x); num.Finite(v) {
					f.scales[i] = max(f.scales[i], math.Abs(v))
				}
			}
		}
	}
	return f.scales[field]
}
