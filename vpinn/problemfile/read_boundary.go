package problemfile

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

var conditionKinds = []string{"dirichlet", "neumann", "robin", "flux", "periodic"}

// conditionExample shows every kind with its data, for messages.
var conditionExample = func() string {
	unusualData := map[string]string{"robin": "{alpha: A, value: G}", "periodic": "true"}
	var examples []string
	for _, kind := range conditionKinds {
		examples = append(examples, kind+": "+cmp.Or(unusualData[kind], "G"))
	}
	return "one of " + strings.Join(examples, ", ")
}()

// conditionKeys are the keys of one condition.
var conditionKeys = append(slices.Clone(conditionKinds), "where")

func (f *File) readBoundary(v value) (err error) {
	if f.isOneCondition(v) {
		f.elsewhere, err = f.readConditions(v)
		return err
	}
	entries, err := f.section(v, "boundary: {all: 0, right: {neumann: 0}}", keySet{f.boundaryKeys(), true})
	if err != nil {
		return err
	}
	f.boundaries = map[string][]condition{}
	for _, e := range entries {
		if err := f.checkBoundaryName(e); err != nil {
			return err
		}
		conditions, err := f.readConditions(e.value)
		if err != nil {
			return err
		}
		if e.name == "all" {
			f.elsewhere = conditions
		} else {
			f.boundaries[e.name] = conditions
		}
	}
	return nil
}

// boundaryKeys returns all that a key of the boundary section may mean. They are matched as one
// list, so that flux is the condition even if a boundary is named Flux.
func (f *File) boundaryKeys() []string { return slices.Concat(f.names, []string{"all"}, conditionKeys) }

// isOneCondition reports whether the boundary section gives the whole boundary a condition,
// or a list of them. A mesh may name a boundary "dirichlet", and that name wins.
func (f *File) isOneCondition(v value) bool {
	if v.node.Kind != yaml.MappingNode {
		return true
	}
	known := f.boundaryKeys()
	for _, typed := range v.keys() {
		if key := standardName(typed, known); !slices.Contains(conditionKeys, key) || slices.Contains(f.names, key) {
			return false
		}
	}
	return len(v.node.Content) > 0
}

// checkBoundaryName returns an error, with the names there are, unless the key names a boundary.
func (f *File) checkBoundaryName(e entry) error {
	const mostListed = 40
	switch known := slices.Contains(f.names, e.name); {
	case known && strings.EqualFold(e.name, "neumann") && e.node.Kind == yaml.ScalarNode:
		return e.errorf("neumann is the name of a boundary here, and this would fix u on it; " +
			"write neumann: {neumann: G} or neumann: {dirichlet: G}")
	case known || e.name == "all":
		return nil
	case strings.EqualFold(e.name, "periodic"):
		return e.errorf("a condition stands among the names of boundaries; write left: periodic and right: periodic, or all: periodic")
	case slices.Contains(conditionKinds, strings.ToLower(e.name)):
		return e.errorf("a condition stands among the names of boundaries; write all: {%s: …}", e.name)
	}
	var names []string
	for _, name := range f.names {
		if len(names) < mostListed && !slices.Contains(names, clip(name)) {
			names = append(names, clip(name))
		}
	}
	if len(names) == mostListed {
		names = append(names, "…")
	}
	choices := strings.Join(append(names, "all"), ", ")
	if near, ok := spelling.Nearest(e.name, append(slices.Clone(f.names), "all")); ok {
		return e.errorf("unknown boundary; did you mean %s? The names are %s", clip(near), choices)
	}
	if len(names) == 0 {
		return e.errorf("unknown boundary, as the domain names none; use all, or give that part of the domain a name")
	}
	return e.errorf("unknown boundary; the names are %s", choices)
}

// readConditions reads one condition or a list of them.
func (f *File) readConditions(v value) (conditions []condition, err error) {
	items := []value{v}
	if v.node.Kind == yaml.SequenceNode {
		items, err = v.items(maxItems)
		switch {
		case err != nil:
			return nil, err
		case len(items) == 0:
			return nil, v.errorf("the list is empty; write a condition, as in %s: 0", v.name())
		case v.isLoneDash():
			return nil, v.dashError()
		}
	}
	for i, item := range items {
		if i > 0 && conditions[i-1].where == nil {
			return nil, item.errorf("this condition never applies, as the one before it covers the side; " +
				"give that one a where, as in - {where: x < 0.5, dirichlet: 0}")
		}
		c, err := f.readCondition(item)
		if err != nil {
			return nil, err
		}
		if c.kind == "periodic" && (c.where != nil || i > 0) {
			return nil, item.errorf("periodic joins two whole sides, so it takes no where and no other condition; "+
				"write %s: periodic", v.name())
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (f *File) readCondition(v value) (c condition, err error) {
	if v.node.Kind == yaml.ScalarNode {
		return f.readBareCondition(v)
	}
	entries, err := v.entries(conditionExample, conditionKeys...)
	if err != nil {
		return c, err
	}
	for _, e := range entries {
		switch {
		case e.name == "where":
			c.where, err = e.formula()
		case c.kind != "":
			err = e.errorf(`a second condition in one place; keep one, or make a list in which each starts with "- "`)
		case e.name == "robin":
			c.alpha, c.value, err = readRobin(e.value)
		case e.name != "periodic":
			c.value, err = e.formula()
		case !slices.Contains([]string{"true", "yes"}, strings.ToLower(e.node.Value)):
			err = e.errorf("expected true; write periodic as the condition of both of two opposite sides, or remove it")
		}
		if err != nil {
			return c, err
		}
		if e.name != "where" {
			c.kind = e.name
		}
	}
	if c.kind == "" {
		return c, v.errorf("no condition is given; add %s", conditionExample)
	}
	return c, nil
}

// readBareCondition reads the word periodic, or a formula for u. A parameter named flux or Periodic is such a formula.
func (f *File) readBareCondition(v value) (c condition, err error) {
	isParam := slices.ContainsFunc(f.params, func(p param) bool { return p.name == v.node.Value })
	word, _, _ := strings.Cut(strings.ToLower(v.node.Value), ":")
	switch {
	case isParam && v.node.Value != "periodic": // a formula
	case strings.EqualFold(v.node.Value, "periodic"):
		return condition{kind: "periodic"}, nil
	case word == "periodic":
		return c, v.errorf("periodic takes no data; write %s: periodic", v.name())
	case slices.Contains(conditionKinds, word):
		return c, v.errorf("%s needs a colon, a space and its data; write %s: {neumann: 0}, or %s",
			word, v.name(), conditionExample)
	}
	c.kind = "dirichlet"
	c.value, err = v.formula()
	return c, err
}

func readRobin(v value) (alpha, data *source, err error) {
	const example = "robin: {alpha: A, value: G} for du/dn + A*u = G"
	entries, err := v.entries(example, "alpha", "value")
	if err != nil {
		return nil, nil, err
	}
	parts := map[string]*source{}
	for _, e := range entries {
		parts[e.name], err = e.formula()
		if err != nil {
			return nil, nil, err
		}
	}
	if len(parts) < 2 {
		return nil, nil, v.errorf("needs both alpha and value; write %s", example)
	}
	return parts["alpha"], parts["value"], nil
}
