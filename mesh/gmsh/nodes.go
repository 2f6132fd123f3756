package gmsh

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// maxCoordinate keeps products of lengths finite.
	maxCoordinate = 1e100
	// leastDigits is what C's %g prints. Shorter numbers are short because they are exact.
	leastDigits = 6
	// arithmeticNoise is the relative error of a node that a mesher placed in float64.
	arithmeticNoise = 0x1p-48
	// flatness is the range of z, over the width of the mesh, that CAD leaves in a plane face.
	flatness = 1e-7
)

// node is a node on the side of a cell.
type node struct {
	mesh.Point
	z       float64
	tag     int
	element int // the tag of an element that has it
	found   bool
}

// useNode returns the index of a node, whose place is read later.
func (f *file) useNode(tag, element int) int32 {
	i, known := f.index[tag]
	if !known {
		i = int32(len(f.nodes))
		f.index[tag] = i
		f.nodes = append(f.nodes, node{tag: tag, element: element})
	}
	return i
}

// readNodes reads blocks of "dim entity isParametric count", each with its tags and then its
// places. A parametric node has dim more numbers.
func (f *file) readNodes(s *scanner) {
	if f.legacy {
		f.readLegacyNodes(s)
		return
	}
	blocks := s.count()
	for range 3 { // the number of nodes, and the range of their tags
		s.size()
	}
	for range s.times(blocks) {
		dim := s.int()
		s.int() // the entity
		isParametric := s.int() != 0
		count := s.count()
		tags := *s // reads them again, in step with the places
		for range s.times(count) {
			s.size()
		}
		for range s.times(count) {
			f.readNode(s, tags.size())
			if isParametric {
				s.skipFloats(dim)
			}
		}
	}
}

// readLegacyNodes reads rows of "tag x y z". A parametric node goes on with "dim entity",
// and its parameters if it is on a curve or a surface.
func (f *file) readLegacyNodes(s *scanner) {
	for range s.times(s.lineCount()) {
		f.readNode(s, s.size())
		if s.section == "ParametricNodes" {
			dim := s.int()
			s.int() // the entity
			if dim < 3 {
				s.skipFloats(dim)
			}
		}
	}
}

// readNode reads the place of a node, and keeps it if a cell uses the node.
func (f *file) readNode(s *scanner, tag int) {
	i, used := f.index[tag]
	if !used {
		s.skipFloats(3)
		return
	}
	n := &f.nodes[i]
	x := mesh.Point{s.coordinate(), s.coordinate()}
	z := s.coordinate()
	if !(max(math.Abs(x[0]), math.Abs(x[1]), math.Abs(z)) <= maxCoordinate) {
		s.fail("node %d has a coordinate that is not finite, or beyond %g", tag, maxCoordinate)
	}
	if n.found && (n.Point != x || n.z != z) {
		s.fail("node %d is listed twice, at different places", tag)
	}
	n.Point, n.z = x, z
	n.found = true
	f.digits = max(f.digits, s.digits)
}

// checkNodes checks that the nodes of the cells exist and lie in a plane z = constant,
// and sets their rounding.
func (f *file) checkNodes() error {
	low, high := &f.nodes[0], &f.nodes[0] // by z
	var size mesh.Point
	var width float64
	for i := range f.nodes {
		n := &f.nodes[i]
		if !n.found {
			return fmt.Errorf("element %d has the node %d, which $Nodes does not list: the file is cut short or damaged", n.element, n.tag)
		}
		if n.z < low.z {
			low = n
		} else if n.z > high.z {
			high = n
		}
		for k, x := range n.Point {
			size[k] = max(size[k], math.Abs(x))
			width = max(width, math.Abs(x-f.nodes[0].Point[k]))
		}
	}
	var lastDigit float64 // its unit, relative to a number
	if f.encoding.order == nil {
		lastDigit = math.Pow10(1 - max(f.digits, leastDigits))
	}
	for k := range size {
		f.rounding[k] = lastDigit*size[k] + arithmeticNoise*max(size[0], size[1])
	}
	if high.z-low.z > flatness*width+(lastDigit+arithmeticNoise)*math.Abs(high.z) {
		return fmt.Errorf("the mesh is 3D, or not in a plane of constant z: node %d has z = %g, and node %d has z = %g",
			low.tag, low.z, high.tag, high.z)
	}
	return nil
}

// tolerance returns how far rounding may have moved a point across a chord.
func (f *file) tolerance(chord mesh.Point) float64 {
	const visible = 1e-3 // of the chord: a larger bend is intended, however few the digits
	length := chord.Norm()
	return min((math.Abs(chord[1])*f.rounding[0]+math.Abs(chord[0])*f.rounding[1])/length, visible*length)
}
