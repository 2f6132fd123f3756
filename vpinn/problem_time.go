package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func (p *Problem) isUnsteady() bool { return p.Time != mesh.Interval{} }

// checkTime refuses what does not go with time, or needs it.
func (p *Problem) checkTime() error {
	switch {
	case !p.isUnsteady() && p.Initial != nil:
		return inputErrorf("initial", "needs an interval of time; give domain.t, or in Go Time")
	case !p.isUnsteady() && !p.ExactTerm.IsZero():
		return inputErrorf("exact", "ExactTerm is for a problem with Time; give Exact")
	case !p.isUnsteady():
		return nil
	case p.Exact != nil || p.ExactGrad != nil:
		return inputErrorf("exact", "a problem with Time takes ExactTerm in place of Exact and ExactGrad")
	case p.Initial == nil && p.ExactTerm.IsZero():
		return inputErrorf("initial", "is missing; a problem with time needs u at its start")
	case p.Guess != nil:
		return inputErrorf("guess", "picks a branch of a steady problem, and with time initial does that; leave it out")
	}
	return checkAxis('t', p.Time)
}

// addTime adds the time and the initial data to a statement.
func (p *Problem) addTime(s *equation.Statement) {
	const sameInstant = 1e5 // steps of float64; the instants of two formulas may differ by their rounding alone
	s.Time = p.Time
	s.Initial = equation.Func(p.Initial)
	if p.Initial == nil {
		s.Initial = p.exactAtStart
	}
	s.Instants = slices.DeleteFunc(slices.Clone(p.Instants), func(t float64) bool { return !(p.Time.Min < t && t < p.Time.Max) })
	slices.Sort(s.Instants)
	s.Instants = slices.CompactFunc(s.Instants, func(a, b float64) bool { return math.Abs(a-b) < sameInstant*p.Time.Spacing() })
	s.Sweep = p.Sweep
	s.JumpsInU = p.JumpsInU
	s.Identity = p.Identity
}

// exactAtStart returns the exact solution at the start or, where it has only a limit there, just after.
func (p *Problem) exactAtStart(x, y float64) float64 {
	if u := p.ExactTerm.At(law.State{X: x, Y: y, T: p.Time.Min}); !math.IsNaN(u) {
		return u
	}
	return p.exactAfterStart(x, y)
}

func (p *Problem) exactAfterStart(x, y float64) float64 {
	return p.ExactTerm.At(law.State{X: x, Y: y, T: equation.After(p.Time.Min, p.Time)})
}

// checkInitial refuses initial data that is not finite at some points, or that disagrees with the exact solution.
func (p *Problem) checkInitial(initial equation.Func, samples []mesh.Point) error {
	space := &equation.Equation{Domain: p.bounds()}
	size := 0.0
	for _, x := range samples {
		if err := space.CheckFinite("initial", x[0], x[1], initial); err != nil {
			return err
		}
		size = max(size, math.Abs(p.exactAtStart(x[0], x[1])))
	}
	if p.ExactTerm.IsZero() {
		return nil
	}
	for _, x := range samples {
		given, want := initial(x[0], x[1]), p.exactAtStart(x[0], x[1])
		if math.Abs(given-want) > exactAgreement*size+math.Abs(want-p.exactAfterStart(x[0], x[1])) {
			return inputErrorf("initial", "is %.8g at %s, where exact gives %.8g; correct one of them, or leave this one out",
				given, space.Place(x[0], x[1]), want)
		}
	}
	return nil
}
