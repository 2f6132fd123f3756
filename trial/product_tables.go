package trial

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// rawTable sets dst[i][d·len(nodes)+j] to derivative d of raw function i at node j.
func (a *axisBasis) rawTable(dst *Matrix, scratch *[]float64, nodes []float64, order Order) {
	polys := a.Degree + 1
	dst.Resize(a.rawSize(), (int(order)+1)*len(nodes))
	*scratch = kernel.Grow(*scratch, max(3*polys, 2*len(a.Centres)*len(nodes)))
	a.polynomialRows(dst.Slice(0, polys, 0, dst.Cols), *scratch, nodes, order)
	a.atomRows(dst.Slice(polys, dst.Rows, 0, dst.Cols), *scratch, nodes, order)
}

func (a *axisBasis) polynomialRows(dst Matrix, scratch, nodes []float64, order Order) {
	n, polys := len(nodes), dst.Rows
	p := [3][]float64{scratch[:polys], scratch[polys : 2*polys], scratch[2*polys : 3*polys]}
	for j, x := range nodes {
		testfuncs.Legendre.Polynomials(p[0], p[1], p[2], a.Span.Ref(x))
		chain := 1.0
		for d := range int(order) + 1 {
			for i, v := range p[d] {
				dst.Data[i*dst.Stride+d*n+j] = v * chain
			}
			chain *= 2 / a.Span.Len()
		}
	}
}

// atomRows tabulates atan t and ½ log(1+t²). Their derivatives are the paper's Q₁/ρ and Q₂/ρ², for A = 1 and for B = 1.
func (a *axisBasis) atomRows(dst Matrix, scratch, nodes []float64, order Order) {
	n, atoms := len(nodes), len(a.Centres)
	atans, logs := scratch[:atoms*n], scratch[atoms*n:][:atoms*n] // their arguments, for one call of the vector kernel each
	for i, s := range a.Centres {
		atan, log := dst.Row(i), dst.Row(atoms+i)
		steepness := 1 / a.Widths[i]
		for j, x := range nodes {
			t := (x - s) * steepness
			atans[i*n+j], logs[i*n+j] = t, 1+t*t
			if order == Values {
				continue
			}
			g := steepness / (1 + t*t)
			atan[n+j], log[n+j] = g, t*g
			if order == Laplacians {
				atan[2*n+j], log[2*n+j] = -2*t*g*g, (1-t*t)*g*g
			}
		}
	}
	kernel.OpAtan.Of(atans, atans)
	kernel.OpLog.Of(logs, logs)
	for i := range atoms {
		copy(dst.Row(i), atans[i*n:(i+1)*n])
		for j, v := range logs[i*n : (i+1)*n] {
			dst.Data[(atoms+i)*dst.Stride+j] = v / 2
		}
	}
}

// factors holds an axis's basis and its derivatives: factors[d][i][j] is
// derivative d of function i at node j.
type factors [3]Matrix

// splitFactors returns the parts of a table that has the derivatives side by side.
func splitFactors(table Matrix, nodes int) (f factors) {
	for d := range table.Cols / nodes {
		f[d] = table.Slice(0, table.Rows, d*nodes, (d+1)*nodes)
	}
	return f
}

// axisTables tabulates one axis. It remembers the nodes of grids, which the cells
// of a row or column share.
type axisTables struct {
	axis       *axisBasis // nil for the absent second axis, whose one function is 1
	raw, table Matrix
	scratch    []float64
	known      map[[2]float64]knownFactors // by nodesKey
}

type knownFactors struct {
	nodes []float64
	factors
}

// scattered returns the factors at any nodes. They last until the next call.
func (t *axisTables) scattered(nodes []float64, order Order) factors {
	if t.axis == nil {
		t.table.Resize(1, 3*len(nodes))
		t.table.Clear()
		num.Fill(t.table.Data[:len(nodes)], 1)
		return splitFactors(t.table, len(nodes))
	}
	t.axis.rawTable(&t.raw, &t.scratch, nodes, order)
	t.table.Resize(t.axis.size(), t.raw.Cols)
	kernel.Mul(t.table, t.axis.mix(), t.raw)
	return splitFactors(t.table, len(nodes))
}

func nodesKey(nodes []float64) [2]float64 { return [2]float64{nodes[0], nodes[len(nodes)-1]} }

// gridded returns the factors at the nodes of one axis of a grid, from memory if it can.
func (t *axisTables) gridded(nodes []float64) factors {
	const remembered = 1024 // bounds the memory, for a caller whose grids never repeat
	key := nodesKey(nodes)
	if known, ok := t.known[key]; ok && slices.Equal(known.nodes, nodes) {
		return known.factors
	}
	if t.known == nil || len(t.known) == remembered {
		t.known = map[[2]float64]knownFactors{}
	}
	f := t.scattered(nodes, Laplacians)
	t.known[key] = knownFactors{slices.Clone(nodes), f}
	t.table = Matrix{} // f keeps that storage
	return f
}
