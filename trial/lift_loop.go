package trial

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// boundaryData gives the value at the parameter t of a patch's side.
type boundaryData = func(patch *mesh.Patch, side mesh.Side, t float64) float64

// boundaryArc is a side on the boundary, run with the domain on its left.
type boundaryArc struct {
	patch *mesh.Patch
	side  mesh.Side
}

// parameter returns the side's parameter at a share of the way along the arc.
func (a boundaryArc) parameter(share float64) float64 {
	t := min(max(2*share-1, -1), 1)
	if a.side == mesh.Top || a.side == mesh.Left {
		t = -t
	}
	return a.patch.Box[1-a.side.Axis()].At(t)
}

func (a boundaryArc) at(share float64) (x, normal mesh.Point) {
	return a.patch.OnSide(a.side, a.parameter(share))
}

// next returns the arc that follows, by turning through the patches round this one's end.
func (a boundaryArc) next(atlas *mesh.Atlas) boundaryArc {
	following := [4]mesh.Side{mesh.Bottom: mesh.Right, mesh.Right: mesh.Top, mesh.Top: mesh.Left, mesh.Left: mesh.Bottom}
	for {
		a.side = following[a.side]
		link := a.patch.Links[a.side]
		if link.Boundary >= 0 {
			return a
		}
		if link.Patch >= 0 {
			a = boundaryArc{atlas.Patches[link.Patch], link.Side}
		}
	}
}

// boundaryLoop is a closed chain of arcs. Its coordinate s is roughly the arc length.
type boundaryLoop struct {
	arcs    []boundaryArc
	starts  []float64    // the s of each arc, and then the loop's length
	outline []mesh.Point // outlineSteps on each arc
}

// outlineSteps chords follow an arc closely enough to keep poles away from it.
const outlineSteps = 16

// boundaryLoops returns the outline and the holes of an atlas, in no order.
func boundaryLoops(atlas *mesh.Atlas) (loops []*boundaryLoop) {
	seen := map[boundaryArc]bool{}
	for _, patch := range atlas.Patches {
		for side, link := range patch.Links {
			arc := boundaryArc{patch, mesh.Side(side)}
			if link.Boundary < 0 || seen[arc] {
				continue
			}
			loop := &boundaryLoop{starts: []float64{0}}
			for ; !seen[arc]; arc = arc.next(atlas) {
				seen[arc] = true
				loop.add(arc)
			}
			loops = append(loops, loop)
		}
	}
	return loops
}

func (b *boundaryLoop) add(arc boundaryArc) {
	s := b.length()
	for i := range outlineSteps {
		from, _ := arc.at(float64(i) / outlineSteps)
		to, _ := arc.at(float64(i+1) / outlineSteps)
		s += from.Distance(to)
		b.outline = append(b.outline, from)
	}
	b.arcs = append(b.arcs, arc)
	b.starts = append(b.starts, s)
}

func (b *boundaryLoop) length() float64 { return b.starts[len(b.arcs)] }

// wrap takes s to the first turn of the loop.
func (b *boundaryLoop) wrap(s float64) float64 { return s - b.length()*math.Floor(s/b.length()) }

// locate returns the arc that holds s, and the share of the way along it.
func (b *boundaryLoop) locate(s float64) (arc boundaryArc, share float64) {
	s = b.wrap(s)
	i, _ := slices.BinarySearch(b.starts[1:len(b.arcs)], s)
	return b.arcs[i], (s - b.starts[i]) / (b.starts[i+1] - b.starts[i])
}

func (b *boundaryLoop) at(s float64) (x, normal mesh.Point) {
	arc, share := b.locate(s)
	return arc.at(share)
}

// sample returns the point at s, and the data there.
func (b *boundaryLoop) sample(s float64, data boundaryData) (x mesh.Point, value float64) {
	arc, share := b.locate(s)
	x, _ = arc.at(share)
	return x, data(arc.patch, arc.side, arc.parameter(share))
}

// isHole reports whether the loop runs clockwise.
func (b *boundaryLoop) isHole() bool {
	origin := b.outline[0]
	area := 0.0
	for i, x := range b.outline[1:] {
		area += b.outline[i].Minus(origin).Cross(x.Minus(origin))
	}
	return area < 0
}

// joint returns the point where arc i begins, the unit vector that halves the angle
// outside the domain, and the angle inside.
func (b *boundaryLoop) joint(i int) (x, outward mesh.Point, angle float64) {
	_, before := b.arcs[(i+len(b.arcs)-1)%len(b.arcs)].at(1)
	x, after := b.arcs[i].at(0)
	turn := math.Atan2(before.Cross(after), before.Dot(after))
	sin, cos := math.Sincos(turn / 2)
	return x, before.Times(cos).Plus(mesh.Point{-before[1], before[0]}.Times(sin)), math.Pi - turn
}

// stencil is the number of points in the differences that look for a break at a joint.
const stencil = 8

// breaksAt reports whether the curve or the data has a jump in a low derivative where arc i begins.
// The noises are the rounding errors of a coordinate and of a value.
func (b *boundaryLoop) breaksAt(i int, data boundaryData, placeNoise, valueNoise float64) bool {
	const steps = 64 // to the shorter arc: differences of what is smooth are then near rounding
	previous := (i + len(b.arcs) - 1) % len(b.arcs)
	step := min(b.starts[i+1]-b.starts[i], b.starts[previous+1]-b.starts[previous]) / steps
	origin, normal, _ := b.joint(i)
	var along, heights, values [2 * stencil]float64 // over the tangent at the joint
	for j := range along {
		x, value := b.sample(b.starts[i]+(float64(j-stencil)+0.5)*step, data)
		along[j] = normal.Cross(x.Minus(origin)) / step
		heights[j] = normal.Dot(x.Minus(origin))
		values[j] = value
	}
	return breaksInMiddle(along, heights, placeNoise) || breaksInMiddle(along, values, valueNoise)
}

// breaksInMiddle reports whether the high divided differences of f that reach across the
// middle of the nodes are far above the two that lie wholly on one side.
func breaksInMiddle(nodes, f [2 * stencil]float64, noise float64) bool {
	const contrast = 100 // more than a smooth function's differences vary by
	for order := 1; order < stencil; order++ {
		for j := range len(f) - order {
			f[j] = (f[j+1] - f[j]) * float64(order) / (nodes[j+order] - nodes[j])
		}
	}
	smooth := math.Abs(f[0]) + math.Abs(f[stencil]) + contrast*noise
	return slices.ContainsFunc(f[1:stencil], func(d float64) bool { return math.Abs(d) > contrast*smooth })
}
