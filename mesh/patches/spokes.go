package patches

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// chooseSpokes cuts a triangle into three. It tries straight spokes to its centroid, then the curved
// ones of its transfinite map, and at a cusp other centres too, and keeps the best.
func (f *face) chooseSpokes() {
	const enough = 0.2 // a straight triangle has a ratio of 1/3
	var halves [3][2]mesh.Curve
	degree := 0
	for k, side := range f.sides[:3] {
		middle := pointAt(side, 0)
		halves[k] = [2]mesh.Curve{part(side, -1, 0, side.From, middle), part(side, 0, 1, middle, side.To)}
		degree = min(max(degree, len(side.Bend)), mesh.MaxCurveDegree)
	}
	centroid := [3]float64{1.0 / 3, 1.0 / 3, 1.0 / 3}
	f.trySpokes(&halves, centroid, 0)
	if f.jacobianRatio >= enough || degree == 0 {
		return
	}
	f.trySpokes(&halves, centroid, degree)
	// Between two arcs that bend alike, the patch at a cusp folds at every size unless it is
	// nearly a parallelogram in the triangle's coordinates: the centre must move away.
	k, hasCusp := f.cusp()
	for _, weight := range []float64{0.2, 0.1} {
		if !hasCusp || f.jacobianRatio > goodQuality.leastRatio {
			return
		}
		centre := [3]float64{(1 - weight) / 2, (1 - weight) / 2, (1 - weight) / 2}
		centre[k] = weight
		f.trySpokes(&halves, centre, degree)
	}
}

// cusp returns the sharpest corner of a triangle, and whether it is a cusp between two arcs, or nearly one.
func (f *face) cusp() (k int, ok bool) {
	const sharp = 0.2 // radians
	k = slices.Index(f.angles[:3], slices.Min(f.angles[:3]))
	return k, f.angles[k] < sharp && f.isBetweenArcs(k)
}

// trySpokes takes the spokes of a degree to a centre, if they are better than those that the triangle has.
// halves holds the two halves of each side.
func (f *face) trySpokes(halves *[3][2]mesh.Curve, centre [3]float64, degree int) {
	var spokes [3]mesh.Curve
	for k := range spokes {
		spokes[k] = mesh.Curve{From: halves[k][0].To, To: f.blend(centre), Bend: f.spokeBend(k, centre, degree)}
	}
	least := 1.0
	for k := range spokes {
		before := (k + 2) % 3
		atCorner := [4]mesh.Curve{halves[k][0], spokes[k], spokes[before].Reversed(), halves[before][1]}
		least = min(least, jacobianRatio(atCorner, [4]bool{f.isBetweenArcs(k)}))
		if !(least > f.jacobianRatio) {
			return
		}
	}
	f.spokes = spokes
	f.jacobianRatio = least
}

// spokeBend returns the bend that a triangle's map gives the line from the middle of side k to a centre.
func (f *face) spokeBend(k int, centre [3]float64, degree int) []mesh.Point {
	if degree == 0 {
		return nil
	}
	middle := [3]float64{0.5, 0.5, 0.5}
	middle[(k+2)%3] = 0
	spoke, _ := mesh.FitCurve(func(t float64) mesh.Point {
		var weights [3]float64
		for i := range weights {
			weights[i] = middle[i] + (centre[i]-middle[i])*(1+t)/2
		}
		return f.blend(weights)
	}, degree)
	return spoke.Bend
}

// blend is the transfinite map of a triangle, at barycentric coordinates off its corners:
// Σ λᵢxᵢ + Σ 4λᵢλⱼ·bend(t)/(1 − t²) over the sides ij, with t = λⱼ − λᵢ.
func (f *face) blend(weights [3]float64) mesh.Point {
	origin := f.sides[0].From
	var offset mesh.Point
	for i, side := range f.sides[:3] {
		a, b := weights[i], weights[(i+1)%3]
		bend := pointAt(mesh.Curve{Bend: side.Bend}, b-a)
		offset = offset.Plus(side.From.Minus(origin).Times(a)).Plus(bend.Times(4 * a * b / (1 - (b-a)*(b-a))))
	}
	return origin.Plus(offset)
}
