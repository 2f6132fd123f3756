package elements

import (
	"fmt"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// illPosed returns the reason why a function that solves a nonlinear equation's discrete form is
// no solution of it, with the place, or "". For a linear equation the data alone tells so.
func (y *system) illPosed() (why string, at mesh.Point) {
	const negligible = 1e-3 // of the largest diffusion, or speed
	largest, speed := y.LargestEps, 0.0
	for _, e := range y.elements {
		largest, speed = max(largest, e.leastEps), max(speed, e.speed)
	}
	for _, e := range y.elements {
		if e.leastEps < -negligible*largest {
			at, _ = e.cell.At(mesh.Point{})
			return fmt.Sprintf("eps is negative near %s, for the function that Newton's method found. Write it so that it cannot be, as in max(u, 0).", y.Place(at[0], at[1])), at
		}
		for _, f := range e.faces {
			if f.boundary != nil && f.boundary.kind == equation.Open && f.crossing < -negligible*speed {
				at, _ = e.cell.OnSide(f.side, f.span.Mid())
				return fmt.Sprintf("The flow enters near %s, where no condition holds. Give dirichlet data there, with a value for which it enters.", y.Place(at[0], at[1])), at
			}
		}
	}
	return "", at
}
