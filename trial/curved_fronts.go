package trial

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// This file prepares a site's fronts for the fit of level lines in curved_level.go.

// thinFronts returns the fronts that are about as thin as the thinnest, or thin beside the domain's size.
// Polynomials can follow the others, which need not lie on level lines.
func thinFronts(fronts []Front, size float64) []Front {
	const ofThinnest, ofSize = 5, 1.0 / 32
	thinnest := math.Inf(1)
	for _, f := range fronts {
		thinnest = min(thinnest, f.Width)
	}
	widest := max(ofThinnest*thinnest, ofSize*size)
	return slices.DeleteFunc(slices.Clone(fronts), func(f Front) bool { return f.Width > widest })
}

// withoutOutliers drops repeated fronts, and those whose normal disagrees with most of their neighbours',
// as happens where f changes sign along a layer. It returns nothing if more than half are outliers.
func withoutOutliers(fronts []Front) []Front {
	fronts = slices.CompactFunc(fronts, func(a, b Front) bool { return slices.Equal(a.At, b.At) })
	var kept []Front
	for _, f := range fronts {
		if !isOutlier(f, fronts) {
			kept = append(kept, f)
		}
	}
	if 2*len(kept) < len(fronts) {
		return nil
	}
	return kept
}

// isOutlier reports whether most of the fronts nearest to one of them run in another direction.
func isOutlier(f Front, fronts []Front) bool {
	const (
		neighbours  = 6
		leastCosine = 0.93 // of 22°
	)
	distance := func(o Front) float64 { return math.Hypot(o.At[0]-f.At[0], o.At[1]-f.At[1]) }
	nearest := slices.SortedStableFunc(slices.Values(fronts), func(a, b Front) int { return cmp.Compare(distance(a), distance(b)) })
	nearest = nearest[1:min(len(nearest), neighbours+1)] // the first is f itself
	disagreeing := 0
	for _, other := range nearest {
		if math.Abs(kernel.Dot(f.Normal, other.Normal)) < leastCosine {
			disagreeing++
		}
	}
	return 2*disagreeing > len(nearest)
}

// linkFronts joins the fronts by a shortest spanning tree (Prim's algorithm), and turns each normal to agree with
// its neighbour's. A chain is a part of the tree with no link longer than a few widths, and so a piece of one
// layer. The result labels each front with the first of its chain.
func linkFronts(fronts []Front) (chain []int) {
	const longestLink = 5 // widths
	n := len(fronts)
	chain = slices.Repeat([]int{-1}, n) // −1 until the front is in the tree
	nearest := make([]int, n)           // in the tree
	gap := slices.Repeat([]float64{math.Inf(1)}, n)
	for next := 0; next >= 0; {
		i := next
		f, parent := &fronts[i], fronts[nearest[i]]
		chain[i] = i
		if gap[i] < longestLink*min(f.Width, parent.Width) {
			chain[i] = chain[nearest[i]]
		}
		if kernel.Dot(f.Normal, parent.Normal) < 0 {
			f.Normal = []float64{-f.Normal[0], -f.Normal[1]}
		}
		next = -1
		for j, other := range fronts {
			if chain[j] >= 0 {
				continue
			}
			if d := linkLength(*f, other); d < gap[j] {
				nearest[j], gap[j] = i, d
			}
			if next < 0 || gap[j] < gap[next] {
				next = j
			}
		}
	}
	return chain
}

// linkLength is the distance between two fronts, lengthened as far as they do not lie on one arc. The chord of an arc
// is at right angles to the mean of the normals at its ends, so any part along that mean is penalised: opposite
// parts of a closed front must not be linked. Nor must normals at right angles, which cannot tell which way to turn.
func linkLength(a, b Front) float64 {
	const (
		scatter     = 2 // widths across the layer, within which its own fronts lie
		penalty     = 6
		leastCosine = 0.01 // keeps the length finite, so that the tree reaches every front
	)
	dx, dy := b.At[0]-a.At[0], b.At[1]-a.At[1]
	cosine := kernel.Dot(a.Normal, b.Normal)
	sign := math.Copysign(1, cosine)
	across := (dx*(a.Normal[0]+sign*b.Normal[0]) + dy*(a.Normal[1]+sign*b.Normal[1])) / 2
	offArc := max(math.Abs(across)-scatter*min(a.Width, b.Width), 0)
	return (math.Hypot(dx, dy) + penalty*offArc) / max(math.Abs(cosine), leastCosine)
}
