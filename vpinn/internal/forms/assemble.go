package forms

import (
	"gonum.org/v1/gonum/floats"

	"cmp"
	"math"
	"math/rand/v2"
	"slices"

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

// assembler turns a discretisation into blocks of rows.
type assembler struct {
	eq      *equation.Equation
	survey  *survey.Survey
	threads int
	spec    Spec
	framing *trial.Frame
	d       Discretisation
	random  *rand.Rand

	duration float64 // of the cell of space and time that is being assembled, or zero
}

func (a assembler) blocks() ([]block, error) {
	if a.spec.Points > 0 {
		return a.randomBlocks()
	}
	d, isWeak := a.d, a.spec.Tau != nil
	rule := quad.Gauss(d.Quad)
	var tests *testfuncs.Tensor
	if isWeak {
		tests = testfuncs.NewTensor(a.spec.Family, d.Tests, rule, a.eq.Dim())
	}
	measure, perimeter := sizeOf(a.eq.Atlas)
	perCell, errs := make([][]block, len(d.Cells)), make([]error, len(d.Cells))
	kernel.Parallel(a.threads, len(d.Cells), func(_, i int) {
		cell := d.Cells[i]
		at, shares, derivatives := rule.Mapped(cell)
		op, err := a.operatorAt(at)
		if errs[i] = err; err != nil {
			return
		}
		cellMeasure := floats.Sum(shares)
		weight, whole := a.survey.RowWeight(cell, op.Weights), cellMeasure
		if a.spec.Unscaled {
			weight, whole = 1, measure
		}
		scales := rootShares(shares, whole, weight)
		perCell[i] = a.crosswindRows(at, op, scales)
		if isWeak {
			perCell[i] = append(perCell[i], a.weakRows(at, derivatives, cellMeasure, op, tests, weight))
		} else {
			perCell[i] = append(perCell[i], a.strongRows(at, op, scales))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	blocks := slices.Concat(perCell...)
	for cell, side := range mesh.BoundarySides(d.Cells) {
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
	if a.framing.Fixes(side) {
		return nil, nil
	}
	piece, penalty := a.eq.PieceOn(patch, side, along[0]), math.Sqrt(cmp.Or(a.spec.Penalty, 1))
	if piece.Kind == equation.Periodic {
		return a.periodicRows(piece, along, shares, penalty)
	}
	at, op, err := a.eq.ConditionOn(patch, side, along)
	if err != nil {
		return nil, err
	}
	op = a.about(op, at)
	a.survey.MeetFrame(a.framing, side, at, op.RHS)
	scales, hasFlux := a.survey.BoundaryWeights(at, op), false
	for j := range scales {
		if a.spec.Unscaled {
			scales[j] = 1
		}
		scales[j], hasFlux = scales[j]*shares[j]*penalty, hasFlux || op.IsFlux(j)
	}
	if !hasFlux {
		op.Weights.Grad = nil
	}
	return []block{&pointBlock{at: at, op: op.Scaled(scales)}}, nil
}
