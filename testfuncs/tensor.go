package testfuncs

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/quad"
)

// Tensor holds the products of a family's test functions on the reference cell,
// tabulated once at the points of a rule and multiplied by its weights, which are
// scaled to sum to 1. Points and tests are both ordered with the last axis fastest.
//
// A field has one slice of point values per channel: channel 0 is tested with v,
// and channel k+1 with the derivative of v on reference axis k.
type Tensor struct {
	// Dense[c][point][test] is channel c as one matrix.
	Dense []kernel.Matrix
	// Norms[c][test] is the root mean square of channel c of a test function.
	Norms [][]float64

	value, slope [3]kernel.Matrix // by axis, tests × nodes; 1 × 1 for an absent axis
}

// axisFactor is the test functions of one axis, or their slopes.
type axisFactor struct {
	weighted kernel.Matrix // tests × nodes, times the rule's weights
	norms    []float64     // the root mean square of each
}

// NewTensor tabulates count test functions per axis in dim dimensions.
func NewTensor(f Family, count int, rule quad.Rule, dim int) *Tensor {
	return newTensor(rule, slices.Repeat([]Table{f.Tabulate(count, rule.Nodes)}, dim))
}

// NewTensorInTime is NewTensor for the time and then two axes of space. Nothing is integrated by parts
// in time, so the tests there need not vanish at the ends. They are P₀, P₁, …, which see the mean of a residual.
func NewTensorInTime(f Family, count int, rule quad.Rule) *Tensor {
	inSpace := f.Tabulate(count, rule.Nodes)
	return newTensor(rule, []Table{f.tabulatePolynomials(count, rule.Nodes), inSpace, inSpace})
}

func newTensor(rule quad.Rule, axes []Table) *Tensor {
	absent := axisFactor{kernel.View(1, 1, []float64{1}), []float64{1}}
	values := [3]axisFactor{absent, absent, absent}
	var slopes [3]axisFactor
	for k, table := range axes {
		values[k] = newAxisFactor(table.Value, rule)
		slopes[k] = newAxisFactor(table.Slope, rule)
	}
	t := new(Tensor)
	for k := range values {
		t.value[k], t.slope[k] = values[k].weighted, slopes[k].weighted
	}
	t.addChannel(values)
	for k := range axes {
		factors := values
		factors[k] = slopes[k]
		t.addChannel(factors)
	}
	return t
}

func newAxisFactor(rows [][]float64, rule quad.Rule) axisFactor {
	f := axisFactor{kernel.NewMatrix(len(rows), len(rule.Nodes)), make([]float64, len(rows))}
	for n, row := range rows {
		for i, v := range row {
			f.weighted.Set(n, i, v*rule.Weights[i]/2)
		}
		f.norms[n] = math.Sqrt(kernel.Dot(f.weighted.Row(n), row))
	}
	return f
}

// addChannel appends the Kronecker product of one factor per axis to Dense and Norms.
func (t *Tensor) addChannel(factors [3]axisFactor) {
	x, y, z := factors[0].weighted, factors[1].weighted, factors[2].weighted
	dense := kernel.NewMatrix(x.Cols*y.Cols*z.Cols, x.Rows*y.Rows*z.Rows)
	norms := make([]float64, dense.Cols)
	for test := range norms {
		n, m, l := test/z.Rows/y.Rows, test/z.Rows%y.Rows, test%z.Rows
		norms[test] = factors[0].norms[n] * factors[1].norms[m] * factors[2].norms[l]
		for point := range dense.Rows {
			i, j, k := point/z.Cols/y.Cols, point/z.Cols%y.Cols, point%z.Cols
			dense.Set(point, test, x.At(n, i)*y.At(m, j)*z.At(l, k))
		}
	}
	t.Dense = append(t.Dense, dense)
	t.Norms = append(t.Norms, norms)
}

// Tests returns the number of test functions.
func (t *Tensor) Tests() int { return t.Dense[0].Cols }

// asGrid returns a channel with a row for each node of the first axis.
func (t *Tensor) asGrid(channel []float64) kernel.Matrix {
	return kernel.View(t.value[0].Cols, t.value[1].Cols, channel)
}

// half returns room for a field that is summed along one axis: the first axis's tests × the second's nodes.
func (t *Tensor) half(scratch *[]float64) kernel.Matrix {
	*scratch = kernel.Grow(*scratch, t.value[0].Rows*t.value[1].Cols)
	return kernel.View(t.value[0].Rows, t.value[1].Cols, *scratch)
}

// Contract sets dst[test] to the mean over the cell of g₀·v + Σₖ gₖ₊₁·∂ₖv. Up to two dimensions it sums one axis
// at a time (sum factorisation). It grows scratch as it needs, so that goroutines can share a Tensor.
func (t *Tensor) Contract(dst []float64, g [][]float64, scratch *[]float64) {
	if len(g) > 3 {
		clear(dst)
		for c, channel := range g {
			kernel.AddMul(kernel.View(1, len(dst), dst), 1, kernel.View(1, len(channel), channel), t.Dense[c])
		}
		return
	}
	out := kernel.View(t.value[0].Rows, t.value[1].Rows, dst)
	half := t.half(scratch)
	kernel.Mul(half, t.value[0], t.asGrid(g[0]))
	kernel.AddMul(half, 1, t.slope[0], t.asGrid(g[1]))
	kernel.MulT(out, half, t.value[1])
	if len(g) == 3 {
		kernel.Mul(half, t.value[0], t.asGrid(g[2]))
		kernel.AddMulT(out, 1, half, t.slope[1])
	}
}

// Spread is the transpose of Contract: it sets g from weights on the tests.
func (t *Tensor) Spread(g [][]float64, weights []float64, scratch *[]float64) {
	if len(g) > 3 {
		for c, channel := range g {
			kernel.MulVec(channel, t.Dense[c], weights)
		}
		return
	}
	in := kernel.View(t.value[0].Rows, t.value[1].Rows, weights)
	half := t.half(scratch)
	kernel.Mul(half, in, t.value[1])
	kernel.TMul(t.asGrid(g[0]), t.value[0], half)
	kernel.TMul(t.asGrid(g[1]), t.slope[0], half)
	if len(g) == 3 {
		kernel.Mul(half, in, t.slope[1])
		kernel.TMul(t.asGrid(g[2]), t.value[0], half)
	}
}
