package problemfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const (
	// agreement is how far f may be from Lu, as a share of the terms of Lu. In a
	// layer these are of size 1/ε and cancel, so their sum is no measure.
	agreement = 1e-7
	// noise is the share of operatorSize at a point that counts as rounding where every term vanishes.
	noise = 1e-10
	// farNoise is the share of operatorSize elsewhere that does, where the coefficients vanish too.
	// It is small so that f is still checked where K is a millionth of its largest.
	farNoise = 1e-15
	// nearAxis is the share of the radius within which f is not compared. The second
	// derivative of a solution such as sin(x)/x has a rounding error of 1e-16/x².
	nearAxis = 1e-3
)

// balance holds the two sides of Lu = f at exact.
type balance struct {
	terms []stateFunc // of Lu
	f     stateFunc
}

// residual returns f − Lu at a point and an instant, and the sum of the magnitudes of the terms of Lu.
func (sides *balance) residual(at point, t float64) (difference, size float64) {
	state := law.State{X: at[0], Y: at[1], T: t}
	difference = sides.f(state)
	for _, term := range sides.terms {
		v := term(state)
		difference -= v
		size += math.Abs(v)
	}
	return difference, size
}

// worstPoint returns the point at which the two sides differ most clearly at an instant, if they differ anywhere.
func (sides *balance) worstPoint(p *vpinn.Problem, t float64) (worst point, found bool) {
	const clearer = 2 // how much more clearly a later point must differ; the earlier ones are easier to check by hand
	box := bounds(p)
	points := samples(p, t)
	if p.Symmetry != law.Planar {
		points = slices.DeleteFunc(points, func(at point) bool { return at[0] < nearAxis*box[0].Max })
	}
	floors := roundingFloors(p, box, points, t)
	most := 0.0
	for i, at := range points {
		difference, size := sides.residual(at, t)
		allowed := agreement*size + floors[i]
		share := math.Abs(difference) / (size + math.Abs(difference) + floors[i]/agreement)
		if !(math.Abs(difference) > allowed && share > clearer*most) { // also if not finite, which Validate judges
			continue
		}
		// Formulas that round x differently, or switch branch at this very
		// point, differ by as much as they change within a few roundings of it.
		for _, near := range neighbours(box, at) {
			nearDifference, nearSize := sides.residual(near, t)
			allowed += math.Abs(nearDifference-difference) + math.Abs(nearSize-size)
		}
		if math.Abs(difference) > allowed {
			worst, most = at, share
		}
	}
	return worst, most > 0
}

// disagreement says how f differs from what exact needs at an instant, or returns "".
func (sides *balance) disagreement(p *vpinn.Problem, t float64) string {
	at, found := sides.worstPoint(p, t)
	if !found {
		return ""
	}
	where := fmt.Sprintf("x = %v", at[0])
	if len(bounds(p)) == 2 {
		where = fmt.Sprintf("(x, y) = (%v, %v)", at[0], at[1])
	}
	if p.Time != (mesh.Interval{}) {
		where += fmt.Sprintf(" and t = %v", t)
	}
	state := law.State{X: at[0], Y: at[1], T: t}
	wanted := 0.0
	for _, term := range sides.terms {
		wanted += term(state)
	}
	return fmt.Sprintf("disagrees with exact: at %s f is %.10g, but exact needs %.10g; correct one of them, or leave f out to derive it",
		where, sides.f(state), wanted)
}

// roundingFloors returns the difference that counts as rounding at each point, however small the terms are.
func roundingFloors(p *vpinn.Problem, box mesh.Box, points []point, t float64) []float64 {
	var height, largest float64
	exact := exactAt(p, t)
	for _, at := range points {
		if u := math.Abs(exact(at[0], at[1])); num.Finite(u) {
			height = max(height, u)
		}
	}
	floors := make([]float64, len(points))
	for i, at := range points {
		size := operatorSize(p, box, law.State{X: at[0], Y: at[1], T: t, U: exact(at[0], at[1])}, height)
		if i < lineNodes { // the later points may be close to a pole
			largest = max(largest, size)
		}
		floors[i] = noise * size
	}
	for i := range floors {
		floors[i] += farNoise * largest
	}
	return floors
}

// operatorSize returns the size that the terms have at a point if u varies by a height over the whole
// domain: (|K|/L² + |b|/L + |c| + |∂f/∂u| + 1/T)·height + |F|/L, without any part that is not finite.
func operatorSize(p *vpinn.Problem, box mesh.Box, state law.State, height float64) (size float64) {
	add := func(factor float64, terms ...law.Term) {
		for _, term := range terms {
			if v := factor * math.Abs(term.At(state)); num.Finite(v) {
				size += v
			}
		}
	}
	along := func(terms []law.Term, axis int) law.Term {
		if len(terms) == 0 {
			return law.Term{}
		}
		return terms[min(axis, len(terms)-1)]
	}
	for axis, iv := range box {
		add(height/iv.Len()/iv.Len(), law.Const(p.Eps), along(p.Terms.K, axis))
		add(height/iv.Len(), along(p.Terms.B, axis))
		add(1/iv.Len(), along(p.Terms.Flux, axis))
		if p.B != nil {
			add(height/iv.Len(), law.Field(p.B[axis]))
		}
	}
	add(height, law.Field(p.C), p.Terms.C, law.Const(1/p.Time.Len()))
	if p.Terms.F.UsesU() {
		add(height, *p.Terms.F.DU)
	}
	return size
}

// neighbours returns the points a few roundings away along each axis.
func neighbours(domain mesh.Box, at point) []point {
	var points []point
	for axis, iv := range domain {
		step := 0x1p-50 * max(math.Abs(iv.Min), math.Abs(iv.Max))
		for _, shift := range []float64{-step, step} {
			near := at
			near[axis] = max(iv.Min, min(at[axis]+shift, iv.Max))
			points = append(points, near)
		}
	}
	return points
}
