// Package testfuncs provides the test functions of the hp-variational form. On [−1, 1] they are
//
//	vₙ = Pₙ₊₁ − Pₙ₋₁,   n = 1, 2, …,
//
// for a [Family] of orthogonal polynomials Pₙ, and on a cell they are the products of those along each axis.
// They vanish on the cell's boundary. So integration by parts leaves no boundary terms,
// each cell is tested on its own, and neighbouring cells need not match.
//
// Choose one as the Family of vpinn.Weak. [Family.Tabulate] evaluates its test functions, and [Family.Polynomials]
// the Pₙ themselves. A [Tensor] is how the solver integrates against all the test functions of a cell at once.
package testfuncs

// Family is a family of orthogonal polynomials Pₙ. Its test functions are
// vₙ = Pₙ₊₁ − Pₙ₋₁ for n = 1, 2, ….
type Family int

// The families.
const (
	Legendre  Family = iota // the default; its vₙ′ = (2n+1)Pₙ are orthogonal
	Chebyshev               // of the first kind
)

// String returns "legendre" or "chebyshev".
func (f Family) String() string { return [...]string{"legendre", "chebyshev"}[f] }

// Polynomials sets p[n], dp[n] and ddp[n] to Pₙ(t) and its first two derivatives.
func (f Family) Polynomials(p, dp, ddp []float64, t float64) {
	p[0], dp[0], ddp[0] = 1, 0, 0
	if len(p) > 1 {
		p[1], dp[1], ddp[1] = t, 1, 0
	}
	dp, ddp = dp[:len(p)], ddp[:len(p)]
	// The last two values, slopes and second derivatives stay in registers.
	v0, v1 := 1.0, t
	d0, d1 := 0.0, 1.0
	e0, e1 := 0.0, 0.0
	for n := 2; n < len(p); n++ {
		a, b := 2.0, 1.0 // Pₙ = a·t·Pₙ₋₁ − b·Pₙ₋₂
		if f == Legendre {
			b = float64(n-1) / float64(n)
			a = 1 + b
		}
		e0, e1 = e1, a*(t*e1+2*d1)-b*e0
		d0, d1 = d1, a*(t*d1+v1)-b*d0
		v0, v1 = v1, a*t*v1-b*v0
		p[n], dp[n], ddp[n] = v1, d1, e1
	}
}

// LegendreValues sets p[n] to Pₙ(t). It is Legendre.Polynomials without the cost of the derivatives.
func LegendreValues(p []float64, t float64) {
	previous, value := 0.0, 1.0
	for n := range p {
		b := float64(n) / float64(n+1)
		p[n] = value
		previous, value = value, (1+b)*t*value-b*previous
	}
}

// Table holds test functions at fixed nodes: Value[n−1][i] is vₙ at node i, and
// Slope[n−1][i] its derivative.
type Table struct {
	Value, Slope [][]float64
}

// Tabulate evaluates the first count test functions at the nodes.
func (f Family) Tabulate(count int, nodes []float64) Table {
	p := f.tabulatePolynomials(count+2, nodes)
	for n := range count {
		for i := range nodes {
			p.Value[n][i] = p.Value[n+2][i] - p.Value[n][i]
			p.Slope[n][i] = p.Slope[n+2][i] - p.Slope[n][i]
		}
	}
	return Table{Value: p.Value[:count], Slope: p.Slope[:count]}
}

// tabulatePolynomials evaluates P₀, P₁, … at the nodes.
func (f Family) tabulatePolynomials(count int, nodes []float64) Table {
	table := Table{Value: make([][]float64, count), Slope: make([][]float64, count)}
	p, dp, ddp := make([]float64, count), make([]float64, count), make([]float64, count)
	for _, t := range nodes {
		f.Polynomials(p, dp, ddp, t)
		for n := range count {
			table.Value[n] = append(table.Value[n], p[n])
			table.Slope[n] = append(table.Slope[n], dp[n])
		}
	}
	return table
}
