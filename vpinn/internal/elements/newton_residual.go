package elements

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// newtonCorrection returns the step from a field that the factors give for the nonlinear residual there.
func (sys *system) newtonCorrection(f field) (field, error) {
	errs := make([]error, len(sys.elements))
	step := sys.solveFor(func(i int, onCell, onTraces []float64, s *scratch) {
		u, traces := sys.of(f, i)
		form := sys.elements[i]
		if !sys.isFresh(form.interior, form.view(u), s) {
			form, errs[i] = sys.formAbout(i, u, false, s)
		}
		if errs[i] == nil {
			form.residual(onCell, onTraces, u, traces, s)
		}
	})
	for _, e := range sys.elements {
		sys.work += formWork(e.size())
	}
	return step, cmp.Or(errs...)
}

// formAbout returns the form of element i for the system's equation and instant, about another function on its cell.
// It lasts as long as the scratch.
func (sys *system) formAbout(i int, u []float64, searches bool, s *scratch) (*element, error) {
	e := sys.elements[i]
	if sys.IsLinear && !sys.TermsUseT && !sys.isNearby {
		return sys.withNewConditions(e, searches, s)
	}
	var about matrix
	if !sys.IsLinear {
		about = e.view(u)
	}
	in, err := sys.newInterior(sys.cells[i], e.modes(), about, searches, s)
	if err != nil {
		return nil, err
	}
	places := make([]facePlace, len(e.faces))
	for j := range places {
		places[j] = e.faces[j].facePlace
	}
	form, err := sys.newForm(in, places, s)
	if err != nil {
		return nil, err
	}
	isAlike := func(a, b face) bool { return a.isUnknown() == b.isUnknown() }
	if sys.isNearby && !slices.EqualFunc(form.faces, e.faces, isAlike) {
		return nil, ErrConditionsMove
	}
	return form, nil
}

// withNewConditions returns the form of an element with the boundary conditions of the system's instant.
func (sys *system) withNewConditions(e *element, searches bool, s *scratch) (*element, error) {
	in := *e.interior
	in.searched = searches
	form := &element{interior: &in, faces: slices.Clone(e.faces)}
	for j := range e.faces {
		f := &e.faces[j]
		if f.boundary == nil || !sys.PieceOn(e.cell.Patch, f.side, f.span.Mid()).UsesT() {
			continue
		}
		if err := sys.setFace(&form.faces[j], &in, f.facePlace, s); err != nil {
			return nil, err
		}
	}
	return form, nil
}

// searchData searches the data anew, about a field, on the elements that are due. They also take the
// boundary data of the system's instant, which no solve with their factors reads.
func (sys *system) searchData(f field, isDue func(i int, s *scratch) bool) error {
	errs := make([]error, len(sys.elements))
	sys.each(func(i int, e *element, s *scratch) {
		if !isDue(i, s) {
			return
		}
		u := sys.cellOf(f, i)
		form, err := sys.formAbout(i, u, true, s)
		if err != nil {
			errs[i] = err
			return
		}
		e.dataSearch = form.dataSearch
		for j := range e.faces {
			if c, now := e.faces[j].boundary, form.faces[j].boundary; c != nil {
				c.oscillations = now.oscillations
				if c.kind == equation.Dirichlet {
					c.data, c.ends = now.data, now.ends
				}
			}
		}
	})
	return cmp.Or(errs...)
}

// isFresh reports whether an interior was made for this equation, about nearly this function.
func (p *problem) isFresh(in *interior, about matrix, s *scratch) bool {
	return !p.isNearby && (p.IsLinear || norm1(subtract(about, in.linearisedAt, s).Data) <= p.relineariseAbove)
}
