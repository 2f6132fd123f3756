package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/riemann"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Where nothing diffuses across a face, each cell is upwinded by the flow of its own u. If the flow depends on u, the
// form is then also solved by false jumps, which no small ε would keep: a shock that should move, a fan that should open,
// or data that should enter. Both degrees agree on those, so the check tests each jump by itself, with package riemann.

// negligibleShift is the share of the domain by which a jump may be out of place. The cells follow one only to about
// 1e-10. So a shorter face is not judged, and a jump that has this share of the flow's speed counts as standing.
const negligibleShift = 1e-8

// mayKeepFalseJumps reports whether the form can have such solutions.
func (sys *system) mayKeepFalseJumps() bool {
	return sys.FlowUsesU() && slices.ContainsFunc(sys.elements, func(e *element) bool {
		return slices.ContainsFunc(e.faces, func(f face) bool { return f.isImpermeable })
	})
}

// knownErrors is what the rest of the check has found.
type knownErrors struct {
	cells         []cellError
	singularities []Singularity
	estimate      float64 // the largest error outside their discs
	scale, tol    float64 // of u, and the tolerance as a share of that
}

// knownErrorsOf returns those of a solution, whose cells have these errors. A window of x and t
// that is not the first knows of its initial data only that it is within the tolerance.
func (s *Solver) knownErrorsOf(solution *Solution, cells []cellError, scale float64) knownErrors {
	known := knownErrors{cells, solution.Singularities, solution.Error, scale, s.tol}
	if s.isWindow && s.Domain[1].Min > s.Stretch*s.Given.Time.Min {
		known.estimate += s.tol * scale
	}
	return known
}

// jumpCheck judges the jumps of a solution at one instant.
type jumpCheck struct {
	*system
	u     field
	known knownErrors
	speed float64 // the largest in any cell
}

// falseJump returns the reason why u is not the limit ε → 0, with the place, or "".
func (sys *system) falseJump(u field, known knownErrors) (why string, at mesh.Point) {
	c := &jumpCheck{system: sys, u: u, known: known}
	for _, e := range sys.elements {
		c.speed = max(c.speed, e.speed)
	}
	reasons, places := make([]string, len(sys.elements)), make([]mesh.Point, len(sys.elements))
	sys.each(func(i int, e *element, s *scratch) {
		for j := 0; j < len(e.faces) && reasons[i] == ""; j++ {
			if f := &e.faces[j]; f.isImpermeable && (c.Dim() == 1 || f.length > negligibleShift*c.ShortestSide()) {
				reasons[i], places[i] = c.onFace(sys.bankOf(u, i, j, s), s)
			}
		}
	})
	if i := slices.IndexFunc(reasons, func(why string) bool { return why != "" }); i >= 0 {
		return reasons[i], places[i]
	}
	return "", at
}

// falseJump is that of a system, for each stage of a step.
func (st *step) falseJump(known knownErrors) (why string) {
	for i := 0; i < st.stages() && why == ""; i++ {
		why, _ = st.at(i).falseJump(st.stage(i), known)
	}
	return why
}

// onFace is falseJump for one face.
func (c *jumpCheck) onFace(b bank, s *scratch) (why string, at mesh.Point) {
	nodes := bases[b.modes]().Nodes
	var stays func(t float64) bool
	if b.boundary == nil {
		other := c.opposite(c.u, b, s)
		if other.isImpermeable && other.element < b.element { // that one judges it
			return "", at
		}
		err := max(c.errorIn(b.element), c.errorIn(other.element))
		stays = func(t float64) bool { return c.staysBetween(b, other, t, err) }
	} else {
		piece, err := c.PieceOn(b.cell.Patch, b.side, b.span.Mid()), c.errorIn(b.element)
		piece.T = c.T
		switch data, isGiven := c.DirichletData(piece); {
		case isGiven:
			given := func(t float64) float64 { return data.At(piece.State(b.parameter(t), 0)) }
			nodes = slices.Concat(nodes, c.extremes(b, given))
			stays = func(t float64) bool { return c.meetsValue(b, given(t), t, err) }
		case piece.Kind == equation.Total:
			stays = func(t float64) bool { return c.meetsFlux(b, piece, t, err) }
		default: // a condition on the slope makes no jump
			return "", at
		}
	}
	for _, t := range nodes {
		if !stays(t) {
			at, _ = b.at(t, 0)
			return adviceOnFalseJump(c.Place(at[0], at[1]), b.boundary != nil), at
		}
	}
	return "", at
}

// errorIn returns how far a jump beside element i may be off. Deep in a disc that is as much more as the refinement allows.
func (c *jumpCheck) errorIn(i int) float64 {
	const margin = 4 // both states may be off by the cell's error, and that is only an estimate
	err := max(c.known.estimate, margin*c.known.cells[i].total())
	return err / shareOutsideDiscs(c.cells[i].Corners(), c.known.singularities)
}

// extremes returns the coordinates of the trace at which some data is least and largest. No cell resolves
// data that it ignores, so the Gauss points may miss a pulse in it.
func (c *jumpCheck) extremes(b bank, data func(t float64) float64) []float64 {
	const end = 1 - 1e-4 // the data at the very end may be that of the next face
	if c.Dim() == 1 {
		return nil
	}
	places := []float64{-end, end}
	c.Probes(b.cell.Stretch(b.side, b.span), c.T, nil, func(s0, s1 float64) {
		places = append(places, min(max(b.coordinate(mesh.Point{s0, s1}), -end), end))
	})
	values := make([]float64, len(places))
	for i, t := range places {
		values[i] = data(t)
	}
	zeroNonFinite(values)
	return []float64{places[slices.Index(values, slices.Min(values))], places[slices.Index(values, slices.Max(values))]}
}

// staysBetween reports whether the jump between two cells, which may be off by err, stays at the coordinate t.
func (c *jumpCheck) staysBetween(b, other bank, t, err float64) bool {
	w := c.offset + valueOnTrace(other.u, t)
	side, accuracy, isJump := c.jumpAt(b, t, w, err)
	switch {
	case !isJump:
		return true
	case !other.isImpermeable:
		return passesFlux(side, w, accuracy)
	}
	otherSide, _, _ := c.jumpAt(other, t, side.U, err)
	return riemann.Stands(side, otherSide, accuracy)
}

// meetsValue reports whether a cell attains Dirichlet data w, or rightly ignores it.
func (c *jumpCheck) meetsValue(b bank, w, t, err float64) bool {
	side, accuracy, isJump := c.jumpAt(b, t, w, err)
	return !isJump || side.Holds(w, accuracy)
}

// meetsFlux reports whether a cell meets a condition on the total flux: by its own state, or by a layer up to the trace.
func (c *jumpCheck) meetsFlux(b bank, piece equation.Piece, t, err float64) bool {
	w := c.offset + valueOnTrace(b.trace, t)
	side, accuracy, isJump := c.jumpAt(b, t, w, err)
	if !isJump {
		return true
	}
	at := piece.State(b.parameter(t), side.U)
	outflow := piece.Terms[equation.Reaction].At(at)*side.U + piece.Terms[equation.Source].At(at)
	return side.HasFlux(outflow, w, accuracy) || passesFlux(side, w, accuracy)
}

// passesFlux reports whether a cell keeps its state beside a value w that follows from the flux across the
// face, and passes on the right flux. The form takes b at the cell's state for the whole of the jump.
func passesFlux(side riemann.Side, w float64, a riemann.Accuracy) bool {
	return side.Holds(w, a) && side.HasLinearFlow(w, a)
}

// jumpAt returns a bank's side of the jump to a value w at the coordinate t, unless that jump is within
// the tolerance or its error. The flow may jump on the segment too, and each cell has its own.
func (c *jumpCheck) jumpAt(b bank, t, w, err float64) (side riemann.Side, a riemann.Accuracy, isJump bool) {
	u := c.offset + valueOnTrace(b.u, t)
	height := math.Abs(w - u)
	if !(height > max(c.known.tol*c.known.scale, err)) {
		return side, a, false
	}
	x, n := b.at(t, wholeOf(b.cell).inset(b.side.Axis()))
	x[0], x[1] = c.inside.Of(x[0], x[1])
	state := func(u float64) law.State { return law.State{X: x[0], Y: x[1], T: c.T, U: u} }
	normal := func(first equation.Kind) func(float64) float64 {
		return func(u float64) float64 { return n[0]*c.Terms[first].At(state(u)) + n[1]*c.Terms[first+1].At(state(u)) }
	}
	speed := c.speed
	if between := c.Velocity(state(u + (w-u)/math.Phi)).Norm(); num.Finite(between) { // both states may be at rest
		speed = max(speed, between)
	}
	drift := negligibleShift
	if b.boundary == nil && !c.Atlas.IsBox() { // the line is known no better than the solution from which it was traced
		drift += err / max(c.known.scale, height)
	}
	side = riemann.Side{U: u, Flow: normal(equation.FlowX), Flux: normal(equation.FluxX)}
	return side, riemann.Accuracy{U: err, Speed: drift * speed}, true
}
