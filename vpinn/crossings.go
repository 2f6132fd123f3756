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
	Kind string // "boundary", "wake", "break" (in b, c or f) or "data"
	// Boundary is the name of the boundary, if the layer is on one. Normal then points into the domain.
	Boundary   string
	At, Normal mesh.Point
	Width      float64
}

// crossings returns one crossing of each layer that the solution has along the guides of
// its patches, along other curves of the data and, if it has an Atlas, along each named boundary.
func (r *Result) crossings(eq *equation.Equation, guides []elements.Guide) (all []Crossing) {
	const thickest, alongAxis, apart = 1.0 / 12, 1e-9, 4 // of the shortest side; a sine; widths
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
		guides = append(guides, elements.Guide{Curves: wake.Guide, IsWake: true, Width: wake.Width})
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
			return !(c.Width < thickest*eq.ShortestSide()) || r.Atlas == nil && math.Abs(c.Normal[0]*c.Normal[1]) < alongAxis
		})
		best, bend := r.sharpest(places)
		isKnown := slices.ContainsFunc(taken, func(c Crossing) bool { return c.At.Distance(best.At) < apart*min(c.Width, best.Width) })
		if bend > leastBend*(r.Max-r.Min) && !isKnown {
			all, taken = append(all, best), append(taken, places...)
		}
	}
	return all
}

// wallCrossings returns, for each boundary, the middles of its sides.
func wallCrossings(eq *equation.Equation) [][]Crossing {
	byName := make([][]Crossing, len(eq.Atlas.Names))
	for patch, side := range mesh.BoundarySides(mesh.NewTree(eq.Atlas).Cells()) {
		at, normal := patch.OnSide(side, equation.Along(patch.Box, side).Mid())
		i := patch.Links[side].Boundary
		byName[i] = append(byName[i], Crossing{"boundary", eq.Atlas.Names[i], at, normal.Times(-1), eq.LayerWidth(at, normal)})
	}
	return byName
}

// guideCrossings returns a few places along a guide, away from its ends.
func guideCrossings(eq *equation.Equation, guide elements.Guide) (places []Crossing) {
	for _, share := range []float64{0.5, 0.3, 0.7}[:3*min(len(guide.Curves), 1)] {
		i, t := math.Modf(share * float64(len(guide.Curves)))
		at, tangent := guide.Curves[int(i)].At(2*t - 1)
		c := Crossing{Kind: "data", At: at, Normal: mesh.Point{-tangent[1], tangent[0]}.Times(1 / tangent.Norm()), Width: guide.Width}
		if guide.IsWake {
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
	const clearlyMore = 1.2
	for _, c := range places {
		for _, sense := range []float64{1, -1} {
			coord, inside := make([][]float64, 2), true
			for i := range 3 {
				x := c.At.Plus(c.Normal.Times(sense * bendWidths * float64(i) * c.Width))
				coord[0], coord[1], inside = append(coord[0], x[0]), append(coord[1], x[1]), inside && (sense > 0 || c.Kind != "boundary") && r.Patches().Contains(x)
			}
			if u := r.Eval(mesh.Scatter(coord...), trial.Values).U; inside && math.Abs(u[0]-2*u[1]+u[2]) > clearlyMore*bend {
				best, bend = c, math.Abs(u[0]-2*u[1]+u[2])
			}
		}
	}
	return best, bend
}
