package main

import (
	"fmt"
	"slices"
)

// slowRun is the time in seconds above which a run is not repeated.
const slowRun = 4

// bench gathers the rows.
type bench struct {
	repeat int
	python *interpreter
	rows   [][]string
	notes  []string
}

// sample is one run of either side.
type sample struct {
	Seconds   float64
	Accuracy  float64 // the error or the loss
	Converged bool
	Setup     string
	Allocated float64 // bytes per step
	Memory    float64 // bytes that the process took from the system
}

// runner makes one run of a side.
type runner func() (sample, error)

// series holds the runs of one side, a run for each round that it took part in.
type series []sample

// interleave runs the sides in turn, round after round, so that a change in the
// machine's speed reaches all alike.
func (b *bench) interleave(sides ...runner) ([]series, error) {
	all := make([]series, len(sides))
	for round := range b.repeat {
		for i, run := range sides {
			if round > 0 && all[i][0].Seconds > slowRun {
				continue
			}
			s, err := run()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], s)
		}
	}
	return all, nil
}

// measure is a column of samples, with its way of printing.
type measure struct {
	of     func(sample) float64
	format func(float64) string
}

var (
	duration = measure{func(s sample) float64 { return s.Seconds }, formatSeconds}
	memory   = measure{func(s sample) float64 { return s.Memory }, func(v float64) string { return fmt.Sprintf("%.0f MB", v/1e6) }}
)

func (m measure) median(s series) float64 {
	var values []float64
	for _, run := range s {
		values = append(values, m.of(run))
	}
	return median(values)
}

// ratios returns other/ours round by round. A side that ran once stands in every round.
func (m measure) ratios(ours, other series) (ratios []float64) {
	for i := range max(len(ours), len(other)) {
		ratios = append(ratios, m.of(other[i%len(other)])/m.of(ours[i%len(ours)]))
	}
	return ratios
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// target is the range that a median ratio should lie in. The zero target is none.
type target struct {
	least, most float64
	unreached   bool // we fell short of the accuracy, so the ratio means nothing
}

func outcome(isMet bool) string {
	if isMet {
		return "met"
	}
	return "missed"
}

func (t target) judge(ratio float64) string {
	switch {
	case t.unreached:
		return "we miss the level"
	case t.least > 0:
		return fmt.Sprintf("≥ %.3g: %s", t.least, outcome(ratio >= t.least))
	case t.most > 0:
		return fmt.Sprintf("≤ %g: %s", t.most, outcome(ratio <= t.most))
	}
	return ""
}

// row is a comparison of two series.
type row struct {
	work, against string
	ours, other   series
	accuracy      string // the format of Accuracy
	target        target
}

// add appends a row to the table, and returns its median ratio.
func (b *bench) add(m measure, r row) float64 {
	side := func(s series) string {
		if len(s) < b.repeat {
			return m.format(m.median(s)) + ", once"
		}
		return m.format(m.median(s))
	}
	ratios := m.ratios(r.ours, r.other)
	ratio := median(ratios)
	spread := fmt.Sprintf("%s (%s–%s)", threeDigits(ratio), threeDigits(slices.Min(ratios)), threeDigits(slices.Max(ratios)))
	b.rows = append(b.rows, []string{r.work, r.against, side(r.ours), side(r.other), spread,
		fmt.Sprintf(r.accuracy, r.ours[0].Accuracy), fmt.Sprintf(r.accuracy, r.other[0].Accuracy), r.target.judge(ratio)})
	return ratio
}

// addLimit appends a row that holds our series to a limit, and has no other side.
func (b *bench) addLimit(m measure, work string, ours series, accuracy string, most float64) {
	value := m.median(ours)
	b.rows = append(b.rows, []string{work, "", m.format(value), "", "",
		fmt.Sprintf(accuracy, ours[0].Accuracy), "", "≤ " + m.format(most) + ": " + outcome(value <= most)})
}

func (b *bench) note(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

// threeDigits writes at least three significant digits, without an exponent for large numbers.
func threeDigits(v float64) string {
	if v >= 99.95 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%#.3g", v)
}

func formatSeconds(v float64) string {
	if v < 1 {
		return threeDigits(1000*v) + " ms"
	}
	return threeDigits(v) + " s"
}
