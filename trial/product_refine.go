package trial

import (
	"maps"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Refine implements Adaptive. It estimates the tail of each group, as one reads the last coefficients of a
// Chebyshev series, and raises the groups with the largest tails as far as their rates of decay ask for.
// If that is beyond Site.MaxParams, it tries ever smaller shares of the growth.
func (s *productSpace) Refine(theta []float64, goal Goal) Space {
	tails := s.tails(theta, goal.Importance)
	growth := wantedGrowth(tails, goal)
	replanned := s.replanned(goal.Site)
	for _, share := range []float64{1, 0.7, 0.5, 0.3, 0.15, 0} { // with 0, only the site's new features are added
		next := replanned.raised(tails, growth, share)
		if !next.orthonormaliseWithin(goal.Site.MaxParams) {
			continue
		}
		if share < 1 && !isWorthASolve(next.Params(), s.Params()) {
			return nil
		}
		return next
	}
	return nil
}

// isWorthASolve reports whether a space that the size limit has cut short is still an eighth larger than the last.
// At the limit a solve is at its dearest, and a smaller step adds only a function or two to each axis.
func isWorthASolve(params, before int) bool { return params >= before*9/8 }

// groupTail says how far one group of one axis is from resolving a function.
type groupTail struct {
	axis        int
	name        string
	level, step int
	size        float64 // the error of the function's projection on the space with the group one step smaller
	rate        float64 // the fall in log(size) per level
}

// wantedGrowth returns the number of levels to add to the group of each tail.
func wantedGrowth(tails []groupTail, goal Goal) []float64 {
	const (
		minor  = 5 // a tail this many times below the largest may only be the error that other groups leave
		margin = 3 // aim this much below the goal, since one more solve costs more than a few more functions
	)
	largest := 0.0
	for _, t := range tails {
		largest = max(largest, t.size)
	}
	growth := make([]float64, len(tails))
	for i, t := range tails {
		switch {
		case goal.Stuck && t.name == degreeGroup: // the tails are no guide, and polynomials help anywhere
			growth[i] = t.mostGrowth()
		case t.size >= largest/minor:
			growth[i] = t.growthFor(margin * goal.Gain * t.size / (largest + math.SmallestNonzeroFloat64))
		}
	}
	return growth
}

// growthFor returns the levels that should lower the tail by a factor: at least a step, or two if it shows no decay.
func (t groupTail) growthFor(factor float64) float64 {
	wanted := 2 * float64(t.step)
	if t.rate > 0 {
		wanted = math.Log(max(factor, 1)) / t.rate
	}
	return min(max(wanted, float64(t.step)), t.mostGrowth())
}

// mostGrowth limits how far a rate is extrapolated, since it was measured over one step.
func (t groupTail) mostGrowth() float64 {
	const share = 0.6 // of the level
	return share*float64(t.level) + float64(t.step)
}

// raised returns the space, without a Mix, in which the group of each tail has a share of its growth added.
func (s *productSpace) raised(tails []groupTail, growth []float64, share float64) *productSpace {
	next := &productSpace{WallAtoms: s.WallAtoms}
	for k, a := range s.Axes {
		levels := maps.Clone(a.Levels)
		for i, t := range tails {
			if t.axis == k {
				levels[t.name] += int(math.Ceil(share * growth[i]))
			}
		}
		next.Axes = append(next.Axes, planAxis(a.Span, a.features, a.groups, levels))
	}
	return next
}

// tails measures each group whose level is not fixed, by taking one step and then two from it.
func (s *productSpace) tails(theta []float64, importance func(x, y float64) float64) []groupTail {
	const stepsInLevel = 6 // a large group changes too little from one level to the next to show its rate
	u := s.sample(theta, importance)
	var tails []groupTail
	for k, a := range s.Axes {
		for _, g := range a.groups {
			if g.step == 0 {
				continue
			}
			t := groupTail{axis: k, name: g.name, level: a.Levels[g.name]}
			t.step = max(g.step, t.level/stepsInLevel)
			t.size = u.projectionError(k, a.withLevel(g.name, t.level-t.step))
			before := u.projectionError(k, a.withLevel(g.name, t.level-2*t.step))
			t.rate = math.Log(before/t.size) / float64(t.step)
			tails = append(tails, t)
		}
	}
	return tails
}

// withLevel returns the axis, without a Mix, that has another level for one group.
func (a *axisBasis) withLevel(name string, level int) *axisBasis {
	levels := maps.Clone(a.Levels)
	levels[name] = max(level, 0)
	return planAxis(a.Span, a.features, a.groups, levels)
}

// sampledProduct is a function of a product space on the grid of its axes' samples. In one dimension
// the second axis has one node and one function.
type sampledProduct struct {
	nodes [2][]float64
	basis [2]Matrix // basis[k][i] is function i of axis k, at its nodes
	along [2]Matrix // along[k][j] is the function on axis k that multiplies function j of the other axis

	importance Matrix // on the grid
	missing    Matrix // scratch of the same shape
}

func (s *productSpace) sample(theta []float64, importance func(x, y float64) float64) *sampledProduct {
	u := &sampledProduct{nodes: [2][]float64{nil, {0}}}
	for k := range u.basis {
		var tables axisTables
		if k < len(s.Axes) {
			tables.axis = s.Axes[k]
			u.nodes[k] = s.Axes[k].samples()
		}
		u.basis[k] = tables.scattered(u.nodes[k], Values)[0]
	}
	nx, ny := len(u.nodes[0]), len(u.nodes[1])
	c := kernel.View(u.basis[0].Rows, u.basis[1].Rows, theta)
	u.along = [2]Matrix{kernel.NewMatrix(c.Cols, nx), kernel.NewMatrix(c.Rows, ny)}
	kernel.TMul(u.along[0], c, u.basis[0])
	kernel.Mul(u.along[1], c, u.basis[1])
	u.missing = kernel.NewMatrix(nx, ny)
	u.importance = kernel.NewMatrix(nx, ny)
	for i, x := range u.nodes[0] {
		for j, y := range u.nodes[1] {
			u.importance.Set(i, j, importance(x, y))
		}
	}
	return u
}

// projectionError returns the largest error, times its importance, of projecting u on a smaller basis for one axis.
func (u *sampledProduct) projectionError(axis int, smaller *axisBasis) float64 {
	rest := smaller.remainder(u.along[axis], u.nodes[axis])
	if axis == 0 {
		kernel.TMul(u.missing, rest, u.basis[1])
	} else {
		kernel.TMul(u.missing, u.basis[0], rest)
	}
	largest := 0.0
	for i, v := range u.missing.Data {
		if weighted := math.Abs(v) * u.importance.Data[i]; weighted > largest {
			largest = weighted
		}
	}
	return largest
}
