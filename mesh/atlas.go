package mesh

import (
	"slices"
)

// Atlas is a domain as patches that meet side to side. It does not change once it is made.
type Atlas struct {
	Patches []*Patch
	Names   []string // of the boundaries, as Link.Boundary counts them; "" is a name too
	Bounds  Box      // holds the domain
	// Layout is what the atlas was made of. It is nil for a box.
	Layout *Layout

	finder func() *finder // built at the first search
}

// BoxAtlas returns a box as one patch. Its boundaries are its sides.
func BoxAtlas(box Box) *Atlas {
	patch := &Patch{Box: box, Map: Identity{}}
	for k, iv := range box {
		patch.Spacing[k] = iv.Spacing()
	}
	a := &Atlas{Patches: []*Patch{patch}, Bounds: box}
	for _, side := range box.Sides() {
		a.Names = append(a.Names, side.String())
		patch.Links[side] = Link{Patch: -1, Boundary: int(side)}
	}
	return a
}

// IsBox reports whether the atlas is a BoxAtlas.
func (a *Atlas) IsBox() bool { return a.Layout == nil }

// Find returns the patch that holds a point, with the point's parameters. For a point
// outside the domain it returns a place on the boundary near it, and the distance to
// that; or an infinite distance, if the point is far from every patch.
func (a *Atlas) Find(x Point) (patch *Patch, s Point, distance float64) {
	if !a.IsBox() {
		return a.finder().find(x)
	}
	s = x
	for k, iv := range a.Bounds {
		s[k] = min(max(x[k], iv.Min), iv.Max)
	}
	if s != x {
		distance = s.Distance(x)
	}
	return a.Patches[0], s, distance
}

// Contains reports whether a point lies in the domain, or outside it by no more than rounding.
func (a *Atlas) Contains(x Point) bool {
	const digits = 1e-9 // of the domain's size: coordinates on a curved wall are often typed to ten digits
	return a.isDeepInside(x) || a.Within(x, digits*a.Bounds.Diameter())
}

// Within reports whether a point lies in the domain, or outside it by no more than a distance.
// That should be below 1e-8 of the domain's size, since a point further out may not be found.
func (a *Atlas) Within(x Point, distance float64) bool {
	if a.isDeepInside(x) {
		return true
	}
	_, _, miss := a.Find(x)
	return miss <= distance
}

// isDeepInside reports whether a point is known to lie in the patches without a search.
func (a *Atlas) isDeepInside(x Point) bool {
	if a.IsBox() {
		return false
	}
	f := a.finder()
	return f.inside()[f.bucketOf(x)]
}

// Covers reports whether another atlas is of the same domain, with the same names in the same places.
func (a *Atlas) Covers(other *Atlas) bool {
	if a.IsBox() && other.IsBox() {
		return slices.Equal(a.Bounds, other.Bounds)
	}
	return len(a.Bounds) == len(other.Bounds) && slices.Equal(a.Names, other.Names) &&
		a.hasBoundaryOf(other) && other.hasBoundaryOf(a)
}

// hasBoundaryOf reports whether the boundary of another atlas is part of this one's, with the same names.
// It tries three points of each side, placed unevenly so that no symmetry hides a difference.
func (a *Atlas) hasBoundaryOf(other *Atlas) bool {
	for _, patch := range other.Patches {
		for side, link := range patch.Links {
			if link.Boundary < 0 {
				continue
			}
			for _, t := range []float64{-0.93, 0.11, 0.97} {
				x, _ := patch.OnSide(Side(side), patch.Box[1-Side(side).Axis()].At(t))
				if !a.isOnBoundary(x, link.Boundary) {
					return false
				}
			}
		}
	}
	return true
}

// isOnBoundary reports whether a point lies on a named part of the boundary, to rounding.
func (a *Atlas) isOnBoundary(x Point, boundary int) bool {
	const rounding = 1e-12 // of the domain's size, and of the coordinates
	patch, s, _ := a.Find(x)
	return slices.ContainsFunc(patch.Box.Sides(), func(side Side) bool {
		y, _ := patch.OnSide(side, s[1-side.Axis()])
		return patch.Links[side].Boundary == boundary && x.Distance(y) <= rounding*(a.Bounds.Diameter()+x.Norm())
	})
}
