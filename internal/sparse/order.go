package sparse

import "slices"

// ordering is the working storage of order. A cluster is a node that has no parent yet.
type ordering struct {
	owners     [][2]int32 // by block: the clusters that have it
	place      []int32    // by block: its first row in the newest front
	shared     []int32    // by node: unknowns in common with the cluster in hand, else zero
	merged     []bool     // by node: it has a parent
	candidates queue
}

// meanFill is the fill per eliminated unknown when clusters with boundaries of a and b unknowns have k in common.
// Merging by it costs, on a grid, at most a fifth more flops than nested dissection. Merging by the
// smallest new boundary, a + b − 2k, costs a half more.
func meanFill(a, b, k float64) float64 { return (a - k) * (b - k) / k }

// order builds the tree of fronts by greedy agglomeration: it merges the two
// adjacent clusters of least meanFill until no two are adjacent.
func (s *Solver) order(elements []Element) {
	s.clearTree(len(elements))
	o := &s.ordering
	for e, element := range elements {
		s.addElement(int32(e), element.Blocks)
	}
	// First eliminate the blocks that only one element has.
	isPrivate := func(b int32) bool { return o.owners[b][1] == none }
	for e := range int32(len(elements)) {
		if slices.ContainsFunc(s.list(s.nodes[e].boundary), isPrivate) {
			s.merge(e, none)
		}
	}
	for c := range int32(len(s.nodes)) {
		s.queueBestMerger(c)
	}
	// A candidate goes stale when its partner merges with another. The new cluster queues a candidate of its own,
	// which covers all its pairs, so a stale one needs renewing only when it comes first.
	for len(o.candidates) > 0 {
		best := o.candidates.pop()
		cluster := best.cluster
		if !o.merged[cluster] && !o.merged[best.partner] {
			cluster = s.merge(cluster, best.partner)
		}
		s.queueBestMerger(cluster)
	}
}

// clearTree empties the tree and the ordering, and keeps their storage.
func (s *Solver) clearTree(elements int) {
	s.nodes = slices.Grow(s.nodes[:0], 2*elements)
	s.blocks, s.sides, s.runs = s.blocks[:0], s.sides[:0], s.runs[:0]
	s.flops = 0
	blocks := max(len(s.starts)-1, 0)
	mostNodes := 3 * elements // an element brings at most two fronts
	o := &s.ordering
	o.owners = filled(o.owners, blocks, [2]int32{none, none})
	o.place = filled(o.place, blocks, 0)
	o.shared = filled(o.shared, mostNodes, 0)
	o.merged = filled(o.merged, mostNodes, false)
}

// appendBlock adds a block to the list of the node that is being made.
func (s *Solver) appendBlock(block int32, side uint8) {
	s.blocks = append(s.blocks, block)
	s.sides = append(s.sides, side)
}

// addElement appends the node of element e, leaving out empty blocks.
func (s *Solver) addElement(e int32, blocks []int) {
	n := node{boundary: span{from: int32(len(s.blocks))}}
	for _, b := range blocks {
		size := s.size(int32(b))
		if size == 0 {
			continue
		}
		owners := &s.ordering.owners[b]
		var side uint8
		if owners[0] != none {
			side = 1
		}
		if owners[side] != none || owners[0] == e {
			panic("sparse: a block is in three elements, or twice in one")
		}
		owners[side] = e
		s.appendBlock(int32(b), side)
		n.m += size
	}
	n.boundary.to = int32(len(s.blocks))
	s.nodes = append(s.nodes, n)
}

// across returns the cluster that shares a block with c, or none. c is one of its two owners, and cancels.
func (o *ordering) across(block, c int32) int32 { return o.owners[block][0] ^ o.owners[block][1] ^ c }

// queueBestMerger queues the merger of c that has the least fill, if c is a cluster with a neighbour.
func (s *Solver) queueBestMerger(c int32) {
	o, n := &s.ordering, &s.nodes[c]
	if o.merged[c] || n.m == 0 {
		return
	}
	for _, b := range s.list(n.boundary) {
		o.shared[o.across(b, c)] += int32(s.size(b))
	}
	best := candidate{cluster: c, partner: none}
	for _, b := range s.list(n.boundary) {
		other := o.across(b, c)
		if o.shared[other] == 0 { // seen at an earlier block
			continue
		}
		fill := meanFill(float64(n.m), float64(s.nodes[other].m), float64(o.shared[other]))
		if best.partner == none || fill < best.fill || fill == best.fill && other < best.partner {
			best.fill, best.partner = fill, other
		}
		o.shared[other] = 0
	}
	o.candidates.push(best)
}

// merge appends the front that eliminates the blocks between a and b, and returns
// its index. If b is none, those are the blocks that a alone has. The boundary is
// what is left of a's, then of b's.
func (s *Solver) merge(a, b int32) int32 {
	o := &s.ordering
	id := int32(len(s.nodes))
	f := node{children: [2]int32{a, b}, inner: span{from: int32(len(s.blocks))}}
	for _, block := range s.list(s.nodes[a].boundary) {
		if o.across(block, a) == b {
			s.appendBlock(block, 0)
			o.place[block] = int32(f.k)
			o.owners[block] = [2]int32{id, id}
			f.k += s.size(block)
		}
	}
	f.inner.to = int32(len(s.blocks))
	s.addChild(&f, id, a)
	if b != none {
		s.addChild(&f, id, b)
	}
	f.boundary = span{f.inner.to, int32(len(s.blocks))}
	s.nodes = append(s.nodes, f)
	s.flops += frontFlops(float64(f.k), float64(f.m))
	return id
}

// addChild hands the blocks of cluster c that the new front f does not eliminate to its boundary,
// and records the runs in which all of c's unknowns go there. id is the index that f will have.
func (s *Solver) addChild(f *node, id, c int32) {
	o, child := &s.ordering, &s.nodes[c]
	o.merged[c] = true
	child.runs.from = int32(len(s.runs))
	var from int32      // the block's first unknown in the child
	next := int32(none) // where the last run would go on in f
	for i, block := range s.list(child.boundary) {
		size := int32(s.size(block))
		if isEliminated := o.owners[block][0] == id; !isEliminated {
			s.appendBlock(block, s.sides[int(child.boundary.from)+i])
			o.place[block] = int32(f.k + f.m)
			o.owners[block] = [2]int32{id, o.across(block, c)}
			f.m += int(size)
		}
		to := o.place[block]
		if to != next || int(to) == f.k {
			s.runs = append(s.runs, run{from: from, to: to})
		}
		s.runs[len(s.runs)-1].n += size
		from += size
		next = to + size
	}
	child.runs.to = int32(len(s.runs))
}
