package elements

import (
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Window is the solution on a stretch of time. With one axis it is Plane, a function of x and
// Stretch·t. With two it is Slab.
type Window struct {
	Time    mesh.Interval
	Plane   *Function
	Stretch float64
	Slab    *Slab
	Nearby  []Window // the solutions of Options.Nearby
}

// Theta returns its coefficients.
func (w Window) Theta() []float64 {
	if w.Slab != nil {
		return w.Slab.Theta
	}
	return w.Plane.Theta
}

// Tree returns its cells.
func (w Window) Tree() *mesh.Tree {
	if w.Slab != nil {
		return w.Slab.Tree
	}
	return w.Plane.Space.Tree()
}

// Neighbourhood is the points within Radius of a place in space, and within Duration of an instant.
type Neighbourhood struct {
	At                  mesh.Point
	T, Radius, Duration float64
}

// Evolution is the solution of an unsteady problem from its start, as far as it has come.
type Evolution struct {
	Windows  []Window
	Error    float64    // the estimated largest outside Excluded, in the units of u
	At       mesh.Point // the place of that error
	T        float64    // its time
	Range    mesh.Interval
	Excluded []Neighbourhood
	Rows     []quantity.Row // of Options.Report

	Band      float64 // the width of the narrowest band of u that may have slowed it down, or zero
	Degree    int     // the highest in space
	Indicator float64 // the worst of the latest window, over the scale of u
	Stop      string
	Why       string // the reason why it ends before the problem's time does, or empty
	Checking  time.Duration

	scale  float64 // a scale that u is known to reach, perhaps from a rejected step
	growth float64 // the logarithm of the most by which the terms could magnify an error over its time
	isLost bool    // the error has grown as large as u
}

// Relative returns the error over the scale of u.
func (e *Evolution) Relative() float64 {
	return num.Relative(e.Error, equation.ErrorScale(e.Range.Min, e.Range.Max))
}

// last returns the latest window.
func (e *Evolution) last() Window { return e.Windows[len(e.Windows)-1] }

// size returns about the numbers that a model file needs for it.
func (e *Evolution) size() (numbers int) {
	const perNode, perWindow = 6, 2000 // besides the coefficients: a cut of the tree, and the header
	for _, w := range e.Windows {
		numbers += len(w.Theta()) + perNode*w.Tree().Nodes() + perWindow
	}
	return numbers
}

// add appends the window of another evolution.
func (e *Evolution) add(next *Evolution) {
	if !(next.Error <= e.Error) {
		e.Error, e.At, e.T = next.Error, next.At, next.T
	}
	e.Windows = append(e.Windows, next.Windows...)
	e.Degree = max(e.Degree, next.Degree)
	e.Indicator = next.Indicator
	e.Range = union(e.Range, next.Range)
	e.growth += next.growth
	e.Checking += next.Checking
	e.Rows = append(e.Rows, next.Rows...)
	for _, n := range next.Excluded {
		if !slices.Contains(e.Excluded, n) {
			e.Excluded = append(e.Excluded, n)
		}
	}
}

// spanScale is ErrorScale, but zero for a constant: u may yet change by far less than its size.
func spanScale(r mesh.Interval) float64 {
	if scale := equation.ErrorScale(r.Min, r.Max); r.Len() > 0 && scale <= r.Len() {
		return scale
	}
	return 0
}

// constantWindow stands for a solution that did not get past its start.
func constantWindow(eq *equation.Equation, u float64) Window {
	w, tree := Window{Time: eq.Given.Time, Stretch: eq.Stretch}, mesh.NewTree(eq.Atlas)
	if eq.IsStepped() {
		w.Slab, _ = NewSlab(Slab{Tree: tree, Offset: u, Modes: 1, Sizes: make([]uint8, 2*len(eq.Atlas.Patches))})
	} else {
		w.Plane = new(constantFunction(eq, u))
	}
	return w
}
