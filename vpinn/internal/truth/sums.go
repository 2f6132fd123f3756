package truth

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
)

// Errors converts to vpinn.Errors, where its fields are described. They are finite.
type Errors struct {
	RelL2, RelH1, Max, RelMax, GridRMS float64
	RelLayer                           *float64
	BCMax, ResidualRMS, RMS            float64
	Overshoot, Undershoot, Reference   *float64
}

// Sample is a function on the points of a rule. Those with a weight of zero are on the boundary.
type Sample struct {
	Rule       *estimate.Rule
	Weight     float64 // multiplies those of the rule
	U          *trial.Jet
	Residual   []float64
	IsExcluded func(i int) bool // from the largest error
}

// Sums gathers the errors on some samples. The zero value has none.
type Sums struct {
	l2, h1, layer     squares
	hasLayer          bool
	residual, measure float64 // ∫ r² and ∫ 1
	max, onBoundary   float64 // the largest errors
	size              float64 // the largest |truth|
	// The least and the largest value on each sample, of the function and of the truth.
	extremes, trueExtremes []float64
}

// squares holds the square of a norm of the error, and of the same norm of the truth.
type squares struct{ miss, size float64 }

func (s *squares) add(weight, got, want float64) {
	s.miss += weight * (got - want) * (got - want)
	s.size += weight * want * want
}

func (s *squares) keepLarger(o squares) { s.miss, s.size = max(s.miss, o.miss), max(s.size, o.size) }

func (s squares) relative() float64 { return relativeOrAbsolute(math.Sqrt(s.miss), math.Sqrt(s.size)) }

// relativeOrAbsolute returns miss/size, or miss itself where the truth is zero.
func relativeOrAbsolute(miss, size float64) float64 {
	if size == 0 {
		size = 1
	}
	return num.Clamp(num.Relative(miss, size))
}

// Add adds a sample of another part of the domain. It fails where the truth is not finite.
func (s *Sums) Add(t *Truth, sample Sample) error {
	rule, u, eq := sample.Rule, sample.U, sample.Rule.Eq
	want, inLayer := t.onRule(rule)
	for i, w := range rule.Weights {
		if !num.Finite(want.U[i]) {
			x, y := rule.At.XY(i)
			return eq.CheckFinite("exact", x, y, func(_, _ float64) float64 { return want.U[i] })
		}
		miss := math.Abs(u.U[i] - want.U[i])
		if !(miss <= s.max) && !sample.IsExcluded(i) {
			s.max = max(s.max, miss)
		}
		w *= sample.Weight
		if w == 0 {
			isEndOfTime := eq.Stretch > 0 && rule.At.Coord[1][i] >= eq.Domain[1].Max // which has no condition
			if !isEndOfTime {
				s.onBoundary = max(s.onBoundary, miss)
			}
			continue
		}
		s.l2.add(w, u.U[i], want.U[i])
		for k := range eq.Given.Domain {
			s.h1.add(w, u.Grad[k][i], want.Grad[k][i])
		}
		if inLayer[i] {
			s.layer.add(w, u.U[i], want.U[i])
		}
		s.residual += w * sample.Residual[i] * sample.Residual[i]
	}
	s.hasLayer = t.Layer != nil
	s.extremes = append(s.extremes, slices.Min(u.U), slices.Max(u.U))
	s.trueExtremes = append(s.trueExtremes, slices.Min(want.U), slices.Max(want.U))
	s.size = max(s.size, num.Largest(want.U))
	s.measure += sample.Weight * rule.Measure()
	return nil
}

// KeepLarger takes in the sums on another rule of the same domain. A rule that misses a thin feature
// gives too little, of the error or of the solution, so each norm is the larger of the two.
func (s *Sums) KeepLarger(o *Sums) {
	s.l2.keepLarger(o.l2)
	s.h1.keepLarger(o.h1)
	s.layer.keepLarger(o.layer)
	s.hasLayer = o.hasLayer
	s.residual = max(s.residual, o.residual)
	s.measure = max(s.measure, o.measure)
	s.max = max(s.max, o.max)
	s.onBoundary = max(s.onBoundary, o.onBoundary)
	s.size = max(s.size, o.size)
	s.extremes = append(s.extremes, o.extremes...)
	s.trueExtremes = append(s.trueExtremes, o.trueExtremes...)
}

// Errors returns those of at least one sample. gridRMS comes from Truth.GridRMS.
func (s *Sums) Errors(gridRMS float64) Errors {
	out := Errors{
		RelL2:       s.l2.relative(),
		RelH1:       s.h1.relative(),
		Max:         num.Clamp(s.max),
		RelMax:      relativeOrAbsolute(s.max, s.size),
		GridRMS:     num.Clamp(gridRMS),
		BCMax:       num.Clamp(s.onBoundary),
		ResidualRMS: num.Clamp(math.Sqrt(s.residual / s.measure)),
		RMS:         num.Clamp(math.Sqrt(s.l2.miss / s.measure)),
		Overshoot:   new(num.Clamp(max(slices.Max(s.extremes)-slices.Max(s.trueExtremes), 0))),
		Undershoot:  new(num.Clamp(max(slices.Min(s.trueExtremes)-slices.Min(s.extremes), 0))),
	}
	if s.hasLayer {
		out.RelLayer = new(s.layer.relative())
	}
	return out
}
