package patches

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// faceKey identifies a triangle or a quadrilateral. Side k runs counter-clockwise from corner k.
type faceKey struct {
	n       int
	corners [4]int
	arcs    [4]*arc // nil for a free side, which is straight
}

// face is a triangle or a quadrilateral with curved sides, and the measures of its map.
type face struct {
	faceKey
	sides  [4]mesh.Curve
	angles [4]float64 // between the tangents at each corner
	// jacobianRatio is the least Jacobian determinant over the greatest, or 0 if the map folds.
	// For a triangle it is that of the worst of its three quadrilaterals.
	jacobianRatio float64
	spokes        [3]mesh.Curve // of a triangle: the cuts from the middle of each side to its centre
}

// quality is what a face must meet.
type quality struct{ widestAngle, leastRatio float64 }

var (
	// Faces of goodQuality converge at the full rate. A higher ratio would cost more patches than it saves cells.
	goodQuality = quality{155 * math.Pi / 180, 0.04}
	// Those of safeQuality are too far from folding to do so between the points at which they are measured.
	safeQuality = quality{math.Pi, 0.01}
	// Those of validQuality only do not fold there.
	validQuality = quality{math.Pi, 0}
)

// requiredQuality returns what a round of refinement asks for. It asks for less as the rounds
// and the vertices are used up, since what is still poor by then can seldom be improved.
func requiredQuality(round, points, mostPoints int) quality {
	const goodRounds, safeRounds = 12, 24
	switch {
	case round >= safeRounds:
		return validQuality
	case round >= goodRounds || points > mostPoints/2:
		return safeQuality
	}
	return goodQuality
}

func (f *face) widest() float64 { return slices.Max(f.angles[:f.n]) }

func (f *face) meets(q quality) bool {
	return f.jacobianRatio > q.leastRatio && f.widest() <= q.widestAngle
}

// isBetweenArcs reports whether corner k is so. Refinement cannot change its angle, which may be that of a cusp.
func (f *face) isBetweenArcs(k int) bool { return f.arcs[k] != nil && f.arcs[(k+f.n-1)%f.n] != nil }

// faceAt returns the face with some corners. Most faces last from one round to the next, so it keeps them.
func (g *graph) faceAt(corners ...int) *face {
	key := faceKey{n: len(corners)}
	first := slices.Index(corners, slices.Min(corners))
	for k := range key.n {
		key.corners[k] = corners[(first+k)%key.n]
		key.arcs[k] = g.between[unordered(key.corners[k], corners[(first+k+1)%key.n])]
	}
	f := g.faces[key]
	if f == nil {
		f = newFace(key, g.points)
		g.faces[key] = f
	}
	return f
}

func newFace(key faceKey, points []mesh.Point) *face {
	f := &face{faceKey: key}
	for k, a := range f.arcs[:f.n] {
		switch {
		case a == nil:
			f.sides[k] = mesh.Curve{From: points[f.corners[k]], To: points[f.corners[(k+1)%f.n]]}
		case a.from == f.corners[k]:
			f.sides[k] = a.Curve
		default:
			f.sides[k] = a.Reversed()
		}
	}
	folded := false
	var mayBeCusp [4]bool
	for k := range f.n {
		mayBeCusp[k] = f.isBetweenArcs(k)
		f.angles[k] = innerAngle(f.sides[(k+f.n-1)%f.n], f.sides[k])
		folded = folded || f.angles[k] >= math.Pi || f.angles[k] <= 0 && !mayBeCusp[k]
	}
	if folded {
		return f
	}
	if f.n == 4 {
		f.jacobianRatio = jacobianRatio(f.sides, mayBeCusp)
	} else {
		f.chooseSpokes()
	}
	return f
}

// innerAngle returns the angle on the left between a side and the next. It is measured by way of
// their chords, so that a reflex angle differs from a negative one, where the sides cross.
func innerAngle(in, out mesh.Curve) float64 {
	_, leaving := out.At(-1)
	_, arriving := in.At(1)
	return math.Pi - angle(chord(in), chord(out)) + angle(leaving, chord(out)) + angle(chord(in), arriving)
}

// coons returns the map of four sides that run counter-clockwise.
func coons(sides [4]mesh.Curve) *mesh.Coons {
	return &mesh.Coons{mesh.Bottom: sides[0], mesh.Right: sides[1], mesh.Top: sides[2].Reversed(), mesh.Left: sides[3].Reversed()}
}

// jacobianRatio returns the least Jacobian determinant of a patch over the greatest, on a lattice, or 0 if it folds.
// At a cusp of a curved patch the determinant vanishes, so at such a corner it only has to be positive.
func jacobianRatio(sides [4]mesh.Curve, mayBeCusp [4]bool) float64 {
	const edge = 0.9995 // short of 1, where a curve's speed may vanish
	c := coons(sides)
	curved := slices.ContainsFunc(sides[:], func(c mesh.Curve) bool { return len(c.Bend) > 0 })
	places := []float64{-edge, edge}
	if curved {
		places = []float64{-edge, -0.5, 0, 0.5, edge}
	}
	least, greatest := math.Inf(1), 0.0
	for _, s := range places {
		for _, t := range places {
			_, d := c.At(mesh.Point{s, t})
			if !(d.Det() > 0) {
				return 0
			}
			isCorner := math.Abs(s) == edge && math.Abs(t) == edge
			if curved && isCorner && mayBeCusp[slices.Index(mesh.CornerPlaces[:], mesh.Point{s / edge, t / edge})] {
				continue
			}
			least, greatest = min(least, d.Det()), max(greatest, d.Det())
		}
	}
	return least / greatest
}
