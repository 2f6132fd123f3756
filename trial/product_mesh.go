package trial

import (
	"math"
	"math/cmplx"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// edges returns a mesh of the axis whose cells each hold about perCell of its functions.
func (a *axisBasis) edges(perCell float64) mesh.Edges {
	return a.gradedToFeatures(a.equidistributed(perCell))
}

// countBelow returns a function that says how many of an axis's functions belong to the left of x. That is the
// number of zeros below x of the rational Chebyshev function with the axis's poles. For a ≤ x < b, with
// t = √((x−a)/(b−x)), a polynomial counts (2/π) atan t, and each of the two functions of an atom whose pole
// maps to p + iq counts (atan((t−p)/q) + atan((t+p)/q))/π.
func (a *axisBasis) countBelow() func(x float64) float64 {
	mapped := make([]complex128, len(a.Centres))
	for j, s := range a.Centres {
		mapped[j] = cmplx.Sqrt(complex(s-a.Span.Min, a.Widths[j]) / complex(a.Span.Max-s, -a.Widths[j]))
	}
	return func(x float64) float64 {
		t := math.Sqrt((x - a.Span.Min) / (a.Span.Max - x))
		count := float64(a.Degree+1) * math.Atan(t)
		for _, z := range mapped {
			q := math.Abs(imag(z))
			count += math.Atan2(2*t*q, real(z)*real(z)+q*q-t*t)
		}
		return count * 2 / math.Pi
	}
}

// equidistributed returns the fewest cells that hold equal numbers of functions, and at most perCell.
func (a *axisBasis) equidistributed(perCell float64) mesh.Edges {
	const slack = 0.02 // of a cell's functions: a mesh need not be placed more exactly
	count := a.countBelow()
	total := float64(a.rawSize())
	cells := int(math.Ceil(total / perCell))
	var cuts []float64
	x := a.Span.Min
	for i := 1; i < cells; i++ {
		x = solveIncreasing(count, total*float64(i)/float64(cells), slack*perCell, x, a.Span.Max)
		cuts = append(cuts, x)
	}
	return mesh.Edges{a.Span.Min, a.Span.Max}.With(cuts...)
}

// solveIncreasing returns an x between low and high at which an increasing f is within a tolerance of want, by bisection.
func solveIncreasing(f func(float64) float64, want, tolerance, low, high float64) float64 {
	const halvings = 64 // more than a float64 has bits
	for range halvings {
		mid := low + (high-low)/2
		switch got := f(mid); {
		case math.Abs(got-want) < tolerance:
			return mid
		case got < want:
			low = mid
		default:
			high = mid
		}
	}
	return high
}

// gradedToFeatures puts an edge at each spot, and bounds the growth of the cells away from each feature.
// Hardly any function belongs between a thin layer and the bulk, so equidistribution leaves one long cell there.
// But the atoms' tails decay only like 1/distance, and the residual has to be sampled on each of their scales.
func (a *axisBasis) gradedToFeatures(e mesh.Edges) mesh.Edges {
	const (
		wallRatio, spotRatio = 24, 6 // the most by which a cell's far end is further from the feature than its near end
		// The longest cell beside the feature. At a wall it is in thicknesses of the layer: the atoms' own cells cover
		// the first eight. At a spot it is in widths of the thinnest atom.
		wallFirst, spotFirst = 8 * wallRatio, 3
	)
	var fixed []float64
	for _, s := range a.features.Spots {
		e = e.Through(s.At, fixed...)
		fixed = append(fixed, s.At)
	}
	for _, w := range a.features.Walls {
		e = e.Graded(w.At, wallFirst*w.Thick, wallRatio)
	}
	for _, s := range a.features.Spots {
		e = e.Graded(s.At, spotFirst*a.thinnestAt(s.At), spotRatio)
	}
	return e
}

// thinnestAt returns the least width of the atoms at a centre, or the axis's length if there are none.
func (a *axisBasis) thinnestAt(centre float64) float64 {
	thinnest := a.Span.Len()
	for j, s := range a.Centres {
		if s == centre {
			thinnest = min(thinnest, a.Widths[j])
		}
	}
	return thinnest
}
