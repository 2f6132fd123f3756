package equation

import (
	"cmp"
	"fmt"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Fault is data that cannot be used. Its fields are those of vpinn.InputError.
type Fault struct{ Key, Cause string }

func (f *Fault) Error() string { return f.Key + ": " + f.Cause }

func faultf(key, format string, args ...any) error { return &Fault{key, fmt.Sprintf(format, args...)} }

// Place formats a point for a message.
func (eq *Equation) Place(x, y float64) string {
	switch {
	case eq.Law != nil && eq.Stretch > 0:
		return fmt.Sprintf("(x, t) = (%.10g, %.10g)", x, y/eq.Stretch)
	case eq.Law != nil && eq.IsStepped():
		return fmt.Sprintf("(x, y, t) = (%.10g, %.10g, %.10g)", x, y, eq.T)
	case eq.Dim() == 1:
		return fmt.Sprintf("x = %.10g", x)
	}
	return fmt.Sprintf("(x, y) = (%.10g, %.10g)", x, y)
}

// CheckFinite returns a fault under the key if any of the functions is not finite at a point.
func (eq *Equation) CheckFinite(key string, x, y float64, funcs ...Func) error {
	for _, f := range funcs {
		if v := f.At(x, y); !num.Finite(v) {
			return faultf(key, "is %g at %s; write it so that it stays finite on the whole domain", v, eq.Place(x, y))
		}
	}
	return nil
}

// CheckTerm returns a fault under the key if a term is not finite in a state.
func (eq *Equation) CheckTerm(key string, t law.Term, s law.State) error {
	if v := t.At(s); t.UsesU() && !num.Finite(v) {
		const cause = "is %g at %s for u = %.6g; " +
			"write it so that it stays finite near the solution, as in sqrt(max(u, 0)), or give a guess"
		return faultf(key, cause, v, eq.Place(s.X, s.Y), s.U)
	}
	return eq.CheckFinite(key, s.X, s.Y, func(_, _ float64) float64 { return t.At(s) })
}

// CheckTerms returns a fault if a term of the equation, or a derivative of one in a linear
// equation, is not finite in a state. Such an equation's K must also be positive semi-definite.
func (eq *Equation) CheckTerms(s law.State) (err error) {
	for _, kind := range []Kind{DiffusionXX, DiffusionYY, DiffusionXY, FlowX, FlowY, Reaction, Source, FluxX, FluxY} {
		err = cmp.Or(err, eq.CheckTerm(kind.Key(), eq.Terms[kind], s))
		if eq.IsLinear {
			err = cmp.Or(err, eq.CheckTerm(kind.Key(), eq.ByU[kind], s))
		}
	}
	if k := eq.K(s); err == nil && !eq.DiffusionUsesU() && k.IsNegative() {
		if eq.IsTensor && eq.Stretch == 0 { // a plane of x and t has a tensor that the user did not write
			least, _ := k.Eigenvalues()
			const cause = "has the eigenvalue %g at %s; it needs Kxx ≥ 0, Kyy ≥ 0 and Kxy² ≤ Kxx·Kyy"
			return faultf("eps", cause, least, eq.Place(s.X, s.Y))
		}
		return faultf("eps", "is %g at %s; it cannot be negative", k.XX, eq.Place(s.X, s.Y))
	}
	return err
}
