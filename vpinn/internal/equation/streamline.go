package equation

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/contours"
)

// Wake is the streamline from a point, along which the flow carries a layer.
type Wake struct {
	Guide  mesh.Guide
	Length float64
	Width  float64 // of the layer at its end: √(2εt) after the time t
}

// direction returns b/|b|, which is not finite where the flow stands still.
func (eq *Equation) direction(at mesh.Point) mesh.Point {
	b := eq.Flow(at)
	return b.Times(1 / math.Hypot(b[0], b[1]))
}

// advance follows the flow for a length, by so many steps of the classical Runge–Kutta method.
func (eq *Equation) advance(from mesh.Point, length float64, steps int) mesh.Point {
	h, moved := length/float64(steps), mesh.Point{}
	for range steps {
		at := from.Plus(moved)
		k1 := eq.direction(at)
		k2 := eq.direction(at.Plus(k1.Times(h / 2)))
		k3 := eq.direction(at.Plus(k2.Times(h / 2)))
		k4 := eq.direction(at.Plus(k3.Times(h)))
		moved = moved.Plus(k1.Plus(k4).Plus(k2.Plus(k3).Times(2)).Times(h / 6))
	}
	return from.Plus(moved)
}

// WakeFrom follows the flow from a point until it leaves the domain, stands still or has
// turned full circle, or until the layer is too thick to matter. The Guide is nil if it
// does not enter the domain.
func (eq *Equation) WakeFrom(start mesh.Point) (w Wake) {
	const (
		stepShare, mostSteps = 1.0 / 256, 1024  // of the domain's diameter
		thickest             = 1.0 / 20         // of its shortest side
		overshoot            = 1e-7             // of a step, so that the end surely meets the boundary
		sharpest, mostTurn   = 1, 1.9 * math.Pi // radians, in one step and in all
	)
	step, at := stepShare*eq.Domain.Diameter(), start
	var variance, turned float64
	for range mostSteps {
		next := eq.advance(at, step, 2)
		turn := math.Abs(math.Atan2(eq.direction(at).Cross(eq.direction(next)), eq.direction(at).Dot(eq.direction(next))))
		if !num.Finite(next.Norm()) || !eq.Atlas.Contains(next) {
			inside := func(length float64) bool { return eq.Atlas.Contains(eq.advance(at, length, 2)) }
			if last := Bisect(0, step, overshoot*step, inside); w.Length > 0 {
				w.Length += last.Max + overshoot*step
			}
			break
		}
		if next.Distance(at) < step/2 { // it has run into a point where the flow stands still
			break
		}
		middle := at.Plus(next).Times(0.5)
		b := eq.Flow(middle)
		gained := 2 * eq.Diffusion(middle, mesh.Point{-b[1], b[0]}.Times(1/b.Norm())) * step / b.Norm()
		turned += turn
		if !(turn < sharpest && turned < mostTurn && variance+gained < math.Pow(thickest*eq.ShortestSide(), 2)) {
			break
		}
		at = next
		variance += gained
		w.Length += step
	}
	if w.Length > 0 {
		w.Guide, w.Width = eq.fitStreamline(start, w.Length, 0), math.Sqrt(variance)
	}
	return w
}

// fitStreamline returns curves along the flow from a point for a length. It halves them,
// a few times at most, until they are accurate and turn little.
func (eq *Equation) fitStreamline(start mesh.Point, length float64, depth int) mesh.Guide {
	const (
		degree, steps, deepest = 16, 96, 5
		accuracy, straight     = 1e-10, 1e-13 // of the length
		leastCosine            = 0.5          // of the turn of one curve; each end is half that angle off the chord
	)
	c, _ := mesh.FitCurve(func(t float64) mesh.Point { return eq.advance(start, length*(1+t)/2, steps) }, degree)
	c.From = start
	size := func(terms []mesh.Point) (largest float64) {
		for _, term := range terms {
			largest = max(largest, term.Norm())
		}
		return largest
	}
	if !num.Finite(size(c.Bend) + c.To.Norm()) {
		return nil
	}
	if size(c.Bend) < straight*length {
		c.Bend = nil
	}
	chord := c.To.Minus(c.From)
	turns := min(eq.direction(c.From).Dot(chord), eq.direction(c.To).Dot(chord)) < math.Sqrt((1+leastCosine)/2)*chord.Norm()
	if depth == deepest || !turns && size(c.Bend[min(degree-1, len(c.Bend)):]) < accuracy*length {
		return mesh.Guide{c}
	}
	first := eq.fitStreamline(start, length/2, depth+1)
	if first == nil {
		return nil
	}
	return append(first, eq.fitStreamline(first[len(first)-1].To, length/2, depth+1)...)
}

// Contours returns the curves on which a term breaks, or has a front that is thinner than a width.
func (eq *Equation) Contours(thickest float64) []contours.Contour {
	data := contours.Data{Box: eq.Domain, Probes: func(lo, hi [2]float64, visit func(x, y float64)) {
		eq.Probes(mesh.Region{Patch: mesh.BoxAtlas(eq.Domain).Patches[0], Lo: lo, Hi: hi}, eq.T, nil, visit)
	}}
	for _, kind := range []Kind{FlowX, FlowY, Reaction, Source, DiffusionXX, DiffusionYY, DiffusionXY, FluxX, FluxY} {
		if f := eq.Field(kind); f != nil {
			data.Fields = append(data.Fields, f)
		}
	}
	if eq.IsStepped() && eq.Given.Initial != nil {
		data.Fields = append(data.Fields, eq.Given.Initial)
	}
	for _, outline := range eq.Outlines {
		data.Outlines = append(data.Outlines, outline)
	}
	return contours.Find(data, thickest)
}
