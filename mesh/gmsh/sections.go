package gmsh

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// file is what a Gmsh file says, whichever its format.
type file struct {
	encoding encoding
	legacy   bool // format 2.2

	names    map[label]string // of physical groups
	entities map[label][]int  // the physical groups of each curve and surface, in format 4.1
	cells    []cell
	lines    []line
	listed   map[[4]int32]int // cells by their sorted corners, in format 2.2

	// Only the nodes on the sides of cells are kept, in the order in which the cells use them.
	index    map[int]int32 // by tag
	nodes    []node
	digits   int        // the most significant digits that a coordinate had as text
	rounding mesh.Point // of x and y
}

// label identifies an entity or a physical group. Each dimension has its own numbers.
type label struct{ dim, tag int }

const howToSave = "save it as 4.1 or 2.2, with `gmsh OLD.msh -save -format msh41 -o NEW.msh`"

// parseFile reads the elements before the nodes, so that a mesh with too many cells is
// refused early, and unused nodes cost no memory.
func parseFile(data []byte) (*file, error) {
	f := &file{names: map[label]string{}, entities: map[label][]int{}, listed: map[[4]int32]int{}, index: map[int]int32{}}
	passes := []struct {
		readers   map[string]func(*scanner) // by section
		ifMissing string
	}{
		{map[string]func(*scanner){"MeshFormat": f.readFormat},
			"not a Gmsh mesh: there is no $MeshFormat; a .geo file is meshed with `gmsh -2 FILE.geo`"},
		{map[string]func(*scanner){"PhysicalNames": f.readNames, "Entities": f.readEntities, "PartitionedEntities": f.readEntities}, ""},
		{map[string]func(*scanner){"Elements": f.readElements},
			"there is no $Elements: the file is cut short, or was saved before meshing (`gmsh -2 FILE.geo`)"},
		{map[string]func(*scanner){"Nodes": f.readNodes, "ParametricNodes": f.readNodes}, ""},
	}
	for _, pass := range passes {
		found, err := f.readSections(data, pass.readers)
		if err != nil {
			return nil, err
		}
		if !found && pass.ifMissing != "" {
			return nil, errors.New(pass.ifMissing)
		}
	}
	if len(f.cells) == 0 {
		return nil, errors.New("the mesh has no triangles or quadrilaterals. If there are physical groups, Gmsh saves only those: " +
			"add a Physical Surface, and mesh with `gmsh -2`")
	}
	return f, f.checkNodes()
}

// readSections reads what lies between each $Name and its $EndName, if there is a reader for that
// name, and reports whether there was any. Like Gmsh, it ignores the lines between the sections.
func (f *file) readSections(data []byte, readers map[string]func(*scanner)) (found bool, err error) {
	rest := scanner{data: data, at: len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))}
	for rest.at < len(data) {
		start := rest.at
		name, isSection := bytes.CutPrefix(rest.line(), []byte("$"))
		if !isSection {
			continue
		}
		if string(name) == "NOD" {
			return false, errors.New("the file has format 1; " + howToSave)
		}
		if bytes.ContainsRune(name, '\r') {
			return false, errors.New("the lines end in a bare carriage return; save the file with Unix or Windows line ends")
		}
		length := bytes.Index(data[rest.at:], append([]byte("$End"), name...))
		if length < 0 {
			line := 1 + bytes.Count(data[:start], []byte("\n"))
			return false, fmt.Errorf("the file is cut short: the section %.40q of line %d has no end", "$"+string(name), line)
		}
		if read := readers[string(name)]; read != nil {
			found = true
			s := &scanner{encoding: f.encoding, section: string(name), data: data[:rest.at+length], at: rest.at}
			read(s)
			if err := s.finish(); err != nil {
				return false, err
			}
		}
		rest.at += length
		rest.line()
	}
	return found, nil
}

// readFormat reads "version isBinary dataSize", and in a binary file the int 1 after it.
func (f *file) readFormat(s *scanner) {
	s.order = nil
	version := string(s.word())
	if version != "2.2" && version != "4.1" {
		s.fail("the file has format %.12q; %s", version, howToSave)
	}
	f.legacy = version == "2.2"
	f.encoding = encoding{}
	isBinary := s.textInt() != 0
	size := s.textInt()
	if !isBinary {
		return
	}
	if size != 8 && (size != 4 || f.legacy) {
		s.fail("binary numbers of %d bytes are not supported; save the mesh as text", size)
	}
	f.encoding.sizeBytes = size
	if f.legacy {
		f.encoding.sizeBytes = 4
	}
	s.line()
	s.order = binary.LittleEndian
	switch s.bits(4) {
	case 1:
		f.encoding.order = binary.LittleEndian
	case 1 << 24:
		f.encoding.order = binary.BigEndian
	default:
		s.fail("the mark of the byte order is damaged")
	}
}

// readNames reads lines of `dim tag "name"`, which are text in binary files too.
func (f *file) readNames(s *scanner) {
	s.order = nil
	for range s.times(s.count()) {
		group := label{s.int(), s.int()}
		f.names[group] = string(bytes.Trim(s.line(), `"`))
	}
}

// readEntities reads the physical groups of the points, curves, surfaces and volumes.
func (f *file) readEntities(s *scanner) {
	if f.legacy { // which has no such section
		s.at = len(s.data)
		return
	}
	partitioned := s.section == "PartitionedEntities"
	if partitioned {
		s.size()                  // the number of partitions
		s.skipInts(2 * s.count()) // ghost entities
	}
	for dim, count := range [4]int{s.count(), s.count(), s.count(), s.count()} {
		for range s.times(count) {
			entity := label{dim, s.int()}
			parentDim := dim
			if partitioned {
				parentDim = s.int()
				s.int()               // the parent
				s.skipInts(s.count()) // the partitions
			}
			s.skipFloats(min(3+3*dim, 6)) // a point, or a bounding box
			var groups []int
			for range s.times(s.count()) {
				groups = addGroup(s, groups, s.int())
			}
			if dim > 0 {
				s.skipInts(s.count()) // the entities that bound it
			}
			if len(groups) > 0 && parentDim == dim { // a cut between partitions has the groups of its surface
				f.entities[entity] = groups
			}
		}
	}
}
