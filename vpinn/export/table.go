package export

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/table"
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
	// at holds the same points as the model takes them, and axes names their coordinates.
	at   mesh.Points
	axes []string
	// cells holds the points of each interval or, anticlockwise, of each quadrilateral.
	cells []int32
	// triangles holds the same for the quadrilaterals with two corners at the tip of a patch.
	triangles []int32
}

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

func (g *grid) fill(problem *vpinn.Problem, res *vpinn.Result, at mesh.Points) *grid {
	u := res.Eval(at, trial.Values).U
	g.at, g.axes, g.fields = at, res.Axes(), []column{{"u", u}}
	if exactAt := sampling.Exact(problem); exactAt != nil {
		exact, difference := exactAt(at), make([]float64, len(u))
		for i := range u {
			difference[i] = u[i] - exact[i]
		}
		g.fields = append(g.fields, column{"exact", exact}, column{"error", difference})
	}
	return g
}

// join returns the points and the cells of the lattices.
func join(lattices []mesh.Lattice) *grid {
	type point struct {
		x, y  float64
		index int32 // among the points of all lattices
	}
	var points []point
	g := &grid{coord: make([][]float64, len(lattices[0].Coord))}
	for _, l := range lattices {
		across := int32(l.Shape[1])
		for i := range l.Len() {
			x, y := l.XY(i)
			p := int32(len(points))
			switch points = append(points, point{x, y, p}); {
			case i < l.Shape[1]:
			case across == 1:
				g.cells = append(g.cells, p-1, p)
			case i%l.Shape[1] > 0:
				g.cells = append(g.cells, p-across-1, p-1, p, p-across)
			}
		}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	position := make([]int32, len(points))
	for i, p := range points {
		if i == 0 || p.x != points[i-1].x || p.y != points[i-1].y {
			for k := range g.coord {
				g.coord[k] = append(g.coord[k], [2]float64{p.x, p.y}[k])
			}
		}
		position[p.index] = int32(len(g.coord[0]) - 1)
	}
	for i, p := range g.cells {
		g.cells[i] = position[p]
	}
	if len(g.coord) == 2 {
		g.separateTriangles()
	}
	return g
}

// separateTriangles leaves in cells the quadrilaterals whose corners differ. One with fewer than three has no area.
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

func writeTable(w io.Writer, header []string, rows int, fill func(row []string, i int)) error {
	out := csv.NewWriter(w)
	row := slices.Clone(header)
	err := out.Write(row)
	for i := 0; i < rows && err == nil; i++ {
		fill(row, i)
		err = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

func (g *grid) writeCSV(w io.Writer) error {
	header, columns := slices.Clone(g.axes), slices.Clone(g.at.Coord)
	for _, field := range g.fields {
		header, columns = append(header, field.name), append(columns, field.values)
	}
	return writeColumns(w, header, columns)
}

// writeColumns writes numbers, which need no quotes.
func writeColumns(w io.Writer, header []string, columns [][]float64) error {
	err := writeTable(w, header, 0, nil)
	var line []byte
	for i := 0; i < len(columns[0]) && err == nil; i++ {
		line = line[:0]
		for _, values := range columns {
			line = append(table.AppendNumber(line, values[i]), ',')
		}
		line[len(line)-1] = '\n'
		_, err = w.Write(line)
	}
	return err
}

func writeHistory(w io.Writer, res *vpinn.Result) error {
	header := []string{"iteration", "seconds", "params", "loss", "estimate"}
	if res.IsUnsteady() {
		header = append(header, "t")
	}
	return writeTable(w, header, len(res.History), func(row []string, i int) {
		step, estimate, reached := res.History[i], "", ""
		if step.Estimate != 0 {
			estimate = table.Number(step.Estimate)
		}
		if step.Time != nil {
			reached = table.Number(*step.Time)
		}
		copy(row, []string{strconv.Itoa(step.Iteration), table.Number(step.Seconds), strconv.Itoa(step.Params), table.Number(step.Loss), estimate, reached})
	})
}
