package equation

import (
	"math"
	"slices"
	"sort"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// UnevenSamples are a few points of [−1, 1] at which periodic data does not look constant.
var UnevenSamples = [...]float64{-0.93, -0.61, -0.17, 0.23, 0.57, 0.97}

// instantFloats is the number of floats by which the rounding of a formula may move a switch in time.
const instantFloats = 4

// After returns the instant a few floats after t, in an interval of time, at which data that is switched at t has its limit.
func After(t float64, within mesh.Interval) float64 {
	if within == (mesh.Interval{}) {
		return t
	}
	return t + instantFloats*within.Spacing()
}

// Before is After for the limit from the other side.
func Before(t float64, within mesh.Interval) float64 { return t - instantFloats*within.Spacing() }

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

// initialAt returns the initial data at a point of the atlas. In a SpaceTime, only x counts.
func (eq *Equation) initialAt(x mesh.Point) float64 {
	if len(eq.Given.Domain) == 1 {
		x[1] = 0
	}
	return eq.Given.Initial(x[0], x[1])
}

// ForeseenRange returns a low guess at the range of u over the whole time, from samples of the data.
func (eq *Equation) ForeseenRange() mesh.Interval {
	const (
		share            = 0.1 // of what the sources could raise u by
		lowestEigenvalue = 10  // of −Δ on a unit interval, about π²
	)
	duration, length, rise := eq.Given.Time.Len(), eq.ShortestSide(), 0.0
	r := mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	samples := SamplePoints(eq.Atlas)
	for _, x := range samples {
		r = including(r, eq.initialAt(x))
	}
	for _, at := range UnevenSamples {
		now := eq.At(eq.Given.Time.At(at))
		for _, piece := range slices.Concat(eq.Sides...) {
			if piece.IsFixed() {
				piece.T = now.T
				r = including(r, piece.Terms[Source].At(piece.State(piece.Span.At(at), 0)))
			}
		}
		sum := 0.0
		for _, x := range samples { // a source raises u by its size over the rate at which the other terms take that away
			c := now.C.At(x[0], x[1])
			transport := (math.Abs(now.Flow(x)[0]) + lowestEigenvalue*now.AxisDiffusion(0, x[0], x[1])/length) / length
			sum += math.Abs(now.F.At(x[0], x[1])-c*r.Mid()) / (1/duration + math.Abs(c) + transport)
		}
		if num.Finite(sum) {
			rise = max(rise, share*sum/float64(len(samples)))
		}
	}
	r.Max = max(r.Max, r.Min+rise)
	return r
}

// including widens a range to hold a value, if that is finite.
func including(r mesh.Interval, v float64) mesh.Interval {
	if !num.Finite(v) {
		return r
	}
	return mesh.Interval{Min: min(r.Min, v), Max: max(r.Max, v)}
}
