package trial

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// levelLines is a polynomial φ whose level lines run along a site's fronts.
type levelLines struct {
	degree       int
	coefficients []float64 // without the constant
	values       []float64 // φ at the fronts, sorted
	width        float64   // their median width, in φ
}

// How far a front's data may be off: its angle, its place in widths, and the
// relative slope of φ there.
const (
	angleDoubt = 0.06
	placeDoubt = 2.5
	slopeDoubt = 0.5
)

// fitLevelLines finds a φ of low degree whose gradient is nearly normal to the
// fronts, and which is nearly constant along each chain of them.
func fitLevelLines(domain mesh.Box, fronts []Front) (levelLines, bool) {
	const (
		good      = 0.7 // misfits, in doubts
		tolerable = 3
	)
	if len(fronts) == 0 {
		return levelLines{}, false
	}
	size := math.Sqrt(domain.Measure())
	thinnest := slices.MinFunc(fronts, func(a, b Front) int { return cmp.Compare(a.Width, b.Width) }).Width
	fronts = slices.DeleteFunc(slices.Clone(fronts), func(f Front) bool { return f.Width > max(5*thinnest, size/32) })
	if fronts = withoutStrays(fronts); len(fronts) == 0 {
		return levelLines{}, false
	}
	chain := linkFronts(fronts)
	at := mesh.Scatter(nil, nil)
	for _, f := range fronts {
		at.Coord[0], at.Coord[1] = append(at.Coord[0], f.At[0]), append(at.Coord[1], f.At[1])
	}
	var table polynomialTable
	table.fill(domain, maxLevelDegree, at)

	var best levelLines
	least := math.Inf(1)
	for degree := 1; degree < maxLevelDegree && least > good; degree++ {
		coefficients, misfit := fitLevelDegree(table.rows(1, polynomials(degree)), fronts, chain, size)
		if misfit < least/1.3 {
			best, least = levelLines{degree: degree, coefficients: coefficients}, misfit
		}
	}
	if !(least < tolerable) {
		return levelLines{}, false
	}
	jets, phi := table.rows(1, polynomials(best.degree)), kernel.NewMatrix(3, len(fronts))
	for c := range 3 {
		kernel.TMulVec(phi.Row(c), jets[c], best.coefficients)
	}
	widths := make([]float64, len(fronts))
	for p, f := range fronts {
		widths[p] = f.Width * math.Hypot(phi.At(1, p), phi.At(2, p))
	}
	best.values, best.width = slices.Sorted(slices.Values(phi.Row(0))), slices.Sorted(slices.Values(widths))[len(widths)/2]
	return best, best.width > 0
}

// withoutStrays drops repeated fronts, and those whose normal disagrees with most
// of their neighbours', as happens where f changes sign along a layer. It returns
// nothing if half of them stray.
func withoutStrays(fronts []Front) []Front {
	const neighbours, agree = 6, 0.93 // the cosine of 22°
	fronts = slices.CompactFunc(fronts, func(a, b Front) bool { return slices.Equal(a.At, b.At) })
	var kept []Front
	for _, f := range fronts {
		distance := func(o Front) float64 { return math.Hypot(o.At[0]-f.At[0], o.At[1]-f.At[1]) }
		nearest := slices.SortedStableFunc(slices.Values(fronts), func(a, b Front) int { return cmp.Compare(distance(a), distance(b)) })
		nearest = nearest[1:min(len(nearest), neighbours+1)]
		others := len(nearest)
		if 2*len(slices.DeleteFunc(nearest, func(o Front) bool { return math.Abs(kernel.Dot(f.Normal, o.Normal)) < agree })) >= others {
			kept = append(kept, f)
		}
	}
	if 2*len(kept) < len(fronts) {
		return nil
	}
	return kept
}

// linkFronts joins the fronts by a shortest spanning tree, and turns each normal
// to agree with its neighbour's. It labels the chains: the parts of the tree with
// no link longer than a few widths.
func linkFronts(fronts []Front) (chain []int) {
	n := len(fronts)
	chain, nearest, gap := slices.Repeat([]int{-1}, n), make([]int, n), slices.Repeat([]float64{math.Inf(1)}, n)
	for next := 0; next >= 0; {
		f, link := &fronts[next], fronts[nearest[next]]
		if chain[next] = next; gap[next] < 5*min(f.Width, link.Width) {
			chain[next] = chain[nearest[next]]
		}
		if kernel.Dot(f.Normal, link.Normal) < 0 {
			f.Normal = []float64{-f.Normal[0], -f.Normal[1]}
		}
		joined := next
		next = -1
		for j, other := range fronts {
			if chain[j] >= 0 {
				continue
			}
			if d := linkLength(*f, other); d < gap[j] {
				nearest[j], gap[j] = joined, d
			}
			if next < 0 || gap[j] < gap[next] {
				next = j
			}
		}
	}
	return chain
}

// linkLength is the distance between two fronts, lengthened as far as they do not
// lie on one arc. Opposite parts of a closed front must not be linked, nor normals
// at right angles, which cannot tell which way to turn.
func linkLength(a, b Front) float64 {
	dx, dy, cosine := b.At[0]-a.At[0], b.At[1]-a.At[1], kernel.Dot(a.Normal, b.Normal)
	sign := math.Copysign(1, cosine)
	across := (dx*(a.Normal[0]+sign*b.Normal[0]) + dy*(a.Normal[1]+sign*b.Normal[1])) / 2
	return (math.Hypot(dx, dy) + 6*max(math.Abs(across)-2*min(a.Width, b.Width), 0)) / max(math.Abs(cosine), 0.01)
}

// fitLevelDegree asks, at each front, for ∇φ = normal/size and for φ = the mean on
// its chain. It returns the least-squares φ, and the misfit that a quarter of the
// fronts exceed. Later passes discount the fronts that fit worst.
func fitLevelDegree(jets [4]Matrix, fronts []Front, chain []int, size float64) (coefficients []float64, misfit float64) {
	const passes, shrink = 3, 1.0
	n, m := jets[0].Rows, len(fronts)
	rows := kernel.NewMatrix(n+1, 3*m) // transposed: angles, places, slopes; the last is the right-hand side
	for i := range n {
		sums, counts := make([]float64, m), make([]float64, m)
		for p, c := range chain {
			sums[c], counts[c] = sums[c]+jets[0].At(i, p), counts[c]+1
		}
		for p, f := range fronts {
			dx, dy := jets[1].At(i, p)*size, jets[2].At(i, p)*size
			rows.Set(i, p, (dx*f.Normal[1]-dy*f.Normal[0])/angleDoubt)
			rows.Set(i, m+p, (jets[0].At(i, p)-sums[chain[p]]/counts[chain[p]])*size/(placeDoubt*f.Width))
			rows.Set(i, 2*m+p, (dx*f.Normal[0]+dy*f.Normal[1])/slopeDoubt)
			rows.Set(n, 2*m+p, 1/slopeDoubt)
		}
	}
	misfits, fitted, weighted := make([]float64, m), make([]float64, 3*m), kernel.NewMatrix(n+1, 3*m)
	for range passes {
		for i := range rows.Rows {
			for p, v := range rows.Row(i) {
				weighted.Set(i, p, v/math.Hypot(1, min(misfits[p%m]/2, 4)))
			}
		}
		triangle := kernel.NewMatrix(n+1, n)
		for i := range n {
			triangle.Set(i, i, shrink)
		}
		kernel.FoldLQ(1, triangle, weighted)
		coefficients = triangle.Row(n)
		kernel.SolveLowerT(triangle.Slice(0, n, 0, n), coefficients)
		kernel.TMulVec(fitted, rows.Slice(0, n, 0, 3*m), coefficients)
		for p := range misfits {
			misfits[p] = math.Hypot(fitted[p], fitted[m+p]) / max(fitted[2*m+p]*slopeDoubt, 1e-100)
		}
	}
	slices.Sort(misfits)
	return coefficients, misfits[3*m/4]
}
