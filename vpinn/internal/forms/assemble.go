package forms

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Discretisation is the mesh, with the Gauss points and test functions per cell and axis.
type Discretisation struct {
	Cells       []mesh.Cell // nil with random points
	Quad, Tests int         // Tests is 0 for the strong form
}

// Spec says which rows there are, as vpinn.Settings describes them.
type Spec struct {
	Tau           supg.Rule // nil for the strong form
	Family        testfuncs.Family
	DropDiffusion bool

	Points, BoundaryPoints int // random ones, in place of a mesh

	Limited, Crosswind, Unscaled bool
	T0                           float64 // of Limited, or zero for the default
	Penalty                      float64

	// About is the function at which the rows of a nonlinear equation are weighed and get their
	// streamlines, or nil for its Background. With Tangent they are linearised there for good.
	About   equation.Function
	Tangent bool
}

// penaltyRoot returns the factor of the rows of the boundary and of the initial data.
func (s Spec) penaltyRoot() float64 { return math.Sqrt(cmp.Or(s.Penalty, 1)) }

// assembler turns a discretisation into blocks of rows.
type assembler struct {
	eq      *equation.Equation
	weights *survey.Weights
	// meetFrame is survey.Survey.MeetFrame.
	meetFrame func(frame *trial.Frame, side mesh.Side, at mesh.Points, data []float64)
	threads   int

	spec   Spec
	frame  *trial.Frame
	d      Discretisation
	random *rand.Rand
}

func newAssembler(s *survey.Survey, spec Spec, frame *trial.Frame) assembler {
	return assembler{eq: s.Eq, weights: s.Weights(), meetFrame: s.MeetFrame, threads: s.Threads(), spec: spec, frame: frame}
}

// blocks returns those of each cell in order, and then those of the boundary. Scaled rows give a mean square
// on each cell and each side, so that a thin one counts like any other. Unscaled rows give one mean square
// over the domain, and one over its boundary.
func (a assembler) blocks() ([]block, error) {
	if a.spec.Points > 0 {
		return a.randomBlocks()
	}
	cells, rule := a.d.Cells, quad.Gauss(a.d.Quad)
	var tests *testfuncs.Tensor
	if a.spec.Tau != nil {
		tests = testfuncs.NewTensor(a.spec.Family, a.d.Tests, rule, a.eq.Dim())
	}
	measure, perimeter := sizeOf(a.eq.Atlas)
	perCell, errs := make([][]block, len(cells)), make([]error, len(cells))
	kernel.Parallel(a.threads, len(cells), func(_, i int) { perCell[i], errs[i] = a.cellRows(cells[i], rule, tests, measure) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	blocks := slices.Concat(perCell...)
	for cell, side := range mesh.BoundarySides(cells) {
		along, weights := rule.MappedSide(cell, side)
		whole := floats.Sum(weights)
		if a.spec.Unscaled {
			whole = perimeter
		}
		rows, err := a.boundaryRows(cell.Patch, side, along, rootShares(weights, whole, 1))
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, rows...)
	}
	return blocks, nil
}

// cellRows returns the blocks of the equation on a cell of a domain of some measure. tests is nil for the strong form.
func (a assembler) cellRows(cell mesh.Cell, rule quad.Rule, tests *testfuncs.Tensor, domainMeasure float64) ([]block, error) {
	at, shares, derivatives := rule.Mapped(cell)
	op, err := a.operatorAt(at)
	if err != nil {
		return nil, err
	}
	measure := floats.Sum(shares)
	weight, whole := 1.0, domainMeasure
	if !a.spec.Unscaled {
		weight, whole = a.weights.Row(cell, op.Weights), measure
	}
	scales := rootShares(shares, whole, weight)
	blocks := a.crosswindRows(at, op, scales)
	if tests == nil {
		return append(blocks, a.strongRows(at, op, scales)), nil
	}
	return append(blocks, a.weakRows(weakCell{at: at, derivatives: derivatives, measure: measure, weight: weight}, op, tests)), nil
}

// operatorAt returns the operator of the equation's rows at the points.
func (a assembler) operatorAt(at mesh.Points) (equation.Operator, error) {
	evaluate := a.eq.OperatorAt
	if a.spec.DropDiffusion {
		evaluate = a.eq.FirstOrderAt
	}
	op, err := evaluate(at)
	return a.about(op, at), err
}

// about returns an operator at the points as Spec.About and Spec.Tangent have it.
func (a assembler) about(op equation.Operator, at mesh.Points) equation.Operator {
	if f := a.spec.About; f != nil && !op.IsLinear() {
		u := f.Eval(at, op.Weights.Order())
		if len(op.Weights.Grad) > a.eq.Dim() {
			u = a.eq.WithMixed(u, f, at)
		}
		op.MoveTo(u)
	}
	if a.spec.Tangent {
		return equation.Operator{Weights: op.Weights, RHS: op.RHS}
	}
	return op
}

// rootShares returns factor·√(weight/whole) for each weight.
func rootShares(weights []float64, whole, factor float64) []float64 {
	out := make([]float64, len(weights))
	for i, w := range weights {
		out[i] = factor * math.Sqrt(w/whole)
	}
	return out
}

// sizeRule is exact on boxes, and to about rounding on curved patches.
var sizeRule = quad.Gauss(8)

// sizeOf returns the measures of a domain and of its boundary.
func sizeOf(atlas *mesh.Atlas) (measure, perimeter float64) {
	patches := mesh.NewTree(atlas).Cells()
	for _, patch := range patches {
		_, weights, _ := sizeRule.Mapped(patch)
		measure += floats.Sum(weights)
	}
	for patch, side := range mesh.BoundarySides(patches) {
		perimeter += sideLength(patch, side)
	}
	return measure, perimeter
}

func sideLength(c mesh.Cell, side mesh.Side) float64 {
	_, weights := sizeRule.MappedSide(c, side)
	return floats.Sum(weights)
}

// boundaryRows returns the block of the condition at some parameters along a patch's side,
// or none if the side is built in.
func (a assembler) boundaryRows(patch *mesh.Patch, side mesh.Side, along, shares []float64) ([]block, error) {
	if a.frame.Fixes(side) {
		return nil, nil
	}
	if piece := a.eq.PieceOn(patch, side, along[0]); piece.Kind == equation.Periodic {
		return a.periodicRows(piece, along, shares)
	}
	at, op, err := a.eq.ConditionOn(patch, side, along)
	if err != nil {
		return nil, err
	}
	op = a.about(op, at)
	a.meetFrame(a.frame, side, at, op.RHS)
	scales := a.boundaryWeights(at, op)
	hasFlux := false
	for j := range scales {
		scales[j] = scales[j] * shares[j] * a.spec.penaltyRoot()
		hasFlux = hasFlux || op.IsFlux(j)
	}
	if !hasFlux { // spare the evaluation of ∇u
		op.Weights.Grad = nil
	}
	return []block{&pointBlock{at: at, op: op.Scaled(scales)}}, nil
}

// boundaryWeights returns the scale of each row of a condition.
func (a assembler) boundaryWeights(at mesh.Points, op equation.Operator) []float64 {
	if a.spec.Unscaled {
		return slices.Repeat([]float64{1}, at.Len())
	}
	return a.weights.Boundary(at, op)
}
