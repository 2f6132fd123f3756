package trial

import (
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Frame turns a function N of size about 1 into
//
//	u = lift + Scale·h·N.
//
// The lift takes the boundary values that are built in, and h vanishes there, so u has those values whatever N is.
// On a box, the lift is Offset plus a Coons patch of the Sides' data, and h is a product of one factor per side.
// With no Sides and no Lift, u = Offset + Scale·N.
// A third axis of Domain is the time, on which neither the lift nor h depends.
type Frame struct {
	Domain mesh.Box
	Offset float64
	Scale  float64
	Sides  []FixedSide
	// Lift, if set, gives the whole lift and h on a plane domain of any shape.
	// Sides is then empty, and Offset is not added.
	Lift *Lift
}

// FixedSide is a side with built-in values. Its curves run along the side; in
// one dimension they are constant.
type FixedSide struct {
	Side mesh.Side
	Data *Curve
	// Rate is κ in the factor 1 − exp(−κ·distance). If it is nil, the factor is
	// the distance over the domain's length.
	Rate *Curve
}

// Fixes reports whether a side's values are built in.
func (f *Frame) Fixes(side mesh.Side) bool {
	return f.Lift != nil || slices.ContainsFunc(f.Sides, func(fixed FixedSide) bool { return fixed.Side == side })
}

// isPlain reports whether no boundary values are built in.
func (f *Frame) isPlain() bool { return len(f.Sides) == 0 && f.Lift == nil }

// Validate reports whether a decoded frame is safe to evaluate.
func (f *Frame) Validate() error {
	if len(f.Domain) < 1 || len(f.Domain) > 2 {
		return errors.New("the domain must have one or two axes")
	}
	for _, iv := range f.Domain {
		if !(iv.Len() > 0) {
			return errors.New("the domain is empty")
		}
	}
	if f.Lift != nil {
		if len(f.Domain) != 2 || len(f.Sides) > 0 {
			return errors.New("a lift needs a plane domain, and no sides with built-in values")
		}
		return f.Lift.validate()
	}
	last := mesh.Side(-1)
	for _, side := range f.Sides {
		if side.Side <= last || side.Side.Axis() >= len(f.Domain) || side.Data == nil {
			return errors.New("a side with built-in values is unknown, out of order or without data")
		}
		last = side.Side
		if err := side.Data.validate(); err != nil {
			return err
		}
		if side.Rate != nil {
			if err := side.Rate.validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Framed is a Space with a Frame round it. It is Linear and Scaled, as far as the inner space is.
type Framed struct {
	Frame
	Inner Space
}

// Params returns the number of parameters of the inner space.
func (f *Framed) Params() int { return f.Inner.Params() }

// Linear returns the number of linear coefficients of the inner space.
func (f *Framed) Linear() int {
	if inner, ok := f.Inner.(Linear); ok {
		return inner.Linear()
	}
	return 0
}

// StepScale returns the step lengths of the inner space, by default 1.
func (f *Framed) StepScale(dst, theta []float64) {
	if inner, ok := f.Inner.(Scaled); ok {
		inner.StepScale(dst, theta)
		return
	}
	num.Fill(dst, 1)
}

// NewEvaluator returns an evaluator for use by one goroutine.
func (f *Framed) NewEvaluator() Evaluator {
	return &framedEvaluator{inner: f.Inner.NewEvaluator(), frame: &f.Frame, box: newBoxLift(&f.Frame)}
}
