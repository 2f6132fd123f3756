package fivepoint

// leafNodes is the size of a region that is eliminated whole.
const leafNodes = 12

// box is the nodes (i, j) with i0 ≤ i < i1 and j0 ≤ j < j1, numbered by i, then j.
type box struct{ i0, i1, j0, j1 int }

func (b box) size() int { return (b.i1 - b.i0) * (b.j1 - b.j0) }

func (b box) contains(i, j int) bool { return b.i0 <= i && i < b.i1 && b.j0 <= j && j < b.j1 }

// bisect cuts b across its longer side with a line of nodes.
func (b box) bisect() (low, line, high box) {
	low, line, high = b, b, b
	if b.i1-b.i0 >= b.j1-b.j0 {
		i := (b.i0 + b.i1) / 2
		low.i1, line.i0, line.i1, high.i0 = i, i, i+1, i+1
	} else {
		j := (b.j0 + b.j1) / 2
		low.j1, line.j0, line.j1, high.j0 = j, j, j+1, j+1
	}
	return low, line, high
}

// sides returns the four lines of nodes that touch b. One outside the grid is empty.
func (b box) sides(grid box) [4]box {
	return [4]box{
		{max(b.i0-1, grid.i0), b.i0, b.j0, b.j1},
		{b.i1, min(b.i1+1, grid.i1), b.j0, b.j1},
		{b.i0, b.i1, max(b.j0-1, grid.j0), b.j0},
		{b.i0, b.i1, b.j1, min(b.j1+1, grid.j1)},
	}
}

// dissect returns the fronts of a grid in the order of elimination, with zero
// matrices. The fronts of a region are consecutive, and end with its own.
func dissect(grid box) []front {
	if grid.size() == 0 {
		return nil
	}
	fronts := appendFronts(make([]front, 0, countFronts(grid)), grid, grid)
	values, indices := 0, 0
	for i := range fronts {
		values += fronts[i].storage()
		indices += fronts[i].size()
	}
	data, nodes := make([]float64, values), make([]int32, 0, indices)
	for i := range fronts {
		f := &fronts[i]
		f.data, data = data[:f.storage()], data[f.storage():]
		for _, part := range &f.parts {
			nodes = appendNodes(nodes, part, grid)
		}
		f.nodes = nodes[len(nodes)-f.size():]
	}
	return fronts
}

func countFronts(region box) int {
	if region.size() <= leafNodes {
		return 1
	}
	low, _, high := region.bisect()
	return 1 + countFronts(low) + countFronts(high)
}

func appendFronts(fronts []front, region, grid box) []front {
	f := front{parts: [5]box{region}}
	if region.size() > leafNodes {
		low, line, high := region.bisect()
		start := len(fronts)
		fronts = appendFronts(fronts, low, grid)
		f.parts[0], f.lowFronts = line, len(fronts)-start
		fronts = appendFronts(fronts, high, grid)
	}
	f.pivots = f.parts[0].size()
	for k, side := range region.sides(grid) {
		f.parts[1+k] = side
		f.border += side.size()
	}
	return append(fronts, f)
}

func appendNodes(nodes []int32, part, grid box) []int32 {
	for i := part.i0; i < part.i1; i++ {
		for j := part.j0; j < part.j1; j++ {
			nodes = append(nodes, int32(i*grid.j1+j))
		}
	}
	return nodes
}
