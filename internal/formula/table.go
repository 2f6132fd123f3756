package formula

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/spline"
)

// DefineTable is Define for a field that is interpolated in a table.
func (s *Scope) DefineTable(name string, table *spline.Spline) error {
	return s.defineAs(name, s.value(&node{op: opTable, uses: 1 << opTable, table: table, underived: table}))
}

// tableSlope returns the derivative of a table by an argument.
func (g *graph) tableSlope(n *node, by int) *node {
	if by > Y || n.table.Diff(by) == nil {
		return g.number(0)
	}
	return &node{op: opTable, uses: n.uses, table: n.table.Diff(by), underived: n.underived}
}

// Tables returns those that the formulas use, also through a derivative.
func Tables(formulas ...Expr) (tables []*spline.Spline) {
	for _, e := range formulas {
		if !e.Uses(1 << opTable) {
			continue
		}
		for _, n := range schedule(e.node) {
			if n.op == opTable && !slices.Contains(tables, n.underived) {
				tables = append(tables, n.underived)
			}
		}
	}
	return tables
}

// setTable makes e the enclosure of a table f at (x, y). Its plane is the tangent one at the
// centre, with Taylor's remainder ½(|fxx| rx² + 2|fxy| rx ry + |fyy| ry²) for the radii rx and ry.
func (e *enclosure) setTable(f *spline.Spline, x, y *enclosure) {
	rx, ry := x.radius(), y.radius()
	lo, hi := [2]float64{x.mid - rx, y.mid - ry}, [2]float64{x.mid + rx, y.mid + ry}
	atCentre := func(f *spline.Spline) float64 {
		if f == nil {
			return 0
		}
		return f.At(x.mid, y.mid)
	}
	largest := func(f *spline.Spline) float64 {
		if f == nil {
			return 0
		}
		least, most := f.Range(lo, hi)
		return max(-least, most)
	}
	fx, fy := f.Diff(X), f.Diff(Y)
	gx, gy := atCentre(fx), atCentre(fy)
	remainder := (largest(fx.Diff(X))*rx*rx+largest(fy.Diff(Y))*ry*ry)/2 + largest(fx.Diff(Y))*rx*ry
	*e = enclosure{between(f.Range(lo, hi)), atCentre(f), gx*x.du + gy*y.du, gx*x.dv + gy*y.dv,
		math.Abs(gx)*x.slack + math.Abs(gy)*y.slack + remainder}
	e.narrow()
}
