package problemfile

import (
	"maps"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// setConditions sets p.Elsewhere, and p.Boundary on a box or p.Named on a shape.
func (b *builder) setConditions(p *vpinn.Problem) {
	p.Elsewhere = b.conditions(b.elsewhere)
	switch {
	case len(b.boundaries) == 0:
	case b.box == nil:
		p.Named = map[string][]vpinn.Condition{}
		for _, name := range slices.Sorted(maps.Keys(b.boundaries)) {
			p.Named[name] = b.conditions(b.boundaries[name])
		}
	default:
		p.Boundary = map[mesh.Side][]vpinn.Condition{}
		for _, side := range p.Domain.Sides() {
			if list := b.boundaries[side.String()]; list != nil {
				p.Boundary[side] = b.conditions(list)
			}
		}
	}
}

func (b *builder) conditions(list []condition) (conditions []vpinn.Condition) {
	for _, given := range list {
		c := vpinn.Condition{
			Flux:     given.kind == "neumann" || given.kind == "robin",
			Total:    given.kind == "flux",
			Periodic: given.kind == "periodic",
		}
		b.setWhere(&c, given.where)
		further := formula.Normal
		if c.Flux || c.Total {
			further |= formula.Solution
		}
		c.Alpha, c.AlphaTerm = b.coefficient(given.alpha, further)
		c.Value, c.ValueTerm = b.coefficient(given.value, further)
		conditions = append(conditions, c)
	}
	return conditions
}

// setWhere sets c.WhereAt if the source uses the normal or the time, and else c.Where.
func (b *builder) setWhere(c *vpinn.Condition, s *source) {
	e, ok := b.parseCondition(s, pointInTime|formula.Normal)
	if !ok || !e.Uses(formula.Normal|formula.Time) {
		c.Where = b.predicate(s)
		return
	}
	f := b.compileState(s, e)
	c.WhereAt = func(s law.State) bool { return f(s) != 0 }
}
