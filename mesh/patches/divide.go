// Package patches divides a plane shape into a few curved quadrilaterals that follow guides.
//
// The boundary and the guides are cut at their crossings into a graph of arcs. The arcs'
// chords are triangulated, and triangles are paired into quadrilaterals. Vertices are added
// until every face has a good map. Each triangle left is then cut into three, and those cuts
// run on through the quadrilaterals.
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
	const mostAmends = 24 // each costs a whole attempt, so half the guides go at a time after these
	guides = slices.Clone(guides)
	wary := make([]bool, len(guides))
	for attempt := 0; ; attempt++ {
		g, err := newGraph(shape, marks)
		if err != nil {
			return nil, err
		}
		for i, guide := range guides {
			g.addGuide(guide, i, wary[i])
		}
		layout, trouble := g.divide()
		if layout == nil {
			err = fmt.Errorf("the shape cannot be divided into patches near %v", g.points[trouble[0]])
		} else {
			layout.Names = shape.Names
			var atlas *mesh.Atlas
			if atlas, err = mesh.NewAtlas(layout); err == nil {
				return atlas, nil
			}
		}
		// A guilty guide first loses the pieces that graze other arcs, and then the rest.
		switch guilty := g.blame(trouble, wary); {
		case len(guides) == 0:
			return nil, err
		case guilty == noGuide || attempt >= mostAmends:
			guides = guides[:len(guides)/2]
		case wary[guilty]:
			guides[guilty] = nil
		default:
			wary[guilty] = true
		}
	}
}

// blame returns the least important guide that passes by one of some vertices. A wary guide
// is blamed only if all those are.
func (g *graph) blame(vertices []int, wary []bool) int {
	const near = 1e-6 // of the size: gaps wider than this give no trouble
	last, lastUnwary := noGuide, noGuide
	for _, a := range g.arcs {
		for _, v := range vertices {
			if _, distance := project(a.Curve, g.points[v]); distance <= near*g.size+g.tolerance {
				last = max(last, a.guide)
				if a.guide != noGuide && !wary[a.guide] {
					lastUnwary = max(lastUnwary, a.guide)
				}
			}
		}
	}
	if lastUnwary != noGuide {
		return lastUnwary
	}
	return last
}

// divide refines the graph until its faces are good, and returns their patches. If it
// fails, it returns some vertices at the place of the trouble.
func (g *graph) divide() (layout *mesh.Layout, trouble []int) {
	const (
		strictRounds = 12 // later rounds ask only for sound maps: what is still poor is seldom curable
		soundRounds  = 24 // later rounds take any valid map
		mostRounds   = 40
		growth, room = 12, 1000 // more vertices than growth·n + room mean that refinement has run away
	)
	mostPoints := growth*len(g.points) + room
	judged := map[outline]*face{}
	for round := range mostRounds {
		if trouble := g.separate(mostPoints); trouble != nil {
			return nil, trouble
		}
		triangles, err := g.triangulate()
		if err != nil {
			return nil, conflictOf(err)
		}
		demand := good
		if round >= soundRounds {
			demand = valid
		} else if round >= strictRounds || len(g.points) > mostPoints/2 {
			demand = sound
		}
		faces := g.pair(triangles, judged, demand)
		poor := slices.DeleteFunc(slices.Clone(faces), func(f *face) bool { return f.meets(demand) })
		if len(poor) == 0 {
			if layout, poor = g.cut(faces); layout != nil {
				return layout, nil
			}
			for _, f := range poor {
				f.evenness = 0
			}
		}
		trouble = poor[0].corners[:poor[0].n]
		g.refine(poor)
		if len(g.points) > mostPoints {
			break
		}
	}
	return nil, trouble
}
