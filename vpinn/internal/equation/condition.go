package equation

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// This file has all that the package knows of each kind of boundary condition. A new kind needs its constant, its answers
// to hasData and needsDiffusion, and its case in condition and in boundaryOutflow. The trained spaces and their check
// then have it, since they see only the Operator of a condition. Package elements imposes the kinds by itself.

// ConditionKind says which equation holds on a part of the boundary.
type ConditionKind int

// The kinds of condition. Open and Axis are never given, but found. A Fingerprint holds these numbers, so a new kind comes last.
const (
	Dirichlet ConditionKind = iota // u = g
	Robin                          // n·K∇u/(n·Kn) + αu = g
	Total                          // n·(−K∇u + F) = αu + g
	Periodic
	Open // nothing diffuses across it, and the flow does not enter
	Axis // of a symmetry
)

// hasData reports whether the kind has an α and a g.
func (k ConditionKind) hasData() bool { return k == Dirichlet || k == Robin || k == Total }

// needsDiffusion reports whether the kind says nothing about u where n·Kn is zero.
func (k ConditionKind) needsDiffusion() bool { return k == Robin }

// Condition holds where Where does, or everywhere if that is nil. Its α is Alpha + AlphaTerm, and its g is Value + ValueTerm.
type Condition struct {
	Kind                 ConditionKind
	Where                func(law.State) bool
	Alpha, Value         Func
	AlphaTerm, ValueTerm law.Term
}

// condition returns the form of a piece's condition, as u − g or du/dn + αu − g. That of a total flux is divided by
// −n·Kn of the Background, to read as the second does. That of a periodic side is its total flux, divided likewise.
func (eq *Equation) condition(p Piece) strongForm {
	f, key := strongForm{law: eq.Law}, eq.Boundaries[p.Boundary()].Key
	alpha, g := p.Terms[Reaction], p.Terms[Source]
	switch p.Kind {
	case Dirichlet:
		f.add(key, 1, nil, law.Const(1), value)
		f.add(key, -1, nil, g)
	case Robin, Axis:
		for l := range eq.Domain {
			f.add("eps", 1, nil, eq.conormal(l, eq.IsTensor && p.Kind != Axis), slope+channel(l))
		}
		f.add(key, 1, nil, alpha, value)
		f.add(key, -1, nil, g)
	case Total, Periodic:
		scale := func(s law.State) float64 {
			s = eq.offBoundary(s)
			return 1 / eq.Diffusion(mesh.Point{s.X, s.Y}, normalOf(s))
		}
		for k := range eq.Domain {
			component := func(s law.State) float64 { return scale(s) * normalOf(s)[k] }
			f.add("flux", -1, component, eq.Terms[FluxX+Kind(k)])
			f.add("eps", 1, component, law.Const(eq.BaseEps), slope+channel(k))
			for l := range eq.Domain {
				f.add("eps", 1, component, eq.entry(k, l), slope+channel(l))
			}
		}
		f.add(key, 1, scale, alpha, value)
		f.add(key, 1, scale, g)
	}
	return f
}

// boundaryOutflow returns n·(−K∇u + F) in a state on a piece that has no Dirichlet data, as its condition gives that.
func (eq *Equation) boundaryOutflow(p *Piece, s law.State) float64 {
	alpha, g := p.Terms[Reaction].At(s), p.Terms[Source].At(s)
	if p.Kind == Total {
		return alpha*s.U + g
	}
	n := normalOf(s)
	return eq.K(s).Along(n)*(alpha*s.U-g) + n[0]*eq.Terms[FluxX].At(s) + n[1]*eq.Terms[FluxY].At(s)
}

// conormal returns a component of Kn/(n·Kn) for a tensor, and else of n.
func (eq *Equation) conormal(axis int, isTensor bool) law.Term {
	if !isTensor {
		return law.Term{Value: func(s law.State) float64 { return normalOf(s)[axis] }, DU: &law.Term{}}
	}
	t := law.Term{Value: func(s law.State) float64 {
		k, n := eq.K(eq.offBoundary(s)), normalOf(s)
		if k.Along(n) == 0 { // as where a K in u vanishes; n is the limit for K + ε
			return n[axis]
		}
		return k.Times(n)[axis] / k.Along(n)
	}}
	if !eq.DiffusionUsesU() {
		t.DU = &law.Term{}
	}
	return t
}

func normalOf(s law.State) mesh.Point { return mesh.Point{s.NX, s.NY} }

// offBoundary moves a state of the boundary a little way inward, since K may jump on the boundary itself.
func (eq *Equation) offBoundary(s law.State) law.State {
	const inward = 1e-13 // of the domain's size
	step := inward * eq.Domain.Diameter()
	s.X, s.Y = s.X-step*s.NX, s.Y-step*s.NY
	return s
}
