package problemfile

import (
	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// pointInTime is what all data may depend on. Only a problem with time has the name t.
const pointInTime = formula.Point | formula.Time

// orderInU is the highest derivative in u that a term has. The strong form of ∇·F has ∂F/∂u, and Newton's method differentiates that.
const orderInU = 2

// setTerms sets the terms of the equation other than K: the plain ones, or those in p.Terms if they use t or u.
func (b *builder) setTerms(p *vpinn.Problem) {
	plain, general := make([]vpinn.Func, len(b.b)), make([]law.Term, len(b.b))
	for axis, s := range b.b {
		plain[axis], general[axis] = b.coefficient(s, formula.Solution)
		if plain[axis] != nil {
			p.B = plain
		} else {
			p.Terms.B = general
		}
	}
	p.C, p.Terms.C = b.coefficient(b.c, formula.Solution)
	p.F, p.Terms.F = b.coefficient(b.f, formula.Solution)
	for _, s := range b.flux {
		if _, ok := b.parse(s, pointInTime|formula.Solution); ok {
			p.Terms.Flux = append(p.Terms.Flux, b.withGradient(s))
		}
	}
}

// coefficient returns a source as a function if it depends on the point alone, and as a term if it
// uses the time or any of some further inputs.
func (b *builder) coefficient(s *source, further formula.Inputs) (vpinn.Func, law.Term) {
	e, ok := b.parse(s, pointInTime|further)
	switch {
	case !ok:
		return nil, law.Term{}
	case e.Uses(formula.Time | further):
		return nil, b.term(s, e, orderInU)
	}
	return b.compile(s, e), law.Term{}
}

// withGradient returns a parsed source as a term with its gradient, which one under the divergence needs.
func (b *builder) withGradient(s *source) law.Term {
	e := b.parsed[s]
	t := b.term(s, e, orderInU)
	if !t.IsZero() {
		t.DX = new(b.term(s, e.Diff(formula.X), orderInU-1))
		t.DY = new(b.term(s, e.Diff(formula.Y), orderInU-1))
	}
	return t
}

// term compiles a formula of a source with its derivatives in u, up to an order.
func (b *builder) term(from *source, e formula.Expr, order int) law.Term {
	// A zero DU says that a term is free of u, and a zero DU.DU that it is affine. The derivatives of
	// where(u > 0, 1, 0) vanish although it is neither, so only an affine formula has zero Terms.
	isAffine := e.IsAffine()
	var build func(e formula.Expr, order int) law.Term
	build = func(e formula.Expr, order int) law.Term {
		if isAffine && e.IsZero() {
			return law.Term{}
		}
		t := law.Term{Value: b.compileState(from, e), Values: batchOf(e)}
		if !e.Uses(formula.Time) {
			t.DT = &law.Term{}
		}
		switch {
		case isAffine && !e.Uses(formula.Solution):
			t.DU = &law.Term{}
		case order > 0:
			t.DU = new(build(e.Diff(formula.U), order-1))
		}
		return t
	}
	t := build(e, order)
	if !isAffine {
		hasPole := e.Poles()
		t.HasPole = func(from law.State, to float64) bool { return hasPole(arguments(from), to) }
	}
	return t
}

type stateFunc = func(law.State) float64

func (b *builder) compileState(from *source, e formula.Expr) stateFunc {
	f, err := e.Compile(pointInTime | formula.Normal | formula.Solution)
	b.check(from, err)
	return func(s law.State) float64 { return f(arguments(s)) }
}

// batchOf returns the Values of a term, or nil.
func batchOf(e formula.Expr) func(dst []float64, states []law.State) {
	batch := e.Batch()
	if batch == nil {
		return nil
	}
	return func(dst []float64, states []law.State) {
		batch.Eval(dst, func(argument int, values []float64) {
			for i := range states {
				s := &states[i]
				values[i] = *[...]*float64{
					formula.X: &s.X, formula.Y: &s.Y, formula.NX: &s.NX, formula.NY: &s.NY, formula.U: &s.U, formula.T: &s.T,
				}[argument]
			}
		})
	}
}

func arguments(s law.State) formula.Arguments {
	return formula.Arguments{formula.X: s.X, formula.Y: s.Y, formula.NX: s.NX, formula.NY: s.NY, formula.U: s.U, formula.T: s.T}
}
