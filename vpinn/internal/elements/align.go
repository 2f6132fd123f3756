package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/mesh/patches"
)

// A thin layer costs few cells only along the side of a patch. So the patches are made anew
// along the curves that carry one. That is only ever a saving: the check is the same.

// Guide is a curve inside the domain that carries a layer.
type Guide struct {
	Curves mesh.Guide
	Kind   GuideKind
	Width  float64 // of the layer, or zero
}

// GuideKind says why a curve carries a layer.
type GuideKind int

// The kinds of guide.
const (
	Contour GuideKind = iota // the data breaks or is steep on it
	Wake                     // it is a streamline
	Front                    // the solution of a nonlinear equation was found to be steep on it
)

// alignment is the state of the search for guides.
type alignment struct {
	shape      *mesh.Shape // to be divided into patches, or nil if they must stay
	interfaces mesh.Guide  // between the regions of a mesh, which any patches must follow
	guides     []Guide     // that the patches were made for
	divisions  int         // how often they were made

	// Of wakes:
	boundaryBreaks []mesh.Point // at which the boundary data was found to jump or kink
	smallFeatures  []wakeSource // of b, c or f
	traced         []mesh.Point // the sources whose wakes have been looked at
	candidates     []Guide      // wakes that the patches were not made for
	onTrial        []Guide      // wakes into which the mesh has been graded, to see whether they carry a layer
	wakesDue       int          // the number of cells at which to look again

	// Of fronts:
	frontsDue      int
	frontDivisions int
}

// Each guide adds patches, and each division starts the refinement again, so both are limited.
const (
	mostGuides    = 40
	mostDivisions = 6
)

// realign looks for curves that the patches should follow, and reports whether it changed the mesh for them.
func (s *Solver) realign(st *state) bool { return s.followFronts(st) || s.followWakes(st) }

// findShape sets the shape to be divided: the domain's, or the outline of a mesh that has few sides there.
func (s *Solver) findShape() {
	const mostSides = 2000 // each becomes the side of a patch
	switch {
	case s.Dim() == 1 || s.options.Cells > 0:
	case s.Shape == nil:
		s.align.shape = mesh.BoxShape(s.Domain)
	case s.Shape.Atlas == nil:
		s.align.shape = s.Shape
	default:
		loops, interfaces, ok := s.Shape.Atlas.Outline()
		s.align.interfaces = interfaces
		if ok && len(slices.Concat(loops...))+len(interfaces) <= mostSides {
			s.align.shape = &mesh.Shape{Loops: loops, Names: s.Shape.Names}
		}
	}
}

// canDivide reports whether the patches may be made anew.
func (s *Solver) canDivide() bool { return s.align.shape != nil && s.align.divisions < mostDivisions }

// hasGivenPatches reports whether the patches are a box or the user's mesh, which are given up only
// for a layer that is sure to exist. A box holds the layers along its axes in far fewer cells than patches do.
func (s *Solver) hasGivenPatches() bool {
	return s.Atlas.IsBox() || s.Shape != nil && s.Atlas == s.Shape.Atlas
}

// followContours divides the domain along the curves on which b, c or f breaks or is very
// steep, and along the wakes that those leave, and reports whether it did. A box stays one patch
// if the curves lie along its axes, and the patches of an earlier solve stay if they follow them.
func (s *Solver) followContours() bool {
	const thickest = 1.0 / 300 // of the shortest side; cells resolve a wider front at any angle
	if !s.canDivide() {
		return false
	}
	var guides, wakes []Guide
	for _, contour := range s.Contours(thickest * s.ShortestSide()) {
		guides = append(guides, Guide{Curves: contour.Guide, Width: contour.Width})
		if contour.Width == 0 {
			wakes = append(wakes, s.wakesFrom(s.sourcesOn(contour.Guide))...)
		}
	}
	s.align.guides = guides
	if !slices.ContainsFunc(guides, s.needsPatchesFor) {
		s.align.candidates = wakes
		return false
	}
	return s.divide(wakes, nil)
}

// needsPatchesFor reports whether the patches must be made anew for a contour. One that lies mostly outside
// the domain may have a part inside that misses does not sample. So patches pass only if they are a box, those
// of an earlier solve, or a mesh that holds the contour's beginning.
func (s *Solver) needsPatchesFor(contour Guide) bool {
	if s.misses(contour) {
		return true
	}
	if s.options.Start != nil || s.Atlas.IsBox() {
		return false
	}
	x, _ := contour.Curves[0].At(offCentre)
	return !(s.hasGivenPatches() && s.Atlas.Contains(x))
}

// offCentre is a parameter near the middle of a curve. At the very middle, a symmetry may make the curve untypical.
const offCentre = 0.1

// divide makes the patches anew for more guides, and reports whether it could.
func (s *Solver) divide(more []Guide, singularities []Singularity) bool {
	guides := slices.Concat(s.align.guides, more)
	vertices := slices.Clone(s.align.boundaryBreaks)
	for _, point := range singularities {
		vertices = append(vertices, point.At)
	}
	vertices = append(vertices, s.changesOfCondition()...)
	curves := []mesh.Guide{s.align.interfaces}
	for _, g := range guides[:min(len(guides), mostGuides)] {
		curves = append(curves, g.Curves)
	}
	s.align.divisions++
	atlas, err := patches.Divide(s.align.shape, vertices, curves)
	if err != nil || misses(atlas, s.align.interfaces) {
		return false
	}
	eq, err := s.On(atlas)
	if err != nil {
		return false
	}
	s.Equation, s.align.guides = eq, guides
	return true
}

// misses reports whether cells cannot lie along a guide as the patches are: whether, inside
// the domain, it leaves the axes of a box or the sides of the patches.
func (s *Solver) misses(guide Guide) bool { return misses(s.Atlas, guide.Curves) }

func misses(atlas *mesh.Atlas, guide mesh.Guide) bool {
	const near = 1e-7 // the tangent of an angle, or a distance in a patch's parameters
	for _, curve := range guide {
		for _, t := range []float64{-0.7, offCentre, 0.8} {
			x, tangent := curve.At(t)
			_, at, distance := atlas.Find(x)
			miss := 1 - num.Largest(at[:])
			if atlas.IsBox() {
				miss = min(math.Abs(tangent[0]), math.Abs(tangent[1])) / tangent.Norm()
			}
			if distance == 0 && miss > near {
				return true
			}
		}
	}
	return false
}
