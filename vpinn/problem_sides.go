package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// splitSides finds which condition holds where on the boundary.
func (p *Problem) splitSides(eq *equation.Equation) error {
	elsewhere := p.Elsewhere
	if len(elsewhere) == 0 && p.Exact != nil {
		elsewhere = []Condition{Dirichlet(p.Exact)}
	}
	var usedElsewhere []bool // nil until a side takes those conditions
	for _, side := range p.Domain.Sides() {
		own := p.Boundary[side]
		conditions, used := own, make([]bool, len(own))
		if len(own) == 0 {
			if usedElsewhere == nil {
				usedElsewhere = make([]bool, len(elsewhere))
			}
			conditions, used = elsewhere, usedElsewhere
		}
		pieces, err := splitSide(eq, side, conditions, used)
		if err != nil {
			return err
		}
		if i := unmatched(own, used); i >= 0 {
			return inputErrorf("boundary."+side.String(), "the where of condition %d matches nothing on the %s side; correct it or remove it", i+1, side)
		}
		eq.Sides = append(eq.Sides, pieces)
	}
	if i := unmatched(elsewhere[:len(usedElsewhere)], usedElsewhere); i >= 0 {
		return inputErrorf("boundary.all", "the where of condition %d matches nothing on any of its sides; correct it or remove it", i+1)
	}
	return nil
}

// unmatched returns the first condition that has a Where and was not used, or −1.
func unmatched(conditions []Condition, used []bool) int {
	for i, c := range conditions {
		if c.Where != nil && !used[i] {
			return i
		}
	}
	return -1
}

// splitSide finds, by sampling and bisection, which condition holds where on a side,
// and marks those as used.
func splitSide(eq *equation.Equation, side mesh.Side, conditions []Condition, used []bool) ([]equation.Piece, error) {
	const maxPieces = 32
	key, span := "boundary."+side.String(), equation.Along(eq.Domain, side)
	if len(conditions) == 0 {
		return nil, inputErrorf(key, "the %s side has no condition; give it one, or give one for all", side)
	}
	match := func(t float64) int {
		x, y := eq.OnSide(side, equation.Inside(span, t))
		return slices.IndexFunc(conditions, func(c Condition) bool { return c.Where == nil || c.Where(x, y) })
	}
	samples := mesh.Edges{span.Min, span.Max}
	if conditions[0].Where != nil {
		samples = mesh.Uniform(span, 8191)
	}
	var pieces []equation.Piece
	start, current := span.Min, match(span.Min)
	finish := func(end float64) error {
		if end-start <= 16*equation.Spacing(span) { // a single point, such as that between x < 0 and x > 0
			return nil
		}
		if current < 0 {
			x, y := eq.OnSide(side, (start+end)/2)
			return inputErrorf(key, "no condition covers %s on the %s side; end the list with one that has no where", eq.Place(x, y), side)
		}
		used[current] = true
		c := conditions[current]
		pieces = append(pieces, equation.Piece{Side: side, Span: mesh.Interval{Min: start, Max: end}, Flux: c.Flux, Alpha: equation.Func(c.Alpha), Value: equation.Func(c.Value)})
		start = end
		return nil
	}
	for i := range samples.Cells() {
		for low := samples[i]; match(samples[i+1]) != current; {
			change := equation.Bisect(low, samples[i+1], equation.Spacing(span), func(t float64) bool { return match(t) == current })
			if err := finish(change.Min); err != nil {
				return nil, err
			}
			low, current = change.Max, match(change.Max)
		}
		if len(pieces) > maxPieces {
			return nil, inputErrorf(key, "the %s side changes its condition more than %d times", side, maxPieces)
		}
	}
	if err := finish(span.Max); err != nil {
		return nil, err
	}
	pieces[len(pieces)-1].Span.Max = span.Max
	return pieces, nil
}

// checkPiece samples one piece of the boundary. It reports whether the piece
// fixes the level of u.
func (p *Problem) checkPiece(eq *equation.Equation, piece equation.Piece, exactSize float64) (fixes bool, err error) {
	key, axis := "boundary."+piece.Side.String(), piece.Side.Axis()
	wall := p.Domain.Wall(piece.Side)
	const samples = 32
	for j := range samples {
		x, y := eq.OnSide(piece.Side, piece.Span.At(float64(2*j+1-samples)/samples))
		if err := cmp.Or(eq.CheckFinite("exact", x, y, equation.Func(p.Exact)), eq.CheckFinite(key, x, y, piece.Value, piece.Alpha)); err != nil {
			return false, asInputError(err)
		}
		fixes = fixes || !piece.Flux || piece.Alpha.At(x, y) != 0

		width := 1 / eq.DecayRate(piece.Side, x, y, 0)
		if width < equation.ThinnestLayer*equation.Spacing(mesh.Interval{Max: wall}) || width < 1e-15*p.Domain[axis].Len() {
			if inner := 1 / eq.DecayRate(piece.Side, p.Domain[0].At(0.999*p.Domain[0].Ref(x)), y-0.001*(y-p.Domain[eq.Dim()-1].Mid()), 0); inner > 1e3*width {
				return false, inputErrorf("b", "b or c grows without bound toward the %s side; end the domain a little short of it", piece.Side)
			}
			fix := "raise eps, or move the origin to that side"
			if width < 1e-15*p.Domain[axis].Len() {
				fix = "raise eps"
			}
			return false, inputErrorf("eps", "gives a layer %.1e wide on the %s side, too thin for float64 at %c = %g; %s", width, piece.Side, "xy"[axis], wall, fix)
		}
		if p.Exact == nil || piece.Flux && p.ExactGrad == nil {
			continue
		}
		want, size := p.Exact(x, y), exactSize
		if piece.Flux {
			slope := piece.Side.Outward() * equation.Func(p.ExactGrad[axis]).At(x, y)
			want, size = slope+piece.Alpha.At(x, y)*want, math.Abs(slope)+exactSize*(math.Abs(piece.Alpha.At(x, y))+1/p.Domain[axis].Len())
		}
		if got := piece.Value.At(x, y); math.Abs(got-want) > 1e-6*max(size, math.Abs(want)) {
			return false, inputErrorf(key, "is %.8g at %s, where exact gives %.8g; correct one of them, or leave this one out", got, eq.Place(x, y), want)
		}
	}
	return fixes, nil
}
