// Package mesh provides domains in one or two dimensions, and their division into cells.
//
// # Domains
//
// A [Box] is an interval or a rectangle: see [Line] and [Rect]. Any other domain is a [Shape], which [NewShape] makes
// from an outline and some holes. Each of those is a [Loop]: a [Rectangle], a [Circle], a [Polygon], or a [Path] of
// lines, arcs and parametric curves. The parts of a boundary have names, to which a problem attaches its conditions.
// To state a problem, that is all that you need.
//
// # Patches and cells
//
//	Shape ── package patches ──▶ Atlas ── cuts ──▶ Tree
//	(its boundary)               (patches)         (cells)
//
// A [Patch] is the image of a box of parameters s under a smooth [Map]. An [Atlas] is a domain as patches that meet
// side to side. A box is one patch with the [Identity] map. Package patches divides a Shape into curved
// quadrilaterals with [Coons] maps, and package gmsh reads them from a file.
//
// A [Cell] is the image of a smaller box of a patch's parameters, and has coordinates ξ from −1 to 1 of its own. So a
// cell of any thinness follows a curved wall exactly. A [Tree] records how the patches were cut into cells, and its
// Skeleton lists the segments along which cells meet.
//
// Three kinds of coordinates appear throughout: x in the domain, s in a patch, and ξ in a cell.
// All geometry comes from four functions:
//
//	map         x(s)           Map.At
//	derivative  ∂x/∂s          Map.At
//	inverse     s(x)           Map.Inverse, or Atlas.Find if the patch is not known
//	normal      n on a side    Patch.OnSide
//
// # Lists of boxes, and points
//
// [Edges] is a mesh of an interval, and a [Mesh] is a list of boxes, such as the [Tensor] product of one Edges per axis.
// [Points] is the batch of points on which a function is evaluated: see [Scatter] and [Grid].
//
// To read the code, start at map.go, patch.go, cell.go and tree.go; for shapes, at loop.go and shape_build.go.
package mesh
