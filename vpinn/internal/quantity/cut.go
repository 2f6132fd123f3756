package quantity

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Profile is u along a cut, at points that follow the cells and so are graded into the layers.
// Where the cut leaves the domain it has one point at which U is NaN.
type Profile struct {
	Along []float64 // the distance from its start
	At    []mesh.Point
	U     []float64
}

func between(from, to mesh.Point, share float64) mesh.Point {
	if share > 0.5 { // the nearer end keeps more digits
		return to.Plus(from.Minus(to).Times(1 - share))
	}
	return from.Plus(to.Minus(from).Times(share))
}

// crossings returns the parts of a line that each lie in one cell, as shares of it in order.
func (f *Field) crossings(from, to mesh.Point) (parts []mesh.Interval) {
	const finest, rounding = 0x1p-52, 1e-12 // the second of the domain's size
	atlas := f.Tree.Atlas()
	leafAt := func(share float64) int {
		patch, s, distance := atlas.Find(between(from, to, share))
		if distance > rounding*atlas.Bounds.Diameter() {
			return -1
		}
		return f.Tree.LeafAt(patch, s)
	}
	start, leaf := 0.0, leafAt(0)
	samples := samplesOf(atlas, from, to)
	type point struct {
		share float64
		leaf  int
	}
	for i := range samples.Cells() {
		// low is in the present cell. ahead is a stack of points beyond it, with the nearest on top.
		low, ahead := samples[i], []point{{samples[i+1], leafAt(samples[i+1])}}
		for len(ahead) > 0 {
			next := ahead[len(ahead)-1]
			if next.leaf != leaf && next.share-low > finest && len(parts) < mostParts {
				mid := (low + next.share) / 2
				ahead = append(ahead, point{mid, leafAt(mid)})
				continue
			}
			if next.leaf != leaf {
				if leaf >= 0 && next.share > start {
					parts = append(parts, mesh.Interval{Min: start, Max: next.share})
				}
				start, leaf = next.share, next.leaf
			}
			low = next.share
			ahead = ahead[:len(ahead)-1]
		}
	}
	if leaf >= 0 && start < 1 {
		parts = append(parts, mesh.Interval{Min: start, Max: 1})
	}
	return parts
}

// samplesOf returns even shares of a line, and one between each two of its crossings with the boundary,
// so that no thin part or hole is missed.
func samplesOf(atlas *mesh.Atlas, from, to mesh.Point) mesh.Edges {
	const even, perSide = 256, 8
	direction := to.Minus(from)
	var crossed []float64
	for c, side := range mesh.BoundarySides(mesh.NewTree(atlas).Cells()) {
		at := func(t float64) mesh.Point {
			x, _ := c.OnSide(side, t)
			return x.Minus(from)
		}
		isLeft := func(t float64) bool { return direction.Cross(at(t)) > 0 }
		nodes := mesh.Uniform(equation.Along(c.Box, side), perSide)
		for i := range nodes.Cells() {
			if first := isLeft(nodes[i]); first != isLeft(nodes[i+1]) || len(c.Box) == 1 && i == 0 {
				isBefore := func(t float64) bool { return isLeft(t) == first }
				t := equation.Bisect(nodes[i], nodes[i+1], 4*nodes.Cell(i).Spacing(), isBefore).Mid()
				crossed = append(crossed, min(max(at(t).Dot(direction)/direction.Dot(direction), 0), 1))
			}
		}
	}
	slices.Sort(crossed)
	samples := mesh.Uniform(mesh.Interval{Max: 1}, even)
	for i := 1; i < len(crossed); i++ {
		samples = append(samples, (crossed[i-1]+crossed[i])/2)
	}
	slices.Sort(samples)
	return slices.Compact(samples)
}

// mostParts ends the bisection on a line that runs along a seam of the patches, where rounding picks the cell.
const mostParts = 2000

// Meets reports whether some length of a line lies in a domain.
func Meets(atlas *mesh.Atlas, from, to mesh.Point) bool {
	const least = 1e-9 // of the domain
	return slices.ContainsFunc((&Field{Tree: mesh.NewTree(atlas)}).crossings(from, to), func(s mesh.Interval) bool {
		return s.Len()*from.Distance(to) > least*min(atlas.Bounds.Diameter(), from.Distance(to))
	})
}

// profile returns the field along the parts of a line, and its mean there.
func (f *Field) profile(from, to mesh.Point, parts []mesh.Interval) (p *Profile, mean float64) {
	const (
		perCell, inAll = 12, 200 // the least numbers of points
		shortest       = 1e-13   // share of the line that a part needs to get any
	)
	p = new(Profile)
	add := func(share float64) {
		p.Along, p.At = append(p.Along, share*from.Distance(to)), append(p.At, between(from, to, share))
	}
	var gaps []int
	var nodes []mesh.Point
	var weights []float64
	rule, length, end := quad.Gauss(order), 0.0, math.NaN()
	for _, part := range parts {
		if part.Min > end {
			gaps = append(gaps, len(p.At))
			add((part.Min + end) / 2)
		}
		if part.Min != end {
			add(part.Min)
		}
		end = part.Max
		length += part.Len()
		if part.Len() < shortest {
			continue
		}
		for _, share := range mesh.Uniform(part, max(perCell, int(inAll*part.Len())))[1:] {
			add(share)
		}
		for i, t := range rule.Nodes {
			nodes = append(nodes, between(from, to, part.At(t)))
			weights = append(weights, rule.Weights[i]*part.Len()/2)
		}
	}
	s := f.newSampler()
	for i, u := range s.valuesAt(nodes) {
		mean += weights[i] * u / length
	}
	p.U = s.valuesAt(p.At)
	for _, i := range gaps {
		p.U[i] = math.NaN()
	}
	return p, mean
}
