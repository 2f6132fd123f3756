package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Congruent cells with the same coefficients have the same A, whatever their neighbours, and share its factors.
// A cheap key sorts the cells into groups, and within a group the terms are compared in full.

// pendingElement is an element that is to be made.
type pendingElement struct {
	*interior
	places []facePlace
	dst    **element
}

// matrixKey is the same for the interiors that may have the same A.
type matrixKey struct {
	modes      [2]int
	onBoundary [4]bool
	weights    uint64 // a hash of the first and the last weight of each term
}

func (in *interior) matrixKey() matrixKey {
	const (
		prime       = 1099511628211 // of the FNV hash
		ignoredBits = 20            // in which congruent cells may differ by rounding
	)
	key := matrixKey{modes: in.modes()}
	for side := range 2 * len(in.cell.Box) {
		key.onBoundary[side] = in.cell.OnBoundary(mesh.Side(side))
	}
	for _, t := range in.terms {
		for _, v := range [2]float64{t.weights[0], t.weights[len(t.weights)-1]} {
			key.weights = (key.weights ^ math.Float64bits(v)>>ignoredBits) * prime
		}
	}
	return key
}

// groupByKey returns groups of elements with one key, the costliest first. No group depends on the number of threads.
func groupByKey(pending []pendingElement) (groups [][]pendingElement) {
	const most = 24 // so that the threads stay even, and a group's forms in the cache
	latest := map[matrixKey]int{}
	for _, e := range pending {
		key := e.matrixKey()
		if i, known := latest[key]; known && len(groups[i]) < most {
			groups[i] = append(groups[i], e)
			continue
		}
		latest[key] = len(groups)
		groups = append(groups, []pendingElement{e})
	}
	slices.SortStableFunc(groups, func(a, b []pendingElement) int { return b[0].size() - a[0].size() })
	return groups
}

// makeElements makes and eliminates the elements of a group.
func (p *problem) makeElements(group []pendingElement, s *scratch) error {
	left := make([]*condensation, len(group))
	for i, pending := range group {
		e, err := p.newForm(pending.interior, pending.places, s)
		if err != nil {
			return err
		}
		*pending.dst = e
		left[i] = e.newCondensation(s)
		e.keepForms(p.keepsFactors())
	}
	mark := s.mark()
	for len(left) > 0 {
		same := gatherSameMatrix(left)
		lu, pivots, regular := eliminate(same, s)
		if !regular {
			return errSingular
		}
		if p.keepsFactors() {
			lu = clone(lu)
			for _, c := range same {
				c.lu, c.pivots = lu, pivots
			}
		}
		left = left[len(same):]
		s.release(mark)
	}
	return nil
}

// gatherSameMatrix moves the elements with the A of the first to the front, and returns them.
func gatherSameMatrix(all []*condensation) []*condensation {
	count := 1
	for i := 1; i < len(all); i++ {
		if all[0].hasSameMatrix(all[i]) {
			all[count], all[i] = all[i], all[count]
			count++
		}
	}
	return all[:count]
}

// hasSameMatrix reports whether two elements with one key differ in A by no more than its rounding.
func (c *condensation) hasSameMatrix(other *condensation) bool {
	sameTerm := func(a, b term) bool {
		return a.test == b.test && a.trial == b.trial && differByRounding(a.weights, b.weights)
	}
	sameSide := func(a, b matrix) bool { return differByRounding(a.Data, b.Data) }
	return slices.EqualFunc(c.terms, other.terms, sameTerm) && slices.EqualFunc(c.sides[:], other.sides[:], sameSide)
}

// differByRounding reports whether two lists differ by at most a few roundings of their largest value.
func differByRounding(a, b []float64) bool {
	const roundings = 16
	most := roundings * epsilon * num.Largest(a)
	return slices.EqualFunc(a, b, func(a, b float64) bool { return math.Abs(a-b) <= most })
}
