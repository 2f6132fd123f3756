package hp

import "math"

// Step is the change of a degree. It is 2, since one more polynomial adds nothing if u is even or odd on the cell.
const Step = 2

// Degrees is the range in which the cells' degrees adapt. Cells start at First.
type Degrees struct{ First, Last int }

// DegreesFor returns the degrees that reach a tolerance soonest from a mesh of so many cells, or the fixed one if that
// is not zero. The work of a cell grows with the sixth power of its degree in two dimensions, and is negligible in one.
func DegreesFor(dim int, cells float64, fixed int, tol float64) Degrees {
	const (
		hugeMesh, largeMesh, mediumMesh = 60000, 2000, 300 // cells
		looseTol                        = 3e-5
	)
	switch {
	case fixed > 0:
		return Degrees{fixed, fixed}
	case dim == 1:
		return Degrees{8, 16}
	case cells > hugeMesh:
		return Degrees{1, 11}
	case cells > largeMesh:
		return Degrees{2, 12}
	case cells > mediumMesh || tol > looseTol:
		return Degrees{4, 12}
	}
	return Degrees{6, 12}
}

// ShouldRaise decides between p and h. It reports whether the coefficients decay fast, and would come near removing
// the excess within the degrees that are left. A cell that must be halved anyway is cheaper to halve at a low degree.
func (d Degrees) ShouldRaise(degree int, decay, excess float64) bool {
	const (
		slowest = 0.5 // decay
		near    = 100 // the excess that may be left at the last degree
	)
	left := d.Last - degree
	return left > 0 && decay < slowest && excess*math.Pow(decay, float64(left)) < near
}

// ShouldRaiseEarly is ShouldRaise for a cell that is above its tolerance and not yet marked. It asks for a faster
// decay, which shows that the error is the cell's own and not the pollution from a worse one.
func (d Degrees) ShouldRaiseEarly(degree int, decay, excess float64) bool {
	const slowest = 0.4
	return decay < slowest && d.ShouldRaise(degree, decay, excess)
}

// Raised returns the next degree. It takes two steps at once if one is sure to fall short, which saves a round.
func (d Degrees) Raised(degree int, decay, excess float64) int {
	const (
		regular = 0.25 // a decay that can be trusted to go on
		short   = 1.5  // steps after which there would still be an excess
	)
	if decay > 0 && decay < regular && excess*math.Pow(decay, short*Step) >= 1 && degree+2*Step <= d.Last {
		return degree + 2*Step
	}
	return degree + Step
}

// AfterCut returns the degree for a part of a cell that was just cut, given the sizes of the
// coefficients of the cell's polynomial on that part. That polynomial lacks what the cell was cut
// for, so it must be well within cellTol, and only two steps are taken.
func (d Degrees) AfterCut(degree int, sizes []float64, cellTol float64) int {
	const ofTol, mostSteps = 0.1, 2
	least := max(d.First, len(sizes)-1-mostSteps*Step)
	for degree-Step >= least && degree < len(sizes) {
		if err, _ := Extrapolate(sizes[:degree+1-Step]); !(err < ofTol*cellTol) {
			break
		}
		degree -= Step
	}
	return degree
}

// Coarsened returns the degree of coefficients with these sizes, or a step less if dropping the last ones changes u by
// less than allowed. The step before them must be small too, or the next indicator would raise the degree again.
func (d Degrees) Coarsened(sizes []float64, allowed float64) int {
	const lastTwoSteps = 10 // times allowed
	degree := len(sizes) - 1
	tail := func(count int) (sum float64) {
		for _, size := range sizes[len(sizes)-count:] {
			sum += size
		}
		return sum
	}
	if degree-Step >= d.First && tail(2*Step) < lastTwoSteps*allowed && tail(Step) < allowed {
		return degree - Step
	}
	return degree
}
