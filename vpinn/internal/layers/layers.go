// Package layers finds the layers that a steady solution really has, so that a result can list them and a picture can cut
// across them. It plays no part in solving. layers.go has those across an axis of a box, and crossings.go all others.
package layers

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Solution is a function whose layers are sought.
type Solution struct {
	U      equation.Function
	Domain mesh.Box // that holds the Atlas
	Atlas  *mesh.Atlas
	Range  float64 // of u
	Error  float64 // the estimate of its largest one, in the units of u
}

// The height of a layer is measured by the bend of u across it: the second difference, with a step of bendWidths of its widths.
const bendWidths = 3

// leastBend returns the bend above which a layer counts: it can be seen in a picture, and is more than an error of the solve.
// A high layer counts whatever the error, since the pictures of a failed solve must show where it failed.
func (s *Solution) leastBend() float64 {
	const visible, high = 0.01, 0.1 // of the range of u
	return min(max(visible*s.Range, s.Error), high*s.Range)
}

// HasFormed reports whether the solution on a box has a layer, on any line across it through the nodes of each axis.
func (s *Solution) HasFormed(l survey.Layer, nodes [][]float64) bool {
	span := s.Domain[l.Axis]
	step := math.Copysign(min(bendWidths*l.Width, span.Len()/4), span.Mid()-l.At)
	nodes = slices.Clone(nodes)
	var lines [3][]float64
	for i := range lines {
		nodes[l.Axis] = []float64{l.At + float64(i)*step}
		lines[i] = s.U.Eval(mesh.Grid(nodes...), trial.Values).U
	}
	bend := 0.0
	for j, u := range lines[0] {
		bend = max(bend, math.Abs(u-2*lines[1][j]+lines[2][j]))
	}
	return bend > s.leastBend()
}

// AddInner adds to the known layers of u on a box those that the cells of its adaptive mesh show: the thinnest
// strips that are far from any other layer. breaks holds, for each axis, the lines on which the data jumps or kinks.
func AddInner(known []survey.Layer, u equation.Function, domain mesh.Box, cells mesh.Mesh, breaks [2][]float64) []survey.Layer {
	const (
		mostPerAxis = 6
		apart       = 8 // cell thicknesses, which hold the cells that only grade toward a layer
		widths      = 4 // of a layer, in a cell that resolves it
	)
	for k, span := range domain {
		strips := slices.DeleteFunc(slices.Clone(cells), func(c mesh.Box) bool { return !isStrip(c, domain, k) })
		slices.SortStableFunc(strips, func(a, b mesh.Box) int { return cmp.Compare(a[k].Len(), b[k].Len()) })
		limit := len(known) + mostPerAxis
		for _, c := range strips {
			across := c[k]
			isNear := func(at float64) bool { return math.Abs(at-across.Mid()) < apart*across.Len() }
			isKnown := slices.ContainsFunc(known, func(l survey.Layer) bool { return l.Axis == k && isNear(l.At) })
			if len(known) == limit || isKnown || isNear(span.Min) || isNear(span.Max) {
				continue
			}
			layer := survey.Layer{Kind: survey.DataLayer, Axis: k, At: steepest(u, c, k, apart), Width: across.Len() / widths}
			if i := slices.IndexFunc(breaks[k], isNear); i >= 0 {
				layer.Kind, layer.At = survey.BreakLayer, breaks[k][i]
			}
			known = append(known, layer)
		}
	}
	return known
}

// isStrip reports whether a cell is thin across axis k, and so long that it follows a straight layer and not a curved one.
func isStrip(cell, domain mesh.Box, k int) bool {
	// These are shares of the domain. A circle of the radius stays in a cell of thickness h for a length √(8·radius·h).
	const thickest, shortest, radius = 1.0 / 32, 1.0 / 32, 1.0 / 2
	across := cell[k].Len() / domain[k].Len()
	if len(cell) == 1 {
		return across <= thickest
	}
	along := cell[1-k].Len() / domain[1-k].Len()
	return across <= thickest && along >= max(shortest, math.Sqrt(8*radius*across))
}

// steepest returns the coordinate on axis k at which u is steepest, on the line through a cell's
// middle and within so many of its thicknesses. The thinnest cells may lie on a layer's flank.
// It returns the middle if the slope has no peak there.
func steepest(u equation.Function, cell mesh.Box, k, thicknesses int) float64 {
	const perCell = 8
	nodes := make([][]float64, len(cell))
	for i, span := range cell {
		nodes[i] = []float64{span.Mid()}
	}
	reach := float64(thicknesses) * cell[k].Len()
	nodes[k] = mesh.Uniform(mesh.Interval{Min: cell[k].Mid() - reach, Max: cell[k].Mid() + reach}, 2*thicknesses*perCell)
	slopes := u.Eval(mesh.Grid(nodes...), trial.Gradients).Grad[k]
	peak := num.Largest(slopes)
	if i := slices.IndexFunc(slopes, func(s float64) bool { return math.Abs(s) == peak }); i > 0 && i < len(slopes)-1 {
		return nodes[k][i]
	}
	return cell[k].Mid()
}
