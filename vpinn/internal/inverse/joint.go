package inverse

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Joint is a least-squares problem in the parameters of a function, and after them the unknowns of its equation.
// The rows are assembled for each value of the unknowns, and their derivatives in those are differences.
type Joint struct {
	Params int // of the function
	// Rows returns the rows for some values of the unknowns. Their blocks must not change with the values.
	Rows  func(z []float64) (optim.Problem, error)
	Steps []float64 // of the differences, by unknown

	blocks []int
	mutex  sync.Mutex
	recent []assembled // a cache, with the most recently used last
}

// RowsWork is about the floating-point operations that take as long as posing a small problem.
const RowsWork = 4e7

type assembled struct {
	z    []float64
	rows optim.Problem // nil if there are none for these values
}

// Begin assembles the first rows, and returns them.
func (j *Joint) Begin(z []float64) (optim.Problem, error) {
	rows, err := j.Rows(z)
	if err == nil {
		j.blocks = rows.Blocks()
		j.recent = []assembled{{slices.Clone(z), rows}}
	}
	return rows, err
}

// rowsAt returns the rows for some values of the unknowns, or nil if there are none.
func (j *Joint) rowsAt(z []float64) optim.Problem {
	const spare = 4 // besides those of a Jacobian: the tries of one step
	j.mutex.Lock()
	defer j.mutex.Unlock()
	found := assembled{z: slices.Clone(z)}
	if i := slices.IndexFunc(j.recent, func(a assembled) bool { return slices.Equal(a.z, z) }); i >= 0 {
		found = j.recent[i]
		j.recent = slices.Delete(j.recent, i, i+1)
	} else if rows, err := j.assemble(z); err == nil {
		found.rows = rows
	}
	j.recent = append(j.recent[max(len(j.recent)-len(z)-spare, 0):], found)
	return found.rows
}

func (j *Joint) assemble(z []float64) (optim.Problem, error) {
	rows, err := j.Rows(z)
	if err == nil && !slices.Equal(rows.Blocks(), j.blocks) {
		err = errors.New("inverse: the rows have changed")
	}
	return rows, err
}

// Blocks implements optim.Problem.
func (j *Joint) Blocks() []int { return j.blocks }

// NewWorker implements optim.Problem.
func (j *Joint) NewWorker() optim.Worker { return &jointWorker{joint: j} }

// Loss returns the sum of the squared rows of so many last blocks.
func (j *Joint) Loss(x []float64, last int) (loss float64) {
	w := j.NewWorker()
	w.Load(x)
	for block := len(j.blocks) - 1 - last; block < len(j.blocks)-1; block++ {
		r := make([]float64, j.blocks[block+1]-j.blocks[block])
		w.Residual(r, block)
		loss += floats.Dot(r, r)
	}
	return loss
}

type jointWorker struct {
	joint   *Joint
	x       []float64
	own     optim.Worker   // nil if x has no rows
	shifted []optim.Worker // with one unknown moved by its step, once they are needed
	block   int            // the latest
	r       []float64      // its residuals
	slope   []float64
}

func (w *jointWorker) workerAt(z []float64) optim.Worker {
	rows := w.joint.rowsAt(z)
	if rows == nil {
		return nil
	}
	worker := rows.NewWorker()
	worker.Load(w.x[:w.joint.Params])
	return worker
}

func (w *jointWorker) Load(x []float64) {
	w.x = x
	w.shifted = nil
	w.own = w.workerAt(x[w.joint.Params:])
}

func (w *jointWorker) Residual(dst []float64, block int) {
	if w.own == nil {
		num.Fill(dst, math.NaN())
	} else {
		w.own.Residual(dst, block)
	}
	w.block = block
	w.r = append(w.r[:0], dst...)
}

// derivative sets dst to that of the latest block in an unknown, or to zero if that cannot be moved up.
func (w *jointWorker) derivative(dst []float64, k int) {
	for i := len(w.shifted); i <= k; i++ {
		z := slices.Clone(w.x[w.joint.Params:])
		z[i] += w.joint.Steps[i]
		w.shifted = append(w.shifted, w.workerAt(z))
	}
	clear(dst)
	if w.shifted[k] != nil {
		w.shifted[k].Residual(dst, w.block)
		floats.Sub(dst, w.r)
		floats.Scale(1/w.joint.Steps[k], dst)
	}
}

func (w *jointWorker) Jacobian(dst optim.Matrix) {
	dst.Clear()
	if w.own == nil {
		return
	}
	w.own.Jacobian(dst.Slice(0, min(dst.Rows, w.joint.Params), 0, dst.Cols))
	for p := w.joint.Params; p < dst.Rows; p++ {
		w.derivative(dst.Row(p), p-w.joint.Params)
	}
}

func (w *jointWorker) Pullback(grad, v []float64) {
	if w.own == nil {
		return
	}
	w.own.Pullback(grad[:w.joint.Params], v)
	w.slope = kernel.Grow(w.slope, len(v))
	for k := range w.joint.Steps {
		w.derivative(w.slope, k)
		grad[w.joint.Params+k] += floats.Dot(w.slope, v)
	}
}
