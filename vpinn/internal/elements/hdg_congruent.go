package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Congruent cells with the same coefficients have the same A, whatever their neighbours, and share its factors.

// order is an element that is to be made.
type order struct {
	*interior
	places []facePlace
	dst    **element
}

// likeness is the same for the interiors that may have the same A.
type likeness struct {
	modes   [2]int
	walls   [4]bool
	weights uint64 // a hash of some, rounded
}

func (in *interior) likeness() likeness {
	const prime = 1099511628211 // of the FNV hash
	l := likeness{modes: [2]int{in.bases[0].modes, in.bases[1].modes}}
	for side := range 2 * len(in.cell.Box) {
		l.walls[side] = in.cell.OnBoundary(mesh.Side(side))
	}
	for _, t := range in.terms {
		for _, v := range [2]float64{t.weights[0], t.weights[len(t.weights)-1]} {
			l.weights = (l.weights ^ math.Float64bits(v)>>20) * prime
		}
	}
	return l
}

// batches groups the orders that are alike, the costliest first. No batch depends on the number of threads.
func batches(orders []order) (all [][]order) {
	const most = 24 // so that the threads stay even, and a batch's forms in the cache
	latest := map[likeness]int{}
	for _, o := range orders {
		key := o.likeness()
		if i, known := latest[key]; known && len(all[i]) < most {
			all[i] = append(all[i], o)
		} else {
			latest[key], all = len(all), append(all, []order{o})
		}
	}
	slices.SortStableFunc(all, func(a, b []order) int { return b[0].size() - a[0].size() })
	return all
}

// makeElements fills a batch of orders.
func (p *problem) makeElements(batch []order, s *scratch) error {
	left := make([]*coupling, len(batch))
	for i, o := range batch {
		e, err := p.newForm(o.interior, o.places, s)
		if err != nil {
			return err
		}
		left[i], *o.dst = e.couple(s), e
		e.keepForms(p.keepsFactors())
	}
	for mark := s.mark(); len(left) > 0; s.release(mark) {
		same := 1
		for i := 1; i < len(left); i++ {
			if left[0].hasSameMatrix(left[i]) {
				left[same], left[i] = left[i], left[same]
				same++
			}
		}
		lu, pivots, regular := eliminate(left[:same], s)
		if !regular {
			return errSingular
		}
		if p.keepsFactors() {
			lu = clone(lu)
			for _, c := range left[:same] {
				c.lu, c.pivots = lu, pivots
			}
		}
		left = left[same:]
	}
	return nil
}

// hasSameMatrix reports whether two elements of one likeness differ in A by no more than its rounding.
func (c *coupling) hasSameMatrix(other *coupling) bool {
	return slices.EqualFunc(c.terms, other.terms, func(a, b term) bool {
		return a.test == b.test && a.trial == b.trial && isRounded(a.weights, b.weights)
	}) && slices.EqualFunc(c.sides[:], other.sides[:], func(a, b matrix) bool { return isRounded(a.Data, b.Data) })
}

// isRounded reports whether two lists differ by a few roundings of their largest value.
func isRounded(a, b []float64) bool {
	const roundings = 16
	most := roundings * epsilon * num.Largest(a)
	return slices.EqualFunc(a, b, func(a, b float64) bool { return math.Abs(a-b) <= most })
}
