package elements

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// errDiverged says that Newton's method found no solution on a mesh.
var errDiverged = errors.New("elements: Newton's method does not converge")

// newton solves a nonlinear equation with the degrees raised by extra, from the cells' starts,
// which it replaces. A step is shortened until the next one, with the same factors, is shorter
// than it (Deuflhard's test, which no scaling of the equations changes). It ends when that
// is below a share of the indicators' aim. If a band holds u up, it first tries a start that is held too.
func (s *Solver) newton(extra int, measuresNoise bool, share float64) (*state, error) {
	if restore := s.holdUp(); restore != nil {
		if st, err := s.newton(extra, measuresNoise, share); err == nil {
			return st, nil
		}
		restore()
	}
	const (
		mostSteps = 60
		shortest  = 1.0 / 200 // of a step
		fast      = 0.1       // a contraction at which the factors serve again
		roundings = 100       // the size of a step that is lost in the rounding
	)
	length, change := 1.0, 0.0
	for steps := 0; steps < mostSteps && s.ctx.Err() == nil || steps == 0; steps++ {
		st, err := s.solveTangent(extra, measuresNoise && steps == 0)
		if err != nil {
			return nil, s.diverged(err)
		}
		y, from := st.system, st.startField()
		step := st.u.clone()
		step.AddScaled(-1, from)
		change = max(change, y.largest(step))
		st.change = change
		negligible := max(share*s.cellTol(st)/max(s.bands.magnification, 1), epsilon*roundings*(st.size+math.Abs(s.offset)))
		s.relineariseAbove = negligible
		var next field
		room, err := s.roomBeforePole(y, from, step)
		if err != nil {
			return nil, err
		}
		for length = min(4*length, room); ; {
			st.u = from.plus(length, step)
			if next, err = y.newtonCorrection(st.u); err == nil && (next.norm() <= (1-length/4)*step.norm() || y.largest(next) <= negligible) {
				break
			}
			if noise := max(roundings*epsilon*num.Largest(y.solution(forGain).cells), y.noise()) * (st.size + math.Abs(s.offset)); err == nil && y.largest(step) <= min(noise, st.size) {
				st.noise = max(st.noise, y.largest(step))
				return st, s.accept(st)
			}
			if err == nil && s.isBlind(y) { // so far from the boundary data, the tangent's solution is the start
				break
			}
			if length /= 3; length < shortest*room {
				return nil, s.diverged(err)
			}
		}
		for before := step.norm(); length == 1 && next.norm() <= fast*before || y.largest(next) <= negligible; {
			if y.largest(next) > negligible && y.poleBetween(s.guess, st.u.plus(1, next)) != nil { // a new tangent will shorten that step
				break
			}
			if st.u.AddScaled(1, next); y.largest(next) <= negligible {
				st.noise = max(st.noise, y.largest(next))
				return st, s.accept(st)
			}
			before = next.norm()
			if next, err = y.newtonCorrection(st.u); err != nil {
				return nil, s.diverged(err)
			}
		}
		s.adopt(y, st.u)
	}
	return nil, errDiverged
}

// isBlind reports whether no cell has a start of its own yet, and the Background is a constant.
func (s *Solver) isBlind(y *system) bool { return y.cells[0].states[0] == nil && !s.HasGuess }

// diverged keeps the cause of a failure, if it is a term that is not finite.
func (s *Solver) diverged(cause error) error {
	if fault, ok := errors.AsType[*equation.Fault](cause); ok {
		s.obstacle = fault
	}
	return errDiverged
}

// accept adopts a state's solution, and searches the data that it has brought into play.
func (s *Solver) accept(st *state) error {
	st.measure()
	s.adopt(st.system, st.u)
	err := st.examine(st.u, func(i int, scratch *scratch) bool {
		u, _ := st.of(st.u, i)
		return !st.elements[i].examined || !s.isFresh(st.elements[i].interior, st.elements[i].view(u), scratch)
	})
	if err != nil {
		return s.diverged(err)
	}
	s.noteHolds(st.system)
	st.noise *= max(s.bands.magnification, 1) // what the steps leave may carry u through a band
	return nil
}

// examine searches the data anew, about a field, on the elements that are due. They also take the
// boundary data of the system's instant, which no solve with their factors reads.
func (y *system) examine(f field, isDue func(i int, s *scratch) bool) error {
	errs := make([]error, len(y.elements))
	y.each(func(i int, e *element, s *scratch) {
		if !isDue(i, s) {
			return
		}
		u, _ := y.of(f, i)
		form, err := y.formAbout(i, u, true, s)
		if errs[i] = err; err != nil {
			return
		}
		e.findings = form.findings
		for j := range e.faces {
			if c, now := e.faces[j].boundary, form.faces[j].boundary; c != nil {
				if c.oscillations = now.oscillations; c.kind == equation.Dirichlet {
					c.data, c.ends = now.data, now.ends
				}
			}
		}
	})
	return cmp.Or(errs...)
}

// formAbout returns the form of element i about another function on its cell.
func (y *system) formAbout(i int, u []float64, examines bool, s *scratch) (*element, error) {
	e := y.elements[i]
	if y.IsLinear && !y.TermsUseT && !y.isNearby {
		return y.withNewConditions(e, examines, s)
	}
	var about matrix
	if !y.IsLinear {
		about = e.view(u)
	}
	in, err := y.newInterior(y.cells[i], [2]int{e.bases[0].modes, e.bases[1].modes}, about, examines, s)
	if err != nil {
		return nil, err
	}
	places := make([]facePlace, len(e.faces))
	for j := range places {
		places[j] = e.faces[j].facePlace
	}
	form, err := y.newForm(in, places, s)
	if err == nil && y.isNearby && !slices.EqualFunc(form.faces, e.faces, func(a, b face) bool { return a.isUnknown() == b.isUnknown() }) {
		err = ErrConditionsMove
	}
	return form, err
}

// withNewConditions returns the form of an element with the boundary conditions of the system's instant.
func (y *system) withNewConditions(e *element, examines bool, s *scratch) (form *element, err error) {
	in := *e.interior
	in.examined, form = examines, &element{interior: &in, faces: slices.Clone(e.faces)}
	for j := 0; j < len(e.faces) && err == nil; j++ {
		if f := &e.faces[j]; f.boundary != nil && y.PieceOn(e.cell.Patch, f.side, f.span.Mid()).UsesT() {
			err = y.setFace(&form.faces[j], &in, f.facePlace, s)
		}
	}
	return form, err
}

// defect returns the step from a field that the factors give for the nonlinear residual there.
func (y *system) newtonCorrection(f field) (field, error) {
	errs := make([]error, len(y.elements))
	step := y.solveFor(func(i int, onCell, onTraces []float64, s *scratch) {
		u, traces := y.of(f, i)
		form := y.elements[i]
		if !y.isFresh(form.interior, form.view(u), s) {
			form, errs[i] = y.formAbout(i, u, false, s)
		}
		if errs[i] == nil {
			form.residual(onCell, onTraces, u, traces, s)
		}
	})
	for _, e := range y.elements {
		y.work += formWork(e.size())
	}
	return step, cmp.Or(errs...)
}

// startField returns the function about which the elements were made.
func (y *system) startField() field {
	f := y.newField()
	for i, e := range y.elements {
		u, _ := y.of(f, i)
		copy(u, e.about.Data)
	}
	y.meanTraces(f)
	return f
}

// meanTraces sets the traces of a field, which are zero, to the means of their two sides.
func (y *system) meanTraces(f field) {
	y.each(func(i int, e *element, s *scratch) {
		u, traces := y.of(f, i)
		e.eachFace(u, s, func(face *face, edge []float64, from, to int) {
			share := 1.0
			if face.boundary == nil {
				share = 0.5
			}
			if to > from {
				kernel.Axpy(traces[from:to], share, face.jump(edge, nil, s))
			}
		})
	})
	y.eachTrace(f, y.sumTraces(f), func(own, shared []float64) { copy(own, shared) })
}

// plus returns the sum of a field and a multiple of another.
func (f field) plus(factor float64, other field) field {
	sum := f.clone()
	sum.AddScaled(factor, other)
	return sum
}

// norm returns the Euclidean norm of the cells' coefficients.
func (f field) norm() float64 { return math.Sqrt(kernel.Dot(f.cells, f.cells)) }

// largest returns a bound on the values of a field.
func (y *system) largest(f field) (largest float64) {
	for i := range y.elements {
		u, _ := y.of(f, i)
		largest = max(largest, norm1(u))
	}
	return largest
}
