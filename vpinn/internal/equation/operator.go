package equation

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Operator is Lu − f, or a boundary condition, at a batch of points: weights on the jet of u,
// less RHS. That of a nonlinear equation is its tangent at some function.
type Operator struct {
	Weights *trial.Jet
	RHS     []float64
	// tangent, unless the operator is linear, sets another to the tangent at a jet.
	tangent func(dst Operator, u *trial.Jet)
}

// NewOperator returns a linear operator that is zero.
func NewOperator(slopes, points int, order trial.Order) Operator {
	return Operator{Weights: trial.NewJet(slopes, points, order), RHS: make([]float64, points)}
}

// OperatorAt returns Lu − f at the points, or just inside the domain for those on its
// boundary. It is the tangent at the Background.
func (eq *Equation) OperatorAt(at mesh.Points) (Operator, error) { return eq.ParallelOperatorAt(at, 1) }

// ParallelOperatorAt is OperatorAt on several threads.
func (eq *Equation) ParallelOperatorAt(at mesh.Points, threads int) (Operator, error) {
	return eq.operator(eq.interior(true, eq.Symmetry), NewOperator(eq.slopes(), at.Len(), trial.Laplacians), at, threads)
}

// PlanarAt is OperatorAt without the terms of a symmetry, whose pole on the axis is no feature of the data.
func (eq *Equation) PlanarAt(at mesh.Points) (Operator, error) {
	return eq.operator(eq.interior(true, law.Planar), NewOperator(eq.slopes(), at.Len(), trial.Laplacians), at, 1)
}

// FirstOrderAt is OperatorAt without −Σ ∂ₖ(K∇u)ₖ.
func (eq *Equation) FirstOrderAt(at mesh.Points) (Operator, error) {
	return eq.operator(eq.interior(false, eq.Symmetry), NewOperator(eq.Dim(), at.Len(), trial.Gradients), at, 1)
}

func (eq *Equation) operator(form strongForm, op Operator, at mesh.Points, threads int) (Operator, error) {
	const perTask = 1024 // points
	inside := eq.Insides()
	errs := make([]error, (at.Len()+perTask-1)/perTask)
	kernel.Parallel(threads, len(errs), func(_, task int) {
		for i := task * perTask; i < min((task+1)*perTask, at.Len()) && errs[task] == nil; i++ {
			if s := eq.State(inside.Of(at.XY(i))); !form.linearise(op, i, s, nil) {
				errs[task] = cmp.Or(eq.CheckTerms(s), form.fault(eq, s))
			}
		}
	})
	if !eq.IsLinear {
		op.tangent = func(dst Operator, u *trial.Jet) {
			for i := range dst.RHS {
				x, y := inside.Of(at.XY(i))
				form.linearise(dst, i, law.State{X: x, Y: y, T: eq.T}, u)
			}
		}
	}
	return op, cmp.Or(errs...)
}

// Insides is Interior in a form that is quicker for many points.
type Insides struct{ lowX, lowY, highX, highY float64 }

// Insides returns that of the domain.
func (eq *Equation) Insides() (in Insides) {
	in.lowX, in.lowY = eq.Interior(math.Inf(-1), math.Inf(-1))
	in.highX, in.highY = eq.Interior(math.Inf(1), math.Inf(1))
	return in
}

// Of returns Interior(x, y).
func (in *Insides) Of(x, y float64) (float64, float64) {
	return clamp(x, in.lowX, in.highX), clamp(y, in.lowY, in.highY)
}

// clamp is quicker than min and max, which take care over NaN and −0.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	} else if x > high {
		return high
	}
	return x
}

// ConditionOn returns the points of a patch's side at the parameters, and the boundary
// condition there, as u − g or du/dn + αu − g. It is zero where the boundary is open or periodic.
func (eq *Equation) ConditionOn(patch *mesh.Patch, side mesh.Side, along []float64) (mesh.Points, Operator, error) {
	states, forms := make([]law.State, len(along)), make([]strongForm, len(along))
	var latest Piece
	for i, t := range along {
		p := eq.PieceOn(patch, side, t)
		p.T = eq.T
		states[i] = p.State(t, 0)
		if i > 0 && p.Span == latest.Span {
			forms[i] = forms[i-1]
		} else if p.Kind != Periodic {
			forms[i] = eq.condition(p)
		}
		latest = p
	}
	at, op, err := eq.conditionAt(states, forms)
	if eq.Atlas.IsBox() { // the points are a grid with one node across the side
		at.Grid = slices.Clone(at.Coord)
		at.Grid[side.Axis()] = at.Coord[side.Axis()][:min(len(along), 1)]
	}
	return at, op, err
}

// conditionAt returns the points of some states on the boundary, and the operator that has a form for each.
func (eq *Equation) conditionAt(states []law.State, forms []strongForm) (at mesh.Points, op Operator, err error) {
	at = mesh.Points{Coord: make([][]float64, eq.Dim())}
	op = NewOperator(eq.Dim(), len(states), trial.Gradients)
	for i, s := range states {
		for k := range at.Coord {
			at.Coord[k] = append(at.Coord[k], [2]float64{s.X, s.Y}[k])
		}
		s.U = eq.Background.At(s.X, s.Y)
		if !forms[i].linearise(op, i, s, nil) && err == nil {
			err = forms[i].fault(eq, s)
		}
	}
	if !eq.IsLinear {
		op.tangent = func(dst Operator, u *trial.Jet) {
			for i, s := range states {
				forms[i].linearise(dst, i, s, u)
			}
		}
	}
	return at, op, err
}

// IsLinear reports whether the operator is its own tangent everywhere.
func (op Operator) IsLinear() bool { return op.tangent == nil }

// Tangent returns the tangent at a jet that has the operator's channels, as a linear
// operator. Unless that is the operator itself, it uses the storage of dst, which may be zero.
func (op Operator) Tangent(dst *Operator, u *trial.Jet) Operator {
	if op.IsLinear() {
		return op
	}
	if dst.Weights == nil {
		dst.Weights = new(trial.Jet)
	}
	dst.Weights.Resize(len(op.Weights.Grad), len(op.RHS), op.Weights.Order())
	dst.RHS = kernel.Grow(dst.RHS, len(op.RHS))
	op.tangent(*dst, u)
	return *dst
}

// MoveTo makes an operator that is not linear hold its tangent at a jet.
func (op Operator) MoveTo(u *trial.Jet) { op.tangent(op, u) }

// Scaled returns the operator times a factor at each point. It takes the operator and the factors over.
func (op Operator) Scaled(factors []float64) Operator {
	ScaleJet(op.Weights, op.Weights, factors)
	num.Multiply(op.RHS, op.RHS, factors)
	if plain := op.tangent; plain != nil {
		op.tangent = func(dst Operator, u *trial.Jet) {
			plain(dst, u)
			dst.Scaled(factors)
		}
	}
	return op
}

// ScaleJet sets dst to src times a factor at each point.
func ScaleJet(dst, src *trial.Jet, factors []float64) {
	num.Multiply(dst.U, src.U, factors)
	num.Multiply(dst.Lap, src.Lap, factors)
	for k := range src.Grad {
		num.Multiply(dst.Grad[k], src.Grad[k], factors)
	}
}

// Apply sets dst to the operator's value on a jet that has at least its channels.
func (op Operator) Apply(dst []float64, u *trial.Jet) {
	if !op.IsLinear() {
		op = op.Tangent(new(Operator), u)
	}
	w := op.Weights
	for i := range dst {
		dst[i] = w.U[i]*u.U[i] - op.RHS[i]
	}
	for k, grad := range w.Grad {
		for i, b := range grad {
			dst[i] += b * u.Grad[k][i]
		}
	}
	for i, e := range w.Lap {
		dst[i] += e * u.Lap[i]
	}
}

// Vector returns the weights on ∇u at point i: the velocity in the equation, and the normal in a flux condition.
func (op Operator) Vector(i int) (v mesh.Point) {
	for k, weights := range op.Weights.Grad[:min(len(op.Weights.Grad), 2)] {
		v[k] = weights[i]
	}
	return v
}

// IsFlux reports whether a boundary condition holds the slope of u at point i.
func (op Operator) IsFlux(i int) bool { return op.Vector(i) != mesh.Point{} }
