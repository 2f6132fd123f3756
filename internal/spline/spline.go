// Package spline interpolates values on a grid of x and y by a tensor product of
// not-a-knot splines, and gives its derivatives, bounds on it, and its thin features.
// Start at New; axis.go has the B-splines of one axis.
package spline

import "sync"

// Spline is Σ cᵢⱼ Bᵢ(x) Bⱼ(y). It is safe for concurrent use.
type Spline struct {
	axes [2]*axis
	// cᵢⱼ is coefficients[i*stride+j]. Zeros pad both axes, so that At can read order² of them at any degree.
	coefficients []float64
	stride       int

	derivatives [2]func() *Spline
	pyramid     func() []level
	peaks       []Peak
}

// New returns the spline that has values[i*len(y)+j] at (x[i], y[j]). The nodes must
// rise, and it keeps them. Along an axis with one node the spline is constant.
func New(x, y, values []float64) *Spline {
	s := newSpline([2]*axis{newAxis(x), newAxis(y)})
	alongX, alongY := s.axes[0].collocation(), s.axes[1].collocation()
	for i := range x {
		row := s.coefficients[i*s.stride:]
		copy(row, values[i*len(y):][:len(y)])
		alongY.solve(row, 1)
	}
	alongX.solve(s.coefficients, s.stride)
	s.peaks = findPeaks([2][]float64{x, y}, values)
	return s
}

// newSpline returns the zero spline on two axes.
func newSpline(axes [2]*axis) *Spline {
	s := &Spline{axes: axes, stride: axes[1].size() + order - 1}
	s.coefficients = make([]float64, (axes[0].size()+order-1)*s.stride)
	for k := range axes {
		s.derivatives[k] = sync.OnceValue(func() *Spline { return s.differentiate(k) })
	}
	s.pyramid = sync.OnceValue(s.buildPyramid)
	return s
}

// At returns the value at a point. Beyond the grid, the outermost polynomials continue.
func (s *Spline) At(x, y float64) float64 {
	px, py := s.axes[0].find(x), s.axes[1].find(y)
	tx, ty := (x-px.origin)*px.scale, (y-py.origin)*py.scale
	b := &py.basis
	b0, b1, b2, b3, b4, b5 := b[0].at(ty), b[1].at(ty), b[2].at(ty), b[3].at(ty), b[4].at(ty), b[5].at(ty)
	first := px.first*s.stride + py.first
	sum := 0.0
	for i := range s.axes[0].degree + 1 {
		c := (*[order]float64)(s.coefficients[first+i*s.stride:])
		sum += px.basis[i].at(tx) * ((c[0]*b0 + c[1]*b1) + (c[2]*b2 + c[3]*b3) + (c[4]*b4 + c[5]*b5))
	}
	return sum
}

// Diff returns the derivative along an axis, the same one each time. It returns nil, which
// stands for zero and is its own derivative, if the degree along that axis is zero.
func (s *Spline) Diff(axis int) *Spline {
	if s == nil {
		return nil
	}
	return s.derivatives[axis]()
}

// differentiate uses (Σ cᵢ Bᵢ)′ = Σ p·(cᵢ₊₁ − cᵢ)/(tᵢ₊ₚ₊₁ − tᵢ₊₁) B̃ᵢ for the degree p and the
// knots t. The B̃ have the degree p − 1, and all knots but the outer two.
func (s *Spline) differentiate(k int) *Spline {
	along := s.axes[k]
	if along.degree == 0 {
		return nil
	}
	axes := s.axes
	axes[k] = axisOn(along.nodes, along.knots[1:len(along.knots)-1], along.degree-1)
	d := newSpline(axes)
	next := [2]int{s.stride, 1}[k] // from one coefficient to the next along the axis
	for i := range axes[0].size() {
		for j := range axes[1].size() {
			at := i*s.stride + j
			knots := along.knots[[2]int{i, j}[k]+1:]
			rise := s.coefficients[at+next] - s.coefficients[at]
			d.coefficients[i*d.stride+j] = float64(along.degree) * rise / (knots[along.degree] - knots[0])
		}
	}
	return d
}
