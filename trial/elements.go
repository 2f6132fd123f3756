package trial

import (
	"fmt"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// MaxDegree is the highest degree that a user may ask of Elements.
const MaxDegree = 20

// Elements is the local polynomial space: tensor Legendre polynomials on each cell
// of a mesh, with no continuity between cells. It is not trained. The solver finds
// its coefficients by a sparse direct solve, and chooses the cells and their degrees.
type Elements struct {
	// Degree, if not zero, is that of every cell on every axis.
	Degree int
}

// String returns "elements".
func (Elements) String() string { return "elements" }

// Build returns the space of one cell, with the degree 1 unless another is given.
func (d Elements) Build(site Site) (Space, []float64, error) {
	degrees := make([]int, len(site.Domain))
	for k := range degrees {
		degrees[k] = max(d.Degree, 1)
	}
	space, err := NewPiecewise(mesh.NewTree(mesh.BoxAtlas(site.Domain)), degrees)
	if err != nil {
		return nil, nil, err
	}
	return space, make([]float64, space.Params()), nil
}

// Piecewise is the space of Elements on a mesh. θ holds the cells in the order of
// Tree.Leaves, and for each the coefficients of Pᵢ(ξ₀)·Pⱼ(ξ₁), with j running fastest.
type Piecewise struct {
	tree    *mesh.Tree
	degrees []int
	cells   []cellModes // by node of the tree
	params  int
}

// cellModes says where a cell's coefficients are.
type cellModes struct {
	start int    // in θ
	modes [2]int // polynomials per axis
}

// maxModes leaves room above MaxDegree for the degree that checks it.
const maxModes = MaxDegree + 5

// NewPiecewise returns the space on the cells of a tree, which must not be cut later.
// degrees has an entry for each axis of each cell.
func NewPiecewise(tree *mesh.Tree, degrees []int) (*Piecewise, error) {
	leaves, dim := tree.Leaves(), len(tree.Atlas().Bounds)
	if len(degrees) != dim*len(leaves) {
		return nil, fmt.Errorf("there are %d degrees for %d cells with %d axes", len(degrees), len(leaves), dim)
	}
	s := &Piecewise{tree: tree, degrees: degrees, cells: make([]cellModes, tree.Nodes())}
	for i, leaf := range leaves {
		cell := cellModes{start: s.params, modes: [2]int{1, 1}}
		for k, degree := range degrees[i*dim : (i+1)*dim] {
			if err := checkCount("a degree", degree, maxModes-1); err != nil {
				return nil, err
			}
			cell.modes[k] = degree + 1
		}
		s.cells[leaf] = cell
		s.params += cell.modes[0] * cell.modes[1]
	}
	return s, nil
}

// Tree returns the mesh.
func (s *Piecewise) Tree() *mesh.Tree { return s.tree }

// Degrees returns the degrees, as NewPiecewise takes them.
func (s *Piecewise) Degrees() []int { return s.degrees }

// Coefficients returns the part of θ that belongs to a cell, with a row for each i.
func (s *Piecewise) Coefficients(theta []float64, leaf int) Matrix {
	cell := s.cells[leaf]
	return kernel.View(cell.modes[0], cell.modes[1], theta[cell.start:])
}

// Lattices returns points on which to plot a function: in each cell, one for each coefficient.
func (s *Piecewise) Lattices() (all []mesh.Lattice) {
	for _, leaf := range s.tree.Leaves() {
		all = append(all, s.tree.Cell(leaf).Lattice(s.cells[leaf].modes))
	}
	return all
}

// Params implements Space.
func (s *Piecewise) Params() int { return s.params }

// NewEvaluator implements Space.
func (s *Piecewise) NewEvaluator() Evaluator { return &piecewiseEvaluator{space: s} }
