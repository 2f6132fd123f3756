package acceptance_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// TestTruths puts each truth into the equation and the boundary conditions of its
// parsed file by differences, at some of its sample points. It calls no solver.
func TestTruths(t *testing.T) {
	eachSeed(t, *draws/2, func(t *testing.T, _ int, d *draw) {
		p := load(t, d.text)
		size, span := measure(d.truth)
		if !(span > 1e-6*size) || len(d.truth) < 100 {
			t.Fatalf("%d samples with range %g and largest |u| %g", len(d.truth), span, size)
		}
		for i := 0; i < len(d.truth) && !t.Failed(); i += 1 + len(d.truth)/60 {
			checkTruth(t, p, d, d.truth[i], span)
		}
		checkTruth(t, p, d, d.truth[len(d.truth)-1], span)
	})
}

// A balance is a sum that should vanish, and the error allowed in it.
type balance struct{ sum, allowed float64 }

func (b *balance) add(term, noise float64) {
	b.sum += term
	b.allowed += 1e-5*math.Abs(term) + math.Abs(noise)
}

func checkTruth(t *testing.T, p *vpinn.Problem, d *draw, s sample, span float64) {
	t.Helper()
	x := d.toModel(s.at)
	value := func(f vpinn.Func) float64 {
		if f == nil {
			return 0
		}
		return f(s.at[0], s.at[1])
	}
	var residual balance
	residual.add(value(p.C)*(s.u-d.offset), value(p.C)*s.slack)
	residual.add(value(p.C)*d.offset-value(p.F), 0)
	inside := true
	for k, size := range d.size {
		// One-sided stencils of fifth and fourth order, which stop short of the nearest mark.
		h := min(1, size) / 2000
		for _, mark := range d.marks[k] {
			if gap := math.Abs(x[k] - mark.at); gap > 0 {
				h = min(h, gap/200)
			} else {
				h = min(h, mark.width/200)
			}
		}
		h = math.Copysign(math.Exp2(math.Floor(math.Log2(h))), size/2-x[k])
		var slope, curve float64
		for i := range 6 {
			at := x
			at[k] += float64(i) * h
			if d.known != nil && !d.known(at[0], at[1]) {
				return
			}
			u := d.height * d.u(at[0], at[1])
			slope += u * []float64{-137, 300, -300, 200, -75, 12}[i] / 60
			curve += u * []float64{45, -154, 214, -156, 61, -10}[i] / 12
		}
		h *= d.sign[k] * d.length
		b := value(p.B[d.axis[k]])
		residual.add(b*slope/h, b*s.slack/h)
		residual.add(-p.Eps*curve/(h*h), p.Eps*s.slack/(h*h))
		if x[k] != 0 && x[k] != size {
			continue
		}
		inside = false
		side := mesh.Side(d.fileSide(2*k + count(x[k] == size)))
		for _, c := range p.Boundary[side] {
			if c.Where != nil && !c.Where(s.at[0], s.at[1]) {
				continue
			}
			mismatch := balance{s.u - value(c.Value), 2 * s.slack}
			if c.Flux {
				mismatch = balance{allowed: 1e-5 * span / d.length}
				mismatch.add(side.Outward()*slope/h, s.slack/h)
				mismatch.add(value(c.Alpha)*s.u-value(c.Value), value(c.Alpha)*s.slack)
			}
			if !(math.Abs(mismatch.sum) <= mismatch.allowed) {
				t.Errorf("at %v the condition of side %v is off by %g; allowed %g", s.at, side, mismatch.sum, mismatch.allowed)
			}
			break
		}
	}
	if inside && !(math.Abs(residual.sum) <= residual.allowed) {
		t.Errorf("at %v the residual is %g; allowed %g", s.at, residual.sum, residual.allowed)
	}
}

// TestChannelJoins covers what differences cannot: that a channel's series joins up
// at the ends of its source. Each mode must match a line, and the constants left out must sum to the line across.
func TestChannelJoins(t *testing.T) {
	for seed := range uint64(20) {
		r := dice{rand.New(rand.NewPCG(seed, 2))}
		ch := r.channel(r.decades(-3, 0))
		ch.length, ch.stretch, ch.source, ch.step = 1, [2]float64{0.3, 0.6}, 1, 1
		const y = 0.5
		sum := 0.0
		for n := range 50000 {
			k, kappa, _, _ := ch.rates(n)
			share := ch.share(k, ch.band[0], ch.band[1])
			sum += share / kappa * ch.shape(k, y)
			if n > 3 {
				continue
			}
			l := line{eps: ch.eps, ends: [2]end{{value: share}, ch.outlet},
				pieces: []piece{{0, 0.3, ch.b, kappa, 0}, {0.3, 0.6, ch.b, kappa, share}, {0.6, 1, ch.b, kappa, 0}}}
			l.solve()
			for _, x := range evenly(0, 1, 11) {
				if got := ch.mode(n)(x) + ch.inStretch(x)*share/kappa; !(math.Abs(got-l.at(x)) < 1e-12) {
					t.Errorf("%+v: mode %d is %g at %g; want %g", ch, n, got, x, l.at(x))
				}
			}
		}
		if want := ch.across().at(y); !(math.Abs(sum-want) < 1e-10) {
			t.Errorf("%+v: the constants sum to %g; want %g", ch, sum, want)
		}
	}
}
