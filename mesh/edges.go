package mesh

import (
	"math"
	"slices"
)

// Edges is a mesh of an interval: its cell ends, in increasing order. Its
// methods return new slices.
type Edges []float64

// countSlack keeps rounding from adding a part where a whole number of them fits exactly.
const countSlack = 1e-6

// Uniform returns n equal cells.
func Uniform(iv Interval, n int) Edges {
	e := make(Edges, n+1)
	for i := range e {
		e[i] = iv.At(float64(2*i-n) / float64(n))
	}
	return e
}

// Cells returns the number of cells.
func (e Edges) Cells() int { return len(e) - 1 }

// Cell returns cell i.
func (e Edges) Cell(i int) Interval { return Interval{e[i], e[i+1]} }

// Find returns the index of the cell that holds x, or of the nearest.
func (e Edges) Find(x float64) int {
	i, _ := slices.BinarySearch(e, x)
	return min(max(i-1, 0), e.Cells()-1)
}

// With adds the points that lie inside the interval as edges.
func (e Edges) With(points ...float64) Edges {
	out := slices.Clone(e)
	for _, x := range points {
		if e[0] < x && x < e[len(e)-1] {
			out = append(out, x)
		}
	}
	slices.Sort(out)
	return slices.Compact(out)
}

// Through makes x an edge. If an inner edge lies within a third of a cell of x
// and is not among the fixed ones, it moves there, so that no sliver is left.
func (e Edges) Through(x float64, fixed ...float64) Edges {
	i := e.Find(x)
	out := slices.Clone(e)
	for _, j := range []int{i, i + 1} {
		movable := 0 < j && j < len(e)-1 && !slices.Contains(fixed, e[j])
		if movable && e.Cell(i).Contains(x) && math.Abs(e[j]-x) < e.Cell(i).Len()/3 {
			out[j] = x
		}
	}
	return out.With(x)
}

// Graded cuts cells until, on both sides of x, each reaches at most ratio times
// as far from x as it starts. Distances below first/ratio count as first/ratio,
// so the cells beside x are at most first long.
func (e Edges) Graded(x, first, ratio float64) Edges {
	var cuts []float64
	for i := range e.Cells() {
		for _, dir := range []float64{-1, 1} {
			a, b := dir*(e[i]-x), dir*(e[i+1]-x) // the distances of the cell's ends, on this side of x
			near := max(min(a, b), first/ratio)
			far := max(a, b)
			if far <= near {
				continue
			}
			parts := math.Ceil(math.Log(far/near)/math.Log(ratio) - countSlack)
			for j := 1.0; j < parts; j++ {
				cuts = append(cuts, x+dir*near*math.Pow(far/near, j/parts))
			}
		}
	}
	return e.With(cuts...)
}

// Capped cuts each cell into the fewest equal parts that are at most longest long.
func (e Edges) Capped(longest float64) Edges {
	var cuts []float64
	for i := range e.Cells() {
		if parts := int(math.Ceil(e.Cell(i).Len()/longest - countSlack)); parts > 1 {
			cuts = append(cuts, Uniform(e.Cell(i), parts)...)
		}
	}
	return e.With(cuts...)
}

// Thinned joins the cells in pairs.
func (e Edges) Thinned() Edges {
	var out Edges
	for i := 0; i < e.Cells(); i += 2 {
		out = append(out, e[i])
	}
	return append(out, e[len(e)-1])
}
