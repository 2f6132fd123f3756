package trial

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
)

// axisBasis is the one-dimensional basis of a product space. Its raw functions are the
// Legendre polynomials up to Degree, then atan t for each atom, then ½ log(1+t²)
// for each atom, with t = (x − centre)/width. Each row of Mix combines them into
// one function of a basis that is orthonormal on points graded like the atoms.
type axisBasis struct {
	Span    mesh.Interval  `json:"span"`
	Degree  int            `json:"degree"`
	Centres []float64      `json:"centres"`
	Widths  []float64      `json:"widths"`
	Mix     []float64      `json:"mix"`
	Levels  map[string]int `json:"levels"` // of each group, by its name

	// A file does not hold these. Moved restores them from a site.
	features Features
	groups   []group
}

// maxAxisSize limits the raw functions of an axis, whose orthonormalising costs the cube of their number.
const maxAxisSize = 900

// dependence is the share of its norm below which what the others lack of a function counts as rounding error.
// It is about a thousand roundings, which Mix would magnify to the size of the function.
const dependence = 2e-13

// rawSize counts the raw functions.
func (a *axisBasis) rawSize() int { return a.Degree + 1 + 2*len(a.Centres) }

// size counts the orthonormal functions.
func (a *axisBasis) size() int { return len(a.Mix) / a.rawSize() }

func (a *axisBasis) mix() Matrix { return kernel.View(a.size(), a.rawSize(), a.Mix) }

// planAxis places the polynomials and atoms. Groups that levels lacks take their first level.
func planAxis(span mesh.Interval, f Features, groups []group, levels map[string]int) *axisBasis {
	a := &axisBasis{Span: span, Levels: map[string]int{}, features: f, groups: groups}
	for _, g := range groups {
		level, known := levels[g.name]
		if !known {
			level = g.start
		}
		a.Levels[g.name] = level
		if g.poles == nil {
			a.Degree = level
			continue
		}
		for _, z := range g.poles(level) {
			a.Centres = append(a.Centres, real(z))
			a.Widths = append(a.Widths, imag(z))
		}
	}
	return a
}

// samples returns points that determine any combination of the axis's functions: both ends, and two for each function.
func (a *axisBasis) samples() []float64 {
	const perCell = 3
	return slices.Concat([]float64{a.Span.Min}, quad.Gauss(2*perCell).Over(a.edges(perCell)).Nodes, []float64{a.Span.Max})
}

// orthonormalise sets Mix by Gram–Schmidt with pivoting on the samples, and drops what is dependent.
// The raw functions are far too nearly dependent for the normal equations.
func (a *axisBasis) orthonormalise() {
	nodes := a.samples()
	raw, n := a.rawSize(), len(nodes)
	var values Matrix
	a.rawTable(&values, new([]float64), nodes, Values)
	work := kernel.NewMatrix(raw, n+raw) // values, then the combination that gives them
	for i := range raw {
		scale := 1 / math.Sqrt(kernel.Dot(values.Row(i), values.Row(i)))
		kernel.Axpy(work.Row(i)[:n], scale, values.Row(i))
		work.Set(i, n+i, scale)
	}
	norm := func(i int) float64 { return math.Sqrt(kernel.Dot(work.Row(i)[:n], work.Row(i)[:n])) }
	remove := func(from, basis int) {
		kernel.Axpy(work.Row(from), -kernel.Dot(work.Row(from)[:n], work.Row(basis)[:n]), work.Row(basis))
	}
	swap := make([]float64, n+raw)
	rank := 0
	for ; rank < raw; rank++ {
		pivot, largest := rank, norm(rank)
		for i := rank + 1; i < raw && rank > a.Degree; i++ { // the polynomials go first, in order
			if size := norm(i); size > largest {
				pivot, largest = i, size
			}
		}
		if !(largest > dependence) {
			break
		}
		copy(swap, work.Row(pivot))
		copy(work.Row(pivot), work.Row(rank))
		copy(work.Row(rank), swap)
		for earlier := range rank { // a second time, since the first may have cancelled nearly all of it
			remove(rank, earlier)
		}
		kernel.Scale(work.Row(rank), 1/norm(rank))
		for i := rank + 1; i < raw; i++ {
			remove(i, rank)
		}
	}
	a.Mix = make([]float64, rank*raw)
	for i := range rank { // scaled to a mean square of 1
		kernel.Axpy(a.mix().Row(i), math.Sqrt(float64(n)), work.Row(i)[n:])
	}
}

// remainder returns what a least-squares fit by the raw functions leaves of each row
// of values at the nodes. It needs no Mix, which takes ten times as long to make.
func (a *axisBasis) remainder(values Matrix, nodes []float64) Matrix {
	var table Matrix
	a.rawTable(&table, new([]float64), nodes, Values)
	raw, rows := table.Rows, table.Rows+values.Rows
	triangle, work := kernel.NewMatrix(rows, raw), kernel.NewMatrix(rows, len(nodes))
	for i := range raw { // a Tikhonov term in place of dropping the dependent functions
		triangle.Set(i, i, dependence*math.Sqrt(kernel.Dot(table.Row(i), table.Row(i))))
	}
	work.Slice(0, raw, 0, work.Cols).CopyFrom(table)
	rest := work.Slice(raw, rows, 0, work.Cols)
	rest.CopyFrom(values)
	kernel.FoldLQ(1, triangle, work)
	for i := raw; i < rows; i++ {
		kernel.SolveLowerT(triangle.Slice(0, raw, 0, raw), triangle.Row(i))
	}
	rest.CopyFrom(values)
	kernel.AddMul(rest, -1, triangle.Slice(raw, rows, 0, raw), table)
	return rest
}

func (a *axisBasis) validate() error {
	switch {
	case a == nil || !(a.Span.Len() > 0) || a.Degree < 0 || a.Degree > maxAxisSize || a.rawSize() > 2*maxAxisSize:
		return errors.New("an axis is missing, has no length, or is too large")
	case len(a.Centres) != len(a.Widths) || slices.ContainsFunc(a.Widths, func(w float64) bool { return !(w > 0) }):
		return errors.New("an axis's atoms lack a positive width")
	case len(a.Mix) == 0 || len(a.Mix)%a.rawSize() != 0:
		return errors.New("an axis's mix does not fit its functions")
	}
	for _, level := range a.Levels {
		if level < 0 || level > 4*a.rawSize() {
			return errors.New("an axis's levels do not fit its functions")
		}
	}
	return nil
}
