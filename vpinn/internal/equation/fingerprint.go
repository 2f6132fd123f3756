package equation

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Fingerprint hashes the data of an unsteady equation up to a time and for a range of u, at some points and wherever
// the search finds it to stand out. A solution that has come so far can go on if that is the same.
// Saved models hold it, so its points and its format must not change.
func (eq *Equation) Fingerprint(until float64, values mesh.Interval) (string, error) {
	window, sum := mesh.Interval{Min: eq.Given.Time.Min, Max: until}, sha256.New()
	fmt.Fprintln(sum, window, eq.Given.Domain, eq.Symmetry, eq.Given.Eps, eq.Given.Identity)
	if eq.Given.Identity != "" {
		for _, piece := range slices.Concat(eq.Sides...) {
			fmt.Fprintln(sum, piece.Kind, piece.Condition)
		}
		return fmt.Sprintf("%x", sum.Sum(nil)), nil
	}
	fmt.Fprintln(sum, eq.Given.Instants[:sort.SearchFloat64s(eq.Given.Instants, until)])
	record := func(s law.State, terms ...law.Term) {
		for _, u := range []float64{values.Min, values.At(-0.37), values.At(0.29), values.Max} {
			s.U = u
			for _, term := range terms {
				fmt.Fprintf(sum, "%x", term.At(s))
			}
		}
	}
	instants, err := eq.Over(window)
	for _, now := range instants {
		points := SamplePoints(now.Atlas)
		for _, patch := range now.Atlas.Patches[:min(len(now.Atlas.Patches), len(points))] {
			box := patch.Box
			r := mesh.Region{Patch: patch, Lo: mesh.Point{box[0].Min, box[1].Min}, Hi: mesh.Point{box[0].Max, box[1].Max}}
			now.Probes(r, now.T, nil, func(s0, s1 float64) {
				x, _ := r.At(mesh.Point{s0, s1})
				points = append(points, x)
			})
		}
		for _, x := range points {
			record(now.State(x[0], x[1]), now.Terms[:]...)
			fmt.Fprintf(sum, "%x", eq.initialAt(x))
		}
		for _, piece := range slices.Concat(now.Sides...) {
			fmt.Fprintln(sum, piece.Kind, piece.Span)
			for _, along := range []float64{-0.93, -0.41, 0.11, 0.57, 0.97} {
				record(piece.State(piece.Span.At(along), 0), piece.Terms[:]...)
			}
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// Over returns equations that together show the data of a window from the start: its SpaceTime, or
// those of a few times and of each that follows a switch.
func (eq *Equation) Over(window mesh.Interval) (all []*Equation, err error) {
	const mostInstants = 64
	if !eq.IsStepped() {
		plane, err := eq.SpaceTime(window, eq.Given.Initial, nil)
		if err != nil {
			return nil, err
		}
		return []*Equation{plane}, nil
	}
	times := []float64{window.Min, window.At(-0.37), window.At(0.29), window.At(0.93)}
	for _, t := range append(times, eq.Given.Instants[:min(len(eq.Given.Instants), mostInstants)]...) {
		if t < window.Max && (eq.UsesT || all == nil || eq.HasChoices()) {
			now, err := eq.At(After(t, window)).On(eq.Atlas)
			if err != nil {
				return nil, err
			}
			all = append(all, now)
		}
	}
	return all, nil
}

// HasChoices reports whether some condition has a where.
func (eq *Equation) HasChoices() bool {
	return slices.ContainsFunc(eq.Boundaries, func(b Boundary) bool {
		return slices.ContainsFunc(b.Conditions, func(c Condition) bool { return c.Where != nil })
	})
}
