package equation

import (
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// SpaceTime returns the equation with one axis on a window of its time, as a steady one in the plane of x and Stretch·t.
// That factor is the power of two that makes the plane about square, so it costs no digit. u = initial at the
// window's start. features lists, in order, the x at which that may be steep, for the Probes to visit.
func (eq *Equation) SpaceTime(window mesh.Interval, initial Func, features []float64) (*Equation, error) {
	return eq.Given.spaceTime(window, initial, features)
}

func (s Statement) spaceTime(window mesh.Interval, initial Func, features []float64) (*Equation, error) {
	stretch := math.Exp2(math.Round(math.Log2(s.Domain[0].Len() / window.Len())))
	axis := timeAxis{stretch: stretch, first: After(window.Min, s.Time), last: Before(window.Max, s.Time)}
	plane := Statement{
		Domain:   mesh.Box{s.Domain[0], {Min: stretch * window.Min, Max: stretch * window.Max}},
		Eps:      s.Eps,
		B:        [2]Func{ofX(s.B[0]), func(_, _ float64) float64 { return stretch }}, // ∂u/∂t
		C:        ofX(s.C),
		F:        ofX(s.F),
		Terms:    axis.terms(s.Terms),
		Symmetry: s.Symmetry,
		Guess:    ofX(initial),
		stretch:  stretch,
	}
	for _, b := range s.Boundaries {
		plane.Boundaries = append(plane.Boundaries, axis.boundary(b))
	}
	plane.Boundaries = append(plane.Boundaries,
		Boundary{Key: "initial", Name: "the start", Conditions: []Condition{{Value: ofX(initial)}}},
		Boundary{Key: "domain", Name: "the end"})
	for _, outline := range s.Outlines {
		plane.Outlines = append(plane.Outlines, func(x, y float64) float64 { return outline(x, y/stretch) })
	}
	plane.Probes = func(r mesh.Region, _ float64, u func(mesh.Point) float64, visit func(s0, s1 float64)) {
		if s.Probes == nil {
			(&Equation{Domain: plane.Domain, Outlines: plane.Outlines}).blindProbes(r, 0, nil, visit)
		} else {
			probeInTime(s.Probes, r, stretch, u, visit)
		}
		visitStart(r, features, visit)
	}
	eq, err := New(plane, mesh.BoxAtlas(plane.Domain))
	if err != nil {
		return eq, err
	}
	eq.Given = &s
	return eq, nil
}

// timeAxis turns functions of x and t into those of x and y = stretch·t.
type timeAxis struct {
	stretch float64
	// t stays between these, so that data that is switched at an end of the window keeps its value inside.
	first, last float64
}

// state returns that of x and t for one of the plane.
func (a timeAxis) state(at law.State) law.State {
	return law.State{X: at.X, T: min(max(at.Y/a.stretch, a.first), a.last), U: at.U, NX: at.NX}
}

// term returns a term in the plane, with its derivatives to the second order, which is the most that the solver uses.
func (a timeAxis) term(t law.Term) law.Term { return a.termToOrder(t, 2) }

func (a timeAxis) termToOrder(t law.Term, order int) law.Term {
	if t.IsZero() {
		return t
	}
	value := t.Value
	out := law.Term{Value: func(at law.State) float64 { return value(a.state(at)) }, DT: &law.Term{}}
	if t.Values != nil {
		out.Values = mapped(t.Values, a.state)
	}
	if t.HasPole != nil {
		out.HasPole = func(from law.State, to float64) bool { return t.HasPole(a.state(from), to) }
	}
	if t.DX != nil && order > 0 {
		out.DX = new(a.termToOrder(*t.DX, order-1))
	}
	if t.DU != nil && (order > 0 || t.DU.IsZero()) {
		out.DU = new(a.termToOrder(*t.DU, order-1))
	}
	return out
}

func (a timeAxis) terms(all law.Terms) law.Terms {
	each := func(list []law.Term) (out []law.Term) {
		for _, t := range list {
			out = append(out, a.term(t))
		}
		return out
	}
	return law.Terms{K: each(all.K), B: each(all.B), Flux: each(all.Flux), C: a.term(all.C), F: a.term(all.F)}
}

func (a timeAxis) boundary(b Boundary) Boundary {
	out := Boundary{Key: b.Key, Name: b.Name}
	for _, c := range b.Conditions {
		c.Alpha, c.Value = ofX(c.Alpha), ofX(c.Value)
		c.AlphaTerm, c.ValueTerm = a.term(c.AlphaTerm), a.term(c.ValueTerm)
		if where := c.Where; where != nil {
			c.Where = func(at law.State) bool { return where(a.state(at)) }
		}
		out.Conditions = append(out.Conditions, c)
	}
	return out
}

// ofX returns a function of one dimension as one of the plane.
func ofX(f Func) Func {
	if f == nil {
		return nil
	}
	return func(x, _ float64) float64 { return f(x, 0) }
}

// facesPast reports whether a normal on the boundary of a SpaceTime is that of its start.
func facesPast(normal mesh.Point) bool { return normal[1] <= -0.5 }

// mapped returns the Values of a term whose states are changed on their way to it.
func mapped(values func([]float64, []law.State), change func(law.State) law.State) func([]float64, []law.State) {
	buffers := sync.Pool{New: func() any { return new([]law.State) }}
	return func(dst []float64, states []law.State) {
		buffer := buffers.Get().(*[]law.State)
		*buffer = slices.Grow((*buffer)[:0], len(states))[:len(states)]
		for i, s := range states {
			(*buffer)[i] = change(s)
		}
		values(dst, *buffer)
		buffers.Put(buffer)
	}
}

// probeInTime searches a region of the stretched plane as one of x and t.
func probeInTime(probes Probes, r mesh.Region, stretch float64, u func(mesh.Point) float64, visit func(s0, s1 float64)) {
	var by float64
	r.Patch, by = r.Patch.Stretched(1 / stretch)
	r.Lo[1], r.Hi[1] = by*r.Lo[1], by*r.Hi[1]
	if own := u; u != nil {
		u = func(s mesh.Point) float64 { return own(mesh.Point{s[0], s[1] / by}) }
	}
	probes(r, 0, u, func(s0, s1 float64) { visit(s0, s1/by) })
}

// visitStart visits those of some values of x that lie in a region of the start.
func visitStart(r mesh.Region, features []float64, visit func(s0, s1 float64)) {
	if !r.OnBoundary || len(features) == 0 {
		return
	}
	from, normal := r.At(r.Lo)
	to, _ := r.At(r.Hi)
	if !facesPast(normal) {
		return
	}
	for _, x := range features {
		if share := (x - from[0]) / (to[0] - from[0]); 0 < share && share < 1 {
			at := r.Lo.Plus(r.Hi.Minus(r.Lo).Times(share))
			visit(at[0], at[1])
		}
	}
}
