package kernel

import "math"

// Profile is the function of one variable that an atom or a neuron applies.
type Profile int

// The profiles. The first two have a shape (λ₁, λ₂, d), and Atoms take the first four.
const (
	ProfileICauchy     Profile = iota // (λ₁/2) log(t²+d²) + (λ₂/d) atan(t/d), for |t| < 1e154
	ProfileCauchy                     // (λ₁t + λ₂)/(t²+d²)
	ProfileTanh                       // tanh t
	ProfileAtan                       // atan t
	ProfileGaussian                   // exp(−t²)
	ProfileInverseRoot                // 1/√t
	ProfileSine                       // sin t, forward only
)

// HasShape reports whether the profile has the parameters λ₁, λ₂ and d.
func (p Profile) HasShape() bool { return p == ProfileICauchy || p == ProfileCauchy }

// ShapeParams is the number of parameters in a shape.
const ShapeParams = 3

// Width returns exp(logWidth), kept so far from zero and infinity that its
// fifth power is a normal number.
func Width(logWidth float64) float64 { return math.Exp(max(-100, min(logWidth, 100))) }

// Neurons applies a profile to each row of a batch of jets, and carries weights back.
type Neurons struct {
	Profile Profile
	// Shift is added to each row's values first, if the profile has no shape.
	Shift []float64

	lambda1, lambda2, dSquared, dInverse []float64

	in, out Jets
	kept    [2]Matrix // the profile's transcendental values, by neuron and point
}

// NewNeurons returns count neurons. If they have a shape, SetShapes must follow.
func NewNeurons(profile Profile, count int) *Neurons {
	row := func() []float64 { return make([]float64, count) }
	return &Neurons{Profile: profile, Shift: row(), dSquared: row(), dInverse: row()}
}

// SetShapes takes λ₁ of every neuron, then λ₂, then log d, and keeps the slice.
func (n *Neurons) SetShapes(shapes []float64) {
	count := len(n.Shift)
	n.lambda1, n.lambda2 = shapes[:count], shapes[count:2*count]
	for j, logD := range shapes[2*count:][:count] {
		d := Width(logD)
		n.dSquared[j], n.dInverse[j] = d*d, 1/d
	}
}

func (n *Neurons) bind(o *neuronOperands) (profile Profile, order, rows, cols int) {
	n.in.bind(&o.in)
	o.kept = [2]strip{n.kept[0].rowsFrom(0, 1), n.kept[1].rowsFrom(0, 1)}
	if n.Profile.HasShape() {
		o.lambda1, o.lambda2 = perRow(n.lambda1), perRow(n.lambda2)
		o.dSquared, o.dInverse = perRow(n.dSquared), perRow(n.dInverse)
	} else {
		o.shift = perRow(n.Shift)
		o.kept[0] = n.out.rowsFrom(0, 1) // the value that it keeps is its output
	}
	return n.Profile, n.in.Order, n.in.Rows, n.in.Points
}

// Forward sets out to the profile of in. Both must stay unchanged for as long
// as Pullback and Jacobian are wanted.
func (n *Neurons) Forward(out, in Jets) {
	mustFit(in.Rows == len(n.Shift) && out.Rows == in.Rows && out.JetShape == in.JetShape)
	n.in, n.out = in, out
	if n.Profile == ProfileICauchy || n.Profile == ProfileSine {
		n.kept[0].resizePadded(in.Rows, in.Points)
		n.kept[1].resizePadded(in.Rows, in.Points)
	}
	var o neuronOperands
	profile, order, rows, cols := n.bind(&o)
	out.bind(&o.out)
	o.values(profile, 0, rows, cols)
	if order > 0 {
		o.slopes(profile, order, rows, cols)
	}
}

func (n *Neurons) bindWeights(o *neuronOperands, w *Jets) (profile Profile, order, rows, cols int) {
	mustFit(w.Rows == n.in.Rows && w.JetShape == n.in.JetShape)
	w.bind(&o.w)
	return n.bind(o)
}

// Pullback replaces weights w for the output's channels by those for the
// input's. If there are shapes, it adds the derivatives of the weighted sum in
// them to grad, in the order of SetShapes.
func (n *Neurons) Pullback(grad []float64, w Jets) {
	var o neuronOperands
	if n.Profile.HasShape() {
		for k := range o.dShape {
			o.dShape[k] = perRow(grad[k*w.Rows:])
		}
	}
	o.pullback(n.bindWeights(&o, &w))
}

// Jacobian is Pullback for a profile with a shape, but stores each point's
// derivatives in a column of dst.
func (n *Neurons) Jacobian(dst Matrix, w Jets) {
	mustFit(dst.Rows == ShapeParams*w.Rows && dst.Cols == w.Points)
	var o neuronOperands
	for k := range o.dShape {
		o.dShape[k] = dst.rowsFrom(k*w.Rows, 1)
	}
	o.shapeRows(n.bindWeights(&o, &w))
}
