package equation

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// After returns the instant a few floats after t, in an interval of time, at which data that is switched at t has its limit.
func After(t float64, within mesh.Interval) float64 {
	if within == (mesh.Interval{}) {
		return t
	}
	return t + 4*within.Spacing()
}

// Before is After for the limit from the other side.
func Before(t float64, within mesh.Interval) float64 { return t - 4*within.Spacing() }

// NextInstant returns the first of the Instants after t, or the end of the time.
func (s *Statement) NextInstant(t float64) float64 {
	if i := sort.SearchFloat64s(s.Instants, math.Nextafter(t, math.Inf(1))); i < len(s.Instants) {
		return s.Instants[i]
	}
	return s.Time.Max
}

// StartRate returns the rate at which the terms of a SpaceTime, linearised at the initial data, can change u or its slope.
func (eq *Equation) StartRate() (rate float64) {
	const samples = 64
	nodes, t := mesh.Uniform(eq.Domain[0], samples), eq.Domain[1].Min
	for i := range nodes.Cells() {
		cell := nodes.Cell(i)
		strain := (eq.Flow(mesh.Point{cell.Max, t})[0] - eq.Flow(mesh.Point{cell.Min, t})[0]) / cell.Len()
		if r := math.Abs(strain) + math.Abs(eq.C.At(cell.Mid(), t)); r > rate {
			rate = r
		}
	}
	return rate
}

// At returns the equation of another instant, on the same pieces of the boundary.
func (eq *Equation) At(t float64) *Equation {
	out := *eq
	out.T = t
	return out.About(out.Background)
}

// SpaceTime returns the equation with one axis on a window of its time, as a steady one in the
// plane of x and Stretch·t. The stretch is the power of two that makes that about square, so it costs no digit.
// u = initial at the window's start, and that has its features at the marks, which are sorted.
func (eq *Equation) SpaceTime(window mesh.Interval, initial Func, marks []float64) (*Equation, error) {
	return eq.Given.spaceTime(window, initial, marks)
}

func (s Statement) spaceTime(window mesh.Interval, initial Func, marks []float64) (*Equation, error) {
	stretch := math.Exp2(math.Round(math.Log2(s.Domain[0].Len() / window.Len())))
	first, last := After(window.Min, s.Time), Before(window.Max, s.Time) // data that is switched at an end keeps its value inside
	inTime := func(at law.State) law.State {
		return law.State{X: at.X, T: min(max(at.Y/stretch, first), last), U: at.U, NX: at.NX}
	}
	// The derivatives that the solver uses are at most two deep.
	var term func(t law.Term, depth int) law.Term
	term = func(t law.Term, depth int) law.Term {
		if t.IsZero() {
			return t
		}
		value, out := t.Value, law.Term{DT: &law.Term{}}
		out.Value = func(at law.State) float64 { return value(inTime(at)) }
		if t.Values != nil {
			out.Values = mapped(t.Values, inTime)
		}
		if t.HasPole != nil {
			out.HasPole = func(from law.State, to float64) bool { return t.HasPole(inTime(from), to) }
		}
		if t.DX != nil && depth > 0 {
			out.DX = new(term(*t.DX, depth-1))
		}
		if t.DU != nil && (depth > 0 || t.DU.IsZero()) {
			out.DU = new(term(*t.DU, depth-1))
		}
		return out
	}
	terms := func(list []law.Term) (out []law.Term) {
		for _, t := range list {
			out = append(out, term(t, 2))
		}
		return out
	}
	ofX := func(f Func) Func {
		if f == nil {
			return nil
		}
		return func(x, _ float64) float64 { return f(x, 0) }
	}
	plane := Statement{
		Domain: mesh.Box{s.Domain[0], {Min: stretch * window.Min, Max: stretch * window.Max}}, Eps: s.Eps, Symmetry: s.Symmetry, stretch: stretch,
		B: [2]Func{ofX(s.B[0]), func(_, _ float64) float64 { return stretch }}, C: ofX(s.C), F: ofX(s.F), Guess: ofX(initial),
		Terms: law.Terms{K: terms(s.Terms.K), B: terms(s.Terms.B), Flux: terms(s.Terms.Flux), C: term(s.Terms.C, 2), F: term(s.Terms.F, 2)},
	}
	for _, b := range s.Boundaries {
		b.Conditions = slices.Clone(b.Conditions)
		for i, c := range b.Conditions {
			b.Conditions[i] = Condition{Kind: c.Kind, Alpha: ofX(c.Alpha), Value: ofX(c.Value), AlphaTerm: term(c.AlphaTerm, 2), ValueTerm: term(c.ValueTerm, 2)}
			if c.Where != nil {
				b.Conditions[i].Where = func(at law.State) bool { return c.Where(inTime(at)) }
			}
		}
		plane.Boundaries = append(plane.Boundaries, b)
	}
	plane.Boundaries = append(plane.Boundaries, Boundary{"initial", "the start", []Condition{{Value: ofX(initial)}}}, Boundary{Key: "domain", Name: "the end"})
	for _, outline := range s.Outlines {
		plane.Outlines = append(plane.Outlines, func(x, y float64) float64 { return outline(x, y/stretch) })
	}
	plane.Probes = func(r mesh.Region, _ float64, u func(mesh.Point) float64, visit func(s0, s1 float64)) {
		if s.Probes == nil {
			(&Equation{Domain: plane.Domain, Outlines: plane.Outlines}).BlindProbes(r, 0, nil, visit)
		} else {
			probeInTime(s.Probes, r, stretch, u, visit)
		}
		visitMarks(r, marks, visit)
	}
	eq, err := New(plane, mesh.BoxAtlas(plane.Domain))
	if err == nil {
		eq.Given = &s
	}
	return eq, err
}

// mapped returns the Values of a term whose states are changed on their way to it.
func mapped(values func([]float64, []law.State), change func(law.State) law.State) func([]float64, []law.State) {
	rooms := sync.Pool{New: func() any { return new([]law.State) }}
	return func(dst []float64, states []law.State) {
		room := rooms.Get().(*[]law.State)
		*room = slices.Grow((*room)[:0], len(states))[:len(states)]
		for i, s := range states {
			(*room)[i] = change(s)
		}
		values(dst, *room)
		rooms.Put(room)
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

// visitMarks visits the marks that lie in a region of the start.
func visitMarks(r mesh.Region, marks []float64, visit func(s0, s1 float64)) {
	if !r.OnBoundary || len(marks) == 0 {
		return
	}
	from, normal := r.At(r.Lo)
	to, _ := r.At(r.Hi)
	if normal[1] > -0.5 {
		return
	}
	for _, x := range marks {
		if share := (x - from[0]) / (to[0] - from[0]); 0 < share && share < 1 {
			at := r.Lo.Plus(r.Hi.Minus(r.Lo).Times(share))
			visit(at[0], at[1])
		}
	}
}

// Projection returns the equation u = Initial, on the same patches.
func (eq *Equation) Projection() (*Equation, error) {
	s := Statement{
		Domain: eq.Domain, Shape: eq.Shape, C: func(_, _ float64) float64 { return 1 }, F: eq.Given.Initial,
		Boundaries: make([]Boundary, len(eq.Boundaries)), Outlines: eq.Outlines,
		Probes: func(r mesh.Region, _ float64, _ func(mesh.Point) float64, visit func(s0, s1 float64)) {
			eq.Probes(r, eq.T, nil, visit)
		},
	}
	return New(s, eq.Atlas)
}

// ForeseenRange returns a low guess at the range of u over the whole time, from samples of the data.
func (eq *Equation) ForeseenRange() (r mesh.Interval) {
	const share = 0.1 // of what the sources could raise u by
	time, length, rise := eq.Given.Time, eq.ShortestSide(), 0.0
	r = mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	include := func(v float64) {
		if num.Finite(v) {
			r = mesh.Interval{Min: min(r.Min, v), Max: max(r.Max, v)}
		}
	}
	samples := SamplePoints(eq.Atlas)
	for _, x := range samples {
		include(eq.Given.Initial(x[0], x[1]*float64(len(eq.Given.Domain)-1)))
	}
	for _, at := range []float64{-0.93, -0.61, -0.17, 0.23, 0.57, 0.97} {
		now := eq.At(time.At(at))
		for _, piece := range slices.Concat(eq.Sides...) {
			if piece.T = now.T; piece.IsFixed() {
				include(piece.Terms[Source].At(piece.State(piece.Span.At(at), 0)))
			}
		}
		sum := 0.0
		for _, x := range samples {
			rate := 1/time.Len() + math.Abs(now.C.At(x[0], x[1])) + (math.Abs(now.Flow(x)[0])+10*now.AxisDiffusion(0, x[0], x[1])/length)/length
			sum += math.Abs(now.F.At(x[0], x[1])-now.C.At(x[0], x[1])*r.Mid()) / rate
		}
		if num.Finite(sum) {
			rise = max(rise, share*sum/float64(len(samples)))
		}
	}
	r.Max = max(r.Max, r.Min+rise)
	return r
}
