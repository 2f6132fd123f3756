package mesh

import "slices"

// Outline returns the loops round the patches of a plane atlas that is no box, in no order, and the
// sides between patches that are in different regions. ok is false if two loops share a vertex.
func (a *Atlas) Outline() (loops [][]Edge, seams []Curve, ok bool) {
	regions := make([][]string, len(a.Patches))
	for name, patches := range a.Layout.Regions {
		for _, i := range patches {
			regions[i] = append(regions[i], name)
		}
	}
	var starts []Point
	next := map[Point]Edge{} // the edge that leaves each vertex of the boundary
	for i, patch := range a.Patches {
		for side, link := range patch.Links {
			curve := patch.Map.(*Coons)[side]
			if link.Patch > i && !slices.Equal(regions[i], regions[link.Patch]) {
				seams = append(seams, curve)
			}
			if link.Boundary < 0 {
				continue
			}
			if !Side(side).runsForward() {
				curve = curve.Reversed()
			}
			next[curve.From] = Edge{curve, link.Boundary}
			starts = append(starts, curve.From)
		}
	}
	ok = len(next) == len(starts)
	for _, at := range starts {
		var loop []Edge
		for edge, found := next[at]; found; edge, found = next[at] {
			delete(next, at)
			loop = append(loop, edge)
			at = edge.To
		}
		if loop != nil {
			loops = append(loops, loop)
		}
	}
	return loops, seams, ok
}
