package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// polynomial is u − offset on a box of a patch's parameters, by its Legendre coefficients.
type polynomial struct {
	box          mesh.Box
	coefficients matrix
}

// tabulate returns, by axis, the polynomials and their slopes in ξ at some parameters.
func (w polynomial) tabulate(nodes [2][]float64, s *scratch) (at [2][2]matrix) {
	for k, modes := range [2]int{w.coefficients.Rows, w.coefficients.Cols} {
		at[k] = [2]matrix{s.matrix(len(nodes[k]), modes), s.matrix(len(nodes[k]), modes)}
		curvatures := s.vector(modes)
		for i, t := range nodes[k] {
			if k < len(w.box) {
				t = w.box[k].Ref(t)
			}
			testfuncs.Legendre.Polynomials(at[k][0].Row(i), at[k][1].Row(i), curvatures, t)
		}
	}
	return at
}

// valueAt returns u at the parameters of a cell on which it has the coefficients about. Without those it is the offset.
func (p *problem) valueAt(cell mesh.Cell, about matrix, s mesh.Point) float64 {
	if about.Rows == 0 {
		return p.offset
	}
	return p.offset + interpolate(about, cell.Ref(s))
}

// startOf returns the coefficients on a cell of the function from which Newton's method
// starts: the cell's own, or else the Background. A linear equation has none.
func (p *problem) startOf(c *cell, modes [2]int, s *scratch) matrix {
	if p.IsLinear {
		return matrix{}
	}
	return p.project(c, c.states[0], modes, s)
}

// project returns the coefficients on a cell of a polynomial on it or round it. Without
// one, it takes the initial data or the Background.
func (p *problem) project(c *cell, w *polynomial, modes [2]int, s *scratch) matrix {
	out, pair := kernel.NewMatrix(modes[0], modes[1]), [2]*basis{bases[modes[0]](), bases[modes[1]]()}
	if w != nil && &w.box[0] == &c.Box[0] {
		rows, cols := min(modes[0], w.coefficients.Rows), min(modes[1], w.coefficients.Cols)
		out.Slice(0, rows, 0, cols).CopyFrom(w.coefficients.Slice(0, rows, 0, cols))
		return out
	}
	g := p.newGrid(wholeOf(c.Cell), pair, s)
	values := g.view(s.vector(len(g.weights)))
	if w != nil {
		at := w.tabulate(g.nodes, s)
		values = s.sandwich(at[0][0], w.coefficients, at[1][0])
	} else {
		f := p.Background
		if p.IsStepped() {
			f = p.Given.Initial
		}
		for i := range values.Data {
			if v := f(g.xy(i)) - p.offset; num.Finite(v) {
				values.Data[i] = v
			}
		}
	}
	if isConstant(values.Data) {
		out.Set(0, 0, values.Data[0])
		return out
	}
	out.CopyFrom(s.sandwich(pair[0].analysis, values, pair[1].analysis).Slice(0, modes[0], 0, modes[1]))
	return out
}

// isFresh reports whether an interior was made for this equation, about nearly this function.
func (p *problem) isFresh(in *interior, about matrix, s *scratch) bool {
	return !p.isNearby && (p.IsLinear || norm1(subtract(about, in.about, s).Data) <= p.relineariseAbove)
}

// adopt makes a field the start on every cell, and the Background.
func (s *Solver) adopt(y *system, f field) {
	tree, starts, offset := s.mesh.Clone(), make([]*polynomial, s.mesh.Nodes()), s.offset
	for i, leaf := range tree.Leaves() {
		u, _ := y.of(f, i)
		y.cells[i].states[0] = &polynomial{y.cells[i].Box, y.elements[i].view(u)}
		starts[leaf] = y.cells[i].states[0]
	}
	s.Equation = s.About(func(x, y float64) float64 {
		leaf, at := tree.Find(mesh.Point{x, y})
		return offset + interpolate(starts[leaf].coefficients, tree.Cell(leaf).Ref(at))
	})
}

// resolveStart halves the cells on which the polynomials do not show the Background.
func (s *Solver) resolveStart() {
	const shown, mostLevels, mostCells = 3e-2, 30, 300 // the first of its largest coefficient
	const noise = 1e-12                                // of a constant's level
	const widths = 8                                   // of a front, in the thinnest cell that is halved
	thinnest := 0.0                                    // a Background whose fronts were traced has nothing thinner than those but its own errors
	if i := slices.IndexFunc(s.guides, func(g Guide) bool { return g.Kind == Front }); i >= 0 {
		thinnest = widths * slices.MinFunc(s.guides[i:], func(a, b Guide) int { return cmp.Compare(a.Width, b.Width) }).Width
	}
	for level := 0; !s.IsLinear && !s.IsStepped() && level < mostLevels; level++ {
		leaves := s.mesh.Leaves()
		tails, sizes := make([][2]float64, len(leaves)), make([]float64, len(leaves))
		s.parallel(len(leaves), func(i int, scratch *scratch) {
			c := s.mesh.cells[leaves[i]]
			w := s.startOf(c, c.modes(0), scratch)
			sums := modeSums(w, scratch)
			for k := range c.Box {
				tails[i][k], _ = extrapolate(sums[k])
			}
			for _, side := range c.Box.Sides() { // a front may lie along it, beyond the last Gauss point
				at, k := c.Parameters(mesh.Point{}), side.Axis()
				at[k] = c.Box.Wall(side) - side.Outward()*wholeOf(c.Cell).inset(k)
				if miss := math.Abs(s.Background(wholeOf(c.Cell).point(at)) - s.valueAt(c.Cell, w, at)); miss > tails[i][k] {
					tails[i][k] = miss
				}
			}
			sizes[i] = num.Largest(w.Data)
		})
		nodes, bar := s.mesh.Nodes(), max(shown*num.Largest(sizes), s.tol*s.leastScale, noise*math.Abs(s.offset))
		for i := 0; i < len(leaves) && len(leaves) < mostCells; i++ {
			s.mesh.grade(leaves[i], s.mesh.Cell(leaves[i]).Parameters(mesh.Point{}), 1, func(c mesh.Cell) [2]bool {
				h, worst := c.Lengths(), max(tails[i][0], tails[i][1])
				return [2]bool{tails[i][0] > max(bar, worst/3) && h[0] > thinnest, tails[i][1] > max(bar, worst/3) && h[1] > thinnest}
			})
		}
		if s.mesh.Nodes() == nodes {
			return
		}
	}
}
