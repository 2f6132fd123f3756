package elements

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Slab is Offset plus a function of the cells of a plane mesh and of a window of time. On each
// cell it is Σ Pₘ(τ)·uₘ(ξ₀, ξ₁), and each uₘ has only as many Legendre polynomials as it needs.
type Slab struct {
	Tree   *mesh.Tree
	Offset float64
	// Sizes has, for each cell in the order of Tree.Leaves and each of the Modes in time, the
	// numbers of polynomials on the two axes. Theta has their coefficients in the same order.
	Modes int
	Sizes []uint8
	Theta []float64

	places []int32 // by node: the leaf's place in that order
	starts []int   // by that place: where its coefficients begin
}

// mostModes bounds those of a slab, on each axis and in time.
const mostModes = len(bases)

// NewSlab returns a slab of the given exported fields, or says why they make none.
func NewSlab(s Slab) (*Slab, error) {
	leaves := s.Tree.Leaves()
	fits := len(s.Tree.Atlas().Bounds) == 2 && 1 <= s.Modes && s.Modes <= mostModes && len(s.Sizes) == 2*s.Modes*len(leaves)
	if !fits || int(slices.Max(s.Sizes)) > mostModes {
		return nil, errors.New("the sizes of a window do not fit its cells")
	}
	s.places, s.starts = make([]int32, s.Tree.Nodes()), make([]int, len(leaves)+1)
	for i, leaf := range leaves {
		s.places[leaf] = int32(i)
		s.starts[i+1] = s.starts[i]
		for pair := range slices.Chunk(s.Sizes[2*s.Modes*i:][:2*s.Modes], 2) {
			s.starts[i+1] += int(pair[0]) * int(pair[1])
		}
	}
	if s.starts[len(leaves)] != len(s.Theta) {
		return nil, errors.New("the sizes of a window do not fit its coefficients")
	}
	return &s, nil
}

// slab returns a step's function. It leaves out last coefficients that add up to at most a size
// in any cell, and returns the most that it did leave out.
func (st *step) slab(tree *mesh.Tree, size float64) (slab *Slab, lost float64) {
	s := Slab{Tree: tree, Offset: st.offset, Modes: st.stages() + 1}
	kept := make([]matrix, s.Modes)
	for i, e := range st.elements {
		modes := st.modes(i, st.ownScratch())
		dropped := 0.0
		for m := s.Modes - 1; m >= 0; m-- { // each mode gets an equal share of what the higher ones have left
			var loss float64
			kept[m], loss = trim(e.view(modes.Row(m)), (size-dropped)/float64(m+1))
			dropped += loss
		}
		for _, u := range kept {
			s.Sizes = append(s.Sizes, uint8(u.Rows), uint8(u.Cols))
			for r := range u.Rows {
				s.Theta = append(s.Theta, u.Row(r)...)
			}
		}
		lost = max(lost, dropped)
	}
	s.Theta = slices.Clone(s.Theta) // without the spare capacity, since the result keeps it
	slab, err := NewSlab(s)
	if err != nil {
		panic(err) // the sizes are those of the coefficients
	}
	return slab, lost
}

// trim drops the last row or column of some coefficients, the smaller first, while all that is dropped stays within a size.
func trim(u matrix, allowed float64) (kept matrix, dropped float64) {
	for u.Rows > 0 && u.Cols > 0 {
		row, column := norm1(u.Row(u.Rows-1)), 0.0
		for i := range u.Rows {
			column += math.Abs(u.At(i, u.Cols-1))
		}
		switch {
		case !(dropped+min(row, column) <= allowed):
			return u, dropped
		case row < column:
			u.Rows--
			dropped += row
		default:
			u.Cols--
			dropped += column
		}
	}
	return matrix{}, dropped
}

func (s *Slab) degree() int { return max(int(slices.Max(s.Sizes))-1, 0) }

// shape returns the most polynomials that cell i has on each axis, and at least two.
func (s *Slab) shape(i int) (shape [2]int) {
	shape = [2]int{2, 2}
	for pair := range slices.Chunk(s.Sizes[2*s.Modes*i:][:2*s.Modes], 2) {
		shape = [2]int{max(shape[0], int(pair[0])), max(shape[1], int(pair[1]))}
	}
	return shape
}

// combine sets dst, which has the cell's shape, to Σ weights[m]·uₘ on cell i.
func (s *Slab) combine(dst matrix, i int, weights []float64) {
	dst.Clear()
	theta := s.Theta[s.starts[i]:]
	for m, weight := range weights {
		rows, cols := int(s.Sizes[2*(s.Modes*i+m)]), int(s.Sizes[2*(s.Modes*i+m)+1])
		if rows*cols > 0 {
			addPolynomial(dst, weight, kernel.View(rows, cols, theta))
		}
		theta = theta[rows*cols:]
	}
}

// Snapshot returns the function at a time, which runs from −1 to 1 over the window.
func (s *Slab) Snapshot(at float64, domain mesh.Box) Function {
	var weights [3][mostModes]float64
	testfuncs.Legendre.Polynomials(weights[0][:s.Modes], weights[1][:s.Modes], weights[2][:s.Modes], at)
	f := Function{Offset: s.Offset, Domain: domain}
	var degrees []int
	for i := range len(s.starts) - 1 {
		shape := s.shape(i)
		u := kernel.NewMatrix(shape[0], shape[1])
		s.combine(u, i, weights[0][:s.Modes])
		f.Theta = append(f.Theta, u.Data...)
		degrees = append(degrees, shape[0]-1, shape[1]-1)
	}
	var err error
	if f.Space, err = trial.NewPiecewise(s.Tree, degrees); err != nil {
		panic(err)
	}
	return f
}

// Eval sets u and, if dst has them, its three derivatives, at the points of a batch that are
// listed. The third coordinate is the time, in a window.
func (s *Slab) Eval(dst *trial.Jet, at mesh.Points, points []int, window mesh.Interval) {
	var inTime [3][mostModes]float64
	var store [2][mostModes * mostModes]float64
	var u, rate matrix // on the latest cell at the latest time, which most points share with the one before
	latest, when := -1, math.NaN()
	hasSlopes := len(dst.Grad) > 0
	for _, p := range points {
		place := s.placeOf(at, p)
		i, t := int(s.places[place.Leaf]), at.Coord[2][p]
		if i != latest || t != when {
			latest, when = i, t
			shape := s.shape(i)
			u, rate = kernel.View(shape[0], shape[1], store[0][:]), kernel.View(shape[0], shape[1], store[1][:])
			testfuncs.Legendre.Polynomials(inTime[0][:s.Modes], inTime[1][:s.Modes], inTime[2][:s.Modes], window.Ref(t))
			s.combine(u, i, inTime[0][:s.Modes])
			if hasSlopes {
				s.combine(rate, i, inTime[1][:s.Modes])
			}
		}
		cell := s.Tree.Cell(place.Leaf)
		if !hasSlopes {
			dst.U[p] = s.Offset + interpolate(u, cell.Ref(place.At))
			continue
		}
		value, gradient, change := evalWithSlopes(cell, place.At, u, rate)
		dst.U[p] = s.Offset + value
		dst.Grad[0][p], dst.Grad[1][p], dst.Grad[2][p] = gradient[0], gradient[1], change*2/window.Len()
	}
}

// placeOf returns the cell and the parameters of a point of a batch.
func (s *Slab) placeOf(at mesh.Points, p int) (place mesh.Place) {
	if at.Tree == s.Tree {
		return at.Places[p]
	}
	place.Leaf, place.At = s.Tree.Find(mesh.Point{at.Coord[0][p], at.Coord[1][p]})
	return place
}

// evalWithSlopes returns the value and the gradient of a polynomial u at some parameters of a
// cell, and the value of another of its shape.
func evalWithSlopes(cell mesh.Cell, at mesh.Point, u, other matrix) (value float64, gradient mesh.Point, otherValue float64) {
	const beside = 1 - 1e-6 // in ξ
	var first, second [3][mostModes]float64
	var line [mostModes]float64
	xi := cell.Ref(at)
	testfuncs.Legendre.Polynomials(first[0][:u.Rows], first[1][:u.Rows], first[2][:u.Rows], xi[0])
	testfuncs.Legendre.Polynomials(second[0][:u.Cols], second[1][:u.Cols], second[2][:u.Cols], xi[1])
	partial := func(of matrix, d derivative) float64 {
		kernel.MulVec(line[:of.Rows], of, second[d[1]][:of.Cols])
		return kernel.Dot(line[:of.Rows], first[d[0]][:of.Rows])
	}
	_, d := cell.AtParameters(at)
	if d.Det() <= 0 { // at a cusp or the tip of a triangle, take the map's slopes from beside it
		_, d = cell.At(xi.Times(beside))
	}
	g := d.Gradients()
	gradient = g[0].Times(partial(u, along[0])).Plus(g[1].Times(partial(u, along[1])))
	return partial(u, derivative{}), gradient, partial(other, derivative{})
}
