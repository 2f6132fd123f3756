package problemfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/spline"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// setThinFeatures tells the solver where the formulas may hide something from its samples: it sets p.Outlines
// and p.Probes and, with time, what setTimeFeatures does. exact counts only if it stands for data that is left out.
func (b *builder) setThinFeatures(p *vpinn.Problem) {
	inside := b.formulas(slices.Concat(b.b, []*source{b.c, cmp.Or(b.f, b.exact)}, b.k, b.flux))
	onSides := b.formulas(b.boundarySources(p))
	atStart := b.startFormulas(p)
	isSpaceTime := b.isUnsteady() && b.dim() == 1 // the solver then works in the plane of x and t
	outlines := formula.Outlines
	if isSpaceTime {
		outlines = formula.SpaceTimeOutlines
	}
	for _, outline := range outlines(slices.Concat(inside, onSides, atStart)...) {
		p.Outlines = append(p.Outlines, outline)
	}
	inside = append(inside, b.derived...)
	if b.isUnsteady() {
		b.setTimeFeatures(p, inside, onSides)
		p.Identity = fmt.Sprintf("%x %x", formula.Digest(slices.Concat(inside, onSides, atStart)...), sha256.Sum256(b.checksums))
	}
	const startWithin = 1e-6 // of the whole time; the solver takes its first instant a few floats after the start
	started := p.Time.Min + startWithin*p.Time.Len()
	probeInside, probeSide, probeStart := probes(inside, isSpaceTime), probes(onSides, isSpaceTime), probes(atStart, isSpaceTime)
	p.Probes = func(r mesh.Region, t float64, u func(mesh.Point) float64, visit func(s0, s1 float64)) {
		switch {
		case isSpaceTime && r.OnBoundary && isInitialSide(r):
			probeStart(r, t, nil, visit)
		case r.OnBoundary:
			probeSide(r, t, u, visit)
		default:
			probeInside(r, t, u, visit)
			if !isSpaceTime && t < started {
				probeStart(r, t, nil, visit)
			}
		}
	}
}

// startFormulas returns the formula of u at the start, if there is one.
func (b *builder) startFormulas(p *vpinn.Problem) []formula.Expr {
	switch {
	case b.isUnsteady() && b.initial != nil:
		return []formula.Expr{b.parsed[b.initial]}
	case b.isUnsteady() && b.exact != nil:
		return []formula.Expr{b.parsed[b.exact].AtTime(p.Time.Min)}
	}
	return nil
}

// setTimeFeatures sets p.Instants, p.JumpsInU and p.Sweep, which say where the formulas are abrupt in t and in u.
func (b *builder) setTimeFeatures(p *vpinn.Problem, inside, onSides []formula.Expr) {
	whole, sides := transitBoxes(p)
	instants, errInside := formula.Instants(p.Time.Min, p.Time.Max, whole, inside...)
	more, errOnSides := formula.Instants(p.Time.Min, p.Time.Max, sides, onSides...)
	b.check(b.time[0], cmp.Or(errInside, errOnSides))
	p.Instants = slices.Compact(slices.Sorted(slices.Values(append(instants, more...))))
	p.JumpsInU = slices.ContainsFunc(slices.Concat(inside, onSides), formula.Expr.JumpsInU)
	p.Sweep = sweep(inside, onSides)
}

// transitBoxes returns the boxes through which a moving feature of the terms, and one of the
// conditions, may pass. With one axis there are none, since the probes then search the time as well.
func transitBoxes(p *vpinn.Problem) (whole, sides []formula.Box) {
	box := bounds(p)
	if len(box) == 1 {
		return nil, nil
	}
	whole = []formula.Box{{{box[0].Min, box[1].Min}, {box[0].Max, box[1].Max}}}
	if p.Shape != nil {
		return whole, whole
	}
	for _, side := range box.Sides() {
		edge := whole[0]
		edge[0][side.Axis()], edge[1][side.Axis()] = box.Wall(side), box.Wall(side)
		sides = append(sides, edge)
	}
	return whole, sides
}

// sweep returns the [vpinn.Problem.Sweep] of those formulas that can change within a step, or nil if none can.
func sweep(inside, onSides []formula.Expr) func(func(mesh.Point) law.State, bool, func(s0, s1 float64)) {
	isSteady := func(e formula.Expr) bool { return !e.Uses(formula.Time) && e.IsAffine() }
	inside, onSides = slices.DeleteFunc(slices.Clone(inside), isSteady), slices.DeleteFunc(slices.Clone(onSides), isSteady)
	if len(inside)+len(onSides) == 0 {
		return nil
	}
	searchInside, searchSide := formula.Probes(inside...), formula.Probes(onSides...)
	return func(at func(mesh.Point) law.State, onBoundary bool, visit func(s0, s1 float64)) {
		chart := formula.Chart{
			IsMapped: true,
			U:        func(s [2]float64) float64 { return at(s).U },
			At:       func(s [2]float64) formula.Arguments { return arguments(at(s)) },
		}
		search := searchInside
		if onBoundary {
			search = searchSide
		}
		search(chart, [2]float64{}, [2]float64{1, 1}, visit)
	}
}

// isInitialSide reports whether a piece of the boundary of the plane of x and t is part of its start.
func isInitialSide(r mesh.Region) bool {
	_, normal := r.At(r.Lo)
	return normal[1] < -0.5 // it is −1 there, and 0 or 1 elsewhere
}

// boundarySources returns those of the conditions that apply somewhere.
func (b *builder) boundarySources(p *vpinn.Problem) (sources []*source) {
	tookElsewhere := false
	names := b.names
	if p.Shape != nil {
		names = p.Shape.Names
	}
	for _, name := range names {
		conditions := b.boundaries[name]
		if conditions == nil && tookElsewhere {
			continue
		}
		if conditions == nil {
			conditions = b.elsewhere
			tookElsewhere = true
		}
		if conditions == nil {
			sources = append(sources, b.exact)
		}
		for _, c := range conditions {
			sources = append(sources, c.where, c.alpha, c.value)
		}
	}
	return sources
}

// formulas parses those of the sources that are given.
func (b *builder) formulas(sources []*source) (formulas []formula.Expr) {
	for _, s := range sources {
		if e, ok := b.parse(s, anyInput); ok {
			formulas = append(formulas, e)
		}
	}
	return formulas
}

type probeFunc = func(r mesh.Region, t float64, u func(mesh.Point) float64, visit func(s0, s1 float64))

// probes returns the [vpinn.Problem.Probes] of some formulas and the tables in them, in space or in the plane of x and t.
func probes(formulas []formula.Expr, isSpaceTime bool) probeFunc {
	search := formula.Probes(formulas...)
	tables := formula.Tables(formulas...)
	return func(r mesh.Region, t float64, u func(mesh.Point) float64, visit func(s0, s1 float64)) {
		chart := formula.Chart{IsSpaceTime: isSpaceTime, IsMapped: r.IsMapped(), At: func(s [2]float64) formula.Arguments {
			x, normal := r.At(s)
			if isSpaceTime {
				return formula.Arguments{formula.X: x[0], formula.T: x[1], formula.NX: normal[0]}
			}
			return formula.Arguments{formula.X: x[0], formula.Y: x[1], formula.T: t, formula.NX: normal[0], formula.NY: normal[1]}
		}}
		if u != nil {
			chart.U = func(s [2]float64) float64 { return u(s) }
		}
		search(chart, r.Lo, r.Hi, visit)
		for _, table := range tables {
			visitPeaks(r, table.Peaks(), visit)
		}
	}
}

// maxVisits bounds the peaks of one table that a region is offered. The rest are met in its parts.
const maxVisits = 64

// visitPeaks visits the roughest peaks that reach into a region, each at the region's point nearest to it.
func visitPeaks(r mesh.Region, peaks []spline.Peak, visit func(s0, s1 float64)) {
	if len(peaks) == 0 {
		return
	}
	lo, hi := extent(r)
	centre, _ := r.At(r.Lo.Plus(r.Hi).Times(0.5))
	visits := 0
	for _, peak := range peaks {
		reaches := func(lo, hi mesh.Point) bool {
			return lo[0]-peak.Width[0] < peak.At[0] && peak.At[0] < hi[0]+peak.Width[0] &&
				lo[1]-peak.Width[1] < peak.At[1] && peak.At[1] < hi[1]+peak.Width[1]
		}
		if !reaches(lo, hi) {
			continue
		}
		target := mesh.Point(peak.At)
		for k, width := range peak.Width {
			if math.IsInf(width, 1) { // the peak is a line
				target[k] = centre[k]
			}
		}
		s := r.Patch.Map.Inverse(target)
		for k := range s {
			s[k] = min(max(s[k], r.Lo[k]), r.Hi[k])
		}
		if x, _ := r.At(s); !reaches(x, x) {
			continue
		}
		visit(s[0], s[1])
		visits++
		if visits == maxVisits {
			return
		}
	}
}

// extent returns the corners of a box that holds a region.
func extent(r mesh.Region) (lo, hi mesh.Point) {
	// Between two of its samples, a quarter of a circle bulges by 2% of its radius.
	const steps, bulge = 4, 0.1
	if !r.IsMapped() {
		return r.Lo, r.Hi
	}
	lo, _ = r.At(r.Lo)
	hi = lo
	size := r.Hi.Minus(r.Lo)
	for i := range steps + 1 {
		for j := range steps + 1 {
			x, _ := r.At(r.Lo.Plus(mesh.Point{size[0] * float64(i) / steps, size[1] * float64(j) / steps}))
			lo, hi = mesh.Point{min(lo[0], x[0]), min(lo[1], x[1])}, mesh.Point{max(hi[0], x[0]), max(hi[1], x[1])}
		}
	}
	margin := mesh.Point{1, 1}.Times(bulge * hi.Distance(lo))
	return lo.Minus(margin), hi.Plus(margin)
}
