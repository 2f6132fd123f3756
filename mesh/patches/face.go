package patches

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// outline identifies a triangle or a quadrilateral. Side k runs counter-clockwise from corner k.
type outline struct {
	n       int
	corners [4]int
	arcs    [4]*arc // nil for a free side, which is straight
}

// face is an outline with the measures of its map.
type face struct {
	outline
	sides    [4]mesh.Curve
	angles   [4]float64    // between the tangents at each corner
	evenness float64       // the least Jacobian over the greatest, in the worst patch; 0 if it folds
	spokes   [3]mesh.Curve // of a triangle: from the middle of each side to its centre
}

// standard is what a face must meet.
type standard struct{ widestAngle, leastEvenness float64 }

var (
	// good faces converge at the full rate. Mending a strong taper costs more patches than it saves cells.
	good = standard{155 * math.Pi / 180, 0.04}
	// sound faces are too far from folding to do so between the points of the lattice.
	sound = standard{math.Pi, 0.01}
	valid = standard{math.Pi, 0}
)

func (f *face) widest() float64 { return slices.Max(f.angles[:f.n]) }

func (f *face) meets(s standard) bool {
	return f.evenness > s.leastEvenness && f.widest() <= s.widestAngle
}

// isGiven reports whether corner k lies between two arcs, so that its angle may be a cusp.
func (f *face) isGiven(k int) bool { return f.arcs[k] != nil && f.arcs[(k+f.n-1)%f.n] != nil }

// judge returns the face with some corners, from those judged before if it is among them.
func (g *graph) judge(judged map[outline]*face, corners ...int) *face {
	o, first := outline{n: len(corners)}, slices.Index(corners, slices.Min(corners))
	for k := range o.n {
		o.corners[k] = corners[(first+k)%o.n]
		o.arcs[k] = g.between[unordered(o.corners[k], corners[(first+k+1)%o.n])]
	}
	if f := judged[o]; f != nil {
		return f
	}
	f := &face{outline: o}
	judged[o] = f
	for k, a := range o.arcs[:o.n] {
		switch {
		case a == nil:
			f.sides[k] = mesh.Curve{From: g.points[o.corners[k]], To: g.points[o.corners[(k+1)%o.n]]}
		case a.from == o.corners[k]:
			f.sides[k] = a.Curve
		default:
			f.sides[k] = a.Reversed()
		}
	}
	folded := false
	for k, out := range f.sides[:o.n] {
		in := f.sides[(k+o.n-1)%o.n]
		_, leaving := out.At(-1)
		_, arriving := in.At(1)
		// Measured from the chords, a reflex angle differs from a negative one.
		f.angles[k] = math.Pi - angle(chord(in), chord(out)) + angle(leaving, chord(out)) + angle(chord(in), arriving)
		folded = folded || f.angles[k] >= math.Pi || f.angles[k] <= 0 && !f.isGiven(k)
	}
	switch {
	case folded:
	case o.n == 4:
		f.evenness = evenness(f.sides, [4]bool{f.isGiven(0), f.isGiven(1), f.isGiven(2), f.isGiven(3)})
	default:
		f.chooseSpokes()
	}
	return f
}

// coons returns the map of four sides that run counter-clockwise.
func coons(sides [4]mesh.Curve) *mesh.Coons {
	return &mesh.Coons{mesh.Bottom: sides[0], mesh.Right: sides[1], mesh.Top: sides[2].Reversed(), mesh.Left: sides[3].Reversed()}
}

// evenness returns the least Jacobian of a patch over the greatest, on a lattice, or 0 if it
// folds. Given corners of a curved patch may be cusps, so they only have to be valid.
func evenness(sides [4]mesh.Curve, given [4]bool) float64 {
	const edge = 0.9995 // short of 1, where a curve's speed may vanish
	c, places := coons(sides), []float64{-edge, -0.5, 0, 0.5, edge}
	curved := slices.ContainsFunc(sides[:], func(c mesh.Curve) bool { return len(c.Bend) > 0 })
	if !curved {
		places = []float64{-edge, edge}
	}
	least, greatest := math.Inf(1), 0.0
	for _, s := range places {
		for _, t := range places {
			_, d := c.At(mesh.Point{s, t})
			if !(d.Det() > 0) {
				return 0
			}
			corner := 0
			if t > 0 {
				corner = 3
			}
			if s > 0 {
				corner ^= 1
			}
			if !curved || !given[corner] || min(math.Abs(s), math.Abs(t)) < edge {
				least, greatest = min(least, d.Det()), max(greatest, d.Det())
			}
		}
	}
	return least / greatest
}

// blend is the transfinite map of a triangle, at barycentric coordinates off its corners:
// Σ λᵢxᵢ + Σ 4λᵢλⱼ·bend(t)/(1 − t²) over the sides ij, with t = λⱼ − λᵢ.
func (f *face) blend(weights [3]float64) mesh.Point {
	origin, offset := f.sides[0].From, mesh.Point{}
	for i, side := range f.sides[:3] {
		a, b := weights[i], weights[(i+1)%3]
		bend := pointAt(mesh.Curve{Bend: side.Bend}, b-a)
		offset = offset.Plus(side.From.Minus(origin).Times(a)).Plus(bend.Times(4 * a * b / (1 - (b-a)*(b-a))))
	}
	return origin.Plus(offset)
}

// chooseSpokes cuts a triangle into three: by straight spokes, or by those of its
// transfinite map if they do better.
func (f *face) chooseSpokes() {
	const (
		enough = 0.2 // a straight triangle has an evenness of 1/3
		sharp  = 0.2 // radians
	)
	var first, second [3]mesh.Curve
	degree := 0
	for k, side := range f.sides[:3] {
		middle := pointAt(side, 0)
		first[k], second[k] = part(side, -1, 0, side.From, middle), part(side, 0, 1, middle, side.To)
		degree = min(max(degree, len(side.Bend)), mesh.MaxCurveDegree)
	}
	try := func(centre [3]float64, degree int) {
		var spokes [3]mesh.Curve
		for k := range spokes {
			spokes[k] = mesh.Curve{From: first[k].To, To: f.blend(centre), Bend: f.spokeBend(k, centre, degree)}
		}
		least := 1.0
		for k := 0; k < 3 && least > f.evenness; k++ {
			before := (k + 2) % 3
			least = min(least, evenness([4]mesh.Curve{first[k], spokes[k], spokes[before].Reversed(), second[before]}, [4]bool{f.isGiven(k)}))
		}
		if least > f.evenness {
			f.spokes, f.evenness = spokes, least
		}
	}
	centroid := [3]float64{1.0 / 3, 1.0 / 3, 1.0 / 3}
	if try(centroid, 0); f.evenness >= enough || degree == 0 {
		return
	}
	try(centroid, degree)
	// Between two arcs that bend alike, the patch at a cusp folds at every size unless it is
	// nearly a parallelogram in the triangle's coordinates: the centre must move away.
	if k := slices.Index(f.angles[:3], slices.Min(f.angles[:3])); f.angles[k] < sharp && f.isGiven(k) {
		for _, weight := range []float64{0.2, 0.1} {
			if f.evenness <= good.leastEvenness {
				centre := [3]float64{(1 - weight) / 2, (1 - weight) / 2, (1 - weight) / 2}
				centre[k] = weight
				try(centre, degree)
			}
		}
	}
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
