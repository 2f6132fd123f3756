package optim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// LM is Levenberg–Marquardt. Where linear coefficients are a fair share of the
// parameters it eliminates them by variable projection; otherwise it corrects each
// step by the chord method, so that the step follows a curved valley.
type LM struct{}

func (LM) String() string { return "lm" }

const (
	projectedShare = 0.1 // of the parameters, from which projection pays
	maxTries       = 25  // of dampings, per step
	impatientTries = 7
	projectEvery   = 10 // steps, between the tries to begin projection on curved residuals
)

// Minimize implements Method.
func (LM) Minimize(ctx context.Context, p Problem, x []float64, o Options) Result {
	t, s := newTracker(ctx, x, o), newSweeper(ctx, p, len(x), o.Threads)
	if o.Linear == len(x) && !o.Curved {
		solveLinear(t, s)
		return t.Result
	}
	m := &marquardt{tracker: t, sweeper: s, r: make([]float64, s.rows())}
	t.Damping = cmp.Or(o.Damping, 1)
	t.offer(x, s.residual(m.r, x))
	m.next = slices.Clone(x)
	mayProject := float64(o.Linear) >= projectedShare*float64(len(x)) && o.Linear < len(x)
	if mayProject && !o.Curved && t.running() {
		m.project()
	}
	if !num.Finite(t.Loss) {
		t.fail(Diverged)
	}
	recent, fall := make([]float64, 15), 0.01 // the loss must fall by this share over so many steps
	if o.Impatient {
		recent, fall = recent[:3], 0.4
	}
	for t.running() {
		if mayProject && m.projector == nil && t.Iterations%projectEvery == projectEvery-1 {
			m.project()
		}
		slot := &recent[t.Iterations%len(recent)]
		stalled := t.Iterations >= len(recent) && t.Loss > (1-fall)**slot
		*slot = t.Loss
		if stalled || !m.improve() {
			t.fail(Stalled)
			break
		}
		t.step()
	}
	return t.Result
}

type marquardt struct {
	*tracker
	sweeper   *sweeper
	projector *projector // nil without variable projection
	grams     accumulators
	factor    Matrix

	scale, delta, correction, tried, next []float64
	r, spare                              []float64
}

// project turns to variable projection. Curved residuals must first be near enough to affine that it
// gains much at once: from further off its undamped steps lead astray.
func (m *marquardt) project() {
	const leastGain = 1e4 // in the loss
	p := &projector{sweeper: m.sweeper, linear: m.options.Linear}
	if m.options.Curved {
		p.r = make([]float64, len(m.r))
	}
	copy(m.next, m.X)
	loss, ok := p.solve(m.next)
	if m.options.Curved && !(ok && leastGain*loss < m.Loss) {
		return
	}
	if m.projector, m.Damping = p, cmp.Or(m.options.Damping, 1e-2); ok {
		m.offer(m.next, loss)
	}
}

// improve takes one step from the best state, and reports whether it found one.
func (m *marquardt) improve() bool {
	var gram Matrix // of the scaled free columns of J, then r
	var ok bool
	fixed := 0
	if m.projector != nil {
		fixed = m.projector.linear
		_, gram, ok = m.projector.fold(m.X, len(m.X))
	} else {
		gram, ok = m.sweeper.gram(&m.grams, m.X)
	}
	if !ok {
		return false
	}
	n := gram.Rows - 1
	scale := m.stepScale()[fixed:]
	meanDiagonal := 0.0
	for i := range n {
		row := gram.Row(i)
		for j := range i + 1 {
			row[j] *= scale[i] * scale[j]
		}
		meanDiagonal += row[i] / float64(n)
	}
	m.factor.Resize(n, n)
	m.delta = kernel.Grow(m.delta, n)
	tries := maxTries
	if m.options.Impatient {
		tries = impatientTries
	}
	for range tries {
		for i := range n {
			copy(m.factor.Row(i), gram.Row(i)[:i+1])
			m.factor.Set(i, i, gram.At(i, i)+m.Damping*meanDiagonal)
		}
		if kernel.Cholesky(m.sweeper.threads, m.factor) {
			copy(m.delta, gram.Row(n))
			m.dampedSolve(m.delta, scale)
			if loss, ok := m.complete(scale, m.Damping*meanDiagonal); ok && loss < m.Loss {
				m.offer(m.next, loss)
				m.Damping = max(m.Damping/3, 1e-18)
				return true
			}
		}
		if m.ctx.Err() != nil {
			break
		}
		m.Damping *= 3
	}
	return false
}

func (m *marquardt) stepScale() []float64 {
	m.scale = kernel.Grow(m.scale, len(m.X))
	num.Fill(m.scale, 1)
	if m.options.StepScale != nil {
		m.options.StepScale(m.scale, m.X)
	}
	return m.scale
}

// dampedSolve turns Jᵀv into the step −S(SJᵀJS + λ)⁻¹SJᵀv.
func (m *marquardt) dampedSolve(v, scale []float64) {
	for i := range v {
		v[i] *= scale[i]
	}
	kernel.SolveLower(m.factor, v)
	kernel.SolveLowerT(m.factor, v)
	for i := range v {
		v[i] *= -scale[i]
	}
}

// complete sets the next state from the step, and returns its loss.
func (m *marquardt) complete(scale []float64, damping float64) (loss float64, ok bool) {
	if m.projector == nil {
		return m.correct(scale, damping), true
	}
	copy(m.next, m.X)
	kernel.Axpy(m.next[m.projector.linear:], 1, m.delta)
	return m.projector.solve(m.next)
}

// correct solves Jᵀr(x + δ) + λS⁻²δ = 0 for δ by the chord method, of which the plain step is the first iterate and
// geodesic acceleration about the second. Each costs one residual, and no Jacobian. It keeps the best state, and returns its loss.
func (m *marquardt) correct(scale []float64, damping float64) (best float64) {
	const most, worthwhile = 6, 0.1 // corrections; the gain of one, over that of the whole step
	s, length, before := m.sweeper, scaledNorm(m.delta, scale), math.Inf(1)
	m.correction, m.spare, best = kernel.Grow(m.correction, len(m.X)), kernel.Grow(m.spare, s.rows()), math.Inf(1)
	for n := 0; ; n++ {
		m.tried = append(m.tried[:0], m.X...)
		kernel.Axpy(m.tried, 1, m.delta)
		loss := s.residual(m.r, m.tried)
		if loss < best {
			best = loss
			copy(m.next, m.tried)
		}
		if n == most || !(before-loss > worthwhile*max(m.Loss-best, 0)) {
			return best
		}
		before = loss
		s.timesTranspose(m.correction, m.spare, m.X, m.r)
		for i, v := range m.delta {
			m.correction[i] += damping * v / (scale[i] * scale[i])
		}
		if m.dampedSolve(m.correction, scale); !(scaledNorm(m.correction, scale) < length) {
			return best
		}
		kernel.Axpy(m.delta, 1, m.correction)
	}
}

func scaledNorm(v, scale []float64) float64 {
	sum := 0.0
	for i := range v {
		sum += v[i] * v[i] / (scale[i] * scale[i])
	}
	return math.Sqrt(sum)
}
