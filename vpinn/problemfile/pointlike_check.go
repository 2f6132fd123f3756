package problemfile

import (
	"math/rand/v2"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const pointlike = "a term is zero except where an equality holds, which is on points, lines or instants, so it would have no effect; " +
	"give it a small width: a source of strength Q and radius r is "

// checkPointlikeData refuses data such as x == 0 and y == 0. It is meant as a point source, and would be taken as zero.
func (b *builder) checkPointlikeData(p *vpinn.Problem) {
	const onLine, inPlane = "where(abs(x - 0.5) < r, Q/(2*r), 0)", "where(hypot(x - 0.5, y - 0.5) < r, Q/(pi*r^2), 0)"
	for _, s := range []*source{b.f, b.c} {
		if e, ok := b.parseIfPointlike(s); ok && e.HasPointlikeTerm(domainSet(p)) {
			b.err = s.errorf("%s", pointlike+b.byDim(onLine, inPlane))
		}
	}
	if e, ok := b.parseIfPointlike(b.initial); ok && e.HasPointlikeTerm(interiorSet(p)) {
		b.err = b.initial.errorf("%s", pointlike+b.byDim(onLine, inPlane))
	}
	for _, s := range b.boundarySources(p) {
		if e, ok := b.parseIfPointlike(s); ok && isPointlikeOnEach(e, b.edgesWithData(p, s)) {
			b.err = s.errorf("%s", pointlike+onLine)
		}
	}
}

// parseIfPointlike returns a source's formula if its form allows a pointlike term. Few do, so samples are seldom needed.
func (b *builder) parseIfPointlike(s *source) (formula.Expr, bool) {
	e, ok := b.parse(s, anyInput)
	return e, ok && e.HasPointlikeTerm(formula.Plane)
}

// isPointlikeOnEach reports whether boundary data has a pointlike term on each edge on which it is not zero.
// It goes by edges because an equality may hold on the whole of one.
func isPointlikeOnEach(data formula.Expr, edges []formula.Set) (found bool) {
	for _, edge := range edges {
		if data.HasPointlikeTerm(edge) {
			found = true
		} else if !data.IsZeroOn(edge) {
			return false
		}
	}
	return found
}

// edgesWithData returns the edges on which a source is the value of a condition.
func (b *builder) edgesWithData(p *vpinn.Problem, data *source) (sets []formula.Set) {
	for _, e := range boundaryEdges(p) {
		conditions := b.boundaries[e.name]
		if conditions == nil {
			conditions = b.elsewhere
		}
		if slices.ContainsFunc(conditions, func(c condition) bool { return c.value == data }) {
			sets = append(sets, e.set(p))
		}
	}
	return sets
}

// domainSet returns the domain, with no bounds: a point source on the boundary, or beyond it, is a mistake too.
func domainSet(p *vpinn.Problem) formula.Set {
	const count = 512 // so that an equality which holds on a hundredth of the domain is seldom missed
	box := bounds(p)
	set := formula.Plane
	set.Samples = randomSamples(p, count, func(s point) (x point) {
		for k, span := range box {
			x[k] = span.At(s[k])
		}
		return x
	})
	return set
}

// interiorSet is domainSet for initial data, in which a term such as where(x == 0, 1, 0) only matches a boundary value.
// Its bounds leave out the sides of the domain's box, and its samples excuse an equality that holds along any other edge.
func interiorSet(p *vpinn.Problem) formula.Set {
	const inside = 1 - 1e-9
	set := domainSet(p)
	for k, span := range bounds(p) {
		set.Bounds[0][k], set.Bounds[1][k] = span.At(-inside), span.At(inside)
	}
	if p.Shape != nil {
		for _, e := range boundaryEdges(p) {
			set.Samples = append(set.Samples, e.set(p).Samples...)
		}
	}
	return set
}

// randomSamples maps seeded random points of [−1, 1]² to the plane, and gives each a random time.
func randomSamples(p *vpinn.Problem, count int, at func(point) point) []formula.Arguments {
	random := rand.New(rand.NewPCG(0, 0))
	next := func() float64 { return 2*random.Float64() - 1 }
	samples := make([]formula.Arguments, count)
	for i := range samples {
		x := at(point{next(), next()})
		samples[i] = formula.Arguments{formula.X: x[0], formula.Y: x[1], formula.T: p.Time.At(next())}
	}
	return samples
}

// edge is a smooth piece of a named boundary, or an end of an interval.
type edge struct {
	name string
	at   func(s float64) point // for s in [−1, 1]
}

// set returns the edge with samples. Its bounds fix a coordinate that is the same all along it.
func (e edge) set(p *vpinn.Problem) formula.Set {
	const count = 64
	set := formula.Plane
	set.Samples = randomSamples(p, count, func(s point) point { return e.at(s[0]) })
	for _, k := range []int{formula.X, formula.Y} {
		first := set.Samples[0][k]
		if !slices.ContainsFunc(set.Samples, func(at formula.Arguments) bool { return at[k] != first }) {
			set.Bounds[0][k], set.Bounds[1][k] = first, first
		}
	}
	return set
}

// boundaryEdges returns those of a shape's loops, or else the outer sides of the patches of a box or a mesh.
func boundaryEdges(p *vpinn.Problem) (edges []edge) {
	if p.Shape != nil && p.Shape.Atlas == nil {
		for _, e := range slices.Concat(p.Shape.Loops...) {
			edges = append(edges, edge{p.Shape.Names[e.Boundary], func(s float64) point {
				x, _ := e.At(s)
				return x
			}})
		}
		return edges
	}
	atlas, _ := p.Atlas() // only the division of loops can fail
	for cell, side := range mesh.BoundarySides(mesh.NewTree(atlas).Cells()) {
		along := cell.Box[(side.Axis()+1)%len(cell.Box)]
		edges = append(edges, edge{atlas.Names[cell.Links[side].Boundary], func(s float64) point {
			x, _ := cell.OnSide(side, along.At(s))
			return x
		}})
	}
	return edges
}
