package optim

import (
	"context"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// tracker keeps the Result of a minimisation so far, and decides when to stop.
type tracker struct {
	Result
	ctx     context.Context
	options Options
}

func newTracker(ctx context.Context, x []float64, o Options) *tracker {
	return &tracker{Result{X: slices.Clone(x), Loss: math.Inf(1)}, ctx, o}
}

// offer keeps x if it is the best so far.
func (t *tracker) offer(x []float64, loss float64) {
	if loss < t.Loss || t.options.Redraw != nil && num.Finite(loss) {
		copy(t.X, x)
		t.Loss = loss
	}
}

// step counts a finished step and shows it to the monitor.
func (t *tracker) step() {
	t.Iterations++
	if t.options.Monitor != nil && t.options.Monitor(t.Result) {
		t.Stop = Requested
	}
}

// running reports whether another step is due. If none is, it sets Stop.
func (t *tracker) running() bool {
	switch {
	case t.Stop != "":
	case t.ctx.Err() != nil:
		t.Stop = Cancelled
	case t.Iterations >= t.options.Iters:
		t.Stop = Budget
	}
	return t.Stop == ""
}

// fail ends the run for a reason, unless the context ended it first.
func (t *tracker) fail(reason Stop) {
	if t.running() {
		t.Stop = reason
	}
}
