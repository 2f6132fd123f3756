package optim

import (
	"cmp"
	"context"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// LM is Levenberg–Marquardt. Where linear coefficients are a fair share of the
// parameters it eliminates them by variable projection; otherwise it corrects each
// step by the chord method, so that the step follows a curved valley.
type LM struct{}

func (LM) String() string { return "lm" }

// IsGaussNewton implements Method.
func (LM) IsGaussNewton() bool { return true }

// The damping is relative to the mean diagonal of the scaled JᵀJ.
const (
	firstDamping          = 1
	firstProjectedDamping = 1e-2
	leastDamping          = 1e-18 // below the rounding of that diagonal
	dampingFactor         = 3     // by which it falls after a step that is taken, and rises after one that is refused
)

// Minimize implements Method.
func (LM) Minimize(ctx context.Context, p Problem, x []float64, o Options) Result {
	const projectEvery = 10 // steps between the tries to begin projection on curved residuals
	t, s := newTracker(ctx, x, o), newSweeper(ctx, p, len(x), o.Threads)
	if o.Linear == len(x) && !o.Curved {
		solveLinear(t, s)
		return t.Result
	}
	m := newMarquardt(t, s)
	mayProject := suitsProjection(o.Linear, len(x))
	if mayProject && !o.Curved && t.running() {
		mayProject = !m.beginProjection()
	}
	if !num.Finite(t.Loss) {
		t.fail(Diverged)
	}
	rule := o.Stall.orDefault()
	stall, solver := newStallDetector(rule), &dampedSolver{threads: s.threads}
	for t.running() {
		if mayProject && t.Iterations%projectEvery == projectEvery-1 {
			mayProject = !m.beginProjection()
		}
		if stall.observe(t.Loss) || !m.step(solver, rule.Tries) {
			t.fail(Stalled)
			break
		}
		t.step()
	}
	return t.Result
}

// suitsProjection reports whether enough of the parameters are linear to be worth a QR factorisation for each trial step.
func suitsProjection(linear, params int) bool {
	const leastShare = 0.1
	return float64(linear) >= leastShare*float64(params) && linear < params
}

// marquardt takes the steps of LM. The state and the damping are in the tracker.
type marquardt struct {
	tracker *tracker
	sweeper *sweeper
	stepper stepper

	scale, delta, next []float64
}

// stepper poses the linear problem of a step, and turns its solution into the next state.
type stepper interface {
	// normalEquations returns the lower triangle of [J r]ᵀ[J r] at x, where J has a column
	// for each parameter that a step is solved for. Those are the last ones.
	normalEquations(x []float64) (gram Matrix, ok bool)
	// apply sets next to the state that the step delta from a state leads to, and returns its loss.
	// solver holds the system that gave delta, which apply may change.
	apply(next []float64, from Result, delta []float64, solver *dampedSolver) (loss float64, ok bool)
}

// newMarquardt gives the tracker its first loss and damping.
func newMarquardt(t *tracker, s *sweeper) *marquardt {
	chord := &chordStepper{sweeper: s, r: make([]float64, s.rows())}
	t.Damping = cmp.Or(t.options.Damping, firstDamping)
	t.offer(t.X, s.residual(chord.r, t.X))
	return &marquardt{tracker: t, sweeper: s, stepper: chord, next: make([]float64, s.params)}
}

// beginProjection turns to variable projection, and reports whether it did. Curved residuals must first be
// near enough to affine that it gains much at once: from further off its undamped steps lead astray.
func (m *marquardt) beginProjection() bool {
	const leastGain = 1e4 // a factor in the loss
	t := m.tracker
	p := &projector{sweeper: m.sweeper, linear: t.options.Linear}
	if t.options.Curved {
		p.r = make([]float64, m.sweeper.rows())
	}
	copy(m.next, t.X)
	loss, ok := p.solve(m.next)
	if t.options.Curved && !(ok && leastGain*loss < t.Loss) {
		return false
	}
	m.stepper = p
	t.Damping = cmp.Or(t.options.Damping, firstProjectedDamping)
	if ok {
		t.offer(m.next, loss)
	}
	return true
}

// step raises the damping until a step from the best state lowers the loss, and reports whether one of so many tries did.
func (m *marquardt) step(solver *dampedSolver, tries int) bool {
	t := m.tracker
	gram, ok := m.stepper.normalEquations(t.X)
	if !ok {
		return false
	}
	n := gram.Rows - 1
	solver.load(gram.Slice(0, n, 0, n), m.stepScale()[len(t.X)-n:])
	m.delta = kernel.Grow(m.delta, n)
	for range tries {
		if solver.factorise(t.Damping) {
			copy(m.delta, gram.Row(n)) // Jᵀr
			solver.solve(m.delta)
			loss, ok := m.stepper.apply(m.next, t.Result, m.delta, solver)
			if ok && loss < t.Loss {
				t.offer(m.next, loss)
				t.Damping = max(t.Damping/dampingFactor, leastDamping)
				return true
			}
		}
		if t.ctx.Err() != nil {
			break
		}
		t.Damping *= dampingFactor
	}
	return false
}

// stepScale returns the natural step length of each parameter.
func (m *marquardt) stepScale() []float64 {
	t := m.tracker
	m.scale = kernel.Grow(m.scale, len(t.X))
	num.Fill(m.scale, 1)
	if t.options.StepScale != nil {
		t.options.StepScale(m.scale, t.X)
	}
	return m.scale
}
