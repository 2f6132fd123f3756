package trial

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	curveNodes     = 17
	curveTol       = 1e-12
	curveMaxPieces = 2000
)

// Curve is a function of one variable, as a Chebyshev series on each cell.
type Curve struct {
	Edges  mesh.Edges  `json:"edges"`
	Series [][]float64 `json:"series"`
}

// ConstantCurve returns the constant v on an interval.
func ConstantCurve(iv mesh.Interval, v float64) *Curve {
	return &Curve{Edges: mesh.Edges{iv.Min, iv.Max}, Series: [][]float64{{v}}}
}

// FitCurve interpolates f, halving the cells of start until the error is near
// 1e-12 of the largest |f| or of floor, or is rounding noise. At a jump it stops
// with a cell a few floats wide. It calls f only within start.
func FitCurve(f func(float64) float64, start mesh.Edges, floor float64) *Curve {
	whole := mesh.Interval{Min: start[0], Max: start[len(start)-1]}
	narrowest := 64 * 0x1p-52 * max(math.Abs(whole.Min), math.Abs(whole.Max))
	size := floor
	first := make([][]float64, start.Cells())
	for i := range first {
		first[i] = interpolate(f, start.Cell(i), &size)
	}
	c := &Curve{Edges: mesh.Edges{whole.Min}}
	var fit func(cell mesh.Interval, series []float64)
	fit = func(cell mesh.Interval, series []float64) {
		if tail(series) > curveTol*size && cell.Len() > narrowest && len(c.Series) < curveMaxPieces {
			lower, upper := mesh.Box{cell}.Halves(0)
			a, b := interpolate(f, lower[0], &size), interpolate(f, upper[0], &size)
			// Noise is as rough on both halves as on the whole; a kink lies in one.
			noise := tail(series) < 1e-6*size && min(tail(a), tail(b)) > tail(series)/8
			if !noise {
				fit(lower[0], a)
				fit(upper[0], b)
				return
			}
		}
		for len(series) > 1 && math.Abs(series[len(series)-1]) <= 4e-16*size {
			series = series[:len(series)-1]
		}
		c.Edges, c.Series = append(c.Edges, cell.Max), append(c.Series, series)
	}
	for i, series := range first {
		fit(start.Cell(i), series)
	}
	return c
}

func tail(series []float64) float64 {
	n := len(series)
	return max(math.Abs(series[n-1]), math.Abs(series[n-2]), math.Abs(series[n-3]))
}

// lobattoCosines[k][j] is Tₖ at the j-th Chebyshev–Lobatto node.
var lobattoCosines = func() (table [curveNodes][curveNodes]float64) {
	for k := range curveNodes {
		for j := range curveNodes {
			table[k][j] = math.Cos(math.Pi * float64(k*j) / (curveNodes - 1))
		}
	}
	return table
}()

// interpolate returns the Chebyshev series through f at the Lobatto nodes of a
// cell, and raises size to the largest |f| there. In a thin cell the nodes round
// visibly, so a second pass corrects the series at the nodes as they fell.
func interpolate(f func(float64) float64, cell mesh.Interval, size *float64) []float64 {
	var nodes, values [curveNodes]float64
	for j, t := range lobattoCosines[1] {
		x := cell.At(t)
		nodes[j], values[j] = cell.Ref(x), f(x)
		if !num.Finite(values[j]) {
			values[j] = 0
		}
		*size = max(*size, math.Abs(values[j]))
	}
	series := make([]float64, curveNodes)
	endsHalved := func(j int) float64 {
		if j == 0 || j == curveNodes-1 {
			return 0.5
		}
		return 1
	}
	for range 2 {
		var misfit [curveNodes]float64
		for j, t := range nodes {
			v, _, _ := clenshaw(series, t)
			misfit[j] = (values[j] - v) * endsHalved(j)
		}
		for k := range series {
			sum := 0.0
			for j, m := range misfit {
				sum += m * lobattoCosines[k][j]
			}
			series[k] += sum * endsHalved(k) * 2 / (curveNodes - 1)
		}
	}
	return series
}

// clenshaw sums a Chebyshev series and its first two derivatives.
func clenshaw(series []float64, t float64) (v, d1, d2 float64) {
	var vPrev, d1Prev, d2Prev float64
	for k := len(series) - 1; k > 0; k-- {
		d2, d2Prev = 2*t*d2+4*d1-d2Prev, d2
		d1, d1Prev = 2*t*d1+2*v-d1Prev, d1
		v, vPrev = series[k]+2*t*v-vPrev, v
	}
	return series[0] + t*v - vPrev, v + t*d1 - d1Prev, 2*d1 + t*d2 - d2Prev
}

// At returns the curve's value and first two derivatives.
func (c *Curve) At(x float64) (v, d1, d2 float64) {
	i := c.Edges.Find(x)
	cell := c.Edges.Cell(i)
	v, d1, d2 = clenshaw(c.Series[i], cell.Ref(x))
	s := 2 / cell.Len()
	return v, d1 * s, d2 * s * s
}

func (c *Curve) validate() error {
	if len(c.Series) == 0 || len(c.Edges) != len(c.Series)+1 {
		return errors.New("a curve's edges do not match its series")
	}
	for i := range c.Series {
		if !(c.Edges[i] < c.Edges[i+1]) {
			return errors.New("a curve's edges are not increasing")
		}
	}
	if slices.ContainsFunc(c.Series, func(s []float64) bool { return len(s) == 0 }) {
		return errors.New("a curve has an empty series")
	}
	return nil
}

// Resolved reports whether the fit ended short of its limit on the number of cells.
func (c *Curve) Resolved() bool { return len(c.Series) < curveMaxPieces }
