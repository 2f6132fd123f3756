package equation

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Boundary is a named part of the boundary with its conditions, of which the first that applies wins.
type Boundary struct {
	Key, Name  string // as a problem file has it, "boundary.left"; in a sentence, "the left side"
	Conditions []Condition
}

// Condition is u = Value or, if Flux is set, du/dn + Alpha·u = Value, where Where is not zero or is nil.
type Condition struct {
	Flux                bool
	Where, Alpha, Value BoundaryFunc
}

// BoundaryFunc is a function on the boundary. It is Normal if that is not nil, and else Plain.
type BoundaryFunc struct {
	Plain  Func
	Normal func(x, y, nx, ny float64) float64
}

// on returns the function on a side of a patch, which is nil if neither is given.
func (f BoundaryFunc) on(patch *mesh.Patch, side mesh.Side) Func {
	if f.Normal == nil {
		return f.Plain
	}
	return func(x, y float64) float64 {
		_, n := patch.OnSide(side, patch.Map.Inverse(mesh.Point{x, y})[1-side.Axis()])
		return f.Normal(x, y, n[0], n[1])
	}
}

// Piece is a stretch of one side of a patch under one condition.
type Piece struct {
	Flux         bool
	Alpha, Value Func
	Patch        *mesh.Patch
	Side         mesh.Side
	Span         mesh.Interval // of the patch's parameter along the side; [0, 1] in one dimension
	Condition    int           // its place in the list of its Boundary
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
			var err error
			if out.Sides[4*patch.Index+int(side)], err = out.split(patch, side); err != nil {
				return nil, err
			}
		}
	}
	return &out, nil
}

// split returns the pieces of a patch's side. Each is probed for a stretch that the samples missed.
func (eq *Equation) split(patch *mesh.Patch, side mesh.Side) (pieces []Piece, err error) {
	const mostSamples, leastSamples = 8191, 15
	boundary, span := eq.Boundaries[patch.Links[side].Boundary], Along(patch.Box, side)
	if len(boundary.Conditions) == 0 {
		return nil, &Fault{boundary.Key, boundary.Name + " has no condition; give it one, or give one for all"}
	}
	if where := boundary.Conditions[0].Where; where.Plain == nil && where.Normal == nil || eq.Dim() == 1 {
		return eq.piecesOn(patch, side, mesh.Edges{span.Min, span.Max})
	}
	first, _ := patch.OnSide(side, span.Min)
	last, _ := patch.OnSide(side, span.Max)
	samples := mesh.Uniform(span, int(min(max(mostSamples*first.Distance(last)/eq.ShortestSide(), leastSamples), mostSamples)))
	for probed := []Piece{{Span: span}}; ; probed = pieces {
		for _, piece := range probed {
			eq.Probes(patch.Stretch(side, piece.Span), func(s0, s1 float64) { samples = append(samples, mesh.Point{s0, s1}[1-side.Axis()]) })
		}
		slices.Sort(samples)
		if pieces, err = eq.piecesOn(patch, side, samples); err != nil || len(pieces) <= len(probed) {
			return pieces, err
		}
	}
}

// piecesOn returns the pieces of a patch's side that some sorted samples show.
func (eq *Equation) piecesOn(patch *mesh.Patch, side mesh.Side, samples mesh.Edges) ([]Piece, error) {
	const maxPieces = 32
	boundary, span := eq.Boundaries[patch.Links[side].Boundary], Along(patch.Box, side)
	conditions, spacing := boundary.Conditions, max(patch.Spacing[1-side.Axis()], span.Spacing())
	wheres := make([]Func, len(conditions))
	for i, c := range conditions {
		wheres[i] = c.Where.on(patch, side)
	}
	match := func(t float64) int {
		x, _ := patch.OnSide(side, min(max(t, span.Min+2*spacing), span.Max-2*spacing))
		return slices.IndexFunc(wheres, func(where Func) bool { return where == nil || where(x[0], x[1]) != 0 })
	}
	var pieces []Piece
	start, current := span.Min, match(span.Min)
	finish := func(end float64) error {
		if end-start <= 16*spacing { // a single point, such as that between x < 0 and x > 0
			return nil
		}
		if current < 0 {
			x, _ := patch.OnSide(side, (start+end)/2)
			return &Fault{boundary.Key, fmt.Sprintf("no condition covers %s on %s; end the list with one that has no where", eq.Place(x[0], x[1]), boundary.Name)}
		}
		c := conditions[current]
		pieces = append(pieces, Piece{c.Flux, c.Alpha.on(patch, side), c.Value.on(patch, side), patch, side, mesh.Interval{Min: start, Max: end}, current})
		start = end
		return nil
	}
	for i := range samples.Cells() {
		for low := samples[i]; match(samples[i+1]) != current; {
			change := Bisect(low, samples[i+1], spacing, func(t float64) bool { return match(t) == current })
			if err := finish(change.Min); err != nil {
				return nil, err
			}
			low, current = change.Max, match(change.Max)
		}
		if len(pieces) > maxPieces {
			return nil, &Fault{boundary.Key, fmt.Sprintf("%s changes its condition more than %d times", boundary.Name, maxPieces)}
		}
	}
	if err := finish(span.Max); err != nil {
		return nil, err
	}
	if len(pieces) == 0 {
		x, _ := patch.OnSide(side, span.Mid())
		return nil, &Fault{"domain", fmt.Sprintf("the side at %v is too short for float64", x)}
	}
	pieces[len(pieces)-1].Span.Max = span.Max
	return pieces, nil
}

// PieceOn returns the piece of a patch's side that holds the parameter t.
func (eq *Equation) PieceOn(patch *mesh.Patch, side mesh.Side, t float64) Piece {
	pieces := eq.Sides[4*patch.Index+int(side)]
	for _, p := range pieces {
		if t <= p.Span.Max {
			return p
		}
	}
	return pieces[len(pieces)-1]
}

// ConditionOn returns the points of a patch's side at the parameters, and the boundary
// condition there, as u − g or du/dn + αu − g.
func (eq *Equation) ConditionOn(patch *mesh.Patch, side mesh.Side, along []float64) (mesh.Points, Operator, error) {
	at, op := mesh.Points{Coord: make([][]float64, eq.Dim())}, Operator{trial.NewJet(eq.Dim(), len(along), trial.Gradients), make([]float64, len(along))}
	for i, t := range along {
		x, normal := patch.OnSide(side, t)
		p := eq.PieceOn(patch, side, t)
		op.Weights.U[i], op.RHS[i] = 1, p.Value.At(x[0], x[1])
		for k := range at.Coord {
			if at.Coord[k] = append(at.Coord[k], x[k]); p.Flux {
				op.Weights.Grad[k][i] = normal[k]
			}
		}
		if p.Flux {
			op.Weights.U[i] = p.Alpha.At(x[0], x[1])
		}
		if !num.Finite(op.Weights.U[i] + op.RHS[i]) {
			return at, op, eq.CheckFinite(eq.Boundaries[p.Boundary()].Key, x[0], x[1], p.Value, p.Alpha)
		}
	}
	if eq.Atlas.IsBox() {
		at.Grid = slices.Clone(at.Coord)
		at.Grid[side.Axis()] = at.Coord[side.Axis()][:min(len(along), 1)]
	}
	return at, op, nil
}

// Vector returns the weights on ∇u at point i: b in the equation, and the normal in a flux condition.
func (op Operator) Vector(i int) (v mesh.Point) {
	for k, weights := range op.Weights.Grad {
		v[k] = weights[i]
	}
	return v
}

// IsFlux reports whether a boundary condition holds the slope of u at point i.
func (op Operator) IsFlux(i int) bool { return op.Vector(i) != mesh.Point{} }

// Flow returns b at a point, or just inside the domain's box.
func (eq *Equation) Flow(at mesh.Point) mesh.Point {
	x, y := eq.Interior(at[0], at[1])
	return mesh.Point{eq.B[0].At(x, y), eq.B[1].At(x, y)}
}

// LayerWidth returns the width of a layer at a point, on a line with the given normal that
// points away from the layer. The flow along the line damps it as c would, over the domain's extent.
func (eq *Equation) LayerWidth(at, normal mesh.Point) float64 {
	b, extent := eq.Flow(at), 1.0
	if eq.Dim() == 2 {
		extent = eq.Extent(mesh.Point{normal[1], normal[0]})
	}
	return 1 / Decay(eq.Eps, b.Dot(normal), max(eq.C.At(eq.Interior(at[0], at[1])), 0)+math.Abs(b.Cross(normal))/extent)
}

// Extent returns the length of the domain's box in the direction of a unit vector.
func (eq *Equation) Extent(direction mesh.Point) (length float64) {
	for k, iv := range eq.Domain {
		length += math.Abs(direction[k]) * iv.Len()
	}
	return length
}
