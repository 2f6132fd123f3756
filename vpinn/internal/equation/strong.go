package equation

import (
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// channel is an entry of the jet of u at a point.
type channel int

// The channels. Those from slope on follow the order of a Jet's Grad; see stencil for the mixed ones.
const (
	one channel = iota // the constant 1
	value
	laplacian
	slope
	mixed    = slope + 2
	channels = mixed + 2 // their number
)

// product is factor·weight·term times two channels. The strong form of the equation, and
// that of each condition, is a sum of such, so one rule linearises them all.
type product struct {
	key       string // in a problem file, for a fault
	factor    float64
	weight    func(law.State) float64 // free of u; nil for 1
	term, byU law.Term
	of        [2]channel
}

// strongForm is a sum of products.
type strongForm struct {
	law      *Law
	products []product
}

// add adds a product with up to two channels, unless its term is zero.
func (f *strongForm) add(key string, factor float64, weight func(law.State) float64, t law.Term, of ...channel) {
	if t.IsZero() {
		return
	}
	p := product{key: key, factor: factor, weight: weight, term: t, byU: f.law.inU(t)}
	copy(p.of[:], of)
	f.products = append(f.products, p)
}

// entry returns the term of K in a row and a column, without BaseEps.
func (l *Law) entry(row, column int) law.Term {
	switch {
	case l.Stretch > 0 && row+column > 0:
		return law.Term{}
	case row != column:
		return l.Terms[DiffusionXY]
	case l.IsTensor:
		return l.Terms[DiffusionXX+Kind(row)]
	}
	return l.Terms[DiffusionXX]
}

// interior returns Lu − f, with ∇·v = Σ ∂ₖvₖ + d·v₀/x under a symmetry. Without withDiffusion it leaves out −Σ ∂ₖ(K∇u)ₖ.
func (eq *Equation) interior(withDiffusion bool, symmetry law.Symmetry) strongForm {
	f := strongForm{law: eq.Law}
	f.add("f", -1, nil, eq.Terms[Source])
	f.add("c", 1, nil, eq.Terms[Reaction], value)
	for k := range eq.Domain {
		f.add("b", 1, nil, eq.Terms[FlowX+Kind(k)], slope+channel(k))
		f.add("flux", 1, nil, eq.ByU[FluxX+Kind(k)], slope+channel(k))
		f.add("flux", 1, nil, eq.along(eq.Terms[FluxX+Kind(k)], k))
	}
	if d := float64(symmetry); d > 0 {
		overRadius := func(s law.State) float64 { return 1 / s.X }
		f.add("flux", d, overRadius, eq.Terms[FluxX])
		f.add("eps", -d, overRadius, law.Const(eq.BaseEps), slope)
		for l := range eq.Domain {
			f.add("eps", -d, overRadius, eq.entry(0, l), slope+channel(l))
		}
	}
	if !withDiffusion {
		return f
	}
	if eq.Stretch > 0 { // ∂ₓ∂ₓu alone
		f.add("eps", -1, nil, law.Const(eq.BaseEps), mixed)
	} else {
		f.add("eps", -1, nil, law.Const(eq.BaseEps), laplacian)
	}
	for k := range eq.Domain {
		for l := range eq.Domain {
			f.add("eps", -1, nil, eq.along(eq.entry(k, l), k), slope+channel(l))
			f.add("eps", -1, nil, eq.inU(eq.entry(k, l)), slope+channel(k), slope+channel(l))
		}
	}
	// With a the major axis and b the other, K:D²u = K_bb Δu + (K_aa − K_bb) ∂ₐ∂ₐu + 2K_ab ∂ₐ∂_b u.
	a, b := eq.stencil.major, 1-eq.stencil.major
	f.add("eps", -1, nil, eq.entry(b, b), laplacian)
	if eq.IsTensor {
		f.add("eps", -1, nil, eq.entry(a, a), mixed+channel(a))
		f.add("eps", 1, nil, eq.entry(b, b), mixed+channel(a))
		f.add("eps", -2, nil, eq.entry(a, b), mixed+channel(b))
	}
	return f
}

// linearise sets point i of an operator to the form's tangent at a jet, and reports whether
// that is finite. The jet may be nil, for the u of the state without a slope.
//
// The tangent of t(u)·p·q at u₀, p₀, q₀ is t·(q₀p + p₀q − p₀q₀) + t′·p₀q₀·(u − u₀). w collects
// its weights on the channels, and rhs the rest with the other sign.
func (f strongForm) linearise(op Operator, i int, s law.State, jet *trial.Jet) bool {
	var u, w [channels]float64
	if jet != nil {
		s.U = jet.U[i]
		for k, grad := range jet.Grad {
			u[slope+channel(k)] = grad[i]
		}
		if jet.Lap != nil {
			u[laplacian] = jet.Lap[i]
		}
	}
	u[one], u[value] = 1, s.U
	rhs, sum := 0.0, 0.0
	for j := range f.products {
		p := &f.products[j]
		factor, first, second := p.factor, u[p.of[0]], u[p.of[1]]
		if p.weight != nil {
			factor *= p.weight(s)
		}
		t := factor * p.term.Value(s)
		w[p.of[0]] += t * second
		w[p.of[1]] += t * first
		sum += t
		if p.of[0] == one {
			rhs -= t
		} else if p.of[1] != one {
			rhs += t * first * second
		}
		if p.byU.Value != nil {
			if byU := factor * p.byU.Value(s) * first * second; num.Finite(byU) { // √u has none at 0
				w[value] += byU
				rhs += byU * s.U
			}
		}
	}
	op.Weights.U[i], op.RHS[i] = w[value], rhs
	for k, grad := range op.Weights.Grad {
		grad[i] = w[slope+channel(k)]
	}
	if op.Weights.Lap != nil {
		op.Weights.Lap[i] = w[laplacian]
	}
	return num.Finite(sum)
}

// fault returns the reason why the form is not finite in a state.
func (f strongForm) fault(eq *Equation, s law.State) error {
	for _, p := range f.products {
		if err := eq.CheckTerm(p.key, p.term, s); err != nil {
			return err
		}
	}
	return &Fault{"f", "overflows float64 with the other terms at " + eq.Place(s.X, s.Y) + "; use other units"}
}
