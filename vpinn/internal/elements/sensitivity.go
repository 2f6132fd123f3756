package elements

import (
	"errors"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// A shadow is the solution of a nearby equation, found on the cells of a solution and with its factors. The error of the
// cells is all but the same in two shadows, so their difference gives the derivative of u in whatever tells their equations apart.

// ErrConditionsMove says that a shadow's equation has another kind of condition on some face.
var ErrConditionsMove = errors.New("elements: the conditions of a nearby equation lie elsewhere")

// under returns the system with the factors that it has, and the residual of a nearby equation.
func (y *system) under(nearby *equation.Equation) (*system, error) {
	eq, err := nearby.At(y.T).On(y.Atlas)
	if err != nil {
		return nil, err
	}
	out, p := *y, *y.problem
	eq.Shift = y.Shift
	out.problem, p.Equation, p.isNearby = &p, eq, true
	return &out, nil
}

// shadows returns those of a steady state. Each is one step of Newton's method from it.
func (s *Solver) shadows(st *state) (all []Function, err error) {
	for _, eq := range s.options.Nearby {
		y, err := st.under(eq)
		if err != nil {
			return nil, err
		}
		u, err := y.newtonCorrection(st.u)
		if err != nil {
			return nil, err
		}
		u.AddScaled(1, st.u)
		all = append(all, Function{s.finerSpace, u.cells, s.offset, s.Domain})
	}
	return all, nil
}

// nearby returns the equations of a window's shadows, each of which starts from its own past.
func (m *planes) nearby(window mesh.Interval) (all []*equation.Equation, err error) {
	for i, eq := range m.shadowed {
		if eq, err = eq.SpaceTime(window, m.shadowEnds[i], nil); err != nil {
			return nil, err
		}
		all = append(all, eq)
	}
	return all, nil
}

// shadows carries those of a step through it, and makes their ends the cells' states.
func (m *stepper) shadows(steers *step, tree *mesh.Tree, scale float64) (windows []Window, err error) {
	const ofDropped = 1e-3 // of the tolerance: the coefficients that a slab may leave out
	ends := make([][]*polynomial, len(steers.cells))
	for k, eq := range m.options.Nearby {
		y, err := steers.under(eq)
		if err != nil {
			return nil, err
		}
		st := y.newStep(steers.window, 0, firstNearby+k)
		for i, change := range steers.changes {
			st.changes[i].AddScaled(1, change)
		}
		if err := st.solve(accuracy{share: m.algebraicShare(st.window) * m.tol, scale: scale, rounding: 4 * epsilon * scale}, false); err != nil {
			return nil, err
		}
		slab, _ := st.slab(tree, ofDropped*m.tol*scale)
		windows = append(windows, Window{Time: st.window, Slab: slab})
		for i, end := range st.ends() {
			ends[i] = append(ends[i], end)
		}
	}
	for i, c := range steers.cells {
		c.nearby = ends[i]
	}
	return windows, nil
}

// firstNearby is the place of a cell's shadows after its two states.
const firstNearby = 2

// state returns one of a cell's states or shadows, or nil before the first step.
func (c *cell) state(which int) *polynomial {
	switch {
	case which < firstNearby:
		return c.states[which]
	case c.nearby == nil:
		return nil
	}
	return c.nearby[which-firstNearby]
}

// ends returns u on each cell at the end of a step.
func (st *step) ends() []*polynomial {
	end, all := st.stage(len(st.nodes)-1), make([]*polynomial, len(st.cells))
	for i, c := range st.cells {
		u, _ := st.of(end, i)
		all[i] = &polynomial{c.Box, clone(st.elements[i].view(u))}
	}
	return all
}
