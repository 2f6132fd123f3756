package export

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

// grid is the solution on the points of its lattices. A point that several of them share
// stands once. The points are in order of y and then x, so x runs fastest.
type grid struct {
	coord  [][]float64 // per axis, at each point
	fields []column
	// at holds the same points with all the coordinates that the model takes.
	at []column
	// cells holds the points of each interval or, anticlockwise, of each quadrilateral.
	cells []int32
	// triangles holds the same for the quadrilaterals with two corners at the tip of a patch.
	triangles []int32
}

// column is a named list of numbers, with one for each point or row.
type column struct {
	name   string
	values []float64
}

// sample returns the whole solution or, with time and two axes, its last instant.
func sample(problem *vpinn.Problem, res *vpinn.Result) *grid {
	if len(res.Domain) == 3 {
		return join(lattices(res.Snapshot(res.Time.Max), mostPoints)).fillAt(problem, res, res.Time.Max)
	}
	all := lattices(res, mostPoints)
	if res.IsUnsteady() {
		confine(all, res.Domain)
	}
	g := join(all)
	// Scattered points give the bits that eval gives; a grid's shortcut rounds otherwise.
	return g.fill(problem, res, mesh.Scatter(g.coord...))
}

// confine moves the points that rounding has left outside a box onto its sides.
func confine(lattices []mesh.Lattice, box mesh.Box) {
	for i, l := range lattices {
		inside := make([][]float64, len(box))
		for k, span := range box {
			for _, x := range l.Coord[k] {
				inside[k] = append(inside[k], min(max(x, span.Min), span.Max))
			}
		}
		lattices[i].Points = mesh.Scatter(inside...)
	}
}

// fillAt gives a grid in space the fields at a time.
func (g *grid) fillAt(problem *vpinn.Problem, res *vpinn.Result, t float64) *grid {
	return g.fill(problem, res, sampling.At(mesh.Scatter(g.coord...), t))
}

// fill gives a grid u and, if it is known, the exact solution and the error. at holds its points as the model takes them.
func (g *grid) fill(problem *vpinn.Problem, res *vpinn.Result, at mesh.Points) *grid {
	u := res.Eval(at, trial.Values).U
	g.at = named(res.Axes(), at.Coord)
	g.fields = []column{{"u", u}}
	if exactAt := sampling.Exact(problem); exactAt != nil {
		exact, difference := exactAt(at), make([]float64, len(u))
		for i := range u {
			difference[i] = u[i] - exact[i]
		}
		g.fields = append(g.fields, column{"exact", exact}, column{"error", difference})
	}
	return g
}

// latticePoint is a point with its index among those of all lattices.
type latticePoint struct {
	x, y  float64
	index int32
}

// join returns the points and the cells of the lattices.
func join(lattices []mesh.Lattice) *grid {
	var points []latticePoint
	g := &grid{coord: make([][]float64, len(lattices[0].Coord))}
	for _, l := range lattices {
		stride := int32(l.Shape[1]) // from one line of the lattice to the next
		for i := range l.Len() {
			x, y := l.XY(i)
			p := int32(len(points))
			points = append(points, latticePoint{x, y, p})
			// Each cell is added at its last corner.
			switch {
			case i < l.Shape[1]:
			case stride == 1:
				g.cells = append(g.cells, p-1, p)
			case i%l.Shape[1] > 0:
				g.cells = append(g.cells, p-stride-1, p-1, p, p-stride)
			}
		}
	}
	position := g.addDistinct(points)
	for i, p := range g.cells {
		g.cells[i] = position[p]
	}
	if len(g.coord) == 2 {
		g.separateTriangles()
	}
	return g
}

// addDistinct gives the grid each distinct point once. It returns the position in the grid for each index.
func (g *grid) addDistinct(points []latticePoint) (position []int32) {
	slices.SortFunc(points, func(a, b latticePoint) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	position = make([]int32, len(points))
	for i, p := range points {
		if i == 0 || p.x != points[i-1].x || p.y != points[i-1].y {
			for k := range g.coord {
				g.coord[k] = append(g.coord[k], [2]float64{p.x, p.y}[k])
			}
		}
		position[p.index] = int32(len(g.coord[0]) - 1)
	}
	return position
}

// separateTriangles moves the cells with only three distinct corners to triangles, and drops those with fewer.
func (g *grid) separateTriangles() {
	quads := g.cells[:0]
	for quad := range slices.Chunk(g.cells, 4) {
		corners := slices.Compact(quad)
		if last := len(corners) - 1; corners[0] == corners[last] {
			corners = corners[:last]
		}
		switch len(corners) {
		case 4:
			quads = append(quads, corners...)
		case 3:
			g.triangles = append(g.triangles, corners...)
		}
	}
	g.cells = quads
}
