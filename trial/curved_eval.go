package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

func (s *curvedSpace) NewEvaluator() Evaluator { return &curvedEvaluator{space: s, at: s.layout()} }

// curvedEvaluator evaluates u = P + Σ A·F(φ). The sum runs over 2·Atoms profiles F: first atan tₖ for each atom,
// and then ½ log(1+tₖ²). A is a profile's amplitude. Each term has the jet
//
//	∇(AF) = F∇A + AF′∇φ,   Δ(AF) = FΔA + F′(2∇A·∇φ + AΔφ) + AF″|∇φ|².
//
// All jets here have four channels: the value, ∂x, ∂y and the Laplacian. In the loops, a, ax, ay and aLap
// are those of A; phi, px, py and pLap those of φ; and f0 to f3 are F and its derivatives in φ.
type curvedEvaluator struct {
	space *curvedSpace
	at    curvedLayout
	theta []float64

	// On the latest batch, with a column for each point:
	table     polynomialTable
	level     Matrix    // the jet of φ
	amplitude [4]Matrix // by channel and profile
	profile   [4]Matrix // F and its first three derivatives in φ, by profile
	u         Matrix    // the jet of u

	// Weights, from the latest Jacobian:
	w           Matrix    // on the jet of u
	onAmplitude [4]Matrix // on the jet of each amplitude, by channel and profile
	onLevel     Matrix    // on the jet of φ
	jacobian    Matrix    // scratch for Pullback
}

// fourRows returns the channels of a jet that has a row for each.
func fourRows(m *Matrix) (_, _, _, _ []float64) { return m.Row(0), m.Row(1), m.Row(2), m.Row(3) }

// rowOfEach returns row i of four matrices.
func rowOfEach(m *[4]Matrix, i int) (_, _, _, _ []float64) {
	return m[0].Row(i), m[1].Row(i), m[2].Row(i), m[3].Row(i)
}

func (e *curvedEvaluator) Load(theta []float64) { e.theta = theta }

func (e *curvedEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.evalPolynomials(at)
	e.evalProfiles(at.Len())
	u, ux, uy, lap := fourRows(&e.u)
	_, px, py, pLap := fourRows(&e.level)
	for f := range 2 * e.space.Atoms {
		a, ax, ay, aLap := rowOfEach(&e.amplitude, f)
		f0, f1, f2, _ := rowOfEach(&e.profile, f)
		for p := range u {
			u[p] += a[p] * f0[p]
			ux[p] += ax[p]*f0[p] + a[p]*f1[p]*px[p]
			uy[p] += ay[p]*f0[p] + a[p]*f1[p]*py[p]
			lap[p] += aLap[p]*f0[p] + f1[p]*(2*(ax[p]*px[p]+ay[p]*py[p])+a[p]*pLap[p]) + a[p]*f2[p]*(px[p]*px[p]+py[p]*py[p])
		}
	}
	for c, channel := range dst.channels() {
		copy(channel, e.u.Row(c))
	}
}

// evalPolynomials sets the jets of the amplitudes and of φ, and that of u to P's.
func (e *curvedEvaluator) evalPolynomials(at mesh.Points) {
	s, n := e.space, at.Len()
	e.table.fill(s.Domain, max(s.Degree+extraDegree, s.LevelDegree), at)
	smooth := e.table.rows(0, e.at.amplitude)
	amplitudes := e.table.rows(0, polynomials(s.Degree))
	level := e.table.rows(1, polynomials(s.LevelDegree))
	e.level.Resize(4, n)
	e.u.Resize(4, n)
	for c := range 4 {
		e.amplitude[c].Resize(2*s.Atoms, n)
		kernel.Mul(e.amplitude[c], kernel.View(2*s.Atoms, amplitudes[c].Rows, e.theta[e.at.amplitude:]), amplitudes[c])
		kernel.Mul(e.level.Slice(c, c+1, 0, n), kernel.View(1, level[c].Rows, e.theta[e.at.level:]), level[c])
		kernel.Mul(e.u.Slice(c, c+1, 0, n), kernel.View(1, smooth[c].Rows, e.theta), smooth[c])
	}
}

func (e *curvedEvaluator) evalProfiles(n int) {
	atoms := e.space.Atoms
	for d := range e.profile {
		e.profile[d].Resize(2*atoms, n)
	}
	for k := range atoms {
		centre := e.theta[e.at.centre+k]
		steepness := 1 / e.space.width(e.theta[e.at.logWidth+k])
		atan0, atan1, atan2, atan3 := rowOfEach(&e.profile, k)
		log0, log1, log2, log3 := rowOfEach(&e.profile, atoms+k)
		for p, phi := range e.level.Row(0) {
			t := (phi - centre) * steepness
			g := steepness / (1 + t*t)
			atan0[p], log0[p] = t, 1+t*t              // the arguments, for the vector kernels below
			atan1[p], log1[p] = g, t*g                // the paper's Q₁/ρ
			atan2[p], log2[p] = -2*t*g*g, (1-t*t)*g*g // and Q₂/ρ²
			atan3[p], log3[p] = (6*t*t-2)*g*g*g, 2*t*(t*t-3)*g*g*g
		}
	}
	atans, logs := e.profile[0].Data[:atoms*n], e.profile[0].Data[atoms*n:]
	kernel.OpAtan.Of(atans, atans)
	kernel.OpLog.Of(logs, logs)
	kernel.Scale(logs, 0.5)
}

func (e *curvedEvaluator) Jacobian(dst Matrix, weights *Jet) {
	s, n := e.space, len(weights.U)
	e.w.Resize(4, n)
	e.w.Clear()
	for c, channel := range weights.channels() {
		copy(e.w.Row(c), channel)
		e.onAmplitude[c].Resize(2*s.Atoms, n)
	}
	wu, wx, wy, wLap := fourRows(&e.w)
	_, px, py, pLap := fourRows(&e.level)
	for f := range 2 * s.Atoms {
		f0, f1, f2, _ := rowOfEach(&e.profile, f)
		onU, onX, onY, onLap := rowOfEach(&e.onAmplitude, f)
		for p := range wu {
			onU[p] = wu[p]*f0[p] + f1[p]*(wx[p]*px[p]+wy[p]*py[p]+wLap[p]*pLap[p]) + f2[p]*wLap[p]*(px[p]*px[p]+py[p]*py[p])
			onX[p] = wx[p]*f0[p] + 2*wLap[p]*f1[p]*px[p]
			onY[p] = wy[p]*f0[p] + 2*wLap[p]*f1[p]*py[p]
			onLap[p] = wLap[p] * f0[p]
		}
	}
	e.weighPolynomials(dst.Slice(0, e.at.amplitude, 0, n), e.w, 0)
	amplitudes := e.table.rows(0, polynomials(s.Degree))
	kernel.RowProducts(dst.Slice(e.at.amplitude, e.at.level, 0, n), e.onAmplitude[:], amplitudes[:])
	if dst.Rows > e.at.level {
		e.nonlinearRows(dst)
	}
}

// weighPolynomials sets each row of dst to the weighted jet of one polynomial, from first on.
func (e *curvedEvaluator) weighPolynomials(dst, weights Matrix, first int) {
	var byChannel [4]Matrix
	for c := range byChannel {
		byChannel[c] = weights.Slice(c, c+1, 0, weights.Cols)
	}
	jets := e.table.rows(first, first+dst.Rows)
	kernel.RowProducts(dst, byChannel[:], jets[:])
}

// nonlinearRows fills the rows of φ, s and log ρ. The weighted jet of A·F is
// g₀F + g₁F′ + g₂F″, with the g free of F.
func (e *curvedEvaluator) nonlinearRows(dst Matrix) {
	atoms, n := e.space.Atoms, dst.Cols
	e.onLevel.Resize(4, n)
	e.onLevel.Clear()
	dst.Slice(e.at.centre, e.at.end, 0, n).Clear()
	wu, wx, wy, wLap := fourRows(&e.w)
	phi, px, py, pLap := fourRows(&e.level)
	onU, onX, onY, onLap := fourRows(&e.onLevel)
	for f := range 2 * atoms {
		k := f % atoms
		a, ax, ay, aLap := rowOfEach(&e.amplitude, f)
		_, f1, f2, f3 := rowOfEach(&e.profile, f)
		centre := e.theta[e.at.centre+k]
		byCentre, byLogWidth := dst.Row(e.at.centre+k), dst.Row(e.at.logWidth+k)
		stretch := 1 - e.space.LeastWidth/e.space.width(e.theta[e.at.logWidth+k]) // ∂log ρ/∂θ
		for p := range wu {
			g0 := wu[p]*a[p] + wx[p]*ax[p] + wy[p]*ay[p] + wLap[p]*aLap[p]
			g1 := a[p]*(wx[p]*px[p]+wy[p]*py[p]+wLap[p]*pLap[p]) + 2*wLap[p]*(ax[p]*px[p]+ay[p]*py[p])
			g2 := a[p] * wLap[p] * (px[p]*px[p] + py[p]*py[p])
			slope := g0*f1[p] + g1*f2[p] + g2*f3[p]
			onU[p] += slope
			onX[p] += f1[p]*(a[p]*wx[p]+2*wLap[p]*ax[p]) + 2*f2[p]*a[p]*wLap[p]*px[p]
			onY[p] += f1[p]*(a[p]*wy[p]+2*wLap[p]*ay[p]) + 2*f2[p]*a[p]*wLap[p]*py[p]
			onLap[p] += f1[p] * a[p] * wLap[p]
			byCentre[p] -= slope
			byLogWidth[p] -= stretch * ((phi[p]-centre)*slope + g1*f1[p] + 2*g2*f2[p])
		}
	}
	e.weighPolynomials(dst.Slice(e.at.level, e.at.centre, 0, n), e.onLevel, 1)
}

func (e *curvedEvaluator) Pullback(grad []float64, w *Jet) {
	e.jacobian.Resize(e.at.end, len(w.U))
	e.Jacobian(e.jacobian, w)
	for p := range e.jacobian.Rows {
		for _, v := range e.jacobian.Row(p) {
			grad[p] += v
		}
	}
}
