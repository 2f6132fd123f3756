// Package gmsh reads a plane mesh from a Gmsh file, as a shape with one patch for each cell.
//
// It reads the formats 2.2 and 4.1, as text or binary in either byte order, with triangles
// and quadrilaterals of orders 1 to 3 in any orientation. A side of order 2 or 3 is the
// polynomial curve through its nodes. Nodes inside a cell are ignored.
//
// Physical curves name boundaries, and physical surfaces name regions. A group without a
// name is named by its number, and groups of the same name are one. A cell may be in several
// regions, but a side has one name: that of the group with the fewest sides on the boundary,
// or of those the one with the lowest number. So an inlet keeps its name within a group of
// all the walls. A curve that is left with no side on the boundary, such as one inside the
// domain, is not among the names. The first name is always "", for the sides in no group.
//
// Cells must meet side to side and share their nodes, so a slit of no width is refused.
// A file may have 256 MiB and 200,000 cells, and a curve or surface may be in 64 groups.
//
// Start at Parse. It reads the sections (sections.go), joins the cells along their sides (layout.go),
// and checks that they do not overlap (overlaps.go).
package gmsh

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// The limits keep the memory of a mesh to a few hundred megabytes.
const (
	maxBytes  = 256 << 20
	maxCells  = 200_000
	maxLines  = 8 * maxCells // every side of every cell, in two groups
	maxGroups = 64           // of one curve or surface
)

var errTooLarge = errors.New("the file is larger than the limit of 256 MiB; use a coarser mesh, or save it without results")

// Read reads the mesh in a file. Its errors name the file.
func Read(path string) (*mesh.Shape, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, maxBytes+1)); err != nil { // a pipe tells no size
		return nil, err
	}
	shape, err := Parse(data.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return shape, nil
}

// Parse reads the mesh in the contents of a file. The shape has an Atlas and no Loops.
func Parse(data []byte) (*mesh.Shape, error) {
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	f, err := parseFile(data)
	if err != nil {
		return nil, err
	}
	layout, outline, err := f.layout()
	if err != nil {
		return nil, err
	}
	if err := f.checkOutline(outline); err != nil {
		return nil, err
	}
	atlas, err := mesh.NewAtlas(layout)
	if err != nil {
		return nil, err
	}
	return &mesh.Shape{Names: layout.Names, Atlas: atlas}, nil
}
