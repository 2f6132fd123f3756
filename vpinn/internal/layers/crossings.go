package layers

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Crossing is a place at which to cut across a layer. It converts to vpinn.Crossing, where its fields are described.
type Crossing struct {
	Kind, Boundary string
	At, Normal     mesh.Point
	Width          float64
}

// rounding is a relative difference in a direction or a position that counts as none.
const rounding = 1e-9

func (c Crossing) isAlongAxis() bool {
	return math.Abs(c.Normal[0]*c.Normal[1]) < rounding
}

// Crossings returns one crossing of each layer that a plane solution has along the guides of its patches, along the wakes of
// the jumps in its boundary data, along other curves of the data and along each wall. On a box it leaves out those across an axis.
func (s *Solution) Crossings(eq *equation.Equation, guides []elements.Guide, jumps []mesh.Point) (all []Crossing) {
	const (
		thickest = 1.0 / 12 // of the shortest side; anything wider needs no cut to be seen
		apart    = 4        // widths, within which two crossings are of one layer
		most     = 16       // a mesh may have hundreds of named boundaries
	)
	if eq.Dim() == 1 {
		return nil
	}
	var candidates [][]Crossing // of each layer
	if !s.Atlas.IsBox() {
		candidates = wallCrossings(eq)
	}
	guides = slices.Clone(guides)
	for _, jump := range jumps {
		wake := eq.WakeFrom(jump)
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
			return !(c.Width < thickest*eq.ShortestSide()) || s.Atlas.IsBox() && c.isAlongAxis()
		})
		best, bend := s.sharpest(places)
		isKnown := slices.ContainsFunc(taken, func(c Crossing) bool {
			return c.At.Distance(best.At) < apart*min(c.Width, best.Width)
		})
		if bend > s.leastBend() && !isKnown && len(all) < most {
			all = append(all, best)
			taken = append(taken, places...)
		}
	}
	return all
}

// wallCrossings returns, for each wall, the middles of its sides. A wall is a long,
// straight part of a boundary that is parallel to an axis, or the rest of that boundary.
func wallCrossings(eq *equation.Equation) [][]Crossing {
	const shortest = 0.1 // of a straight wall, as a share of the shortest side
	type line struct {
		boundary int
		normal   mesh.Point
		offset   float64 // along the normal, in units of rounding
	}
	byName := make([][]Crossing, len(eq.Atlas.Names))
	lengths, places := map[line]float64{}, map[line][]Crossing{}
	var lines []line // in the order met
	for patch, side := range mesh.BoundarySides(mesh.NewTree(eq.Atlas).Cells()) {
		span := equation.Along(patch.Box, side)
		at, normal := patch.OnSide(side, span.Mid())
		from, normalFrom := patch.OnSide(side, span.Min)
		i := patch.Links[side].Boundary
		width := eq.LayerWidth(at, normal)
		c := Crossing{Kind: "boundary", Boundary: eq.Atlas.Names[i], At: at, Normal: normal.Times(-1), Width: width}
		if !c.isAlongAxis() || normal.Distance(normalFrom) > rounding {
			byName[i] = append(byName[i], c)
			continue
		}
		l := line{boundary: i, normal: mesh.Point{math.Round(normal[0]), math.Round(normal[1])}}
		l.offset = math.Round(at.Dot(l.normal) / (rounding * eq.ShortestSide()))
		if places[l] == nil {
			lines = append(lines, l)
		}
		places[l] = append(places[l], c)
		lengths[l] += 2 * at.Distance(from)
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
		switch {
		case guide.Kind == elements.Front:
			c.Kind = "front"
		case guide.Kind == elements.Wake: // which widens as the root of the distance along it
			c.Kind = "wake"
			c.Width *= math.Sqrt(share)
		case guide.Width == 0:
			c.Kind = "break"
			c.Width = min(eq.LayerWidth(at, c.Normal), eq.LayerWidth(at, c.Normal.Times(-1)))
		}
		if eq.Atlas.Contains(at) {
			places = append(places, c)
		}
	}
	return places
}

// sharpest returns the first of the crossings across which u bends nearly the most, and that bend.
func (s *Solution) sharpest(places []Crossing) (best Crossing, bend float64) {
	const (
		clearlyMore = 1.2 // a later place must bend so much more
		// Half the step keeps 1/8 or more of the bend of a wall's own layer, and next to none of one that passes farther out.
		nearWall = 1.0 / 16
	)
	for _, c := range places {
		for _, sense := range []float64{1, -1} {
			if sense < 0 && c.Kind == "boundary" {
				continue
			}
			step := c.Normal.Times(sense * bendWidths * c.Width)
			b := s.bend(c.At, step)
			if b > clearlyMore*bend && (c.Kind != "boundary" || s.bend(c.At, step.Times(0.5)) > nearWall*b) {
				best, bend = c, b
			}
		}
	}
	return best, bend
}

// bend returns the size of the second difference of u over two steps from a point, or 0 if they leave the domain.
func (s *Solution) bend(from, step mesh.Point) float64 {
	var xs, ys []float64
	for i := range 3 {
		x := from.Plus(step.Times(float64(i)))
		if !s.Atlas.Contains(x) {
			return 0
		}
		xs, ys = append(xs, x[0]), append(ys, x[1])
	}
	u := s.U.Eval(mesh.Scatter(xs, ys), trial.Values).U
	return math.Abs(u[0] - 2*u[1] + u[2])
}
