package acceptance_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A draw is a model in the coordinates and units of a problem file.
type draw struct {
	*model
	// The model's axis k is the file's axis[k], with x = length·(origin + sign·X).
	axis         [2]int
	origin, sign [2]float64
	// The file's u is offset + height·u. The three scales are powers of two, so
	// that even an ill-conditioned problem keeps its solution.
	length, speed, height, offset float64

	text  string
	truth []sample
	well  bool // well-conditioned
}

// place mirrors, turns, shifts and scales a model at random, and samples its truth.
func place(r dice, m *model) *draw {
	d := &draw{model: m, axis: [2]int{0, 1}, sign: [2]float64{1, 1}, length: 1, speed: 1, height: 1}
	if len(m.size) == 2 && r.oneIn(2) {
		d.axis = [2]int{1, 0}
	}
	if r.oneIn(2) {
		scale := func(n int) float64 { return math.Ldexp(1, r.IntN(2*n+1)-n) }
		d.length, d.speed, d.height = scale(20), scale(20), r.pick(-1, 1)*scale(30)
	}
	// The spacing of float64 coordinates blurs a layer by this share of its height.
	blur := 0.0
	for k, size := range m.size {
		if r.oneIn(2) && size <= 2 {
			d.sign[k], d.origin[k] = -1, size
		}
		shift := min(r.decades(0, 4), 1e7*size) // a domain must span 1e7 floats
		for _, mark := range m.marks[k] {
			shift = min(shift, 1e7*mark.width)
		}
		d.origin[k] += r.pick(0, 0, -1, 1) * math.Floor(shift)
		for _, mark := range m.marks[k] {
			blur = max(blur, 0x1p-52*math.Abs(d.origin[k]+d.sign[k]*mark.at)/mark.width)
		}
	}
	for _, point := range m.samplePoints(r) {
		at := d.toFile(point)
		if x := d.toModel(at); m.known == nil || m.known(x[0], x[1]) {
			d.truth = append(d.truth, sample{at: at, u: d.height * m.u(x[0], x[1])})
		}
	}
	_, span := measure(d.truth)
	if r.oneIn(3) {
		d.offset = short(r.pick(-1, 1) * r.decades(0, 4) * span)
	}
	for i := range d.truth {
		s := &d.truth[i]
		s.u += d.offset
		s.slack = (1e-9+blur)*span + 0x1p-52*math.Abs(s.u)
	}
	// Rounding is relative to |u|, and the accuracy wanted to the range.
	size, _ := measure(d.truth)
	d.well = m.gain < 1e7 && m.gain*size/span < 1e8
	d.text = d.file()
	return d
}

func (d *draw) toFile(x [2]float64) (at [2]float64) {
	for k := range d.size {
		at[d.axis[k]] = d.length * (d.origin[k] + d.sign[k]*x[k])
	}
	return at
}

func (d *draw) toModel(at [2]float64) (x [2]float64) {
	for k := range d.size {
		x[k] = d.sign[k] * (at[d.axis[k]]/d.length - d.origin[k])
	}
	return x
}

// fileSide returns the index in the file of one of the model's sides.
func (d *draw) fileSide(side int) int {
	return 2*d.axis[side/2] + (side%2 ^ count(d.sign[side/2] < 0))
}

// samplePoints returns a grid that takes in the boundary and crowds toward the marks, and the model's own points.
func (m *model) samplePoints(r dice) [][2]float64 {
	spread, ratio := 200, 1.5
	if len(m.size) == 2 {
		spread, ratio = 14, 3
	}
	nodes := [2][]float64{{0}, {0}}
	for k, size := range m.size {
		marks := m.marks[k]
		if m.points != nil {
			marks = nil
		}
		nodes[k] = nodesOn(size, spread, r.Float64(), ratio, marks)
	}
	return append(grid(nodes[0], nodes[1]), m.points...)
}

// nodesOn returns sorted points of [0, size]: its ends, n evenly spaced ones moved
// by phase spacings, and ones whose distances from each mark grow by ratio.
func nodesOn(size float64, n int, phase, ratio float64, marks []mark) []float64 {
	nodes := []float64{0, size}
	for i := range n {
		nodes = append(nodes, size*(float64(i)+phase)/float64(n))
	}
	for _, mark := range marks {
		for gap := mark.width / 13; gap < size/float64(n); gap *= ratio {
			nodes = append(nodes, mark.at-gap, mark.at+gap)
			if gap > 40*mark.width {
				gap *= ratio
			}
		}
	}
	nodes = slices.DeleteFunc(nodes, func(x float64) bool { return x < 0 || x > size })
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func grid(xs, ys []float64) (points [][2]float64) {
	for _, x := range xs {
		for _, y := range ys {
			points = append(points, [2]float64{x, y})
		}
	}
	return points
}

// file returns the text of the problem file.
func (d *draw) file() string {
	var text strings.Builder
	put := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	// lifted is a linear operator's value for the file's u, from those for the model's u and for 1.
	lifted := func(ofU, ofOne string) string { return plus(times(d.height, ofU), times(d.offset, ofOne)) }

	put("domain:")
	from, to := d.toFile([2]float64{}), d.toFile([2]float64{d.size[0], d.size[len(d.size)-1]})
	for k := range d.size {
		put("  %c: [%v, %v]", "xy"[k], min(from[k], to[k]), max(from[k], to[k]))
	}
	put("params:")
	for k := range d.size {
		x := "xy"[d.axis[k] : d.axis[k]+1]
		put("  %s: %s", axisNames[k], times(d.sign[k]/d.length, plus(x, times(-from[d.axis[k]], "1"))))
	}
	for _, param := range d.params {
		put("  %s", param)
	}
	put("eps: %v", d.eps*d.speed*d.length)
	var b [2]string
	for k := range d.size {
		b[d.axis[k]] = times(d.sign[k]*d.speed, d.b[k])
	}
	if len(d.size) == 1 {
		put("b: %s", b[0])
	} else {
		put("b: [%q, %q]", b[0], b[1])
	}
	put("c: %s", times(d.speed/d.length, d.c))
	if d.exact != "" {
		put("exact: %s", lifted(d.exact, "1"))
	} else {
		put("f: %s", times(d.speed/d.length, lifted(d.f, d.c)))
	}
	put("boundary:")
	for side := range 2 * len(d.size) {
		put("  %s:", []string{"left", "right", "bottom", "top"}[d.fileSide(side)])
		for _, c := range d.sides[side] {
			where, flux := "", times(1/d.length, lifted(c.value, fmt.Sprint(c.alpha)))
			if c.where != "" {
				where = fmt.Sprintf("where: %q, ", c.where)
			}
			switch {
			case !c.flux:
				put("    - {%sdirichlet: %q}", where, lifted(c.value, "1"))
			case c.alpha == 0:
				put("    - {%sneumann: %q}", where, flux)
			default:
				put("    - {%srobin: {alpha: %v, value: %q}}", where, c.alpha/d.length, flux)
			}
		}
	}
	return text.String()
}

// times and plus combine formulas, leaving out zeros and ones. An empty formula is zero.
func times(factor float64, formula string) string {
	switch formula = cmp.Or(formula, "0"); {
	case factor == 0 || formula == "0":
		return "0"
	case factor == 1:
		return formula
	case formula == "1":
		return fmt.Sprint(factor)
	}
	return fmt.Sprintf("%v*(%s)", factor, formula)
}

func plus(a, b string) string {
	switch {
	case a == "0":
		return b
	case b == "0":
		return a
	}
	return fmt.Sprintf("(%s) + %s", a, b)
}
