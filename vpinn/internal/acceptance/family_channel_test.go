package acceptance_test

// Families with a uniform flow along X, by Fourier series in Y.

import (
	"fmt"
	"math"
)

// A channel is [0, length] × [0, 1] with constant b ≥ 0 and c ≥ 0. At the inlet u is
// base, plus step in the band of Y. f is source in stretch × band. All other data is zero.
type channel struct {
	eps, b, c, length  float64
	insulated          [2]bool // at Y = 0 and 1; not both if c = 0
	outlet             end
	base, step, source float64
	stretch, band      [2]float64
}

func (r dice) channel(eps float64) channel {
	ch := channel{eps: eps, b: r.pick(0, 1, 1, 1), c: r.pick(0, r.decades(-1, 0.5)), length: r.side(),
		insulated: [2]bool{r.oneIn(3), r.oneIn(3)}, outlet: end{flux: r.oneIn(2), alpha: r.pick(0, r.decades(-1, 1))},
		band: [2]float64{r.uniform(0.1, 0.45), r.pick(1, r.uniform(0.55, 0.9))}}
	if ch.insulated == [2]bool{true, true} {
		ch.c = r.decades(-1, 0.5)
	}
	if ch.b == 0 && ch.c == 0 {
		ch.eps = 1
	}
	return ch
}

// inflow has steps in the inlet data, and jumps at its corners.
func inflow(r dice) *model {
	ch := r.channel(r.decades(-8, 0))
	ch.base, ch.step = r.pick(0, r.uniform(0.2, 2)), r.uniform(0.2, 2)
	return ch.model()
}

// strip is up to 1e6 times as long as it is wide, with all that happens at one end.
func strip(r dice) *model {
	ch := r.channel(r.decades(-2, 0))
	ch.length = math.Round(r.decades(1, 6))
	ch.base, ch.step = r.uniform(0.2, 2), r.pick(0, r.uniform(0.2, 2))
	return ch.model()
}

// patch has a source on a box.
func patch(r dice) *model {
	ch := r.channel(r.decades(-8, 0))
	if ch.eps < 1e-3 {
		ch.c = r.decades(-1, 0.5) // or the series would cancel against a term of size 1/ε
	}
	start := short(ch.length * r.uniform(0.1, 0.4))
	ch.stretch = [2]float64{start, short(start + ch.length*r.uniform(0.2, 0.5))}
	if r.oneIn(2) {
		ch.band[1] = short(ch.band[0] + r.decades(-2, -1))
	}
	ch.source = r.signed(0.2, 2)
	return ch.model()
}

// rates returns the wave number of mode n, its reaction κ = c + εk², and its rates down ≤ 0 < up along X.
func (ch channel) rates(n int) (k, kappa, down, up float64) {
	k = math.Pi * (float64(n) + float64(count(!ch.insulated[0])+count(!ch.insulated[1]))/2)
	kappa = ch.c + ch.eps*k*k
	sum := ch.b + math.Sqrt(ch.b*ch.b+4*ch.eps*kappa)
	return k, kappa, -2 * kappa / sum, sum / (2 * ch.eps)
}

// shape returns the mode with wave number k at y.
func (ch channel) shape(k, y float64) float64 {
	if ch.insulated[0] {
		return math.Cos(k * y)
	}
	return math.Sin(k * y)
}

// share returns a mode's coefficient in the function that is 1 on [from, to].
func (ch channel) share(k, from, to float64) float64 {
	if k == 0 {
		return to - from
	}
	return 4 * ch.shape(k, (from+to)/2) * math.Sin(k*(to-from)/2) / k
}

func (ch channel) inStretch(x float64) float64 {
	return float64(count(ch.stretch[0] < x && x <= ch.stretch[1]))
}

// mode returns the amplitude of mode n as a function of X. It leaves out the
// constant f/κ of the stretch, whose series converges slowly and is a line across.
func (ch channel) mode(n int) func(x float64) float64 {
	k, kappa, down, up := ch.rates(n)
	inBand := ch.share(k, ch.band[0], ch.band[1])
	// forced is the answer to the source on the whole real line, with its slope.
	forced := func(x float64) (v, slope float64) {
		if ch.source == 0 {
			return 0, 0
		}
		for i, edge := range ch.stretch {
			rate, other := down, up
			if x <= edge {
				rate, other = up, down
			}
			term := float64(2*i-1) * ch.source * inBand / kappa * other / (up - down) * math.Exp(rate*(x-edge))
			v, slope = v+term, slope+rate*term
		}
		return v, slope
	}
	outlet := func(v, slope float64) float64 {
		if ch.outlet.flux {
			return slope + ch.outlet.alpha*v
		}
		return v
	}
	atInlet, _ := forced(0)
	inlet := ch.base*ch.share(k, 0, 1) + ch.step*inBand - atInlet
	reach, back := math.Exp(down*ch.length)*outlet(1, down), math.Exp(-up*ch.length)
	second := -(outlet(forced(ch.length)) + inlet*reach) / (outlet(1, up) - back*reach)
	first := inlet - second*back
	return func(x float64) float64 {
		v, _ := forced(x)
		return v + first*math.Exp(down*x) + second*math.Exp(up*(x-ch.length))
	}
}

// across returns the answer to a source that fills the band from end to end of an endless channel.
func (ch channel) across() *line {
	l := line{eps: ch.eps, ends: [2]end{{flux: ch.insulated[0]}, {flux: ch.insulated[1]}},
		pieces: []piece{{0, ch.band[0], 0, ch.c, 0}, {ch.band[0], ch.band[1], 0, ch.c, ch.source}, {ch.band[1], 1, 0, ch.c, 0}}}
	l.solve()
	return &l
}

// spent reports whether mode n has decayed by e⁻²⁶ on its way to x from the inlet and the source's edges.
func (ch channel) spent(n int, x float64) bool {
	_, _, down, up := ch.rates(n)
	exponent := down * x
	for _, edge := range ch.stretch {
		exponent = max(exponent, min(down*(x-edge), up*(x-edge)))
	}
	return exponent < -26
}

func (ch channel) model() *model {
	const mostModes = 60000
	band := fmt.Sprintf("(%v < Y < %v)", ch.band[0], ch.band[1])
	if ch.band[1] == 1 {
		band = fmt.Sprintf("(Y > %v)", ch.band[0])
	}
	m := &model{size: []float64{ch.length, 1}, eps: ch.eps, b: [2]string{fmt.Sprint(ch.b)}, c: fmt.Sprint(ch.c), gain: 10}
	m.f = times(ch.source, fmt.Sprintf("(%v < X < %v)*%s", ch.stretch[0], ch.stretch[1], band))
	m.sides = [4][]condition{dirichlet(plus(times(ch.step, band), fmt.Sprint(ch.base))),
		ch.outlet.conditions("1"), wall(ch.insulated[0]), wall(ch.insulated[1])}
	along, wake := layerWidth(ch.eps, ch.b, ch.c), min(0.02, math.Sqrt(ch.eps/(ch.b+ch.c)))
	m.marks[0] = []mark{{0, wake}, {ch.length, along}}
	m.marks[1] = []mark{{0, wake}, {ch.band[0], wake}, {ch.band[1], wake}, {1, wake}}

	across := func(float64) float64 { return 0 }
	if ch.source != 0 {
		m.marks[0] = append(m.marks[0], mark{ch.stretch[0], along}, mark{ch.stretch[1], along})
		across = memo(ch.across().at)
	}
	var modes []func(float64) float64
	amplitudes := memo(func(x float64) (list []float64) {
		for n := 0; n == 0 || !ch.spent(n-1, x); n++ {
			if n == len(modes) {
				modes = append(modes, ch.mode(n))
			}
			list = append(list, modes[n](x))
		}
		return list
	})
	shapes := map[float64][]float64{}
	m.known = func(x, y float64) bool { return x == 0 && 0 < y && y < 1 || ch.spent(mostModes, x) }
	m.u = func(x, y float64) float64 {
		if x == 0 {
			return ch.base + ch.step*float64(count(ch.band[0] < y && y < ch.band[1]))
		}
		list, shape := amplitudes(x), shapes[y]
		for n := len(shape); n < len(list); n++ {
			k, _, _, _ := ch.rates(n)
			shape = append(shape, ch.shape(k, y))
		}
		shapes[y] = shape
		sum := ch.inStretch(x) * across(y)
		for n, amplitude := range list {
			sum += amplitude * shape[n]
		}
		return sum
	}
	return m
}
