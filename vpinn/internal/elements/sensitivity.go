package elements

import (
	"errors"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// A fit needs the derivatives of u in its unknowns. It gives equations with slightly other values, Options.Nearby, and
// each is solved on the cells of the solution and with its factors. The error of the cells is all but the
// same in two such solutions, so their difference is free of it.

// ErrConditionsMove says that a nearby equation has another kind of condition on some face.
var ErrConditionsMove = errors.New("elements: the conditions of a nearby equation lie elsewhere")

// forNearby returns the system with the factors that it has, and the residual of a nearby equation.
func (sys *system) forNearby(nearby *equation.Equation) (*system, error) {
	eq, err := nearby.At(sys.T).On(sys.Atlas)
	if err != nil {
		return nil, err
	}
	eq.Shift = sys.Shift
	out := sys.withEquation(eq)
	out.isNearby = true
	return out, nil
}

// solveNearby adds the solutions of the nearby equations to that of the latest check. Each is one
// step of Newton's method from it.
func (s *Solver) solveNearby(solution *Solution) error {
	if !num.Finite(solution.Error) {
		return nil
	}
	for _, eq := range s.options.Nearby {
		sys, err := s.finer.forNearby(eq)
		if err != nil {
			return err
		}
		u, err := sys.newtonCorrection(s.finer.u)
		if err != nil {
			return err
		}
		u.AddScaled(1, s.finer.u)
		solution.Nearby = append(solution.Nearby, Function{s.finerSpace, u.cells, s.offset, s.Domain})
	}
	return nil
}
