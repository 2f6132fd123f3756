package gmsh

import "slices"

// kind is a type of element. Its nodes are the corners, then those inside each side in
// the order and direction of the sides, then those inside the cell.
type kind struct{ corners, order, nodes int }

// kinds is indexed by Gmsh's number of the type.
var kinds = [...]kind{
	15: {1, 1, 1},
	1:  {2, 1, 2}, 8: {2, 2, 3}, 26: {2, 3, 4},
	2: {3, 1, 3}, 9: {3, 2, 6}, 20: {3, 3, 9}, 21: {3, 3, 10},
	3: {4, 1, 4}, 16: {4, 2, 8}, 10: {4, 2, 9}, 39: {4, 3, 12}, 36: {4, 3, 16},
}

// cell is a triangle or a quadrilateral.
type cell struct {
	kind
	tag         int
	nodeIndices [12]int32 // the corners and the nodes inside the sides, as indices of file.nodes
	groups      []int
}

// line is an element of a physical curve.
type line struct {
	ends   [2]int // tags of nodes
	groups []int
}

// kindOf returns a type of element, or fails with the reason why it is not read. The ranges are Gmsh's numbers of the types.
func kindOf(s *scanner, number int) kind {
	in := func(low, high int) bool { return low <= number && number <= high }
	switch {
	case in(0, len(kinds)-1) && kinds[number].nodes > 0:
		return kinds[number]
	case in(4, 7) || in(11, 14) || in(17, 19) || in(29, 33) || in(71, 75) || in(79, 83) || in(90, 132) || number == 137:
		s.fail("the mesh is 3D (it has elements of type %d); mesh a plane surface, with `gmsh -2`", number)
	case in(22, 28) || in(37, 38) || in(40, 66):
		s.fail("elements of type %d have an order above 3; mesh with `gmsh -2 -order 3` or lower", number)
	default:
		s.fail("elements of type %d are not supported, only triangles and quadrilaterals of orders 1 to 3", number)
	}
	return kind{}
}

// addGroup adds a physical tag to a list. Its sign is only an orientation, and 0 is no group.
func addGroup(s *scanner, groups []int, tag int) []int {
	tag = max(tag, -tag)
	if tag == 0 || slices.Contains(groups, tag) {
		return groups
	}
	if len(groups) == maxGroups {
		s.fail("a part of the mesh is in more physical groups than the limit of %d", maxGroups)
	}
	return append(groups, tag)
}

func failTooMany(s *scanner) {
	s.fail("the mesh has more cells than the limit of 200,000; use a coarser one, as the solver refines it where needed")
}

// readElements reads blocks of "dim entity type count", each with rows of "tag nodes…".
func (f *file) readElements(s *scanner) {
	if f.legacy {
		f.readLegacyElements(s)
		return
	}
	blocks := s.count()
	for range 3 { // the number of elements, and the range of their tags
		s.size()
	}
	for range s.times(blocks) {
		groups := f.entities[label{s.int(), s.int()}]
		k := kindOf(s, s.int())
		count := s.size()
		if k.corners > 2 && count > maxCells-len(f.cells) {
			failTooMany(s)
		}
		for range s.times(s.checkCount(count)) {
			f.readElement(s, k, s.size(), groups)
		}
	}
}

// readLegacyElements reads rows of "tag type n" with n labels and the nodes. The first label
// is the physical group. A binary file has "type count n" once, before each run of rows.
func (f *file) readLegacyElements(s *scanner) {
	var k kind
	var run, labels int
	count := s.lineCount()
	if room := min(count, maxCells); len(f.cells) == 0 {
		f.cells = make([]cell, 0, room)
		f.listed = make(map[[4]int32]int, room)
	}
	for range s.times(count) {
		for s.order != nil && run == 0 && s.err == nil {
			k = kindOf(s, s.int())
			run = s.count()
			labels = s.count()
		}
		run--
		tag := s.size()
		if s.order == nil {
			k = kindOf(s, s.int())
			labels = s.count()
		}
		var groups []int
		if labels > 0 {
			groups = addGroup(s, nil, s.int())
			s.skipInts(labels - 1)
		}
		f.readElement(s, k, tag, groups)
	}
}

// readElement reads the nodes of an element, and keeps it if it is a cell or a named line.
func (f *file) readElement(s *scanner, k kind, tag int, groups []int) {
	var tags [16]int
	for i := range k.nodes {
		tags[i] = s.size()
	}
	switch {
	case s.err != nil:
	case k.corners == 2 && len(groups) > 0:
		if len(f.lines) == maxLines {
			s.fail("the mesh has more line elements than the limit of %d", maxLines)
		}
		f.lines = append(f.lines, line{[2]int(tags[:2]), groups})
	case k.corners > 2:
		c := cell{kind: k, tag: tag, groups: groups}
		for i := range k.corners * k.order {
			c.nodeIndices[i] = f.useNode(tags[i], tag)
		}
		if f.legacy && f.mergeRepeat(s, &c) {
			return
		}
		if len(f.cells) == maxCells {
			failTooMany(s)
		}
		f.cells = append(f.cells, c)
	}
}

// mergeRepeat reports whether a cell was listed before for another group, as format 2.2
// does for each of its groups, and if so adds the group to the first.
func (f *file) mergeRepeat(s *scanner, c *cell) bool {
	key := [4]int32{3: -1}
	copy(key[:], c.nodeIndices[:c.corners])
	slices.Sort(key[:])
	i, found := f.listed[key]
	if !found {
		f.listed[key] = len(f.cells)
		return false
	}
	first := &f.cells[i]
	if len(c.groups) == 0 || slices.Contains(first.groups, c.groups[0]) {
		return false
	}
	first.groups = addGroup(s, first.groups, c.groups[0])
	return true
}
