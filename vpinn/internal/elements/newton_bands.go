package elements

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// A source or a flux condition that is abrupt in a narrow band of u has a small mean on a cell that u passes through. But it
// can slow u down there, or stop it for good, and then the function that passes is wrong by any amount.

// passage describes how u passes through a value.
type passage struct {
	at        law.State
	rate      float64 // ∂u/∂t + b·∇u
	diffusion float64 // ∇u·K∇u

	wall *equation.Piece // whose condition may have the band; nil for the source
}

// drive returns the source at a state of the passage or, on a wall, the inflow.
func (p *problem) drive(through passage, s law.State) float64 {
	switch wall := through.wall; {
	case wall == nil:
		return balanceOf(p.Terms[:])(s)
	case wall.Kind == equation.Total:
		return -outflowOf(wall.Terms[:])(s)
	default:
		return p.acrossWall(s) * balanceOf(wall.Terms[:])(s)
	}
}

// acrossWall returns n·Kn.
func (p *problem) acrossWall(s law.State) float64 { return p.K(s).Along(mesh.Point{s.NX, s.NY}) }

// momentum returns the change of the drive that would stop u in a band of some width. An inflow has to hold back only
// the depth that diffusion reaches while u passes, √(K·width/rate), or else the whole domain.
func (p *problem) momentum(through passage, width float64) float64 {
	rate := math.Abs(through.rate)
	if through.wall == nil {
		return max(rate, through.diffusion/width)
	}
	return min(math.Sqrt(p.acrossWall(through.at)*width*rate), rate*p.ShortestSide())
}

// delay returns how many times longer u takes through a band than without it: f(outside)/f(inside) in pure transport, infinity
// if it stops, and 1 if there is no band. It tries each width that is small beside a change of u, since the passage may
// lie at a band's very edge. A step is no band: the cells beyond it show it.
func (p *problem) delay(through passage, change float64) float64 {
	const (
		felt        = 0.25   // the share of the momentum up to which a band's effect is about linear
		nearPole    = 1e-4   // of the change; on a shorter span the floats may not show a double pole
		rounding    = 1e-9   // of the drive and its change; a lower band may be noise, which a still u would feel
		seen, ratio = 0.1, 3 // of the change; between the widths
	)
	inside := p.drive(through, through.at)
	rise := func(by float64) float64 {
		s := through.at
		s.U += by
		return p.drive(through, s) - inside
	}
	noise := rounding * math.Abs(inside)
	if far := math.Abs(rise(seen * change)); num.Finite(far) {
		noise += rounding * far
	}
	for width := epsilon * max(math.Abs(through.at.U), change); 0 < width && width < seen*change; width *= ratio {
		below, above := rise(-ratio*width/2), rise(ratio*width/2)
		height, momentum := min(math.Abs(below), math.Abs(above)), p.momentum(through, width)
		if below*above > 0 && above*through.rate >= 0 && height > max(felt*momentum, noise) {
			if p.isBesidePole(through, ratio*max(width, nearPole*change)) {
				break
			}
			delay := max(momentum/max(momentum-height, 0), math.Abs((inside+above)/inside))
			p.bands.note(width, min(delay, change/width))
			return delay
		}
	}
	return 1
}

// isBesidePole reports whether the drive has a pole within a distance in u. That looks like a band, but
// only a coarse polynomial strays there: Newton's method keeps u from passing it.
func (p *problem) isBesidePole(through passage, distance float64) bool {
	terms, from := p.Terms[:equation.Reaction+1], through.at
	if through.wall != nil {
		terms = through.wall.Terms[:]
	}
	from.U -= distance
	return slices.ContainsFunc(terms, func(t law.Term) bool { return !t.IsAffine() && hasPole(t, from, through.at.U+distance) })
}

// bands keeps the width of the narrowest that may hold u up, and the most by which one
// magnifies an error of u in it. Both are zero without a band. note is safe for concurrent use.
type bands struct {
	sync.Mutex
	narrowest, magnification float64
}

func (b *bands) note(width, gain float64) {
	b.Lock()
	defer b.Unlock()
	b.narrowest, b.magnification = min(cmp.Or(b.narrowest, width), width), max(b.magnification, gain)
}

// weighBand raises the response to a hidden feature of a nonlinear source or condition that is a band: while u is
// held in it, the function that passes gains its delay times the u that the feature spans.
func (p *problem) weighBand(g *oscillation, co *coefficients, wall *equation.Piece, state func(mesh.Point) law.State) {
	if p.IsLinear || p.IsStepped() || g.kind > equation.Reaction || g.summitWidth == (mesh.Point{}) {
		return
	}
	through, nearest, closest := passage{at: state(g.summit), wall: wall}, 0, math.Inf(1)
	for i, w := range co.w {
		if d := math.Abs(p.offset + w - through.at.U); d < closest {
			nearest, closest = i, d
		}
	}
	slope, flow := vectorAt(co.slope, nearest), p.Velocity(through.at)
	through.rate, through.diffusion = flow.Dot(slope), p.K(through.at).Along(slope)
	reach := max(rangeOf(co.w).Len(), slope.Norm()*p.ShortestSide()) // the most that it can gain
	delay, spanned := p.delay(through, reach), 0.0
	for k := range g.cell.Box {
		beside := g.summit
		beside[k] += math.Copysign(g.summitWidth[k]/2, g.box[k].Mid()-beside[k])
		spanned = max(spanned, 2*math.Abs(state(beside).U-through.at.U))
	}
	if delay == 1 || spanned == 0 {
		return
	}
	gain := min(delay*spanned, reach)
	if g.kind == equation.Reaction {
		gain /= max(math.Abs(through.at.U), gain)
	}
	g.at, g.width, g.response = g.summit, g.summitWidth, max(g.response, gain)
	g.hold = newHold(g, flow, through.at.U, delay)
}

// hold is a cell that the flow enters with u in a band, which the solution leaves far too soon. From that
// start, each round would follow u through the band by only the band's own width.
type hold struct {
	cell   mesh.Cell
	inflow mesh.Side
	u      float64
	length float64 // in the parameter across that side, over which u surely stays in the band
}

// newHold returns that of a band, or nil if the band touches no side through which the flow enters.
func newHold(g *oscillation, flow mesh.Point, u, delay float64) *hold {
	const touching, sure = 2, 0.4 // in widths, which are rough
	for _, side := range g.cell.Box.Sides() {
		k := side.Axis()
		_, normal := g.cell.OnSide(side, g.at[1-k])
		if g.thinAxes()[k] && math.Abs(g.at[k]-g.cell.Box.Wall(side)) < touching*g.width[k] && flow.Dot(normal) < 0 {
			return &hold{g.cell, side, u, sure * delay * g.width[k]}
		}
	}
	return nil
}

// noteHolds keeps those of a system.
func (s *Solver) noteHolds(y *system) {
	s.holds = nil
	note := func(oscillations []oscillation) {
		for i := range oscillations {
			if h := oscillations[i].hold; h != nil {
				s.holds = append(s.holds, h)
			}
		}
	}
	for _, e := range y.elements {
		note(e.oscillations)
		for _, f := range e.faces {
			if f.boundary != nil {
				note(f.boundary.oscillations)
			}
		}
	}
}

// holdUp cuts off the length of each hold whose cell has been refined, and starts u there in the band. It returns
// the way back to the former starts, or nil if none changed.
func (s *Solver) holdUp() (restore func()) {
	holds, eq, starts := s.holds, s.Equation, map[*cell]*polynomial{}
	s.holds = nil
	levels := map[*cell]float64{}
	for _, h := range holds {
		k, outward := h.inflow.Axis(), h.inflow.Outward()
		end := h.cell.Box.Wall(h.inflow) - outward*h.length
		for _, leaf := range s.mesh.Leaves() {
			if c := s.mesh.cells[leaf]; c.Patch != h.cell.Patch || !h.cell.Box.Contains(c.Box.Mid()...) || slices.Equal(c.Box, h.cell.Box) {
				continue
			}
			for _, part := range s.mesh.splitAll([]int{leaf}, k, end) {
				if c := s.mesh.cells[part]; outward*(c.Box[k].Mid()-end) > 0 {
					levels[c] = h.u
				}
			}
		}
	}
	if len(levels) == 0 {
		return nil
	}
	for _, leaf := range s.mesh.Leaves() {
		c := s.mesh.cells[leaf]
		starts[c] = c.states[0]
		if u, found := levels[c]; found {
			c.states[0] = &polynomial{c.Box, kernel.NewMatrix(1, 1)}
			c.states[0].coefficients.Data[0] = u - s.offset
		}
	}
	return func() {
		s.Equation = eq
		for c, start := range starts {
			c.states[0] = start
		}
	}
}
