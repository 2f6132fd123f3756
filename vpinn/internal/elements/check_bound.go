package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// InterfaceJumps holds the jumps of a solution between its cells, which the bounds must allow for.
type InterfaceJumps struct {
	eps              float64
	speed, expansion float64 // the largest |b|, and ½ div b − c or 0
	reaction         float64 // the largest |c|
	faces            []interfaceJump
}

// interfaceJump is one face between two cells, from one of them.
type interfaceJump struct {
	thickness float64 // of the cell
	jump      float64 // ‖u − û‖ on the face
	flux      float64 // the same times σ + 2|b|, which bounds the face's share of the jump in the flux
}

func (st *state) interfaceJumps() InterfaceJumps {
	faces := make([][]interfaceJump, len(st.elements))
	st.each(func(i int, e *element, s *scratch) {
		u, traces := st.of(st.u, i)
		h := e.cell.Lengths()
		e.eachFace(u, s, func(f *face, edge []float64, from, to int) {
			if f.boundary != nil {
				return
			}
			meanSquare := 0.0
			for n, v := range f.jump(edge, traces[from:to], s) {
				meanSquare += v * v / float64(2*n+1)
			}
			k, jump := f.side.Axis(), math.Sqrt(f.length*meanSquare)
			sigma := 2 * float64(e.bases[k].modes*e.bases[k].modes) * st.BaseEps / h[k]
			faces[i] = append(faces[i], interfaceJump{h[k], jump, (sigma + 2*e.speed) * jump})
		})
	})
	all := InterfaceJumps{eps: st.BaseEps, faces: slices.Concat(faces...)}
	for _, e := range st.elements {
		all.speed = max(all.speed, e.speed)
		all.expansion = max(all.expansion, e.expansion)
		all.reaction = max(all.reaction, e.reaction)
	}
	return all
}

// Bound returns what the jumps add to a bound ‖e‖ ≤ C‖r‖. The error is tested with the
// solution z of L*z = e, which has ‖z‖ ≤ C‖e‖. Its energy then bounds ‖∇z‖, the equation
// bounds ‖D²z‖ on a convex domain, and the trace inequality ‖z‖²_F ≤ 2‖z‖²/δ + δ‖∂ₙz‖²,
// for any δ up to a cell's thickness, bounds z and its flux on the faces.
func (j InterfaceJumps) Bound(c float64) float64 {
	const traces = 10 // 2 for each of four sides, and 1 for each of two opposite ones
	slope := math.Sqrt(c * (1 + j.expansion*c) / j.eps)
	curvature := (1 + j.speed*slope + (2*j.expansion+3*j.reaction)*c) / j.eps
	var fluxes, jumps float64
	for _, f := range j.faces {
		fluxes += f.flux * f.flux / min(f.thickness, c/slope)
		jumps += f.jump * f.jump / min(f.thickness, slope/curvature)
	}
	return c*math.Sqrt(traces*fluxes) + j.eps*slope*math.Sqrt(traces*jumps)
}

// flowJumps reports whether b jumps across a segment, or has an oscillation of a jump's size inside a cell.
func (sys *system) flowJumps() bool {
	const least = 1e-6                                // of the largest speed
	mismatch := make([]float64, len(sys.blockStarts)) // by segment, the sum of b·n on its two faces
	var speed, worst float64
	for i, e := range sys.elements {
		blocks := sys.blocks[i]
		for _, f := range e.faces {
			if f.boundary == nil {
				mismatch[blocks[0]] += f.normalSpeed
			}
			if f.isUnknown() {
				blocks = blocks[1:]
			}
		}
		for _, o := range e.oscillations {
			if o.kind == equation.FlowX || o.kind == equation.FlowY {
				worst = max(worst, o.mean[0], o.mean[1])
			}
		}
		speed = max(speed, e.speed)
	}
	return max(worst, num.Largest(mismatch)) > least*speed
}
