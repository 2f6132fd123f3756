package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/fronts"
)

// The fronts of a nonlinear equation follow from no data, so they are read off its solution.

// followFronts makes the patches anew along the solution's fronts, if the cells have begun to
// crowd along one of them, and reports whether it did. It looks each time that the mesh has grown.
func (s *Solver) followFronts(st *state) bool {
	const (
		growth  = 1.3 // of the mesh between two searches
		crowded = 14  // cells in a row along a front; twice as many after each division
	)
	if s.IsLinear || !s.canDivide() || len(st.elements) < max(fewCells, s.align.frontsDue) {
		return false
	}
	s.align.frontsDue = int(growth * float64(len(st.elements)))
	found, field := s.findFronts(st)
	isCrowded := func(f fronts.Front) bool { return s.cellsAlong(f) >= crowded<<s.align.frontDivisions }
	if !slices.ContainsFunc(found, isCrowded) {
		return false
	}
	var guides []Guide
	for _, f := range found {
		guides = append(guides, Guide{Curves: field.Guide(f), Kind: Front, Width: f.Width()})
	}
	known := s.align.guides
	s.align.frontDivisions++
	s.align.guides = slices.DeleteFunc(slices.Clone(known), func(g Guide) bool { return g.Kind == Front })
	if !s.divide(guides, st.singularities) {
		s.align.guides = known
		return false
	}
	s.align.frontsDue = 0
	s.startMesh(nil)
	return true
}

// cellsAlong returns the length of a front in cells. It leaves out a tenth at each end, where
// they may be graded for other reasons.
func (s *Solver) cellsAlong(f fronts.Front) int {
	count := 0.0
	for i := len(f.Stations) / 10; i < len(f.Stations)*9/10; i++ {
		leaf, at := s.mesh.Find(f.Stations[i].At)
		_, d := s.mesh.Cell(leaf).AtParameters(at)
		step, g := f.Stations[i+1].At.Minus(f.Stations[i].At), d.Gradients()
		count += max(math.Abs(step.Dot(g[0])), math.Abs(step.Dot(g[1]))) / 2
	}
	return int(count)
}

// findFronts traces the high and slender fronts through the steepest cells.
func (s *Solver) findFronts(st *state) (found []fronts.Front, field fronts.Field) {
	const (
		mostSeeds, mostFronts = 24, 8    // each seed costs a trace, and each front patches
		thickest              = 1.0 / 40 // of the domain's diameter
		lowest                = 0.05     // of the scale of u
	)
	field = fronts.Field{
		At:       func(x mesh.Point) float64 { return s.Background(x[0], x[1]) },
		Contains: s.Atlas.Contains, Size: s.Domain.Diameter(), Thickest: thickest * s.Domain.Diameter(),
	}
	seeds := make([]fronts.Station, len(st.elements))
	st.each(func(i int, e *element, scratch *scratch) {
		u := st.cellOf(st.u, i)
		seeds[i] = e.steepestPoint(u, scratch)
	})
	seeds = slices.DeleteFunc(seeds, func(seed fronts.Station) bool {
		return !(seed.Height > lowest*st.scale && seed.Width < field.Thickest)
	})
	slices.SortStableFunc(seeds, func(a, b fronts.Station) int { return cmp.Compare(b.Height, a.Height) })
	for tried := 0; len(seeds) > 0 && tried < mostSeeds && len(found) < mostFronts; tried++ {
		front := field.Trace(seeds[0])
		seeds = slices.DeleteFunc(seeds[1:], front.IsNear)
		isSlender := len(front.Stations) > 0 && front.Length() > slenderOnPatches*front.Width()
		if isSlender && !slices.ContainsFunc(found, front.RunsAlong) {
			found = append(found, front)
		}
	}
	return found, field
}

// steepestPoint returns the Gauss point of a cell at which u is steepest, as the seed of a front.
func (e *element) steepestPoint(u []float64, s *scratch) (seed fronts.Station) {
	first, second := e.bases[0], e.bases[1]
	slopes := [2]matrix{s.sandwich(first.at[1], e.view(u), second.at[0]), s.sandwich(first.at[0], e.view(u), second.at[1])}
	_, d := e.cell.At(mesh.Point{})
	g := d.Gradients()
	steepest := 0.0
	seed.Height = rangeOf(s.sandwich(first.at[0], e.view(u), second.at[0]).Data).Len()
	for p := range slopes[0].Data {
		gradient := g[0].Times(slopes[0].Data[p]).Plus(g[1].Times(slopes[1].Data[p]))
		if gradient.Norm() > steepest {
			steepest = gradient.Norm()
			seed.At, _ = e.cell.At(mesh.Point{first.Nodes[p/len(second.Nodes)], second.Nodes[p%len(second.Nodes)]})
			seed.Normal, seed.Width = gradient.Times(1/steepest), seed.Height/steepest/2
		}
	}
	return seed
}
