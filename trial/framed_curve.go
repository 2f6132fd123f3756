package trial

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// curveNodes is the number of Chebyshev points in a cell of a fit.
	curveNodes = 17
	// curveTol is the relative error of a fit: below what any trained space reaches, and above rounding.
	curveTol = 1e-12
	// curveMaxPieces ends the fit of a function that is rough everywhere.
	curveMaxPieces = 2000
)

// Curve is a function of one variable, as a Chebyshev series on each cell. A Frame holds the data
// of a side as one, since it has derivatives and can be saved, which a Go function cannot.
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
// with a cell a few floats wide. It calls f only within start, and takes a value that is not finite as zero.
func FitCurve(f func(float64) float64, start mesh.Edges, floor float64) *Curve {
	const narrowest = 64 * 0x1p-52 // of the coordinates: the nodes of a narrower cell would round onto each other
	low, high := start[0], start[len(start)-1]
	fit := &curveFit{
		f:         f,
		size:      floor,
		narrowest: narrowest * max(math.Abs(low), math.Abs(high)),
		curve:     &Curve{Edges: mesh.Edges{low}},
	}
	// See all of f before judging any cell, since the errors are relative to its largest value.
	first := make([][]float64, start.Cells())
	for i := range first {
		first[i] = fit.interpolate(start.Cell(i))
	}
	for i, series := range first {
		fit.add(start.Cell(i), series)
	}
	return fit.curve
}

// curveFit is the state of FitCurve.
type curveFit struct {
	f         func(float64) float64
	size      float64 // the largest |f| so far
	narrowest float64 // a cell of this length is not halved
	curve     *Curve  // so far, from the left
}

// add appends a cell with its series to the curve, or else its halves.
func (fit *curveFit) add(cell mesh.Interval, series []float64) {
	const negligible = 4e-16 // of the size: two roundings
	if tail(series) > curveTol*fit.size && cell.Len() > fit.narrowest && fit.curve.Resolved() {
		lower, upper := mesh.Box{cell}.Halves(0)
		a, b := fit.interpolate(lower[0]), fit.interpolate(upper[0])
		if !isNoise(tail(series), tail(a), tail(b), fit.size) {
			fit.add(lower[0], a)
			fit.add(upper[0], b)
			return
		}
	}
	for len(series) > 1 && math.Abs(series[len(series)-1]) <= negligible*fit.size {
		series = series[:len(series)-1]
	}
	fit.curve.Edges = append(fit.curve.Edges, cell.Max)
	fit.curve.Series = append(fit.curve.Series, series)
}

// isNoise reports whether the tail of a cell is the rounding error of a formula that loses digits. Such noise is
// small, and about as rough on both halves as on the whole. A kink lies in one half, and a smooth function gains in both.
func isNoise(whole, lower, upper, size float64) bool {
	const loudest, gain = 1e-6, 8
	return whole < loudest*size && min(lower, upper) > whole/gain
}

// tail estimates the error of a series by its last three coefficients; the last alone vanishes for an odd function.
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
// cell, and raises fit.size to the largest |f| there. In a thin cell the nodes round
// visibly, so a second pass corrects the series at the nodes as they fell.
func (fit *curveFit) interpolate(cell mesh.Interval) []float64 {
	var nodes, values [curveNodes]float64
	for j, t := range lobattoCosines[1] {
		x := cell.At(t)
		nodes[j], values[j] = cell.Ref(x), fit.f(x)
		if !num.Finite(values[j]) {
			values[j] = 0
		}
		fit.size = max(fit.size, math.Abs(values[j]))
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
