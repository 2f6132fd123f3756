package trial

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// This file says where a Product puts its atoms, and how many it starts with.
//
// The two functions of an atom with the centre s and the width ρ, atan t and ½ log(1+t²), are the imaginary and
// real parts of log(x − z) up to constants, with z = s + iρ. Their derivatives have a pole at z. So an atom is
// placed here by its pole, and the rules are those of rational approximation.

// group is a set of an axis's functions that is refined as one: its polynomials, or the atoms of one feature.
// A whole number, its level, says how many functions it has.
type group struct {
	name  string                       // the key of its level in a model file
	start int                          // the first level
	step  int                          // the least rise of the level that shows in the error; 0 if the level is fixed
	poles func(level int) []complex128 // nil for the polynomials, whose level is their degree
}

const degreeGroup = "degree"

// groupsFor returns the groups of an axis, sized for so many digits of accuracy. The sizes are only a start,
// which Refine corrects. wallAtoms, unless zero, fixes the level of each boundary layer.
func groupsFor(span mesh.Interval, f Features, digits float64, wallAtoms int) []group {
	// A smooth part gains about a digit with each degree. The step is 2, as a symmetric one needs only every other degree.
	groups := []group{{name: degreeGroup, start: int(digits + 1.5), step: 2}}
	for _, w := range f.Walls {
		g := group{
			name:  fmt.Sprintf("wall %.3f", span.Ref(w.At)),
			start: firstWallLevel(w, digits),
			step:  1,
			poles: func(m int) []complex128 { return wallPoles(span, w, m) },
		}
		if wallAtoms > 0 {
			g.start = wallAtoms
			g.step = 0
		}
		groups = append(groups, g)
	}
	for _, s := range f.Spots {
		groups = append(groups, group{
			name:  fmt.Sprintf("spot %.6f %.2g", span.Ref(s.At), s.Coarse/span.Len()),
			start: firstSpotLevel(s),
			step:  1,
			poles: func(n int) []complex128 { return spotPoles(span, s, n) },
		})
	}
	if len(f.Stretches) > 0 {
		// The level counts the atoms of two stretches, so that a step adds only half an atom to each.
		groups = append(groups, group{
			name:  "stretches",
			start: 3,
			step:  1,
			poles: func(level int) []complex128 { return stretchPoles(f.Stretches, float64(level)/2) },
		})
	}
	return groups
}

// firstWallLevel returns the first number of atoms for a boundary layer: one for each digit and one to spare,
// and two more for each factor of e by which its width varies along the wall.
func firstWallLevel(w Wall, digits float64) int {
	const (
		mostForDigits = 11 // a dozen atoms reach rounding error
		mostForRange  = 4  // the width varies without bound where the flow changes sign, so such a wall starts small
	)
	return int(math.Round(min(digits+1, mostForDigits) + min(2*math.Log(w.Thick/w.Thin), mostForRange)))
}

// wallPoles puts m poles on a parabola round the wall. A layer exp(−distance/δ) is a Cauchy integral over such a
// contour, as in the inversion of the Laplace transform, and each pole gains about one digit of it at any δ
// (the paper's Lemma 1 and Theorem 1). The inner poles follow the thinnest δ, and the outer ones the thickest.
func wallPoles(span mesh.Interval, w Wall, m int) []complex128 {
	// The distance from the wall is −mδ(apex + i·extent·u)², for u from 0 to 1. TestWallParabolaIsNearTheBest
	// compares these two values with their neighbours.
	const apex, extent = 0.61, 1.35
	return parabolaPoles(span, w, m, apex, extent)
}

func parabolaPoles(span mesh.Interval, w Wall, m int, apex, extent float64) []complex128 {
	inward := math.Copysign(1, span.Mid()-w.At)
	poles := make([]complex128, m)
	for j := range poles {
		u := (float64(j) + 0.5) / float64(m)
		root := complex(apex, extent*u)
		distance := -root * root * complex(float64(m)*w.Thin*math.Pow(w.Thick/w.Thin, u), 0)
		poles[j] = complex(w.At+inward*real(distance), math.Abs(imag(distance)))
	}
	return poles
}

// firstSpotLevel returns the first number of atoms for a spot: one for each factor of e between its scales, and at
// least three. A spot that is not singular has no finer scale for later atoms to go to, and starts with two more.
func firstSpotLevel(s Spot) int {
	level := 3
	if s.Fine > 0 {
		level = max(level, int(math.Ceil(math.Log(s.Coarse/s.Fine))))
	}
	if !s.Singular {
		level += 2
	}
	return level
}

// spotPoles puts n poles above a spot, the last with the width Coarse. The widths form a geometric series or,
// toward a singularity, spread ever further apart (tapered clustering), which converges like exp(−c√n).
func spotPoles(span mesh.Interval, s Spot, n int) []complex128 {
	depth := spotDepth(span, s, n)
	poles := make([]complex128, n)
	for j := range poles {
		share := float64(n-1-j) / float64(max(n-1, 1))
		if s.Singular && n > 1 {
			share = (math.Sqrt(float64(n)) - math.Sqrt(float64(j+1))) / (math.Sqrt(float64(n)) - 1)
		}
		poles[j] = complex(s.At, s.Coarse*math.Exp(-depth*share))
	}
	return poles
}

// spotDepth returns log(widest/thinnest) for the n atoms of a spot. They reach down to its Fine scale and, at a
// singularity, further as n grows. They stop where the nodes inside the thinnest would have only a few digits.
func spotDepth(span mesh.Interval, s Spot, n int) float64 {
	const (
		taper              = 4            // σ in the widths exp(−σ(√n − √j)) of Gopal and Trefethen's lightning method
		ofSpan, ofPosition = 1e-12, 1e-11 // the least width
	)
	depth := taper * (math.Sqrt(float64(n)) - 1)
	if s.Fine > 0 {
		if toFine := math.Log(s.Coarse / s.Fine); !s.Singular || toFine > depth {
			depth = toFine
		}
	}
	thinnest := max(ofSpan*span.Len(), ofPosition*math.Abs(s.At))
	return min(depth, math.Log(s.Coarse/thinnest))
}

// stretchPoles spreads perCell poles evenly over each stretch. Each is nearly as wide as its stretch is long,
// since the function is smooth on that scale.
func stretchPoles(stretches []mesh.Interval, perCell float64) []complex128 {
	const width = 0.8 // of the stretch
	poles := make([]complex128, int(math.Ceil(perCell*float64(len(stretches)))))
	for j := range poles {
		whole, part := math.Modf((float64(j) + 0.5) * float64(len(stretches)) / float64(len(poles)))
		cell := stretches[int(whole)]
		poles[j] = complex(cell.At(2*part-1), width*cell.Len())
	}
	return poles
}
