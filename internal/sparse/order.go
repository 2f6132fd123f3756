package sparse

import "slices"

// ordering is the working storage of order.
type ordering struct {
	owners [][2]int32 // by block: the clusters that have it
	place  []int32    // by block: its first row in the newest front
	shared []int32    // by node: unknowns in common with the cluster in hand, else zero
	merged []bool     // by node: it has a parent
	offers queue
}

// price is the fill per eliminated unknown when clusters with boundaries of a and
// b unknowns have k in common. On a grid it costs at most a fifth more flops than
// nested dissection; the smallest new boundary, a + b − 2k, costs a half more.
func price(a, b, k float64) float64 { return (a - k) * (b - k) / k }

// order builds the tree of fronts by greedy agglomeration: it merges the two
// adjacent clusters of lowest price until no two are adjacent.
func (s *Solver) order(elements []Element) {
	o, blocks := &s.ordering, max(len(s.starts)-1, 0)
	s.nodes, s.blocks, s.runs, s.flops = slices.Grow(s.nodes[:0], 2*len(elements)), s.blocks[:0], s.runs[:0], 0
	s.sides = s.sides[:0]
	o.owners, o.place = filled(o.owners, blocks, [2]int32{none, none}), filled(o.place, blocks, 0)
	// An element brings at most two fronts.
	o.shared, o.merged = filled(o.shared, 3*len(elements), 0), filled(o.merged, 3*len(elements), false)
	for e, element := range elements {
		s.addElement(int32(e), element.Blocks)
	}
	for e := range int32(len(elements)) {
		private := func(b int32) bool { return o.owners[b][1] == none }
		if slices.ContainsFunc(s.list(s.nodes[e].boundary), private) {
			s.merge(e, none)
		}
	}
	for c := range int32(len(s.nodes)) {
		s.offer(c)
	}
	// Every pair is covered by the offer of its newer cluster, so an offer needs
	// renewing only when it comes first.
	for len(o.offers) > 0 {
		best := o.offers.pop()
		if !o.merged[best.by] && !o.merged[best.to] {
			best.by = s.merge(best.by, best.to)
		}
		s.offer(best.by)
	}
}

// addElement appends the node of element e, leaving out empty blocks.
func (s *Solver) addElement(e int32, blocks []int) {
	n := node{boundary: span{from: int32(len(s.blocks))}}
	for _, b := range blocks {
		size, owners := s.size(int32(b)), &s.ordering.owners[b]
		switch {
		case size == 0:
			continue
		case owners[0] == none:
			owners[0], s.sides = e, append(s.sides, 0)
		case owners[0] != e && owners[1] == none:
			owners[1], s.sides = e, append(s.sides, 1)
		default:
			panic("sparse: a block is in three elements, or twice in one")
		}
		s.blocks = append(s.blocks, int32(b))
		n.m += size
	}
	n.boundary.to = int32(len(s.blocks))
	s.nodes = append(s.nodes, n)
}

// across returns the cluster that shares a block with c, or none.
func (o *ordering) across(block, c int32) int32 { return o.owners[block][0] ^ o.owners[block][1] ^ c }

// offer queues the cheapest merger of c, if c is a cluster with a neighbour.
func (s *Solver) offer(c int32) {
	o, n := &s.ordering, &s.nodes[c]
	if o.merged[c] || n.m == 0 {
		return
	}
	for _, b := range s.list(n.boundary) {
		o.shared[o.across(b, c)] += int32(s.size(b))
	}
	best := offer{by: c, to: none}
	for _, b := range s.list(n.boundary) {
		other := o.across(b, c)
		if o.shared[other] == 0 {
			continue
		}
		p := price(float64(n.m), float64(s.nodes[other].m), float64(o.shared[other]))
		if best.to == none || p < best.price || p == best.price && other < best.to {
			best.price, best.to = p, other
		}
		o.shared[other] = 0
	}
	o.offers.push(best)
}

// merge appends the front that eliminates the blocks between a and b, and returns
// its index. If b is none, those are the blocks that a alone has. The boundary is
// what is left of a's, then of b's.
func (s *Solver) merge(a, b int32) int32 {
	o, id := &s.ordering, int32(len(s.nodes))
	f := node{children: [2]int32{a, b}, inner: span{from: int32(len(s.blocks))}}
	for _, block := range s.list(s.nodes[a].boundary) {
		if o.across(block, a) == b {
			s.blocks, o.place[block] = append(s.blocks, block), int32(f.k)
			o.owners[block], s.sides = [2]int32{id, id}, append(s.sides, 0)
			f.k += s.size(block)
		}
	}
	f.inner.to = int32(len(s.blocks))
	for _, c := range f.children {
		if c == none {
			break
		}
		child, from, next := &s.nodes[c], int32(0), int32(none)
		child.runs.from, o.merged[c] = int32(len(s.runs)), true
		for i, block := range s.list(child.boundary) {
			size := int32(s.size(block))
			if o.owners[block][0] != id {
				s.blocks, o.place[block] = append(s.blocks, block), int32(f.k+f.m)
				o.owners[block], s.sides = [2]int32{id, o.across(block, c)}, append(s.sides, s.sides[int(child.boundary.from)+i])
				f.m += int(size)
			}
			to := o.place[block]
			if to != next || int(to) == f.k {
				s.runs = append(s.runs, run{from: from, to: to})
			}
			s.runs[len(s.runs)-1].n += size
			from, next = from+size, to+size
		}
		child.runs.to = int32(len(s.runs))
	}
	f.boundary = span{f.inner.to, int32(len(s.blocks))}
	s.nodes = append(s.nodes, f)
	s.flops += frontFlops(float64(f.k), float64(f.m))
	return id
}
