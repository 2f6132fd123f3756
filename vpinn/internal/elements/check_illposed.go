package elements

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// illPosed returns the reason why a function that solves a nonlinear equation's discrete form is
// no solution of it, with the place, or "". For a linear equation the data alone tells so.
func (sys *system) illPosed() (why string, at mesh.Point) {
	const negligible = 1e-3 // of the largest diffusion, or speed
	eps, speed := sys.LargestEps, 0.0
	for _, e := range sys.elements {
		eps, speed = max(eps, e.leastEps), max(speed, e.speed)
	}
	for _, e := range sys.elements {
		if e.leastEps < -negligible*eps {
			at, _ = e.cell.At(mesh.Point{})
			return adviceOnNegativeDiffusion(sys.Place(at[0], at[1])), at
		}
		for _, f := range e.faces {
			if f.boundary != nil && f.boundary.kind == equation.Open && f.normalSpeed < -negligible*speed {
				at, _ = e.cell.OnSide(f.side, f.span.Mid())
				return adviceOnOpenInflow(sys.Place(at[0], at[1])), at
			}
		}
	}
	return "", at
}
