package inverse

import (
	"cmp"
	"math"
	"slices"
)

// Coordinates are those of a search. Its point z has the logarithm of each positive unknown, and the value of any other.
type Coordinates struct {
	Positive []bool
	// Start is the z from which the search began, or last began anew. It gives the unknowns their sizes.
	Start []float64
}

// NewCoordinates returns those of a search that starts from some values.
func NewCoordinates(values []float64, positive []bool) Coordinates {
	z := slices.Clone(values)
	for k := range z {
		if positive[k] {
			z[k] = math.Log(z[k])
		}
	}
	return Coordinates{Positive: positive, Start: z}
}

// Values returns those of the unknowns at z.
func (c Coordinates) Values(z []float64) []float64 {
	values := slices.Clone(z)
	for k := range z {
		if c.Positive[k] {
			values[k] = math.Exp(z[k])
		}
	}
	return values
}

// Size returns a change of z[k] that counts as large.
func (c Coordinates) Size(k int, z []float64) float64 {
	if c.Positive[k] {
		return 1
	}
	return max(cmp.Or(math.Abs(c.Start[k]), 1), math.Abs(z[k]))
}

// HasSize reports whether Size is more than a guess, as it is not for an unknown that starts at zero.
func (c Coordinates) HasSize(k int) bool { return c.Positive[k] || c.Start[k] != 0 }

// Scaled returns z with an unknown's value multiplied by a factor. A value of zero counts as 1.
func (c Coordinates) Scaled(z []float64, k int, factor float64) []float64 {
	z = slices.Clone(z)
	if c.Positive[k] {
		z[k] += math.Log(factor)
	} else {
		z[k] = cmp.Or(z[k], 1) * factor
	}
	return z
}

// Gradient turns the derivatives of a function in the values of some unknowns into its gradient in z.
func (c Coordinates) Gradient(z []float64, inValues map[int]float64) []float64 {
	gradient := make([]float64, len(z))
	for k, derivative := range inValues {
		gradient[k] = derivative
		if c.Positive[k] {
			gradient[k] *= math.Exp(z[k])
		}
	}
	return gradient
}

// SafeShare returns the share of a step in which no positive unknown changes by more than a factor, and no other shrinks
// by more until it is near zero. Many terms have a pole where an unknown changes its sign, beyond which the misfit falls again.
func (c Coordinates) SafeShare(z, step []float64) float64 {
	const (
		factor   = 5
		nearZero = 0.03 // of the start
	)
	share := 1.0
	for k := range z {
		switch {
		case c.Positive[k]:
			share = min(share, math.Log(factor)/math.Abs(step[k]))
		case z[k]*step[k] < 0 && c.HasSize(k) && z[k]/c.Start[k] > nearZero:
			share = min(share, (1-1.0/factor)*math.Abs(z[k]/step[k]))
		}
	}
	return share
}
