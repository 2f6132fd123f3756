package problemfile

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const pointlike = "a term is zero except where an equality holds, which is on points, lines or instants, so it would have no effect; " +
	"give it a small width: a source of strength Q and radius r is "

// checkPointlikeData refuses data such as x == 0 and y == 0. It is meant as a point source, and would be taken as zero.
func (b *builder) checkPointlikeData(p *vpinn.Problem) {
	const onLine, inPlane = "where(abs(x - 0.5) < r, Q/(2*r), 0)", "where(hypot(x - 0.5, y - 0.5) < r, Q/(pi*r^2), 0)"
	for _, s := range []*source{b.f, b.c, b.initial} {
		if s != nil && b.err == nil && b.parsed[s].HasPointlikeTerm() {
			b.err = s.errorf("%s", pointlike+b.byDim(onLine, inPlane))
		}
	}
	// On the boundary an equality may hold on a whole side, so only the sides of a box can be judged.
	for _, side := range p.Domain.Sides() {
		for _, c := range b.conditionsOn(side) {
			if c.value != nil && b.err == nil && b.isPointlikeOnBox(c.value, p.Domain) {
				b.err = c.value.errorf("%s", pointlike+onLine)
			}
		}
	}
}

func (b *builder) conditionsOn(side mesh.Side) []condition {
	if listed := b.boundaries[side.String()]; listed != nil {
		return listed
	}
	return b.elsewhere
}

// isPointlikeOnBox reports whether boundary data has a pointlike term on each of its sides on which it is not zero.
func (b *builder) isPointlikeOnBox(data *source, box mesh.Box) (found bool) {
	if !b.parsed[data].HasPointlikeTerm() {
		return false
	}
	for _, side := range box.Sides() {
		if !slices.ContainsFunc(b.conditionsOn(side), func(c condition) bool { return c.value == data }) {
			continue
		}
		onSide := b.parsed[data].At(side.Axis(), box.Wall(side))
		if onSide.HasPointlikeTerm() {
			found = true
		} else if !onSide.IsZero() {
			return false
		}
	}
	return found
}
