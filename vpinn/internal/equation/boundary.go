package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Boundary is a named part of the boundary with its conditions, of which the first that applies wins.
type Boundary struct {
	Key, Name  string // as a problem file has it, "boundary.left"; in a sentence, "the left side"
	Conditions []Condition
}

// Piece is a part of one side of a patch under one condition.
type Piece struct {
	Kind ConditionKind
	// Terms holds g and α, as Source and Reaction count them, and ByU their derivatives in u.
	Terms, ByU [2]law.Term
	// Alpha and Value are α and g at a point, for u at the equation's level.
	Alpha, Value Func
	Patch        *mesh.Patch
	Side         mesh.Side
	Span         mesh.Interval // of the patch's parameter along the side; [0, 1] in one dimension
	T            float64       // at which it was found
	Condition    int           // its place in the list of its Boundary, or −1
}

// IsFixed reports whether the piece has Dirichlet data.
func (p Piece) IsFixed() bool { return p.Kind == Dirichlet }

// UsesT reports whether the piece's data may change with the time.
func (p Piece) UsesT() bool { return p.Terms[Source].UsesT() || p.Terms[Reaction].UsesT() }

// HasData reports whether the piece has a condition of its own, which can cause a layer.
func (p Piece) HasData() bool { return p.Kind.hasData() }

// State returns the state at the parameter t along the piece's side.
func (p Piece) State(t, u float64) law.State {
	x, n := p.Patch.OnSide(p.Side, t)
	return law.State{X: x[0], Y: x[1], T: p.T, U: u, NX: n[0], NY: n[1]}
}

func (eq *Equation) newPiece(patch *mesh.Patch, side mesh.Side, span mesh.Interval, at choice) Piece {
	p := Piece{Kind: at.kind, Patch: patch, Side: side, Span: span, T: eq.T, Condition: at.condition}
	if !p.HasData() {
		return p
	}
	c := eq.Boundaries[p.Boundary()].Conditions[at.condition]
	p.Terms = [2]law.Term{Source: plus(c.ValueTerm, c.Value), Reaction: plus(c.AlphaTerm, c.Alpha)}
	p.ByU = [2]law.Term{eq.inU(p.Terms[0]), eq.inU(p.Terms[1])}
	atPoint := func(kind Kind) Func {
		return func(x, y float64) float64 {
			s := p.State(patch.Map.Inverse(mesh.Point{x, y})[1-side.Axis()], eq.level)
			s.X, s.Y = x, y
			return p.Terms[kind].Value(s)
		}
	}
	p.Alpha, p.Value = c.Alpha, c.Value
	if !c.ValueTerm.IsZero() {
		p.Value = atPoint(Source)
	}
	if !c.AlphaTerm.IsZero() {
		p.Alpha = atPoint(Reaction)
	}
	return p
}

// DirichletData returns the data that was given for a piece, if that is Dirichlet data. It does so also for an Open piece.
func (eq *Equation) DirichletData(p Piece) (data law.Term, isGiven bool) {
	if p.Condition < 0 {
		return data, false
	}
	c := eq.Boundaries[p.Boundary()].Conditions[p.Condition]
	return plus(c.ValueTerm, c.Value), c.Kind == Dirichlet
}

// Boundary returns the index of the piece's boundary.
func (p Piece) Boundary() int { return p.Patch.Links[p.Side].Boundary }

// On returns the equation on other patches of its domain. It finds, by sampling and
// bisection, which condition holds where on their sides.
func (eq *Equation) On(atlas *mesh.Atlas) (*Equation, error) {
	out := *eq
	out.Atlas, out.Sides = atlas, make([][]Piece, 2*eq.Dim()*len(atlas.Patches))
	for _, patch := range atlas.Patches {
		for _, side := range patch.Box.Sides() {
			if patch.Links[side].Boundary < 0 {
				continue
			}
			pieces, err := out.split(patch, side)
			if err != nil {
				return nil, err
			}
			out.Sides[sideIndex(patch, side)] = pieces
		}
	}
	return &out, nil
}

// sideIndex returns the place of a patch's side in Sides.
func sideIndex(patch *mesh.Patch, side mesh.Side) int { return 4*patch.Index + int(side) }

// firstMatch returns the place of the first condition that holds in a state, or −1.
func (b Boundary) firstMatch(s law.State) int {
	return slices.IndexFunc(b.Conditions, func(c Condition) bool { return c.Where == nil || c.Where(s) })
}

// choice is the condition that holds at a point: its place in the list, or −1, and the kind that it takes there.
type choice struct {
	condition int
	kind      ConditionKind
}

// choose returns the condition at a parameter along a patch's side. Where nothing diffuses
// across the boundary, a condition holds only if the flow enters.
func (eq *Equation) choose(patch *mesh.Patch, side mesh.Side, t float64) choice {
	x, n := patch.OnSide(side, t)
	boundary := eq.Boundaries[patch.Links[side].Boundary]
	s := law.State{X: x[0], Y: x[1], T: eq.T, U: eq.level, NX: n[0], NY: n[1]}
	c, given := choice{condition: boundary.firstMatch(s)}, Condition{Kind: Open}
	if c.condition >= 0 {
		given = boundary.Conditions[c.condition]
		c.kind = given.Kind
	}
	if c.kind == Periodic || !eq.isImpermeable(x, n) {
		return c
	}
	open := choice{c.condition, Open}
	switch {
	case given.Kind == Dirichlet && !eq.FlowUsesT(): // the data tells which way the flow goes
		s.U = plus(given.ValueTerm, given.Value).At(s)
	case eq.FlowUsesU() || eq.FlowUsesT(): // only the solution can tell, so a condition stays if it could serve an inflow
		if given.Kind.hasData() && !given.Kind.needsDiffusion() {
			return c
		}
		return open
	}
	if eq.hasNoInflow(s) {
		return open
	}
	return c
}

// hasNoInflow reports whether the flow leaves or runs along the boundary, in a state on it.
func (eq *Equation) hasNoInflow(s law.State) bool {
	const tangent = 1e-12 // the sine of an angle
	n := mesh.Point{s.NX, s.NY}
	s.X, s.Y = eq.Interior(s.X, s.Y)
	b := eq.Velocity(s)
	return b.Dot(n) >= -tangent*max(b.Norm(), eq.typicalSpeed) && !(eq.Stretch > 0 && facesPast(n))
}

// isImpermeable reports whether n·Kn is zero at and near a point of the boundary.
func (eq *Equation) isImpermeable(x, n mesh.Point) bool {
	const inward, rounding = 1e-6, 1e-9 // of the domain's shortest side; of the normal
	switch {
	case eq.Stretch > 0 && math.Abs(n[0]) < rounding:
		return true
	case eq.eps > 0 || eq.DiffusionUsesU() || eq.UsesT && slices.ContainsFunc(eq.Terms[DiffusionXX:], law.Term.UsesT):
		return false
	}
	x = x.Minus(n.Times(inward * eq.ShortestSide()))
	k := eq.diffusion(0, law.State{X: x[0], Y: x[1]})
	return math.Abs(k.Along(n)) <= rounding*(k.XX+k.YY)*math.Abs(n[0]*n[1])
}

// isOnAxis reports whether a side of a patch lies on the axis of a symmetry.
func (eq *Equation) isOnAxis(patch *mesh.Patch, side mesh.Side) bool {
	const rounding = 1e-12                                     // of the largest radius
	isExact := eq.Shape == nil && patch.Map == mesh.Identity{} // a box does not round its points
	return eq.Symmetry != law.Planar && !slices.ContainsFunc([]float64{-1, 0.1, 1}, func(t float64) bool {
		x, _ := patch.OnSide(side, Along(patch.Box, side).At(t))
		return x[0] > rounding*eq.Domain[0].Max || x[0] > 0 && isExact
	})
}

// split returns the pieces of a patch's side. It samples the side, and then probes each piece
// for a short one that the samples missed, until it finds no more.
func (eq *Equation) split(patch *mesh.Patch, side mesh.Side) ([]Piece, error) {
	// A side as long as the domain gets the most samples. The numbers are odd, so that none lies in its middle.
	const mostSamples, leastSamples = 8191, 15
	conditions, span := eq.Boundaries[patch.Links[side].Boundary].Conditions, Along(patch.Box, side)
	if eq.isOnAxis(patch, side) {
		return []Piece{eq.newPiece(patch, side, span, choice{-1, Axis})}, nil
	}
	if eq.Dim() == 1 || eq.eps > 0 && (len(conditions) == 0 || conditions[0].Where == nil) {
		return eq.piecesOn(patch, side, mesh.Edges{span.Min, span.Max})
	}
	first, _ := patch.OnSide(side, span.Min)
	last, _ := patch.OnSide(side, span.Max)
	samples := mesh.Uniform(span, int(min(max(mostSamples*first.Distance(last)/eq.ShortestSide(), leastSamples), mostSamples)))
	addSample := func(s0, s1 float64) { samples = append(samples, mesh.Point{s0, s1}[1-side.Axis()]) }
	known := []Piece{{Span: span}}
	for {
		for _, piece := range known {
			eq.Probes(patch.Stretch(side, piece.Span), eq.T, nil, addSample)
		}
		slices.Sort(samples)
		pieces, err := eq.piecesOn(patch, side, samples)
		if err != nil || len(pieces) <= len(known) {
			return pieces, err
		}
		known = pieces
	}
}

// piecesOn returns the pieces of a patch's side that some sorted samples show.
func (eq *Equation) piecesOn(patch *mesh.Patch, side mesh.Side, samples mesh.Edges) ([]Piece, error) {
	const maxPieces = 32
	span := Along(patch.Box, side)
	list := pieceList{eq: eq, patch: patch, side: side, end: span.Min, spacing: max(patch.Spacing[1-side.Axis()], span.Spacing())}
	match := func(t float64) choice { // the ends belong to other sides too
		return eq.choose(patch, side, min(max(t, span.Min+2*list.spacing), span.Max-2*list.spacing))
	}
	current := match(span.Min)
	for i := range samples.Cells() {
		for low := samples[i]; match(samples[i+1]) != current; {
			change := Bisect(low, samples[i+1], list.spacing, func(t float64) bool { return match(t) == current })
			if err := list.extend(change.Min, current); err != nil {
				return nil, err
			}
			low = change.Max
			current = match(low)
		}
		if len(list.pieces) > maxPieces {
			b := eq.Boundaries[patch.Links[side].Boundary]
			return nil, faultf(b.Key, "%s changes its condition more than %d times", b.Name, maxPieces)
		}
	}
	if err := list.extend(span.Max, current); err != nil {
		return nil, err
	}
	if len(list.pieces) == 0 {
		x, _ := patch.OnSide(side, span.Mid())
		return nil, faultf("domain", "the side at %v is too short for float64", x)
	}
	list.pieces[len(list.pieces)-1].Span.Max = span.Max
	return list.pieces, nil
}

// pieceList collects the pieces of a patch's side in order.
type pieceList struct {
	eq      *Equation
	patch   *mesh.Patch
	side    mesh.Side
	spacing float64 // of the parameters that give different points

	pieces []Piece
	end    float64 // of the last of them
}

// extend covers the side up to a parameter with one condition. A single point, such as that between
// x < 0 and x > 0, is no piece, and nor is one at which the flow turns. Those are left to the next piece.
func (l *pieceList) extend(to float64, c choice) error {
	const shortest, turning = 16, 1e-10 // spacings; of the side
	span := mesh.Interval{Min: l.end, Max: to}
	if span.Len() <= shortest*l.spacing || c.kind == Open && span.Len() < turning*Along(l.patch.Box, l.side).Len() {
		return nil
	}
	if err := l.eq.checkChoice(l.patch, l.side, (span.Min+span.Max)/2, c); err != nil {
		return err
	}
	if last := len(l.pieces) - 1; last >= 0 && (choice{l.pieces[last].Condition, l.pieces[last].Kind}) == c {
		l.pieces[last].Span.Max = to
	} else {
		l.pieces = append(l.pieces, l.eq.newPiece(l.patch, l.side, span, c))
	}
	l.end = to
	return nil
}

// checkChoice returns a fault if a point of a patch's side needs a condition, and has none that serves.
func (eq *Equation) checkChoice(patch *mesh.Patch, side mesh.Side, t float64, c choice) error {
	b := eq.Boundaries[patch.Links[side].Boundary]
	x, n := patch.OnSide(side, t)
	switch {
	case c.kind == Open:
		return nil
	case (c.condition < 0 || c.kind.needsDiffusion()) && eq.isImpermeable(x, n):
		const cause = "the flow enters %s at %s, and nothing diffuses across it; give dirichlet or flux there"
		return faultf(b.Key, cause, b.Name, eq.Place(x[0], x[1]))
	case len(b.Conditions) == 0:
		return faultf(b.Key, "%s has no condition; give it one, or give one for all", b.Name)
	case c.condition < 0:
		const cause = "no condition covers %s on %s; end the list with one that has no where"
		return faultf(b.Key, cause, eq.Place(x[0], x[1]), b.Name)
	}
	return nil
}

// PieceOn returns the piece of a patch's side that holds the parameter t.
func (eq *Equation) PieceOn(patch *mesh.Patch, side mesh.Side, t float64) Piece {
	pieces := eq.Sides[sideIndex(patch, side)]
	for _, p := range pieces {
		if t <= p.Span.Max {
			return p
		}
	}
	return pieces[len(pieces)-1]
}
