package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// startOf returns the coefficients on a cell of the function from which Newton's method
// starts: the cell's own, or else the Background. A linear equation has none.
func (p *problem) startOf(c *cell, modes [2]int, s *scratch) matrix {
	if p.IsLinear {
		return matrix{}
	}
	return p.project(c, c.states[0], modes, s)
}

// startField returns the function about which the elements were made.
func (sys *system) startField() field {
	f := sys.newField()
	for i, e := range sys.elements {
		u := sys.cellOf(f, i)
		copy(u, e.linearisedAt.Data)
	}
	sys.meanTraces(f)
	return f
}

// adopt makes a field the start on every cell, and the Background.
func (s *Solver) adopt(sys *system, f field) {
	tree, offset := s.mesh.Clone(), s.offset
	starts := make([]*polynomial, tree.Nodes())
	for i, leaf := range tree.Leaves() {
		starts[leaf] = &polynomial{sys.cells[i].Box, sys.elements[i].view(sys.cellOf(f, i))}
		sys.cells[i].states[0] = starts[leaf]
	}
	s.Equation = s.About(func(x, y float64) float64 {
		leaf, at := tree.Find(mesh.Point{x, y})
		return offset + interpolate(starts[leaf].coefficients, tree.Cell(leaf).Ref(at))
	})
}

// resolveBackground halves the cells of a new mesh on which the polynomials do not show the Background roughly,
// so that Newton's method starts from it and not from its oscillating interpolant.
func (s *Solver) resolveBackground() {
	const (
		rough                 = 3e-2  // an error that is allowed, over the largest coefficient
		noise                 = 1e-12 // of a constant's level
		nearWorst             = 3     // an axis within this factor of the other's error is halved with it
		mostLevels, mostCells = 30, 300
	)
	thinnest := s.thinnestForFronts()
	for range mostLevels {
		leaves, nodes := s.mesh.Leaves(), s.mesh.Nodes()
		if len(leaves) >= mostCells {
			return
		}
		errs, sizes := make([][2]float64, len(leaves)), make([]float64, len(leaves))
		s.parallel(len(leaves), func(i int, scratch *scratch) {
			errs[i], sizes[i] = s.backgroundError(s.mesh.cells[leaves[i]], scratch)
		})
		allowed := max(rough*num.Largest(sizes), s.tol*s.leastScale, noise*math.Abs(s.offset))
		for i, leaf := range leaves {
			least := max(allowed, max(errs[i][0], errs[i][1])/nearWorst)
			s.mesh.grade(leaf, s.mesh.Cell(leaf).Parameters(mesh.Point{}), 1, func(c mesh.Cell) [2]bool {
				h := c.Lengths()
				return [2]bool{errs[i][0] > least && h[0] > thinnest, errs[i][1] > least && h[1] > thinnest}
			})
		}
		if s.mesh.Nodes() == nodes {
			return
		}
	}
}

// thinnestForFronts returns the thickness of a cell that resolves every front which the patches follow, or 0 if there is
// none. Anything thinner in such a Background is its own error.
func (s *Solver) thinnestForFronts() float64 {
	const widths = 8
	guides := s.align.guides
	first := slices.IndexFunc(guides, func(g Guide) bool { return g.Kind == Front })
	if first < 0 {
		return 0
	}
	return widths * slices.MinFunc(guides[first:], func(a, b Guide) int { return cmp.Compare(a.Width, b.Width) }).Width
}

// backgroundError returns that of a cell's start along each axis, and its largest coefficient.
func (p *problem) backgroundError(c *cell, s *scratch) (errs [2]float64, size float64) {
	w, whole := p.startOf(c, c.modes(0), s), wholeOf(c.Cell)
	sums := modeSums(w, s)
	for k := range c.Box {
		errs[k], _ = hp.Extrapolate(sums[k])
	}
	for _, side := range c.Box.Sides() { // a front may lie along it, beyond the last Gauss point
		at, k := c.Parameters(mesh.Point{}), side.Axis()
		at[k] = c.Box.Wall(side) - side.Outward()*whole.inset(k)
		if miss := math.Abs(p.Background(whole.point(at)) - p.valueAt(c.Cell, w, at)); miss > errs[k] {
			errs[k] = miss
		}
	}
	return errs, num.Largest(w.Data)
}
