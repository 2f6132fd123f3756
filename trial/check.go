package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Check compares a space's derivatives at θ with central differences, and
// describes the first that is off by more than about one part in 10⁵. It checks
// the gradient against u and the Laplacian against the gradient; then, at each
// order, that the channels are those of the highest order, and the Jacobian
// (whole, and its linear rows alone) and Pullback against differences in θ.
//
// The points should lie inside the domain. A few are enough: Check evaluates them
// some dozens of times per parameter.
func Check(space Space, theta []float64, at mesh.Points) error {
	if len(theta) != space.Params() {
		return fmt.Errorf("θ has %d parameters, but the space has %d", len(theta), space.Params())
	}
	if len(at.Coord) == 0 || at.Len() == 0 {
		return errors.New("there are no points to check")
	}
	c := &checker{space: space, eval: space.NewEvaluator(), theta: theta, at: at}
	full := c.jet(theta, at, Laplacians)
	if err := c.checkSpatial(full); err != nil {
		return err
	}
	for order := Values; order <= Laplacians; order++ {
		if err := c.checkOrder(order, full); err != nil {
			return fmt.Errorf("at order %d, %w", order, err)
		}
	}
	return nil
}

const (
	// checkTolerance is the relative error allowed. A central difference reaches it on a range of steps
	// that is wide enough for matchDifferences to find.
	checkTolerance = 1e-5
	// checkFloor lets a derivative that is nearly zero pass: it counts as at least
	// this share of the function's size per unit step.
	checkFloor = 0.1
)

type checker struct {
	space Space
	eval  Evaluator
	theta []float64
	at    mesh.Points
}

func (c *checker) jet(theta []float64, at mesh.Points, order Order) *Jet {
	j := NewJet(len(at.Coord), at.Len(), order)
	j.Aux = make([]float64, at.Len())
	c.eval.Load(theta)
	c.eval.Eval(j, at)
	return j
}

// everyChannel lists aux, u, and the derivatives that j has.
func everyChannel(j *Jet) [][]float64 {
	channels := append([][]float64{j.Aux, j.U}, j.Grad...)
	if j.Lap != nil {
		channels = append(channels, j.Lap)
	}
	return channels
}

// matchDifferences accepts each claimed derivative once the differences for some
// relative step h, with their rounding error, are near it. Trying many steps
// serves layers of any width. size is that of the function over a step of 1.
func matchDifferences(what string, claimed []float64, size float64, differences func(h float64) []float64) error {
	excess := slices.Repeat([]float64{math.Inf(1)}, len(claimed)) // the least so far of the error beyond what is allowed
	nearest := slices.Repeat([]float64{math.NaN()}, len(claimed)) // the difference that had it
	for h := 1e-3; h > 1e-15; h /= 5 {
		rounding := 0x1p-53 * size / h
		for i, d := range differences(h) {
			allowed := checkTolerance * (math.Abs(claimed[i]) + checkFloor*size)
			if e := math.Abs(d-claimed[i]) + rounding - allowed; e < excess[i] {
				excess[i], nearest[i] = e, d
			}
		}
		if slices.Max(excess) <= 0 {
			return nil
		}
	}
	i := slices.Index(excess, slices.Max(excess))
	return fmt.Errorf("%s is %g at point %d, but differences give %g", what, claimed[i], i, nearest[i])
}

// extent returns a length on the scale of the points' spread along an axis.
func (c *checker) extent(axis int) float64 {
	x := c.at.Coord[axis]
	return cmp.Or(slices.Max(x)-slices.Min(x), math.Abs(x[0]), 1)
}

// alongAxis returns central differences of a channel.
func (c *checker) alongAxis(axis int, h float64, channel func(*Jet) []float64) []float64 {
	sample := func(step float64) (x, values []float64) {
		moved := mesh.Scatter(slices.Clone(c.at.Coord)...)
		for _, coordinate := range c.at.Coord[axis] {
			x = append(x, coordinate+step)
		}
		moved.Coord[axis] = x
		return x, channel(c.jet(c.theta, moved, Gradients))
	}
	right, d := sample(h * c.extent(axis))
	left, below := sample(-h * c.extent(axis))
	for i := range d {
		d[i] = (d[i] - below[i]) / (right[i] - left[i])
	}
	return d
}

// checkSpatial compares the gradient with differences of u, and the Laplacian with differences of the gradient.
func (c *checker) checkSpatial(full *Jet) error {
	curvature := 0.0
	for k, derivative := range full.Grad {
		size := num.Largest(full.U) / c.extent(k)
		err := matchDifferences(fmt.Sprintf("component %d of the gradient", k), derivative, size, func(h float64) []float64 {
			return c.alongAxis(k, h, func(j *Jet) []float64 { return j.U })
		})
		if err != nil {
			return err
		}
		curvature += num.Largest(derivative) / c.extent(k)
	}
	return matchDifferences("the Laplacian", full.Lap, curvature, func(h float64) []float64 {
		sum := make([]float64, c.at.Len())
		for k := range full.Grad {
			kernel.Axpy(sum, 1, c.alongAxis(k, h, func(j *Jet) []float64 { return j.Grad[k] }))
		}
		return sum
	})
}

// balancedWeights returns random weights that give each channel of j a size near 1.
func balancedWeights(j *Jet, dim int) *Jet {
	rng := rand.New(rand.NewPCG(1, 2))
	w := NewJet(dim, len(j.U), j.Order())
	w.Aux = make([]float64, len(j.U))
	for k, weights := range everyChannel(w) {
		fillNormal(weights, 1/cmp.Or(num.Largest(everyChannel(j)[k]), 1), rng)
	}
	return w
}

// inParameter returns central differences of the weighted channels in θ[p].
func (c *checker) inParameter(p int, step float64, w *Jet) []float64 {
	above, below := slices.Clone(c.theta), slices.Clone(c.theta)
	above[p] += step
	below[p] -= step
	upper := everyChannel(c.jet(above, c.at, w.Order()))
	lower := everyChannel(c.jet(below, c.at, w.Order()))
	d := make([]float64, c.at.Len())
	for k, weights := range everyChannel(w) {
		for i, weight := range weights {
			d[i] += weight * (upper[k][i] - lower[k][i]) / (above[p] - below[p])
		}
	}
	return d
}

// firstMismatch returns the first index at which got is not near want, or −1.
func firstMismatch(got, want []float64) int {
	allowed := checkTolerance * num.Largest(want)
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= allowed) {
			return i
		}
	}
	return -1
}

// jacobian returns leading rows of the Jacobian, with NaN wherever the evaluator wrote nothing.
// The rows have a gap between them, as the solver's may, to catch an evaluator that ignores the stride.
func (c *checker) jacobian(rows int, w *Jet) Matrix {
	dst := kernel.NewMatrix(rows, c.at.Len()+1)
	num.Fill(dst.Data, math.NaN())
	dst.Cols--
	c.eval.Jacobian(dst, w)
	return dst
}

// checkOrder checks the channels of a jet of some order against the full one, and then its derivatives in θ.
func (c *checker) checkOrder(order Order, full *Jet) error {
	j := c.jet(c.theta, c.at, order)
	for k, got := range everyChannel(j) {
		want := everyChannel(full)[k]
		if i := firstMismatch(got, want); i >= 0 {
			return fmt.Errorf("a channel is %g at point %d, but %g at order %d", got[i], i, want[i], Laplacians)
		}
	}
	w := balancedWeights(j, len(c.at.Coord))
	jacobian := c.jacobian(len(c.theta), w)
	// Two calls show that Pullback adds, and that it can be repeated.
	twice := make([]float64, len(c.theta))
	c.eval.Pullback(twice, w)
	c.eval.Pullback(twice, w)
	if err := c.checkLinearRows(jacobian, w); err != nil {
		return err
	}
	steps := slices.Repeat([]float64{1}, len(c.theta))
	if scaled, ok := c.space.(Scaled); ok {
		scaled.StepScale(steps, c.theta)
	}
	for p, step := range steps {
		row := jacobian.Row(p)
		err := matchDifferences(fmt.Sprintf("row %d of the Jacobian", p), row, 1/step, func(h float64) []float64 {
			return c.inParameter(p, h*step, w)
		})
		if err != nil {
			return err
		}
		sum := kernel.Dot(row, slices.Repeat([]float64{1}, len(row)))
		if !(math.Abs(twice[p]/2-sum) <= checkTolerance*(num.Largest(row)+checkFloor/step)) {
			return fmt.Errorf("Pullback adds %g for parameter %d, but differences give %g", twice[p]/2, p, sum)
		}
	}
	return nil
}

// checkLinearRows checks that the rows of the linear parameters are the same when they are asked for alone.
func (c *checker) checkLinearRows(whole Matrix, w *Jet) error {
	linear, ok := c.space.(Linear)
	if !ok || linear.Linear() <= 0 {
		return nil
	}
	rows := c.jacobian(linear.Linear(), w)
	for p := range rows.Rows {
		if i := firstMismatch(rows.Row(p), whole.Row(p)); i >= 0 {
			return fmt.Errorf("linear row %d is %g at point %d, but %g in the whole Jacobian", p, rows.At(p, i), i, whole.At(p, i))
		}
	}
	return nil
}
