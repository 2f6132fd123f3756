// Package testfuncs provides polynomial test functions on [−1, 1] that vanish at both ends.
package testfuncs

// Family is a family of orthogonal polynomials Pₙ. Its test functions are
// vₙ = Pₙ₊₁ − Pₙ₋₁ for n = 1, 2, ….
type Family int

// The families.
const (
	Legendre Family = iota
	Chebyshev
)

func (f Family) String() string { return [...]string{"legendre", "chebyshev"}[f] }

// Polynomials sets p[n], dp[n] and ddp[n] to Pₙ(t) and its first two derivatives.
func (f Family) Polynomials(p, dp, ddp []float64, t float64) {
	p[0], dp[0], ddp[0] = 1, 0, 0
	if len(p) > 1 {
		p[1], dp[1], ddp[1] = t, 1, 0
	}
	dp, ddp = dp[:len(p)], ddp[:len(p)]
	v0, v1, d0, d1, e0, e1 := 1.0, t, 0.0, 1.0, 0.0, 0.0
	for n := 2; n < len(p); n++ {
		a, b := 2.0, 1.0 // Pₙ = a·t·Pₙ₋₁ − b·Pₙ₋₂
		if f == Legendre {
			b = float64(n-1) / float64(n)
			a = 1 + b
		}
		v0, v1, d0, d1, e0, e1 = v1, a*t*v1-b*v0, d1, a*(t*d1+v1)-b*d0, e1, a*(t*e1+2*d1)-b*e0
		p[n], dp[n], ddp[n] = v1, d1, e1
	}
}

// LegendreValues sets p[n] to Pₙ(t): the quick part of Legendre.Polynomials.
func LegendreValues(p []float64, t float64) {
	previous, value := 0.0, 1.0
	for n := range p {
		b := float64(n) / float64(n+1)
		p[n], previous, value = value, value, (1+b)*t*value-b*previous
	}
}

// Table holds test functions at fixed nodes: Value[n−1][i] is vₙ at node i, and
// Slope[n−1][i] its derivative.
type Table struct {
	Value, Slope [][]float64
}

// Tabulate evaluates the first count test functions at the nodes.
func (f Family) Tabulate(count int, nodes []float64) Table {
	table := Table{Value: make([][]float64, count), Slope: make([][]float64, count)}
	p, dp, ddp := make([]float64, count+2), make([]float64, count+2), make([]float64, count+2)
	for _, t := range nodes {
		f.Polynomials(p, dp, ddp, t)
		for n := range count {
			table.Value[n] = append(table.Value[n], p[n+2]-p[n])
			table.Slope[n] = append(table.Slope[n], dp[n+2]-dp[n])
		}
	}
	return table
}
