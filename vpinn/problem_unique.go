package vpinn

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// checkUnique refuses a linear steady problem whose boundary does not fix the level of u, if nothing inside does.
// By Fredholm's alternative it has many solutions if its data balances, and else none. The error says which.
func (p *Problem) checkUnique(eq *equation.Equation, samples []mesh.Point) error {
	has := func(terms ...law.Term) bool {
		return slices.ContainsFunc(samples, func(x mesh.Point) bool {
			return slices.ContainsFunc(terms, func(t law.Term) bool { return t.At(eq.State(x[0], x[1])) != 0 })
		})
	}
	if has(eq.Terms[equation.Reaction], eq.ByU[equation.Source]) {
		return nil
	}
	pieces := slices.Concat(eq.Sides...)
	hasFlow := has(eq.Terms[equation.FlowX], eq.Terms[equation.FlowY])
	fluxUsesU := has(eq.ByU[equation.FluxX], eq.ByU[equation.FluxY])
	letsFluxOut := func(piece equation.Piece) bool { return piece.Kind == equation.Robin || piece.Kind == equation.Open }
	cause := "no condition fixes the level of u, and c = 0"
	switch {
	case fluxUsesU && (hasFlow || slices.ContainsFunc(pieces, letsFluxOut)):
		return nil
	case fluxUsesU:
		cause = "with the flux given on every side and c = 0, nothing fixes the amount of u"
	case !slices.ContainsFunc(pieces, func(piece equation.Piece) bool { return piece.Kind != equation.Robin }):
		cause = "with Neumann data on every side and c = 0, nothing fixes the level of u"
	}
	outcome := eitherOutcome
	switch {
	case p.Exact != nil: // the problem names one
		outcome = manySolutions
	case eq.LeastEps > 0 && (fluxUsesU || !eq.HasFlux()):
		outcome = solvability(supplyOf(eq, 1), supplyOf(eq, 2), hasFlow)
	}
	return inputErrorf("boundary", "%s: %s; give Dirichlet or Robin data somewhere, or a decay c", cause, outcome)
}

const (
	manySolutions = "there are many solutions, so u is not unique"
	eitherOutcome = "u is not unique, and there is either no solution or many, as the source and the boundary data balance or not"
)

// supply is what the source and the boundary data add to the amount of u: ∫f + ∮n·K∇u, or with flux conditions ∫f − ∮g.
type supply struct {
	net, gross     float64 // the integrals of the data and of its magnitude
	adds, removes  bool    // some point of the data does
	hasThinSources bool    // the probes have found data that the integrals may lack
}

func (s *supply) add(weight, density float64) {
	s.net += weight * density
	s.gross += weight * math.Abs(density)
	s.adds = s.adds || density > 0
	s.removes = s.removes || density < 0
}

// solvability says how many solutions there are, given the supply by a coarse and by a finer rule.
// The data must be orthogonal to the adjoint's null function. That is positive, and without a flow b it is constant.
func solvability(coarse, fine supply, hasFlow bool) string {
	const (
		balanced = 1e-6 // of the gross supply: the digits to which data is commonly typed
		margin   = 10   // on the difference of the two rules, which only estimates their error
	)
	uncertainty := margin * math.Abs(fine.net-coarse.net)
	switch {
	case !fine.adds && !fine.removes:
		return manySolutions
	case fine.adds != fine.removes:
		return "there is no solution, since nothing balances the source and the boundary data"
	case hasFlow || fine.hasThinSources:
		return eitherOutcome
	case math.Abs(fine.net)+uncertainty <= balanced*fine.gross:
		return manySolutions
	case math.Abs(fine.net) > uncertainty+balanced*fine.gross:
		return fmt.Sprintf("there is no solution, since the source and the boundary data add up to %.3g and not to 0", fine.net)
	}
	return eitherOutcome
}

// supplyOf integrates the supply with a Gauss rule on each patch. A finer level has proportionally more points along each axis.
func supplyOf(eq *equation.Equation, level int) (s supply) {
	const pointsInAll, leastOrder, mostOrder = 10000, 2, 25 // at level 1; they keep the check to milliseconds on a small mesh
	order := min(max(int(math.Sqrt(pointsInAll/float64(len(eq.Atlas.Patches)))), leastOrder), mostOrder)
	rule := quad.Gauss(level * order)
	source := func(x mesh.Point) float64 { return eq.Terms[equation.Source].At(eq.State(x[0], x[1])) }
	for _, patch := range eq.Atlas.Patches {
		at, weights, _ := rule.Mapped(mesh.Cell{Patch: patch, Box: patch.Box})
		for i, w := range weights {
			x, y := at.XY(i)
			s.add(w*eq.Volume(x), source(mesh.Point{x, y}))
		}
		region := mesh.Region{Patch: patch}
		for k, iv := range patch.Box {
			region.Lo[k], region.Hi[k] = iv.Min, iv.Max
		}
		s.probe(eq, region, func(at mesh.Point) float64 {
			x, _ := region.At(at)
			return source(x)
		})
	}
	for _, piece := range slices.Concat(eq.Sides...) {
		if piece.HasData() {
			s.addPiece(eq, piece, rule)
		}
	}
	return s
}

// addPiece adds what enters through a piece of the boundary with a Neumann or a flux condition.
func (s *supply) addPiece(eq *equation.Equation, piece equation.Piece, rule quad.Rule) {
	inflow := func(along float64) float64 {
		state := piece.State(along, 0)
		g := piece.Terms[equation.Source].At(state)
		if piece.Kind == equation.Total {
			return -g
		}
		return g * eq.Diffusion(mesh.Point{state.X, state.Y}, mesh.Point{state.NX, state.NY})
	}
	cell := mesh.Cell{Patch: piece.Patch, Box: slices.Clone(piece.Patch.Box)}
	if eq.Dim() == 2 {
		cell.Box[1-piece.Side.Axis()] = piece.Span
	}
	along, weights := rule.MappedSide(cell, piece.Side)
	for i, w := range weights {
		s.add(w*eq.Volume(piece.State(along[i], 0).X), inflow(along[i]))
	}
	s.probe(eq, piece.Patch.Stretch(piece.Side, piece.Span), func(at mesh.Point) float64 { return inflow(at[1-piece.Side.Axis()]) })
}

// probe notes the signs of a density at the thin features of a region.
func (s *supply) probe(eq *equation.Equation, region mesh.Region, density func(at mesh.Point) float64) {
	if eq.Given.Probes == nil {
		return
	}
	eq.Given.Probes(region, 0, nil, func(s0, s1 float64) {
		s.add(0, density(mesh.Point{s0, s1}))
		s.hasThinSources = true
	})
}
