package equation

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// manyPatches is the number above which one sample in each is enough.
const manyPatches = 100

// SamplePoints returns a few uneven points inside each patch, some of them very near its sides.
func SamplePoints(atlas *mesh.Atlas) (points []mesh.Point) {
	places := []float64{-1 + 1e-6, -0.97, -0.83, -0.61, -0.37, -0.13, 0.09, 0.31, 0.57, 0.79, 0.96, 1 - 1e-6}
	if len(atlas.Patches) > manyPatches {
		places = []float64{0.09}
	}
	within := mesh.Grid(slices.Repeat([][]float64{places}, len(atlas.Bounds))...)
	for _, patch := range atlas.Patches {
		for i := range within.Len() {
			s, t := within.XY(i)
			x, _ := mesh.Cell{Patch: patch, Box: patch.Box}.At(mesh.Point{s, t})
			points = append(points, x)
		}
	}
	return points
}

// measure checks the terms at the SamplePoints, and notes their sizes there.
func (eq *Equation) measure() error {
	eq.LeastEps = math.Inf(1)
	var diagonal [2]float64
	for _, x := range SamplePoints(eq.Atlas) {
		s := eq.State(x[0], x[1])
		err := cmp.Or(
			eq.CheckFinite("initial", x[0], x[1], eq.Given.Initial),
			eq.CheckFinite("guess", x[0], x[1], eq.Background),
			eq.CheckTerms(s),
		)
		if err != nil {
			return err
		}
		k := eq.K(s)
		least, largest := k.Eigenvalues()
		if eq.Stretch > 0 {
			least = k.XX
		}
		eq.LeastEps, eq.LargestEps = min(eq.LeastEps, max(least, 0)), max(eq.LargestEps, largest)
		diagonal = [2]float64{max(diagonal[0], k.XX), max(diagonal[1], k.YY)}
		if speed, c := eq.Flow(x).Norm(), math.Abs(eq.C.At(x[0], x[1])); num.Finite(speed + c) {
			eq.typicalSpeed, eq.typicalReaction = max(eq.typicalSpeed, speed), max(eq.typicalReaction, c)
		}
		if eq.spread > 0 {
			for _, end := range [...]float64{-0.5, 0.5} { // of the data's range
				s.U = eq.level + end*eq.spread
				eq.noteSpeed(s)
			}
		}
	}
	if eq.IsLinear && !eq.IsUnsteady() && eq.LargestEps+eq.typicalSpeed+eq.typicalReaction == 0 {
		return &Fault{"eps", "is 0, and there is neither a flow nor a reaction; give one of the three"}
	}
	if eq.IsTensor {
		eq.stencil = eq.newStencil(diagonal)
	}
	return nil
}

// dataRange returns the range of the initial and the Dirichlet data at a few points, or [0, 0].
func dataRange(statement Statement, atlas *mesh.Atlas) mesh.Interval {
	var values []float64
	if statement.Initial != nil {
		for _, x := range SamplePoints(atlas) {
			values = append(values, statement.Initial(x[0], x[1]))
		}
	}
	samples := mesh.Uniform(mesh.Interval{Min: -0.99, Max: 0.98}, 12) // of a side, off its ends and its middle
	for cell, side := range mesh.BoundarySides(mesh.NewTree(atlas).Cells()) {
		boundary := statement.Boundaries[cell.Links[side].Boundary]
		for _, t := range samples {
			s := Piece{Patch: cell.Patch, Side: side, T: statement.Time.Mid()}.State(Along(cell.Box, side).At(t), 0)
			if i := boundary.firstMatch(s); i >= 0 && boundary.Conditions[i].Kind == Dirichlet {
				c := boundary.Conditions[i]
				values = append(values, plus(c.ValueTerm, c.Value).At(s))
			}
		}
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return !num.Finite(v) })
	if len(values) == 0 {
		return mesh.Interval{}
	}
	return mesh.Interval{Min: slices.Min(values), Max: slices.Max(values)}
}

// start settles the level, and returns the first Background. Without Dirichlet data the
// level is a constant at which the whole body is in a stable balance, if there is one.
func (eq *Equation) start(guess Func) Func {
	if guess != nil {
		return guess
	}
	if pieces := slices.Concat(eq.Sides...); !eq.IsLinear && !slices.ContainsFunc(pieces, Piece.IsFixed) {
		if level, found := stableLevel(eq.loss(pieces)); found {
			eq.level = level
		}
	}
	level := eq.level
	return func(_, _ float64) float64 { return level }
}

// stableLevel returns a u at which a loss rises through zero: the least positive one that powers of two
// bracket or, if there is none, the negative one nearest to zero.
func stableLevel(loss func(u float64) float64) (level float64, found bool) {
	const (
		least, most = -30, 60 // binary exponents of the sizes that are tried
		precision   = 1e-6    // it is only a start
	)
	for _, sign := range []float64{1, -1} {
		grows := func(size float64) bool { return sign*loss(sign*size) < 0 }
		smaller := 0.0
		for exponent := least; exponent < most; exponent++ {
			size := math.Ldexp(1, exponent)
			if grows(smaller) && sign*loss(sign*size) >= 0 {
				return sign * Bisect(smaller, size, precision*size, grows).Mid(), true
			}
			smaller = size
		}
	}
	return 0, false
}

// loss returns the rate at which the body loses a constant u, inside and through its boundary.
func (eq *Equation) loss(pieces []Piece) func(u float64) float64 {
	rule := quad.Gauss(6)
	if len(eq.Atlas.Patches) > manyPatches {
		rule = quad.Gauss(1)
	}
	type sample struct {
		law.State
		weight float64
		piece  *Piece // nil inside
	}
	var samples []sample
	for _, patch := range mesh.NewTree(eq.Atlas).Cells() {
		at, weights, _ := rule.Mapped(patch)
		for i, w := range weights {
			x, y := at.XY(i)
			samples = append(samples, sample{law.State{X: x, Y: y}, w, nil})
		}
	}
	for i, piece := range pieces {
		cell := mesh.Cell{Patch: piece.Patch, Box: slices.Clone(piece.Patch.Box)}
		if eq.Dim() == 2 {
			cell.Box[1-piece.Side.Axis()] = piece.Span
		}
		along, weights := rule.MappedSide(cell, piece.Side)
		for j, t := range along {
			samples = append(samples, sample{piece.State(t, 0), weights[j], &pieces[i]})
		}
	}
	return func(u float64) (sum float64) {
		for _, at := range samples {
			s := at.State
			s.U = u
			var rate float64
			if at.piece == nil {
				rate = eq.Terms[Reaction].At(s)*u - eq.Terms[Source].At(s)
			} else {
				rate = eq.boundaryOutflow(at.piece, s)
			}
			sum += at.weight * eq.Volume(s.X) * rate
		}
		return sum
	}
}
