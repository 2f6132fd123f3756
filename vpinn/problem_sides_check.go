package vpinn

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// exactAgreement is the share of its terms by which a condition may miss the exact solution.
const exactAgreement = 1e-6

// checkBoundary checks the conditions on equations that together show all of the problem.
// It reports whether they fix the level of u.
func (p *Problem) checkBoundary(views []*equation.Equation) (fixesLevel bool, err error) {
	const mostSamples, inAll = 32, 2048 // of a piece of the boundary, and of many together
	if err := p.checkMatches(views); err != nil {
		return false, err
	}
	exactSize := 0.0
	for _, eq := range views {
		exact := equation.Func(p.seenBy(eq).Exact)
		for _, x := range equation.SamplePoints(eq.Atlas) {
			exactSize = max(exactSize, math.Abs(exact.At(x[0], x[1])))
		}
	}
	for _, eq := range views {
		if err := eq.CheckPeriodic(); err != nil {
			return false, asInputError(err)
		}
		pieces := slices.Concat(eq.Sides...)
		for _, piece := range pieces {
			fixes, err := p.seenBy(eq).checkPiece(eq, piece, min(inAll/len(pieces)+2, mostSamples), exactSize)
			if err != nil {
				return false, err
			}
			fixesLevel = fixesLevel || fixes
		}
	}
	return fixesLevel, nil
}

// isGivenBoundary reports whether a piece lies on a boundary of the problem, and not at the start or the end of a plane of x and t.
func isGivenBoundary(eq *equation.Equation, piece equation.Piece) bool {
	return piece.Boundary() < len(eq.Given.Boundaries)
}

// conditionList is the conditions of one boundary, or the default ones, with the use that the pieces make of them.
type conditionList struct {
	key, place string // for a message
	conditions []Condition
	used       map[int]bool // by the place of a condition in the list
	isAxis     bool         // the list is that of one boundary, all of which lies on the axis of a symmetry
}

// conditionLists returns the lists that apply somewhere, the default one first.
func (p *Problem) conditionLists(views []*equation.Equation) (sorted []*conditionList) {
	const defaultList = -1
	eq := views[0]
	lists := map[int]*conditionList{} // by boundary
	for _, view := range views {
		for _, piece := range slices.Concat(view.Sides...) {
			if !isGivenBoundary(eq, piece) {
				continue
			}
			i := piece.Boundary()
			b := eq.Boundaries[i]
			list := conditionList{key: b.Key, place: b.Name, conditions: p.listedConditions(eq.Atlas.Names, i), isAxis: true}
			if len(list.conditions) == 0 {
				i = defaultList
				list = conditionList{key: "boundary.all", place: "any of its sides", conditions: p.defaultConditions()}
			}
			if lists[i] == nil {
				list.used = map[int]bool{}
				lists[i] = new(list)
			}
			lists[i].used[piece.Condition] = true
			lists[i].isAxis = lists[i].isAxis && piece.Kind == equation.Axis
		}
	}
	for _, i := range slices.Sorted(maps.Keys(lists)) {
		sorted = append(sorted, lists[i])
	}
	return sorted
}

// checkMatches refuses a condition whose where holds nowhere, and one that is given for the axis alone.
func (p *Problem) checkMatches(views []*equation.Equation) error {
	middle := views[0].Domain[views[0].Dim()-1].Mid()
	for _, list := range p.conditionLists(views) {
		for i, c := range list.conditions {
			switch {
			case list.isAxis && !c.isZeroFluxAt(0, middle):
				return inputErrorf(list.key, "%s is the axis, which takes no condition; "+
					"leave it out, or start the domain at the radius of a wire or a core", list.place)
			case !list.isAxis && (c.Where != nil || c.WhereAt != nil) && !list.used[i]:
				return inputErrorf(list.key, "the where of condition %d matches nothing on %s; correct it or remove it", i+1, list.place)
			}
		}
	}
	return nil
}

// isZeroFluxAt reports whether the condition says only that nothing passes at a point, as holds on an axis anyway.
func (c Condition) isZeroFluxAt(x, y float64) bool {
	return (c.Total || c.Flux && equation.Func(c.Alpha).At(x, y) == 0) && equation.Func(c.Value).At(x, y) == 0
}

// checkPiece samples one piece of the boundary at some number of points. It reports whether the piece fixes the level of u.
func (p *Problem) checkPiece(eq *equation.Equation, piece equation.Piece, samples int, exactSize float64) (fixes bool, err error) {
	along := make([]float64, samples)
	var layerFault error
	for j := range along {
		along[j] = piece.Span.At(float64(2*j+1-samples) / float64(samples))
		at, normal := piece.Patch.OnSide(piece.Side, along[j])
		if err := eq.CheckFinite("exact", at[0], at[1], equation.Func(p.Exact)); err != nil {
			return false, asInputError(err)
		}
		if piece.HasData() {
			s := piece.State(along[j], 0)
			fixes = fixes || piece.IsFixed() || piece.Terms[equation.Reaction].At(s) != 0 || piece.ByU[equation.Source].At(s) != 0
			layerFault = cmp.Or(layerFault, checkLayer(eq, piece, at, normal))
		}
	}
	at, op, err := eq.ConditionOn(piece.Patch, piece.Side, along)
	switch {
	case err != nil || layerFault != nil:
		return false, cmp.Or(asInputError(err), layerFault)
	case p.Exact == nil || !isGivenBoundary(eq, piece):
	case piece.Kind == equation.Periodic:
		return fixes, p.checkExactIsPeriodic(eq, piece, along, exactSize)
	case piece.IsFixed() || piece.HasData() && p.ExactGrad != nil:
		return fixes, checkAgainstExact(eq, piece, along, op, p.exactOnPiece(piece, at, op), exactSize)
	}
	return fixes, nil
}

// checkExactIsPeriodic compares the exact solution at some places along a periodic piece with its values opposite.
func (p *Problem) checkExactIsPeriodic(eq *equation.Equation, piece equation.Piece, along []float64, exactSize float64) error {
	at, _, pair, _ := eq.Seam(piece, along)
	for j := range along {
		x, y := at.XY(pair(j, 0))
		if own, opposite := p.Exact(x, y), p.Exact(at.XY(pair(j, 1))); math.Abs(own-opposite) > exactAgreement*exactSize {
			return inputErrorf(eq.Boundaries[piece.Boundary()].Key,
				"is periodic, but exact is %.8g at %s and %.8g opposite; correct one of them", own, eq.Place(x, y), opposite)
		}
	}
	return nil
}

// exactOnPiece returns the exact solution at some points of a piece, with only those derivatives that its condition op needs.
func (p *Problem) exactOnPiece(piece equation.Piece, at mesh.Points, op equation.Operator) *trial.Jet {
	exact := trial.NewJet(len(at.Coord), at.Len(), trial.Gradients)
	for j := range exact.U {
		exact.U[j] = p.Exact(at.XY(j))
		for k := range at.Coord {
			if !piece.IsFixed() && op.Weights.Grad[k][j] != 0 {
				exact.Grad[k][j] = equation.Func(p.ExactGrad[k]).At(at.XY(j))
			}
		}
	}
	return exact
}

// checkAgainstExact refuses a condition op that the exact solution does not meet at some places along a piece.
func checkAgainstExact(eq *equation.Equation, piece equation.Piece, along []float64,
	op equation.Operator, exact *trial.Jet, exactSize float64,
) error {
	mismatch := make([]float64, len(along))
	op = op.Tangent(new(equation.Operator), exact)
	op.Apply(mismatch, exact)
	for j, t := range along {
		size := exactSize * math.Abs(op.Weights.U[j]) // of the condition's terms
		for k, iv := range eq.Domain {
			size += math.Abs(op.Weights.Grad[k][j]) * (math.Abs(exact.Grad[k][j]) + exactSize/iv.Len())
		}
		if math.Abs(mismatch[j]) <= exactAgreement*max(size, math.Abs(op.RHS[j])) || math.IsNaN(mismatch[j]) {
			continue
		}
		s := piece.State(t, exact.U[j])
		given := piece.Terms[equation.Source].At(s)
		if piece.Kind == equation.Total { // whose row is divided by −n·Kn
			mismatch[j] *= -eq.Diffusion(mesh.Point{s.X, s.Y}, mesh.Point{s.NX, s.NY})
		}
		return inputErrorf(eq.Boundaries[piece.Boundary()].Key,
			"is %.8g at %s, where exact gives %.8g; correct one of them, or leave this one out",
			given, eq.Place(s.X, s.Y), given+mismatch[j])
	}
	return nil
}

// checkLayer refuses a layer at a point of the boundary that is too thin for float64.
func checkLayer(eq *equation.Equation, piece equation.Piece, at, normal mesh.Point) error {
	const (
		thinnestShare = 1e-15 // of the domain's length: a limit even at the origin, where floats are dense
		// If the layer would be poleRatio times as wide at the share inward of the length, b or c is to blame, and not eps.
		inward, poleRatio = 1e-3, 1e3
	)
	length := eq.Extent(normal)
	spacing := 0.0 // of float64, along the normal
	for k := range eq.Domain {
		spacing += math.Abs(normal[k]) * mesh.Interval{Max: at[k]}.Spacing()
	}
	width := eq.LayerWidth(at, normal)
	name := eq.Boundaries[piece.Boundary()].Name
	fix := "raise eps, or move the origin to that side"
	switch {
	case !eq.IsLinear || eq.LeastEps == 0 || !(width < max(equation.ThinnestLayer*spacing, thinnestShare*length)):
		return nil
	case eq.LayerWidth(at.Minus(normal.Times(inward*length)), normal) > poleRatio*width:
		return inputErrorf("b", "b or c grows without bound toward %s; end the domain a little short of it", name)
	case width < thinnestShare*length:
		fix = "raise eps"
	}
	return inputErrorf("eps", "gives a layer %.1e wide on %s, too thin for float64 at %s; %s", width, name, eq.Place(at[0], at[1]), fix)
}
