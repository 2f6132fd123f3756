package figure

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// axis maps values to one side of a panel, or to a colour bar.
type axis struct {
	label string
	// place maps the axis's range onto [0, 1], increasing.
	place func(v float64) float64
	// ticks proposes sets of marks, from the fullest to the sparsest. Marks
	// without a label are minor. If no set fits, the last loses the marks that
	// collide with earlier ones.
	ticks [][]plot.Tick
}

const (
	// huge limits the values that are drawn, and hugeEnd the ends of a logarithmic axis, so that sums and powers of ten stay finite.
	huge, hugeEnd = 1e300, 1e305
	// roundingNoise is the relative difference below which two values count as equal.
	roundingNoise = 1e-9
)

// drawable reports whether a value has a place on an axis.
func drawable(v float64, log bool) bool { return math.Abs(v) < huge && (!log || v > 1/huge) }

// isConstant reports whether values from lo to hi differ only by rounding.
func isConstant(lo, hi float64) bool { return hi-lo <= roundingNoise*max(-lo, hi) }

// extent returns the range of the drawable values, or [1, 1] if there are none.
func extent(log bool, lists ...[]float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, list := range lists {
		for _, v := range list {
			if drawable(v, log) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	if lo > hi {
		return 1, 1
	}
	return lo, hi
}

// valueAxis returns an axis for computed values, with a margin at each end as a
// share of the range. It widens a range that is only rounding noise.
func valueAxis(label string, log bool, margin float64, lists ...[]float64) axis {
	lo, hi := extent(log, lists...)
	if log {
		pad := math.Pow(10, margin*(math.Log10(hi)-math.Log10(lo)))
		if hi < 1.5*lo { // too narrow for two round ticks
			pad = 2
		}
		return logAxis(label, max(lo/pad, 1/hugeEnd), min(hi*pad, hugeEnd))
	}
	pad := margin * (hi - lo)
	if size := max(-lo, hi); !drawable(size, true) { // all are zero
		pad = 1
	} else if isConstant(lo, hi) {
		pad = size / 10
	}
	return linearAxis(label, lo-pad, hi+pad)
}

// linearAxis returns an axis whose ticks are the multiples of 1, 2 or 5 times a power of ten.
func linearAxis(label string, lo, hi float64) axis {
	a := axis{label: label, place: func(v float64) float64 { return (v - lo) / (hi - lo) }}
	const (
		most  = 7    // ticks
		slack = 1e-3 // the share of a step by which a tick may lie outside
	)
	first := int(math.Floor(math.Log10((hi - lo) / most)))
	for power := first; power <= first+2; power++ {
		for _, digit := range []float64{1, 2, 5} {
			step := digit * math.Pow10(power)
			start := math.Ceil(lo/step - slack)
			count := math.Floor(hi/step+slack) - start + 1
			if count < 1 || count > most {
				continue
			}
			var ticks []plot.Tick
			for i := range int(count) {
				v := (start + float64(i)) * step
				ticks = append(ticks, plot.Tick{Value: v, Label: rounded(v, power, max(-lo, hi))})
			}
			a.ticks = append(a.ticks, ticks)
		}
	}
	return a
}

// The widths in decades below which a logarithmic axis has each kind of tick. Beyond them the ticks would crowd.
const (
	linearTicksBelow = 0.7 // those of a linear axis, since two of 1, 2 and 5 may not fit
	labels125Below   = 2   // labels at 1, 2 and 5 in each decade
	everyDigitBelow  = 7   // minor ticks at 2 to 9
	everyDecadeBelow = 40  // minor ticks at the powers of ten that have no label
)

func logAxis(label string, lo, hi float64) axis {
	from, to := math.Log10(lo), math.Log10(hi)
	a := axis{label: label, place: func(v float64) float64 { return (math.Log10(v) - from) / (to - from) }}
	if to-from < linearTicksBelow {
		a.ticks = linearAxis(label, lo, hi).ticks
		return a
	}
	if to-from < labels125Below {
		a.ticks = append(a.ticks, logTicks(from, to, 1, 1, 2, 5))
	}
	for _, stride := range []int{1, 2, 3, 5, 10, 20, 50, 100, 200} {
		a.ticks = append(a.ticks, logTicks(from, to, stride, 1))
	}
	return a
}

// logTicks returns ticks from 10^from to 10^to, with labels at the given digits in every stride-th decade.
func logTicks(from, to float64, stride int, digits ...int) (ticks []plot.Tick) {
	decades := to - from
	isPlain := from >= -3 && to <= 4 // 0.001 and 10000 are still short
	for power := int(math.Floor(from)); power <= int(math.Ceil(to)); power++ {
		for digit := 1; digit <= 9; digit++ {
			v := float64(digit) * math.Pow10(power)
			isLabelled := power%stride == 0 && slices.Contains(digits, digit)
			switch at := (math.Log10(v) - from) / decades; {
			case !(-roundingNoise < at && at < 1+roundingNoise):
			case isLabelled && isPlain:
				ticks = append(ticks, plot.Tick{Value: v, Label: rounded(v, power, v)})
			case isLabelled:
				ticks = append(ticks, plot.Tick{Value: v, Label: scientific(v, 0)})
			case digit == 1 && decades < everyDecadeBelow, stride == 1 && decades < everyDigitBelow:
				ticks = append(ticks, plot.Tick{Value: v})
			}
		}
	}
	return ticks
}

// marks returns the fullest set of ticks whose labels fit along a length, where
// room gives the length that a label takes.
func (a axis) marks(length vg.Length, room func(label string) vg.Length) (kept []plot.Tick) {
	for _, ticks := range a.ticks {
		kept = nil
		for _, t := range ticks {
			collides := func(other plot.Tick) bool {
				apart := length * vg.Length(math.Abs(a.place(t.Value)-a.place(other.Value)))
				return !other.IsMinor() && apart < (room(t.Label)+room(other.Label))/2
			}
			if t.IsMinor() || !slices.ContainsFunc(kept, collides) {
				kept = append(kept, t)
			}
		}
		if len(kept) == len(ticks) {
			break
		}
	}
	return kept
}

func fractional(v float64) bool { return math.Abs(v-math.Round(v)) > roundingNoise*math.Abs(v) }

// wholeTicks drops the marks between whole numbers, for an axis of counts.
func (a axis) wholeTicks() axis {
	for i, ticks := range a.ticks {
		a.ticks[i] = slices.DeleteFunc(ticks, func(t plot.Tick) bool { return fractional(t.Value) })
		for j, t := range a.ticks[i] {
			if whole, _, found := strings.Cut(t.Label, "."); found && !strings.Contains(t.Label, "e") {
				a.ticks[i][j].Label = whole
			}
		}
	}
	return a
}
