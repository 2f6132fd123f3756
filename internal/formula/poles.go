package formula

import (
	"math"
	"slices"
)

// Poles returns a function that reports whether the formula grows without bound as u goes from its value in
// the arguments to another. It is safe for concurrent use.
//
// Interval arithmetic finds each place at which a divisor or the argument of a logarithm vanishes, whatever the
// residue. The values beside that place then tell a pole from a quotient such as sin(u)/u.
func (e Expr) Poles() func(at Arguments, to float64) bool {
	if !slices.ContainsFunc(postorder(e.node), (*node).mayHavePole) {
		return func(Arguments, float64) bool { return false }
	}
	return compile(e).hasPole
}

// mayHavePole reports whether the operation can turn bounded operands that depend on u into an unbounded value.
func (n *node) mayHavePole() bool {
	switch n.op {
	case opDiv:
		return n.args[1].uses&Solution != 0
	case opPow, opLog, opLog2, opLog10, opLog1p, opTan, opSec, opCsc, opCot, opCsch, opCoth, opAtanh:
		return n.uses&Solution != 0
	}
	return false
}

// hasPole bisects each span of u on which the bounds are not finite, in rising order.
func (p *program) hasPole(at Arguments, to float64) bool {
	const (
		finest     = 0x1p-200 // of the whole; it ends the halving toward zero, where the floats do not
		skipped    = 0x1p-40  // of the whole, after a harmless place: rounding blurs the zero of exp(u) − 1
		mostSplits = 4000     // enough for some tens of harmless places
	)
	from := at[U]
	whole := between(from, to)
	length := whole.hi - whole.lo
	slots := p.enclosures(at)
	f := func(u float64) float64 {
		moved := at
		moved[U] = u
		return p.evalAt(moved)
	}
	cleared := whole.lo // there is no pole below it
	open := []interval{whole}
	for splits := 0; len(open) > 0; splits++ {
		span := open[len(open)-1]
		open = open[:len(open)-1]
		span.lo = max(span.lo, cleared)
		if !(span.lo < span.hi) || !math.IsInf(p.boundOn(span, slots).abs().hi, 1) {
			continue
		}
		nearest := max(resolution*span.abs().hi, finest*length)
		switch cut := span.lo + splitAt*(span.hi-span.lo); {
		case splits >= mostSplits:
			// The terms of a divisor such as u² − u + 1/4 cancel near its multiple root. The bounds are then finite only on
			// ever shorter spans, and the bisection never arrives. Samples have no such trouble: the pole is where |f| peaks.
			return growsToward(f, argmaxAbs(f, interval{span.lo, whole.hi}), whole.lo, nearest)
		case span.hi-span.lo > nearest:
			open = append(open, interval{cut, span.hi}, interval{span.lo, cut})
		case !span.holds(from) && (growsToward(f, cut, whole.lo, nearest) || growsToward(f, cut, whole.hi, nearest)):
			return true
		default:
			cleared = span.hi + skipped*length
		}
	}
	return false
}

// argmaxAbs returns the place at which |f| is largest. It samples the span, and again between the neighbours of the best sample.
func argmaxAbs(f func(float64) float64, span interval) (at float64) {
	const samples, rounds = 32, 10 // each round narrows the span 16 times, so they end at 1e-12 of it
	for range rounds {
		step := (span.hi - span.lo) / samples
		largest := -1.0
		for i := range samples + 1 {
			u := span.lo + float64(i)*step
			if v := math.Abs(f(u)); v > largest {
				at, largest = u, v
			}
		}
		span = interval{max(at-step, span.lo), min(at+step, span.hi)}
	}
	return at
}

// growsToward reports whether f, on the way from an end to within some distance of a place, has a run of changes that
// do not shrink while the distance does. Those of log t are equal, and those of 1/t grow.
func growsToward(f func(float64) float64, place, end, nearest float64) bool {
	const (
		ratio  = 3   // of the distances; rounding errors would repeat at a power of two
		steady = 0.9 // of the change before
		run    = 6   // changes, which rounding errors seldom make in a row
	)
	value := f(end)
	var change float64
	var count int
	for d := (end - place) / ratio; math.Abs(d) > nearest && count < run; d /= ratio {
		next := f(place + d)
		if (next-value)/change > steady {
			count++
		} else {
			count = 0
		}
		change = next - value
		value = next
	}
	return count == run
}

// enclosures returns the slots for boundOn, with the arguments, the constants and the fields filled in.
func (p *program) enclosures(at Arguments) []enclosure {
	values := slices.Concat(at[:], p.constants)
	for _, field := range p.fields {
		values = append(values, field(at[X], at[Y]))
	}
	slots := make([]enclosure, p.slots)
	for i, v := range values {
		slots[i] = between(v, v).flat()
	}
	return slots
}

// boundOn returns the bounds of the result on a span of u.
func (p *program) boundOn(u interval, slots []enclosure) interval {
	const roundings = 0x1p-50 // of the terms of a sum
	slots[U] = enclosure{interval: u, mid: (u.lo + u.hi) / 2, du: (u.hi - u.lo) / 2}
	next := numArguments + len(p.constants) + len(p.fields)
	for _, run := range p.runs {
		for _, in := range run.operands {
			sum := &slots[next]
			sum.set(run.op, &slots[in[0]], &slots[in[1]], &slots[in[2]])
			if run.op == opAdd || run.op == opSub {
				// Rounded coefficients may lift a double root just off zero.
				blur := roundings * min(slots[in[0]].abs().lo, slots[in[1]].abs().lo)
				sum.lo, sum.hi = sum.lo-blur, sum.hi+blur
			}
			next++
		}
	}
	return slots[p.result].interval
}
