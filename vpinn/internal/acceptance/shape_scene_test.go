package acceptance_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"
)

// A scene is a problem on a region. Its formulas are in the S and T of its flow.
type scene struct {
	region
	outline string
	flow    flow
	eps, c  float64
	params  []string // "name: formula"
	f       string   // if empty, it is derived from exact
	walls   map[edge]boundary
	spots   []complex128 // besides corners and tangents, where u may be steep or a wake may start

	exact *closedForm // either this
	plain *plainData  // or this
}

// A boundary is the condition on an edge: u = value, or du/dn + alpha·u = flux.
type boundary struct {
	kind        wallKind
	alpha       float64
	value, flux string
}

type wallKind int

const (
	heldWall  wallKind = iota // Dirichlet
	openWall                  // Neumann or Robin
	splitWall                 // held where the flow enters, and open elsewhere
)

func (r dice) scene(fewestHoles int, f flow) *scene {
	s := &scene{flow: f, eps: r.decades(-8, 0), c: r.pick(0, 0, r.decades(-1, 0.5)), walls: map[edge]boundary{}}
	s.region, s.outline, s.spots = r.region(fewestHoles)
	return s
}

func (s *scene) param(name, format string, args ...any) {
	s.params = append(s.params, name+": "+fmt.Sprintf(format, args...))
}

// mixWalls draws the kind of each edge's condition. The inflow is always held, which keeps the problem well conditioned.
func (s *scene) mixWalls(r dice) {
	mixed := !r.oneIn(3)
	for i, l := range s.region {
		var w boundary
		for j, e := range l {
			if j == 0 || !l.isCircle() {
				w = boundary{alpha: r.pick(0, 0, r.decades(-1, 1)), value: "0", flux: "0"}
				switch {
				case !mixed || r.oneIn(3):
				case i == 0 && l.isCircle():
					w.kind = splitWall
				case !s.flow.enters(e) && !(l.isCircle() && s.flow.enters(l[1])):
					w.kind = openWall
				}
			}
			s.walls[e] = w
		}
	}
}

// A pose turns a scene about the origin and then moves it.
type pose struct{ turn, shift complex128 }

var upright = pose{turn: 1}

// pose moves a scene by a few diameters at most, or float64 would blur a layer 1e-8 wide beyond the tolerance.
func (r dice) pose() pose { return pose{r.direction(), 4 * shortPoint(r.point())} }

func (o pose) of(p complex128) [2]float64 {
	p = o.turn*p + o.shift
	return [2]float64{real(p), imag(p)}
}

// blur returns how far a few roundings move a point.
func (o pose) blur() float64 { return 2 * 0x1p-52 * (1 + cmplx.Abs(o.shift)) }

// project returns the formula of a vector's component in a direction.
func project(direction complex128, x, y string) string {
	return plus(times(real(direction), x), times(imag(direction), y))
}

// file returns the text of the problem file in a pose.
func (s *scene) file(o pose) string {
	var text strings.Builder
	put := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	point := func(p complex128) string { return fmt.Sprintf("[%v, %v]", o.of(p)[0], o.of(p)[1]) }

	var conditions []string
	name := func(e edge) string {
		name := fmt.Sprint("side", len(conditions)+1)
		conditions = append(conditions, name+": "+s.walls[e].String())
		return name
	}
	put("domain:")
	for i, l := range s.region {
		lead, indent := "  ", "  "
		if i > 0 {
			lead, indent = "    - ", "      "
		}
		if i == 1 {
			put("  holes:")
		}
		var corners []string
		for _, e := range l {
			if e.sweep == 0 && s.walls[e].String() == s.walls[l[0]].String() {
				corners = append(corners, point(e.from))
			}
		}
		switch {
		case l.isCircle():
			put("%scircle: {centre: %s, radius: %v}\n%sname: %s", lead, point(l[0].centre), short(l[0].radius()), indent, name(l[0]))
		case len(corners) == len(l):
			put("%spolygon: [%s]\n%sname: %s", lead, strings.Join(corners, ", "), indent, name(l[0]))
		default:
			put("%spath:\n%s  - {start: %s}", lead, indent, point(l[0].from))
			for _, e := range l {
				item := "line: " + point(e.to)
				if e.sweep != 0 {
					item = fmt.Sprintf("arc: %s, centre: %s, clockwise: %t", point(e.to), point(e.centre), e.sweep < 0)
				}
				put("%s  - {%s, name: %s}", indent, item, name(e))
			}
		}
	}

	along := o.turn * s.flow.along
	x, y := plus("x", times(-real(o.shift), "1")), plus("y", times(-imag(o.shift), "1"))
	put("params:\n  S: %s\n  T: %s", project(along, x, y), project(along*1i, x, y))
	put("  nS: %s\n  nT: %s", project(along, "nx", "ny"), project(along*1i, "nx", "ny"))
	put("  bS: %s\n  bT: %s", s.flow.formulas[0], s.flow.formulas[1])
	for _, param := range s.params {
		put("  %s", param)
	}
	back, b := cmplx.Conj(along), s.flow.formulas
	put("eps: %v\nb: [%q, %q]\nc: %v", s.eps, project(back, b[0], b[1]), project(back*1i, b[0], b[1]), s.c)
	if s.f != "" {
		put("f: %q", s.f)
	}
	if s.exact != nil {
		put("exact: U")
	}
	put("boundary:\n  %s", strings.Join(conditions, "\n  "))
	return text.String()
}

func (w boundary) String() string {
	open := fmt.Sprintf("{neumann: %q}", w.flux)
	if w.alpha != 0 {
		open = fmt.Sprintf("{robin: {alpha: %v, value: %q}}", w.alpha, w.flux)
	}
	switch w.kind {
	case openWall:
		return open
	case splitWall:
		return fmt.Sprintf("[{where: bS*nS + bT*nT < 0, dirichlet: %q}, %s]", w.value, open)
	}
	return fmt.Sprintf("%q", w.value)
}

// wallWidth is the width of the thinnest layer that the scene can have.
func (s *scene) wallWidth() float64 {
	const fastest = 1.6 // of any flow on the unit disc
	return layerWidth(s.eps, fastest, s.c)
}

// wakeWidth is the width of a layer along the flow, after a length of one.
func (s *scene) wakeWidth() float64 { return math.Sqrt(s.eps) }

// isBeyondFloats reports whether a held wall meets an open one at a re-entrant corner, with no
// closed form to make u smooth there. At an angle ω, u is like r^(π/2ω), which changes by
// 1e-8 to 1e-4 of its height from the corner to the next float, and by more under a thin layer.
func (s *scene) isBeyondFloats() bool {
	const straight = 1e-9 // the sine of a turn
	for _, l := range s.region {
		for i, e := range l {
			next := l[(i+1)%len(l)]
			if s.exact == nil && s.walls[e].kind != s.walls[next].kind && dot(e.normal(e.to)*1i, next.normal(e.to)) < -straight {
				return true
			}
		}
	}
	return false
}
