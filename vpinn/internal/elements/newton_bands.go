package elements

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// A band is a narrow range of u in which a source or a flux condition is abrupt, as in where(0.7 < u < 0.70001, 0, 1). It
// has a small mean on a cell that u passes through. But it can slow u down there, or stop it for good, and
// then a function that passes at full speed is wrong by any amount.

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

// stoppingDrive returns the change of the drive that would stop u in a band of some width. An inflow has to hold back only
// the depth that diffusion reaches while u passes, √(K·width/rate), or else the whole domain.
func (p *problem) stoppingDrive(through passage, width float64) float64 {
	rate := math.Abs(through.rate)
	if through.wall == nil {
		return max(rate, through.diffusion/width)
	}
	return min(math.Sqrt(p.acrossWall(through.at)*width*rate), rate*p.ShortestSide())
}

// delay returns how many times longer u takes through a band than without it: f(outside)/f(inside)
// in pure transport, infinity if it stops, and 1 if there is no band. It notes a band that it finds.
//
// It tries each width that is small beside a change of u, since the passage may
// lie at a band's very edge. A step is no band: the cells beyond it show it.
func (p *problem) delay(through passage, change float64) float64 {
	const (
		felt     = 0.25 // the share of the stopping drive up to which a band's effect is about linear
		nearPole = 1e-4 // of the change; on a shorter span the floats may not show a double pole
		rounding = 1e-9 // of the drive and its change; a lower band may be noise, which a still u would feel
		seen     = 0.1  // of the change; the Gauss points show a band that is wider
		ratio    = 3    // between the widths that are tried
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
		height, stopping := min(math.Abs(below), math.Abs(above)), p.stoppingDrive(through, width)
		slowsDown := below*above > 0 && above*through.rate >= 0 // the drive is stronger on both sides
		if !(slowsDown && height > max(felt*stopping, noise)) {
			continue
		}
		if p.isBesidePole(through, ratio*max(width, nearPole*change)) {
			break
		}
		delay := max(stopping/max(stopping-height, 0), math.Abs((inside+above)/inside))
		p.bands.note(width, min(delay, change/width))
		return delay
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
	to := through.at.U + distance
	return slices.ContainsFunc(terms, func(t law.Term) bool { return !t.IsAffine() && hasPole(t, from, to) })
}

// bands keeps the width of the narrowest band that has been met, and the most by which one
// magnifies an error of u in it. Both are zero without a band. note is safe for concurrent use.
type bands struct {
	mutex                    sync.Mutex
	narrowest, magnification float64
}

func (b *bands) note(width, magnification float64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.narrowest = min(cmp.Or(b.narrowest, width), width)
	b.magnification = max(b.magnification, magnification)
}

// weighBand raises the response to the highest hidden feature of a nonlinear source or condition, if that is a band.
// While u ought to stay in it, a function that passes goes wrong by the delay times the range of u that the feature spans.
func (p *problem) weighBand(o *oscillation, co *coefficients, wall *equation.Piece, state func(mesh.Point) law.State) {
	if p.IsLinear || p.IsStepped() || o.kind > equation.Reaction || o.highestWidth == [2]float64{} {
		return
	}
	at := state(o.highest)
	slope, flow := vectorAt(co.slope, co.nearestTo(at.U, p.offset)), p.Velocity(at)
	through := passage{at: at, rate: flow.Dot(slope), diffusion: p.K(at).Along(slope), wall: wall}
	most := max(rangeOf(co.w).Len(), slope.Norm()*p.ShortestSide()) // by which it can go wrong
	delay := p.delay(through, most)
	spanned := 0.0
	for k := range o.cell.Box {
		beside := o.highest
		beside[k] += math.Copysign(o.highestWidth[k]/2, o.box[k].Mid()-beside[k])
		spanned = max(spanned, 2*math.Abs(state(beside).U-at.U))
	}
	if delay == 1 || spanned == 0 {
		return
	}
	response := min(delay*spanned, most)
	if o.kind == equation.Reaction { // it will be multiplied by u
		response /= max(math.Abs(at.U), response)
	}
	o.at, o.width = o.highest, o.highestWidth
	o.response = max(o.response, response)
	o.bandEntry = newBandEntry(o, flow, at.U, delay)
}

// nearestTo returns the point at which offset + w is nearest to a value.
func (co *coefficients) nearestTo(u, offset float64) (nearest int) {
	least := math.Inf(1)
	for i, w := range co.w {
		if d := math.Abs(offset + w - u); d < least {
			nearest, least = i, d
		}
	}
	return nearest
}

// balanceOf returns f − cu for the terms of the equation or of a Robin condition.
func balanceOf(terms []law.Term) func(law.State) float64 {
	return func(s law.State) float64 { return terms[equation.Source].At(s) - terms[equation.Reaction].At(s)*s.U }
}

// outflowOf returns g + αu for the terms of a total flux.
func outflowOf(terms []law.Term) func(law.State) float64 {
	return func(s law.State) float64 { return terms[equation.Source].At(s) + terms[equation.Reaction].At(s)*s.U }
}
