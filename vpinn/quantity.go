package vpinn

import (
	"encoding/json"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Quantity is a number to be taken of the solution. Make one with FluxThrough, Integral, Probe or Cut.
// With time it is taken at the last instant, and with a symmetry over the whole body.
type Quantity struct {
	Name string
	// Factor, if not zero, multiplies it, as to make a Nusselt number of a flux.
	Factor float64
	// Probes, if not nil, is Problem.Probes for an integrand, which is otherwise known only where it is sampled.
	Probes func(r mesh.Region, t float64, u func(s mesh.Point) float64, visit func(s0, s1 float64))

	kind      quantity.Kind
	over      []string
	integrand law.Term
	points    [][]float64
}

// WholeBoundary stands for all boundaries in a Quantity.
const WholeBoundary = "all"

// FluxThrough returns ∫ n·(−K∇u + F) over the named boundaries, with n outward. Those of a box are left, right, bottom and top.
func FluxThrough(name string, boundaries ...string) Quantity {
	return Quantity{Name: name, kind: quantity.Flux, over: boundaries}
}

// Integral returns the integral of a term over the domain or, if any are named, over boundaries.
func Integral(name string, integrand law.Term, over ...string) Quantity {
	return Quantity{Name: name, kind: quantity.Integral, integrand: integrand, over: over}
}

// Probe returns u at a point of space.
func Probe(name string, at ...float64) Quantity {
	return Quantity{Name: name, kind: quantity.Probe, points: [][]float64{at}}
}

// Cut returns the mean of u along a line. Its estimate holds for each point of its Profile.
func Cut(name string, from, to []float64) Quantity {
	return Quantity{Name: name, kind: quantity.Cut, points: [][]float64{from, to}}
}

// IsCut reports whether the quantity has a Profile.
func (q Quantity) IsCut() bool { return q.kind == quantity.Cut }

// Reading is the value of a Quantity, with an estimate of its absolute error.
// If the value is infinite or NaN, Note says why, and JSON has null for both numbers.
type Reading struct {
	Value, Estimate float64
	Note            string
}

type storedReading struct {
	Value    *float64 `json:"value"`
	Estimate *float64 `json:"estimate"`
	Infinite int      `json:"infinite,omitempty"` // the sign
	Note     string   `json:"note,omitempty"`
}

func finiteOrNil(v float64) *float64 {
	if !num.Finite(v) {
		return nil
	}
	return &v
}

// MarshalJSON implements json.Marshaler.
func (r Reading) MarshalJSON() ([]byte, error) {
	stored := storedReading{Value: finiteOrNil(r.Value), Note: r.Note}
	if stored.Value != nil {
		stored.Estimate = new(num.Clamp(r.Estimate))
	} else if !math.IsNaN(r.Value) {
		stored.Infinite = int(math.Copysign(1, r.Value))
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Reading) UnmarshalJSON(data []byte) error {
	var stored storedReading
	err := json.Unmarshal(data, &stored)
	*r = Reading{Value: math.NaN(), Estimate: math.NaN(), Note: stored.Note}
	if stored.Value != nil {
		r.Value = *stored.Value
	} else if stored.Infinite != 0 {
		r.Value = math.Inf(stored.Infinite)
	}
	if stored.Estimate != nil {
		r.Estimate = *stored.Estimate
	}
	return err
}

// Readings holds those of a problem's Report at one time, in its order.
type Readings struct {
	T      float64
	Values []Reading
}

// Profile is u along a Cut, at points that are graded into the layers. U is NaN where the cut leaves the domain.
type Profile struct {
	Along []float64 // the distance from its start
	At    []mesh.Point
	U     []float64
}
