package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// The gain w solves Lw = ρ with zero boundary data. It is the factor by which the problem magnifies a relative
// error in its terms. A coarse mesh can hide a large gain, and both degrees then agree on a wrong u. So the check
// also asks that they agree on w, and that w is resolved wherever a growing mode can arise.

// gainSource is ρ = Σ|bₖ|/Lₖ + ε/L² + |c| + |div b|, the size of Lu for a u of size 1 that varies over the
// whole domain. It is tilted a little, so that no symmetry hides a mode from it.
type gainSource struct {
	middle, inverse mesh.Point // of the domain's intervals, and of their lengths
	diffusion       float64    // the least ε/L² that is not zero
}

func (p *problem) newGainSource(k equation.Tensor) (r gainSource) {
	for axis, iv := range p.Domain {
		r.middle[axis], r.inverse[axis] = iv.Mid(), 1/iv.Len()
		own := [2]float64{k.XX, k.YY}[axis] / (iv.Len() * iv.Len())
		if own > 0 && (r.diffusion == 0 || own < r.diffusion) {
			r.diffusion = own
		}
	}
	return r
}

// at returns ρ at a point. local is |c| + |div b|, of which the second keeps ρ from vanishing where the flow parts.
func (r *gainSource) at(x, y, bx, by, local float64) float64 {
	const tiltX, tiltY = 0.6, 0.34 // across the domain; any two that differ and keep ρ positive would do
	tilt := 1 + tiltX*(x-r.middle[0])*r.inverse[0] + tiltY*(y-r.middle[1])*r.inverse[1]
	return tilt * (local + math.Abs(bx)*r.inverse[0] + math.Abs(by)*r.inverse[1] + r.diffusion)
}

// resolvesGain reports whether the refinement must resolve the gain as well as u.
func (s *Solver) resolvesGain(sys *system) bool {
	return s.gainTol != 0 || slices.ContainsFunc(sys.elements, s.mayHideGain)
}

// hopelessRounding is the error from rounding, as a share of u, above which it is useless to settle the gain.
const hopelessRounding = 0.01

// raiseToGainIndicators raises a state's indicators to those of the gain, in the units of u.
func (s *Solver) raiseToGainIndicators(st *state) {
	const margin = 0.5 // of what the check asks
	w := st.solution(forGain)
	largest := num.Largest(w.cells)
	for i, in := range st.system.indicators(w, false, st.singularities) {
		allowed := math.Inf(1)
		if s.gainTol > 0 {
			allowed = s.gainTol * largest
		}
		if s.mayHideGain(st.elements[i]) && largest*epsilon < hopelessRounding {
			allowed = min(allowed, margin*gainResolution(st.cellOf(w, i), largest, s.IsLinear))
		}
		in.scale(s.cellTol(st) / allowed)
		st.indicators[i].raise(in)
	}
}

// gainResolution returns the indicator below which a cell resolves its gain, given its
// coefficients and the largest gain. In a nonlinear equation the gain is largest in a front,
// where it is the front's shift, and the cells show that mode anyway.
func gainResolution(gain []float64, largest float64, isLinear bool) float64 {
	const (
		resolved = 1e-3  // beside an ordinary gain of 1
		noise    = 1e-13 // of the largest
		ofFront  = 1e-2  // of the cell's own
	)
	if !isLinear {
		return resolved + noise*largest + ofFront*norm1(gain)
	}
	return resolved + noise*largest
}

// gainsAgree reports whether a cell's means of the gain at the two degrees do. Where the true gain is
// exponentially large, the mesh's own error stands in for the tiny terms that fix u. Both degrees may
// then give the same wrong u, but they differ in the gain.
func gainsAgree(gain, first float64) bool {
	const agreement, ordinary = 0.1, 1 // below an ordinary gain, a difference does no harm
	return math.Abs(gain-first) <= agreement*math.Abs(gain)+ordinary
}

// mayHideGain reports whether growing modes can arise in a cell. A larger gain from elsewhere can mask
// them, and a coarse cell can hide them, so such a cell must also resolve the gain. In time they
// grow no faster than the coefficients, which the cells show.
func (p *problem) mayHideGain(e *element) bool { return !p.IsUnsteady() && !e.isCoercive() }

// isCoercive reports whether the element takes energy from every function: whether
// c − ½ div (b − a) ≥ 0 on it, and kα + ½ (b ± a)·n ≥ 0 under a flux condition, with the minus in a total flux.
func (e *element) isCoercive() bool {
	const rounding = 1e-6 // over the size of the terms
	for _, f := range e.faces {
		c, outflow := f.boundary, f.normalSpeed
		if c == nil || c.kind == equation.Dirichlet {
			continue
		}
		if c.kind == equation.Total {
			outflow -= 2 * f.fluxSpeed
		}
		if c.transfer+outflow/2 < -rounding*e.speed {
			return false
		}
	}
	return e.expansion*e.measure[0] <= rounding*e.rate[0]
}

// boundUnknownGain lowers the errors of the cells whose gain has not settled, if the problem
// is coercive. Its gain is then at most ρL²/ε, as inside closed streamlines, and an error
// can be larger than it seems only by the ratio of that to the gain which the mesh shows. size is that of u.
func (sys *system) boundUnknownGain(cells []cellError, gain field, size float64) {
	const poincare = 2 // −εΔw = ρ with one fixed side has w ≤ ρL²/(2ε)
	if sys.Symmetry != law.Planar {
		return
	}
	eps := math.Inf(1)
	var rate, seen float64 // the largest mean of ρ, and the largest error that the check has measured
	for i, e := range sys.elements {
		if !e.isCoercive() || !(e.leastEps > 0) {
			return
		}
		eps = min(eps, e.leastEps)
		rate = max(rate, norm1(e.rate)/norm1(e.measure))
		seen = max(seen, cells[i].parts[Resolution]+cells[i].parts[Data])
	}
	longest := max(sys.Domain[0].Len(), sys.Domain[sys.Dim()-1].Len())
	most := rate * longest * longest / (poincare * eps)
	for i := range cells {
		shown := max(math.Abs(sys.meanOf(gain, i)), 1)
		cells[i].parts[UnknownGain] = min(cells[i].parts[UnknownGain], most*(seen/shown+epsilon*size))
	}
}
