// Package patches divides a plane shape into a few curved quadrilaterals that follow guides.
//
// A thin layer costs few cells only along the side of a patch. So the patches follow the boundary, and each guide:
// a curve inside the domain on which the caller expects a layer. [Divide] takes these steps:
//
//  1. graph.go and guides.go cut the boundary and the guides at their crossings, into a graph of arcs.
//  2. The arcs' chords become sides of a constrained Delaunay triangulation.
//  3. pair.go joins triangles into quadrilaterals. These and the triangles that are left are the faces.
//  4. face.go measures the map of each face. If some are poor, refine.go adds vertices, and it goes back to step 2.
//  5. quads.go cuts each triangle into three quadrilaterals, and runs those cuts on through the others.
//
// A gentle curve, in these files, turns by a right angle at most, and so is a graph over its chord.
package patches

import (
	"fmt"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Divide returns patches of a shape that has no Atlas. Every end of an Edge is a vertex, and
// so is the point of the boundary nearest to each mark. Sides of patches follow the guides
// where they are inside the domain. A guide that cannot be followed is left out, in whole or
// in part: guides are in order of importance. Divide is deterministic, and fails only if the
// shape itself cannot be divided.
func Divide(shape *mesh.Shape, marks []mesh.Point, guides []mesh.Guide) (*mesh.Atlas, error) {
	set := guideSet{guides: slices.Clone(guides), trimmed: make([]bool, len(guides))}
	for attempt := 0; ; attempt++ {
		g, err := newGraph(shape, marks)
		if err != nil {
			return nil, err
		}
		for i, guide := range set.guides {
			g.addGuide(guide, i, set.trimmed[i])
		}
		atlas, failedAt, err := g.atlas(shape.Names)
		if err == nil || len(set.guides) == 0 {
			return atlas, err
		}
		set.reduce(g.guideToReduce(failedAt, set.trimmed), attempt)
	}
}

// guideSet is the guides that Divide still tries to follow.
type guideSet struct {
	guides  []mesh.Guide
	trimmed []bool // by guide: its pieces that graze another arc are left out
}

// reduce gives up as little as it can after a failed attempt. The guide at the place of the failure is first trimmed,
// and then dropped. If there is none there, the less important half of all guides is dropped.
func (s *guideSet) reduce(guide, attempt int) {
	const mostSingly = 24 // each costs a whole attempt, so half the guides go at a time after these
	switch {
	case guide == noGuide || attempt >= mostSingly:
		s.guides = s.guides[:len(s.guides)/2]
	case s.trimmed[guide]:
		s.guides[guide] = nil
	default:
		s.trimmed[guide] = true
	}
}

// guideToReduce returns the least important guide that passes by one of some vertices, or noGuide.
// It returns one that is trimmed only if all those are.
func (g *graph) guideToReduce(vertices []int, trimmed []bool) int {
	const near = 1e-6 // of the size: a wider gap between two curves can be meshed
	last, lastWhole := noGuide, noGuide
	for _, a := range g.arcs {
		passesBy := func(v int) bool {
			_, distance := project(a.Curve, g.points[v])
			return distance <= near*g.size+g.tolerance
		}
		if a.guide == noGuide || !slices.ContainsFunc(vertices, passesBy) {
			continue
		}
		last = max(last, a.guide)
		if !trimmed[a.guide] {
			lastWhole = max(lastWhole, a.guide)
		}
	}
	if lastWhole != noGuide {
		return lastWhole
	}
	return last
}

// atlas returns the patches of the graph. With an error it returns some vertices at the place of the failure, if it has one.
func (g *graph) atlas(names []string) (atlas *mesh.Atlas, failedAt []int, err error) {
	layout, failedAt := g.divide()
	if layout == nil {
		return nil, failedAt, fmt.Errorf("the shape cannot be divided into patches near %v", g.points[failedAt[0]])
	}
	layout.Names = names
	atlas, err = mesh.NewAtlas(layout)
	return atlas, nil, err
}

// divide refines the graph until its faces are good enough, and returns their patches.
// If it fails, it returns some vertices at the place of the failure.
func (g *graph) divide() (layout *mesh.Layout, failedAt []int) {
	const (
		mostRounds   = 40
		growth, room = 12, 1000 // more vertices than growth·n + room mean that refinement has run away
	)
	mostPoints := growth*len(g.points) + room
	for round := range mostRounds {
		if ends := g.separate(mostPoints); ends != nil {
			return nil, ends
		}
		triangles, err := g.triangulate()
		if err != nil {
			return nil, conflictOf(err)
		}
		required := requiredQuality(round, len(g.points), mostPoints)
		faces := g.pair(triangles, required)
		poor := slices.DeleteFunc(slices.Clone(faces), func(f *face) bool { return f.meets(required) })
		if len(poor) == 0 {
			layout, poor = g.quadrangulate(faces)
			if layout != nil {
				return layout, nil
			}
			for _, f := range poor { // it folds between the points at which it was measured
				f.jacobianRatio = 0
			}
		}
		failedAt = poor[0].corners[:poor[0].n]
		g.refine(poor)
		if len(g.points) > mostPoints {
			break
		}
	}
	return nil, failedAt
}
