package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Crossing is a place at which to cut across a layer of a plane solution that is not among its Layers.
type Crossing struct {
	Kind string // "boundary", "wake", "front" (of a nonlinear problem), "break" (in b, c or f) or "data"
	// Boundary is the name of the boundary, if the layer is on one. Normal then points into the domain.
	Boundary   string
	At, Normal mesh.Point
	Width      float64
}

func (c Crossing) isAlongAxis() bool {
	const rounding = 1e-9
	return math.Abs(c.Normal[0]*c.Normal[1]) < rounding
}

// crossings returns one crossing of each layer that the solution has along the guides of
// its patches, along other curves of the data and, if it has an Atlas, along each wall.
func (r *Result) crossings(eq *equation.Equation, guides []elements.Guide) (all []Crossing) {
	const (
		thickest = 1.0 / 12 // of the shortest side; anything wider needs no cut to be seen
		apart    = 4        // widths, within which two crossings are of one layer
		most     = 16       // a mesh may have hundreds of named boundaries
	)
	if eq.Dim() == 1 {
		return nil
	}
	var candidates [][]Crossing // of each layer
	if r.Atlas != nil {
		candidates = wallCrossings(eq)
	}
	guides = slices.Clone(guides)
	for _, disc := range r.Excluded {
		wake := eq.WakeFrom(mesh.Point(disc.Centre))
		guides = append(guides, elements.Guide{Curves: wake.Guide, Kind: elements.Wake, Width: wake.Width})
	}
	for _, contour := range eq.Contours(thickest * eq.ShortestSide()) {
		guides = append(guides, elements.Guide{Curves: contour.Guide, Width: contour.Width})
	}
	for _, guide := range guides {
		candidates = append(candidates, guideCrossings(eq, guide))
	}
	var taken []Crossing // every candidate of the layers so far
	for _, places := range candidates {
		places = slices.DeleteFunc(places, func(c Crossing) bool {
			return !(c.Width < thickest*eq.ShortestSide()) || r.Atlas == nil && c.isAlongAxis()
		})
		best, bend := r.sharpest(places)
		isKnown := slices.ContainsFunc(taken, func(c Crossing) bool { return c.At.Distance(best.At) < apart*min(c.Width, best.Width) })
		if bend > leastBend*(r.Max-r.Min) && !isKnown && len(all) < most {
			all, taken = append(all, best), append(taken, places...)
		}
	}
	return all
}

// wallCrossings returns, for each wall, the middles of its sides. A wall is a long,
// straight part of a boundary that is parallel to an axis, or the rest of that boundary.
func wallCrossings(eq *equation.Equation) [][]Crossing {
	const shortest, rounding = 0.1, 1e-9 // of the shortest side
	type line struct {
		boundary int
		normal   mesh.Point
		offset   float64 // along the normal, in units of rounding
	}
	byName, lengths, places := make([][]Crossing, len(eq.Atlas.Names)), map[line]float64{}, map[line][]Crossing{}
	var lines []line // in the order met
	for patch, side := range mesh.BoundarySides(mesh.NewTree(eq.Atlas).Cells()) {
		span := equation.Along(patch.Box, side)
		at, normal := patch.OnSide(side, span.Mid())
		from, normalFrom := patch.OnSide(side, span.Min)
		i := patch.Links[side].Boundary
		c := Crossing{"boundary", eq.Atlas.Names[i], at, normal.Times(-1), eq.LayerWidth(at, normal)}
		if !c.isAlongAxis() || normal.Distance(normalFrom) > rounding {
			byName[i] = append(byName[i], c)
			continue
		}
		l := line{boundary: i, normal: mesh.Point{math.Round(normal[0]), math.Round(normal[1])}}
		l.offset = math.Round(at.Dot(l.normal) / (rounding * eq.ShortestSide()))
		if places[l] == nil {
			lines = append(lines, l)
		}
		places[l], lengths[l] = append(places[l], c), lengths[l]+2*at.Distance(from)
	}
	var straight [][]Crossing
	for _, l := range lines {
		if lengths[l] < shortest*eq.ShortestSide() {
			byName[l.boundary] = append(byName[l.boundary], places[l]...)
		} else {
			straight = append(straight, places[l])
		}
	}
	return append(byName, straight...)
}

// guideCrossings returns a few places along a guide, away from its ends.
func guideCrossings(eq *equation.Equation, guide elements.Guide) (places []Crossing) {
	if len(guide.Curves) == 0 {
		return nil
	}
	for _, share := range []float64{0.5, 0.3, 0.7} {
		i, t := math.Modf(share * float64(len(guide.Curves)))
		at, tangent := guide.Curves[int(i)].At(2*t - 1)
		c := Crossing{Kind: "data", At: at, Normal: mesh.Point{-tangent[1], tangent[0]}.Times(1 / tangent.Norm()), Width: guide.Width}
		if guide.Kind == elements.Front {
			c.Kind = "front"
		} else if guide.Kind == elements.Wake {
			c.Kind, c.Width = "wake", guide.Width*math.Sqrt(share)
		} else if guide.Width == 0 {
			c.Kind, c.Width = "break", min(eq.LayerWidth(at, c.Normal), eq.LayerWidth(at, c.Normal.Times(-1)))
		}
		if eq.Atlas.Contains(at) {
			places = append(places, c)
		}
	}
	return places
}

// sharpest returns the first of the crossings across which u bends nearly the most, and that bend.
func (r *Result) sharpest(places []Crossing) (best Crossing, bend float64) {
	const (
		clearlyMore = 1.2
		// Half the step keeps 1/8 or more of the bend of a wall's own layer, and next to none of one that passes farther out.
		nearWall = 1.0 / 16
	)
	for _, c := range places {
		for _, sense := range []float64{1, -1} {
			if sense < 0 && c.Kind == "boundary" {
				continue
			}
			step := c.Normal.Times(sense * bendWidths * c.Width)
			if b := r.bend(c.At, step); b > clearlyMore*bend && (c.Kind != "boundary" || r.bend(c.At, step.Times(0.5)) > nearWall*b) {
				best, bend = c, b
			}
		}
	}
	return best, bend
}

// bend returns the size of the second difference of u over two steps from a point, or 0 if they leave the domain.
func (r *Result) bend(from, step mesh.Point) float64 {
	var xs, ys []float64
	for i := range 3 {
		x := from.Plus(step.Times(float64(i)))
		if !r.Patches().Contains(x) {
			return 0
		}
		xs, ys = append(xs, x[0]), append(ys, x[1])
	}
	u := r.Eval(mesh.Scatter(xs, ys), trial.Values).U
	return math.Abs(u[0] - 2*u[1] + u[2])
}
