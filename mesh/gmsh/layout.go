package gmsh

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// edge is an edge of the mesh: the side of the first cell that has it, and the cell across it.
type edge struct {
	side
	second int // the cell on its right, or −1
}

// edgeKey identifies the side between two nodes, in either direction.
func edgeKey(a, b int32) [2]int32 { return [2]int32{min(a, b), max(a, b)} }

// layout joins the cells. It also returns the sides on the boundary, each with its cell on its left.
func (f *file) layout() (*mesh.Layout, []side, error) {
	l := &mesh.Layout{Quads: make([][4]int, len(f.cells)), Regions: f.regions()}
	vertex := slices.Repeat([]int{-1}, len(f.nodes))
	edges := make([]edge, 0, 2*len(f.cells))
	index := make(map[[2]int32]int, 2*len(f.cells))
	buffer := make([]side, 4)
	for i := range f.cells {
		sides, err := f.sidesOf(i, buffer)
		if err != nil {
			return nil, nil, err
		}
		for j, s := range sides {
			if vertex[s.from] < 0 {
				vertex[s.from] = len(l.Vertices)
				l.Vertices = append(l.Vertices, s.From)
			}
			l.Quads[i][j] = vertex[s.from]
			l.Quads[i][3] = vertex[s.from] // a triangle repeats its last corner
			key := edgeKey(s.from, s.to)
			if k, met := index[key]; !met {
				index[key] = len(edges)
				edges = append(edges, edge{s, -1})
			} else if err := f.join(&edges[k], s); err != nil {
				return nil, nil, err
			}
		}
	}
	var boundary []int
	var outline []side
	l.Names, boundary = f.boundaries(edges, index)
	for k, j := range edges {
		if j.second < 0 {
			outline = append(outline, j.side)
		}
		if j.second < 0 || j.Bend != nil {
			l.Sides = append(l.Sides, mesh.LayoutSide{From: vertex[j.from], To: vertex[j.to], Bend: j.Bend, Boundary: boundary[k]})
		}
	}
	return l, outline, nil
}

// join puts a second cell on an edge. All cells run counter-clockwise by now, so one that
// was inverted among its neighbours shows here: it runs along the edge in the same direction as they do.
func (f *file) join(j *edge, s side) error {
	other := j.second
	if j.from == s.from {
		other = j.cell
	}
	if other >= 0 {
		return fmt.Errorf("%s overlaps element %d along the side from %v to %v: "+
			"one of them is inverted, folded over the other or listed twice",
			f.describe(s.cell), f.cells[other].tag, s.From, s.To)
	}
	j.second = s.cell
	if j.Bend == nil && s.Bend == nil {
		return nil
	}
	for _, t := range []float64{-1.0 / 3, 1.0 / 3} { // with the ends, these fix a cubic
		if j.at(t).Minus(s.at(-t)).Norm() > 4*f.rounding.Norm() {
			return fmt.Errorf("%s and element %d share the ends of the side from %v to %v, but not the nodes between",
				f.describe(s.cell), f.cells[j.cell].tag, s.From, s.To)
		}
	}
	return nil
}

func (f *file) groupName(dim, tag int) string {
	if name := f.names[label{dim, tag}]; name != "" {
		return name
	}
	return strconv.Itoa(tag)
}

// regions returns the cells of each physical surface, or nil if there is none.
func (f *file) regions() (regions map[string][]int) {
	for i := range f.cells {
		for _, tag := range f.cells[i].groups {
			if regions == nil {
				regions = map[string][]int{}
			}
			name := f.groupName(2, tag)
			if cells := regions[name]; len(cells) == 0 || cells[len(cells)-1] != i {
				regions[name] = append(cells, i)
			}
		}
	}
	return regions
}

// boundaries returns the names of the boundaries, in the order of their groups' numbers,
// and the index of each edge's name.
func (f *file) boundaries(edges []edge, index map[[2]int32]int) (names []string, boundary []int) {
	groups := f.curveGroups(edges, index)
	// The smallest groups take their sides first.
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Or(len(a.edges)-len(b.edges), cmp.Compare(a.tag, b.tag)) })
	taken := make([]bool, len(edges))
	for _, g := range groups {
		g.edges = slices.DeleteFunc(g.edges, func(k int) bool { return taken[k] })
		for _, k := range g.edges {
			taken[k] = true
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(a.tag, b.tag) })
	names = []string{""}
	boundary = make([]int, len(edges))
	for _, g := range groups {
		for _, k := range g.edges {
			boundary[k] = len(names)
		}
		if len(g.edges) > 0 {
			names = append(names, g.name)
		}
	}
	return names, boundary
}

// group is the physical curves of one name.
type group struct {
	name  string
	tag   int   // the lowest of their numbers
	edges []int // on the boundary
}

// curveGroups returns the groups that have an edge on the boundary.
func (f *file) curveGroups(edges []edge, index map[[2]int32]int) []*group {
	var groups []*group
	byName := map[string]*group{}
	for _, l := range f.lines {
		a, hasA := f.index[l.ends[0]]
		b, hasB := f.index[l.ends[1]]
		k, isSide := index[edgeKey(a, b)]
		if !hasA || !hasB || !isSide || edges[k].second >= 0 {
			continue
		}
		for _, tag := range l.groups {
			name := f.groupName(1, tag)
			g := byName[name]
			if g == nil {
				g = &group{name: name, tag: tag}
				byName[name] = g
				groups = append(groups, g)
			}
			g.tag = min(g.tag, tag)
			g.edges = append(g.edges, k)
		}
	}
	for _, g := range groups {
		slices.Sort(g.edges)
		g.edges = slices.Compact(g.edges)
	}
	return groups
}
