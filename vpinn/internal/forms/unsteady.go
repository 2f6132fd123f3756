package forms

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Unsteady poses an equation with two axes and time to functions of x, y and t. The rows of a prism
// are the steady ones of its instants, with ∂u/∂t added. Those of the initial data are a penalty.
type Unsteady struct {
	survey             *survey.Survey
	measure, perimeter float64
}

// NewUnsteady takes a survey of survey.InTime, with the Scale of u over the whole time.
func NewUnsteady(s *survey.Survey) *Unsteady {
	measure, perimeter := sizeOf(s.Eq.Atlas)
	return &Unsteady{s, measure, perimeter}
}

// Objective assembles the rows of a space of x, y and t, with so many Gauss points and tests per axis
// of a prism. Spec.About is a function of x, y and t too. There is no learned τ, DropDiffusion or random point.
func (u *Unsteady) Objective(spec Spec, space *trial.Framed, prisms Prisms, points, tests int) (*Objective, error) {
	a := u.assembler(spec, space, quad.Gauss(points))
	if spec.Tau != nil {
		a.d.Tests = tests
		a.tests = testfuncs.NewTensorInTime(spec.Family, tests, a.rule)
	}
	parts, errs := make([][]part, len(prisms)), make([]error, len(prisms))
	kernel.Parallel(a.threads, len(prisms), func(_, i int) { parts[i], errs[i] = a.parts(prisms[i]) })
	o := &Objective{space: space, assembler: a.assembler}
	for _, p := range slices.Concat(parts...) {
		o.blocks = append(o.blocks, p.block)
	}
	return o, cmp.Or(errs...)
}

// prismAssembler turns prisms into blocks of rows. Its assembler has the equation of the first instant.
type prismAssembler struct {
	assembler
	unsteady *Unsteady
	rule     quad.Rule
	tests    *testfuncs.Tensor // nil for the strong form
}

func (u *Unsteady) assembler(spec Spec, space *trial.Framed, rule quad.Rule) prismAssembler {
	return prismAssembler{assembler: newAssembler(u.survey, spec, &space.Frame), unsteady: u, rule: rule}
}

// part is a block of a prism. If its rows lie on a lattice, axes lists those along which they run, the last fastest.
type part struct {
	block
	axes []int
}

// instant returns the assembler of the steady rows at a time.
func (a prismAssembler) instant(t float64) assembler {
	steady := newAssembler(a.unsteady.survey.Instant(t), a.spec, a.frame)
	if a.spec.About != nil {
		steady.spec.About = atInstant{a.spec.About, t}
	}
	return steady
}

// atInstant is a function of x, y and t as one of x and y.
type atInstant struct {
	equation.Function
	t float64
}

func (f atInstant) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	u := f.Function.Eval(during(at, f.t), order)
	u.Grad = u.Grad[:min(len(u.Grad), timeAxis)]
	return u
}

// parts returns the rows of a prism: those of the equation first, then of the initial data and of the boundary.
func (a prismAssembler) parts(p Prism) ([]part, error) {
	times := a.rule.Over(mesh.Edges{p.Time.Min, p.Time.Max})
	parts, err := a.interior(p, times)
	if err != nil {
		return nil, err
	}
	if p.Time.Min == a.eq.Given.Time.Min {
		at, shares, _ := a.rule.Mapped(p.Cell)
		whole := floats.Sum(shares)
		if a.spec.Unscaled {
			whole = a.unsteady.measure
		}
		rows, err := a.initialRows(at, rootShares(shares, whole, 1))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{rows, []int{0, 1}})
	}
	for _, side := range mesh.BoundarySides([]mesh.Cell{p.Cell}) {
		face, err := a.face(p, side, times)
		if err != nil {
			return nil, err
		}
		parts = append(parts, face...)
	}
	return parts, nil
}

// operatorDuring returns ∂u/∂t + Lu − f at some points of the plane, at each of the instants.
func (a prismAssembler) operatorDuring(at mesh.Points, instants ...float64) (op equation.Operator, err error) {
	steady := make([]equation.Operator, len(instants))
	for i, t := range instants {
		if steady[i], err = a.instant(t).operatorAt(at); err != nil {
			return op, err
		}
	}
	return equation.Stack(steady, true), nil
}

// weight returns the change in u, over its scale, that a unit residual on a prism causes. The
// time is one more direction of the flow. What n prisms cause one after the other adds up, and
// the square of that sum is at most n times the sum of the squares.
func (a prismAssembler) weight(p Prism, op equation.Operator) float64 {
	own := 1 / (1/a.instant(p.Time.Mid()).weights.Row(p.Cell, op.Weights) + a.weights.Scale/p.Time.Len())
	return own * math.Sqrt(a.eq.Given.Time.Len()/p.Time.Len())
}

// interior returns the rows of the equation on a prism.
func (a prismAssembler) interior(p Prism, times quad.Rule) (parts []part, err error) {
	plane, areas, derivatives := a.rule.Mapped(p.Cell)
	op, err := a.operatorDuring(plane, times.Nodes...)
	if err != nil {
		return nil, err
	}
	var shares []float64
	for _, duration := range times.Weights {
		for _, area := range areas {
			shares = append(shares, duration*area)
		}
	}
	at := during(plane, times.Nodes...)
	weight, whole := a.weight(p, op), floats.Sum(shares)
	if a.spec.Unscaled {
		weight, whole = 1, a.unsteady.measure*a.eq.Given.Time.Len()
	}
	scales := rootShares(shares, whole, weight)
	for _, rows := range a.crosswindRows(at, op, scales) {
		parts = append(parts, part{block: rows})
	}
	if a.tests == nil {
		return append(parts, part{a.strongRows(at, op, scales), []int{timeAxis, 0, 1}}), nil
	}
	c := weakCell{at, slices.Repeat(derivatives, len(times.Nodes)), floats.Sum(areas), p.Time.Len(), weight}
	return append(parts, part{block: a.weakRows(c, op, a.tests)}), nil
}

// initialRows returns the rows u − Initial at some points of the plane, each times its share.
func (a prismAssembler) initialRows(at mesh.Points, shares []float64) (block, error) {
	op := equation.NewOperator(0, at.Len(), trial.Values)
	weight := a.spec.penaltyRoot()
	if !a.spec.Unscaled {
		weight /= a.weights.Scale
	}
	for i, share := range shares {
		x, y := a.eq.Interior(at.XY(i))
		if err := a.eq.CheckFinite("initial", x, y, a.eq.Given.Initial); err != nil {
			return nil, err
		}
		op.Weights.U[i], op.RHS[i] = weight*share, weight*share*a.initialAt(x, y)
	}
	return &pointBlock{at: during(at, a.eq.Given.Time.Min), op: op}, nil
}

// initialAt returns the initial data at a point. Inside the layer of a built-in side of a box that it
// disagrees with, it is bent to that side's value. No function of the space could take it as it stands.
func (a assembler) initialAt(x, y float64) float64 {
	eq, at := a.eq, mesh.Point{x, y}
	u := eq.Given.Initial(x, y)
	for _, fixed := range a.frame.Sides {
		if k := fixed.Side.Axis(); fixed.Rate != nil {
			value, _, _ := fixed.Data.At(at[1-k])
			rate, _, _ := fixed.Rate.At(at[1-k])
			jump := value - eq.Given.Initial(eq.Interior(eq.OnSide(fixed.Side, at[1-k])))
			u += jump * math.Exp(-rate*math.Abs(at[k]-eq.Domain.Wall(fixed.Side)))
		}
	}
	return u
}

// face returns the rows of the condition on a side of a prism.
func (a prismAssembler) face(p Prism, side mesh.Side, times quad.Rule) (parts []part, err error) {
	along, lengths := a.rule.MappedSide(p.Cell, side)
	whole := floats.Sum(lengths) * p.Time.Len()
	if a.spec.Unscaled {
		whole = a.unsteady.perimeter * a.eq.Given.Time.Len()
	}
	var ops []equation.Operator
	var at mesh.Points
	for i, t := range times.Nodes {
		steady, shares := a.instant(t), rootShares(lengths, whole/times.Weights[i], 1)
		steady.releaseOutflow(p.Patch, side, along, shares)
		blocks, err := steady.boundaryRows(p.Patch, side, along, shares)
		if err != nil {
			return nil, err
		}
		for _, b := range blocks {
			switch b := b.(type) {
			case *pairBlock:
				b.at = during(b.at, t)
				parts = append(parts, part{b, []int{1 - side.Axis()}})
			case *pointBlock:
				at = b.at
				ops = append(ops, b.op)
			}
		}
	}
	if ops != nil {
		rows := &pointBlock{at: during(at, times.Nodes...), op: equation.Stack(ops, false)}
		parts = append(parts, part{rows, []int{timeAxis, 1 - side.Axis()}})
	}
	return parts, nil
}

// releaseOutflow clears the shares of the points of a side at which nothing diffuses across it and the flow
// does not enter. The pieces of the boundary cannot tell that of a flow that changes with time.
func (a assembler) releaseOutflow(patch *mesh.Patch, side mesh.Side, along, shares []float64) {
	if !a.eq.FlowUsesT() || a.eq.DiffusionUsesU() {
		return
	}
	for i, s := range along {
		x, n := patch.OnSide(side, s)
		diffusion := a.eq.K(a.eq.State(a.eq.Interior(x[0], x[1]))).Along(n)
		if a.eq.PieceOn(patch, side, s).HasData() && diffusion == 0 && a.eq.Flow(x).Dot(n) >= 0 {
			shares[i] = 0
		}
	}
}
