package equation

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Func is a function of a point; y is 0 in one dimension.
type Func func(x, y float64) float64

// At returns the function's value, which is zero if it is nil.
func (f Func) At(x, y float64) float64 {
	if f == nil {
		return 0
	}
	return f(x, y)
}

// Statement is the equation −∇·(K∇u) + b·∇u + ∇·F + cu = f as it is given. Terms adds to Eps, B, C and F.
type Statement struct {
	// Domain is the domain or, if there is a Shape, a box that holds it.
	Domain     mesh.Box
	Shape      *mesh.Shape
	Eps        float64
	B          [2]Func
	C, F       Func
	Terms      law.Terms
	Symmetry   law.Symmetry
	Guess      Func
	Boundaries []Boundary // as the atlas counts them
	Outlines   []Func     // see Equation.Outlines
	Probes     Probes     // nil for blindProbes

	// Time, unless it is zero, adds ∂u/∂t, with u = Initial at its start.
	Time    mesh.Interval
	Initial Func
	// These four are as vpinn.Problem describes them.
	Instants []float64
	Sweep    func(at func(s mesh.Point) law.State, onBoundary bool, visit func(s0, s1 float64))
	JumpsInU bool
	Identity string

	stretch float64 // see Law.Stretch
}

// Probes visits the parameters of a region at which the data may differ most from what a few
// samples show at the time t. u gives the solution on the region, and is nil for a linear equation.
type Probes func(r mesh.Region, t float64, u func(s mesh.Point) float64, visit func(s0, s1 float64))

// Equation is a Statement on some patches, with a condition on every part of the boundary.
type Equation struct {
	// Domain is a box that holds the domain, and gives its lengths. It is the domain itself only if Atlas.IsBox.
	Domain mesh.Box
	Shape  *mesh.Shape
	Atlas  *mesh.Atlas
	// Law is shared by the copies of an equation for other patches, instants and backgrounds. None of them changes it.
	*Law
	// BaseEps is the part of K that is a constant scalar, with what continuation has added. K gives the whole.
	BaseEps float64
	// With time and two axes, this is the steady equation at the instant T, with Shift added to c.
	T, Shift   float64
	Boundaries []Boundary
	Sides      [][]Piece // in order along side s of patch p, at 4p + s
	// Outlines are smooth functions that are zero, or least in magnitude, where the data may be abrupt:
	// x² + y² − r² for a source on a disc.
	Outlines []Func
	Probes   Probes

	// Background is a stand-in for the solution of a nonlinear equation, and else nil. B, C and F are
	// the velocity, the reaction and the source of the equation linearised about it. They serve to
	// foresee layers, and never to solve.
	Background Func
	HasGuess   bool // the Background is no mere constant: the user or an earlier solve has given it
	B          [2]Func
	C, F       Func
}

// New returns the equation on an atlas of its domain. With time and one axis, that is its
// SpaceTime over the whole interval. Its error is a *Fault.
func New(s Statement, atlas *mesh.Atlas) (*Equation, error) {
	if s.Time != (mesh.Interval{}) && len(s.Domain) == 1 {
		return s.spaceTime(s.Time, s.Initial, nil)
	}
	if s.Initial != nil {
		s.Guess = s.Initial
	}
	eq := &Equation{
		Domain: s.Domain, Shape: s.Shape, Law: newLaw(s, atlas), BaseEps: s.Eps, Boundaries: s.Boundaries,
		Outlines: s.Outlines, Probes: s.Probes, B: s.B, C: s.C, F: s.F, T: After(s.Time.Min, s.Time),
	}
	if eq.Probes == nil {
		eq.Probes = eq.blindProbes
	}
	eq, err := eq.On(atlas)
	if err != nil {
		return nil, err
	}
	if !eq.isPlain {
		eq = eq.About(eq.start(s.Guess))
		eq.HasGuess = s.Guess != nil && !eq.IsLinear
	}
	return eq, eq.measure()
}

// Dim returns the number of axes.
func (eq *Equation) Dim() int { return len(eq.Domain) }

// ShortestSide returns the least length of the domain's box.
func (eq *Equation) ShortestSide() float64 {
	return min(eq.Domain[0].Len(), eq.Domain[eq.Dim()-1].Len())
}

// Along returns the range of the coordinate that runs along a side.
func Along(domain mesh.Box, side mesh.Side) mesh.Interval {
	if len(domain) == 1 {
		return mesh.Interval{Max: 1}
	}
	return domain[1-side.Axis()]
}

// OnAxis returns the point with coordinate s on an axis and t on the other.
func (eq *Equation) OnAxis(axis int, s, t float64) (x, y float64) {
	switch {
	case eq.Dim() == 1:
		return s, 0
	case axis == 0:
		return s, t
	}
	return t, s
}

// OnSide returns the point of a side of the domain's box with coordinate t along it.
func (eq *Equation) OnSide(side mesh.Side, t float64) (x, y float64) {
	return eq.OnAxis(side.Axis(), eq.Domain.Wall(side), t)
}

// Interior moves a point on a side of the domain's box just inside it.
func (eq *Equation) Interior(x, y float64) (float64, float64) {
	if eq.Dim() == 2 {
		y = Inside(eq.Domain[1], y)
	}
	return Inside(eq.Domain[0], x), y
}

// Decay returns the root κ ≥ 0 of εκ² − outflow·κ − c = 0, for c ≥ 0.
func Decay(eps, outflow, c float64) float64 {
	root := math.Hypot(outflow, 2*math.Sqrt(eps*c))
	if outflow < 0 {
		return 2 * c / (root - outflow)
	}
	return (outflow + root) / (2 * eps)
}

// SidePoints returns Gauss points of an order along a whole side of a box, on the edges of the other axis.
func (eq *Equation) SidePoints(side mesh.Side, order int, edges []mesh.Edges) mesh.Points {
	nodes := make([][]float64, eq.Dim())
	for k := range nodes {
		nodes[k] = quad.Gauss(order).Over(edges[k]).Nodes
	}
	nodes[side.Axis()] = []float64{eq.Domain.Wall(side)}
	return mesh.Grid(nodes...)
}
