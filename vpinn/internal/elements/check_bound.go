package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Seams holds the jumps of a solution between its cells, which the bounds must allow for.
type Seams struct {
	eps              float64
	speed, expansion float64 // the largest |b|, and ½ div b − c or 0
	reaction         float64 // the largest |c|
	faces            []seam
}

// seam is one face between two cells, from one of them.
type seam struct {
	thickness float64 // of the cell
	jump      float64 // ‖u − û‖ on the face
	flux      float64 // the same times σ + 2|b|, which bounds the face's share of the jump in the flux
}

func (y *system) seams(u field) Seams {
	faces := make([][]seam, len(y.elements))
	y.each(func(i int, e *element, s *scratch) {
		own, traces := y.of(u, i)
		h := e.cell.Lengths()
		e.eachFace(own, s, func(f *face, edge []float64, from, to int) {
			if f.boundary != nil {
				return
			}
			sum, k := 0.0, f.side.Axis()
			for j, v := range f.jump(edge, traces[from:to], s) {
				sum += v * v / float64(2*j+1)
			}
			jump, sigma := math.Sqrt(f.length*sum), 2*float64(e.bases[k].modes*e.bases[k].modes)*y.BaseEps/h[k]
			faces[i] = append(faces[i], seam{h[k], jump, (sigma + 2*e.speed) * jump})
		})
	})
	all := Seams{eps: y.BaseEps, faces: slices.Concat(faces...)}
	for _, e := range y.elements {
		all.speed, all.expansion, all.reaction = max(all.speed, e.speed), max(all.expansion, e.expansion), max(all.reaction, e.reaction)
	}
	return all
}

// Bound returns what the jumps add to a bound ‖e‖ ≤ C‖r‖. The error is tested with the
// solution z of L*z = e, which has ‖z‖ ≤ C‖e‖. Its energy then bounds ‖∇z‖, the equation
// bounds ‖D²z‖ on a convex domain, and the trace inequality ‖z‖²_F ≤ 2‖z‖²/δ + δ‖∂ₙz‖²,
// for any δ up to a cell's thickness, bounds z and its flux on the faces.
func (s Seams) Bound(c float64) float64 {
	const traces = 10 // 2 for each of four sides, and 1 for each of two opposite ones
	slope := math.Sqrt(c * (1 + s.expansion*c) / s.eps)
	curvature := (1 + s.speed*slope + (2*s.expansion+3*s.reaction)*c) / s.eps
	var fluxes, jumps float64
	for _, f := range s.faces {
		fluxes += f.flux * f.flux / min(f.thickness, c/slope)
		jumps += f.jump * f.jump / min(f.thickness, slope/curvature)
	}
	return c*math.Sqrt(traces*fluxes) + s.eps*slope*math.Sqrt(traces*jumps)
}

// flowJumps reports whether b jumps across a segment, or has an oscillation of a jump's size inside a cell.
func (y *system) flowJumps() bool {
	const least = 1e-6 // of the largest speed
	crossings, speed, worst := make([]float64, len(y.blockStarts)), 0.0, 0.0
	for i, e := range y.elements {
		blocks := y.blocks[i]
		for _, f := range e.faces {
			if f.boundary == nil {
				crossings[blocks[0]] += f.crossing
			}
			if f.isUnknown() {
				blocks = blocks[1:]
			}
		}
		for _, g := range e.oscillations {
			if g.kind == equation.FlowX || g.kind == equation.FlowY {
				worst = max(worst, g.mean[0], g.mean[1])
			}
		}
		speed = max(speed, e.speed)
	}
	return max(worst, num.Largest(crossings)) > least*speed
}
