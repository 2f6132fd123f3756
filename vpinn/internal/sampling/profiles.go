package sampling

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// rounding returns a distance on an axis that is more than the rounding error of a lattice's points.
func rounding(span mesh.Interval) float64 { return 16 * span.Spacing() }

// ProfileNodes returns, for each of the sorted times, increasing x from end to end that resolve
// a solution in x and t. They follow its lattices, and so are dense wherever a layer then is.
func ProfileNodes(res *vpinn.Result, times []float64) [][]float64 {
	nodes := make([][]float64, len(times))
	slack := rounding(res.Domain[1])
	for _, l := range res.Lattices() {
		first, _ := slices.BinarySearch(times, slices.Min(l.Coord[1])-slack)
		end := slices.Max(l.Coord[1]) + slack
		for i := first; i < len(times) && times[i] <= end; i++ {
			nodes[i] = appendCrossings(nodes[i], l, times[i], slack)
		}
	}
	for i := range nodes {
		nodes[i] = subdivided(res.Domain[0], nodes[i])
	}
	return nodes
}

// appendCrossings appends the x at which the lines of a lattice pass a time.
func appendCrossings(xs []float64, l mesh.Lattice, t, slack float64) []float64 {
	for p := range l.Len() {
		if p >= l.Shape[1] {
			xs = appendCrossing(xs, l, p-l.Shape[1], p, t, slack)
		}
		if p%l.Shape[1] > 0 {
			xs = appendCrossing(xs, l, p-1, p, t, slack)
		}
	}
	return xs
}

// appendCrossing appends the x at which the segment from point p to point q passes a time, if it does.
func appendCrossing(xs []float64, l mesh.Lattice, p, q int, t, slack float64) []float64 {
	x0, t0 := l.XY(p)
	x1, t1 := l.XY(q)
	if lo, hi := min(t0, t1), max(t0, t1); hi-lo > slack && lo-slack <= t && t <= hi+slack {
		return append(xs, x0+(x1-x0)*min(max((t-t0)/(t1-t0), 0), 1))
	}
	return xs
}

// subdivided returns the ends of a span and the nodes within it, with more between them so that straight lines look smooth.
func subdivided(span mesh.Interval, nodes []float64) []float64 {
	const (
		leastParts = 4   // between two nodes
		perSpan    = 400 // parts of the whole span, where the nodes are far apart
	)
	slack := rounding(span)
	nodes = slices.DeleteFunc(nodes, func(x float64) bool { return x < span.Min+slack || x > span.Max-slack })
	slices.Sort(nodes)
	out := []float64{span.Min}
	for _, to := range append(nodes, span.Max) {
		from := out[len(out)-1]
		if to-from < slack && to < span.Max {
			continue
		}
		parts := max(leastParts, int(perSpan*(to-from)/span.Len()))
		for i := 1; i < parts; i++ {
			out = append(out, from+(to-from)*float64(i)/float64(parts))
		}
		out = append(out, to)
	}
	return slices.Compact(out)
}
