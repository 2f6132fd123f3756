package vpinn

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// listedConditions returns the conditions that are listed for a boundary, by its place among the names.
func (p *Problem) listedConditions(names []string, i int) []Condition {
	if p.Shape == nil {
		return p.Boundary[mesh.Side(i)]
	}
	return p.Named[names[i]]
}

// defaultConditions returns those of a boundary that is not listed: Elsewhere, or else the exact solution's values.
func (p *Problem) defaultConditions() []Condition {
	if len(p.Elsewhere) == 0 && p.Exact != nil {
		return []Condition{Dirichlet(p.Exact)}
	}
	if len(p.Elsewhere) == 0 && !p.ExactTerm.IsZero() {
		exact := p.ExactTerm
		exact.DU = nil
		return []Condition{{ValueTerm: exact}}
	}
	return p.Elsewhere
}

// boundaries returns the conditions of each of the named boundaries.
func (p *Problem) boundaries(names []string) (all []equation.Boundary, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.Named)) {
		if name == "" || !slices.Contains(names, name) {
			named := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == "" })
			return nil, inputErrorf("boundary", "%v", spelling.Unknown("boundary", name, named))
		}
	}
	for i, name := range names {
		b := equation.Boundary{Key: "boundary." + name, Name: "the " + name + " side"}
		if name == "" {
			b.Key, b.Name = "boundary.all", "the boundary without a name"
		} else if p.Shape != nil {
			b.Name = "the boundary " + strconv.Quote(name)
		}
		conditions := p.listedConditions(names, i)
		if len(conditions) == 0 {
			conditions = p.defaultConditions()
		}
		for _, c := range conditions {
			if cause := c.fault(); cause != "" {
				return nil, inputErrorf(b.Key, "%s", cause)
			}
			b.Conditions = append(b.Conditions, c.internal())
		}
		all = append(all, b)
	}
	return all, nil
}

func (c Condition) kind() equation.ConditionKind {
	switch {
	case c.Periodic:
		return equation.Periodic
	case c.Total:
		return equation.Total
	case c.Flux:
		return equation.Robin
	}
	return equation.Dirichlet
}

// fault says what is wrong with a condition in itself, or is empty.
func (c Condition) fault() string {
	switch {
	case c.Periodic && (c.Flux || c.Total) || c.Flux && c.Total:
		return "a condition has more than one of Flux, Total and Periodic"
	case c.Periodic && (c.Where != nil || c.WhereAt != nil):
		return "periodic holds on a whole side, and takes no where"
	case c.kind() == equation.Dirichlet && c.ValueTerm.DU != nil && c.ValueTerm.UsesU():
		return "Dirichlet data cannot depend on u"
	}
	return ""
}

// internal returns the condition as package equation states it.
func (c Condition) internal() equation.Condition {
	out := equation.Condition{Kind: c.kind(), Where: c.WhereAt, Value: equation.Func(c.Value), ValueTerm: c.ValueTerm}
	if out.Kind == equation.Dirichlet {
		out.ValueTerm.DU = &law.Term{}
	} else {
		out.Alpha, out.AlphaTerm = equation.Func(c.Alpha), c.AlphaTerm
	}
	if c.Where != nil && c.WhereAt == nil {
		out.Where = func(s law.State) bool { return c.Where(s.X, s.Y) }
	}
	return out
}
