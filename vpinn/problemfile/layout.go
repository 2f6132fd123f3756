package problemfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/mesh"
)

var topKeys = []string{"domain", "params", "eps", "b", "c", "f", "exact", "layer", "boundary", "solver"}

const domainExample = "domain: {x: [0, 1], y: [0, 1]}"

// section is v.entries, and notes the line of each key for Locate.
func (f *File) section(v value, example string, keys ...string) ([]entry, error) {
	entries, err := v.entries(example, keys...)
	for _, e := range entries {
		f.lines[e.key] = e.line
	}
	return entries, err
}

func (f *File) readTop(root value) error {
	root.line = root.node.Line
	entries, err := f.section(root, "eps: 1e-3", topKeys...)
	if err != nil {
		return err
	}
	// The domain comes first: b and the sides depend on its dimension.
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == "domain" })
	if i < 0 {
		return place{file: f.Name, key: "domain"}.errorf("the key is missing; add %s", domainExample)
	}
	if err := f.readDomain(entries[i].value); err != nil {
		return err
	}
	formulas := map[string]**source{"eps": &f.eps, "c": &f.c, "f": &f.f, "exact": &f.exact, "layer": &f.layer}
	for _, e := range slices.Delete(entries, i, i+1) {
		switch e.name {
		case "params":
			err = f.readParams(e.value)
		case "b":
			f.b, err = e.formulas(len(f.domain), [...]string{1: `"2*x", or give the domain a y`, 2: `["2*y", "-x"]`}[len(f.domain)])
		case "boundary":
			err = f.readBoundary(e.value)
		case "solver":
			err = f.readSolver(e.value)
		default:
			*formulas[e.name], err = e.formula()
		}
		if err != nil {
			return err
		}
	}
	if f.eps == nil {
		return place{file: f.Name, key: "eps"}.errorf("the key is missing; add the diffusion coefficient, as in eps: 1e-3")
	}
	return nil
}

func (f *File) readDomain(v value) error {
	axes := []string{"x", "y"}
	entries, err := f.section(v, domainExample, axes...)
	if err != nil {
		return err
	}
	if f.lines["domain.x"] == 0 {
		return v.errorf("x is missing; write %s, without y in 1D", domainExample)
	}
	f.domain = make([][2]*source, len(entries))
	for _, e := range entries {
		ends, err := e.formulas(2, `["0", "2*pi"]`)
		if err != nil {
			return err
		}
		f.domain[slices.Index(axes, e.name)] = [2]*source(ends)
	}
	return nil
}

func (f *File) readParams(v value) error {
	entries, err := f.section(v, "params: {alpha: 10}")
	if err != nil {
		return err
	}
	for _, e := range entries {
		text, err := e.formula()
		if err != nil {
			return err
		}
		f.params = append(f.params, param{e.name, text})
	}
	return nil
}

func (f *File) readSolver(v value) error {
	entries, err := f.section(v, "solver: {tol: 1e-6}")
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.node.Kind != yaml.ScalarNode {
			return e.errorf("expected one value, not a list or keys; write it as for the flag --%s", clip(e.name))
		}
		f.Solver = append(f.Solver, Setting{e.name, e.node.Value, e.line})
	}
	return nil
}

func (f *File) readBoundary(v value) (err error) {
	if v.node.Kind == yaml.ScalarNode {
		f.elsewhere, err = readConditions(v)
		return err
	}
	sides := make(mesh.Box, len(f.domain)).Sides()
	var keys []string
	for _, side := range sides {
		keys = append(keys, side.String())
	}
	entries, err := f.section(v, "boundary: {all: 0, right: {neumann: 0}}", append(keys, "all")...)
	if err != nil {
		return err
	}
	f.sides = map[mesh.Side][]condition{}
	for _, e := range entries {
		conditions, err := readConditions(e.value)
		if err != nil {
			return err
		}
		if i := slices.Index(keys, e.name); i >= 0 {
			f.sides[sides[i]] = conditions
		} else {
			f.elsewhere = conditions
		}
	}
	return nil
}

// readConditions reads one condition or a list of them.
func readConditions(v value) (conditions []condition, err error) {
	items := []value{v}
	if v.node.Kind == yaml.SequenceNode {
		if items, err = v.items(); err != nil {
			return nil, err
		}
		switch {
		case len(items) == 0:
			return nil, v.errorf("the list is empty; write a condition, as in %s: 0", v.name())
		case v.isLoneDash():
			return nil, v.dashError()
		}
	}
	for i, item := range items {
		if i > 0 && conditions[i-1].where == nil {
			return nil, item.errorf("this condition never applies, as the one before it covers the side; give that one a where, as in - {where: x < 0.5, dirichlet: 0}")
		}
		c, err := readCondition(item)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

const notPeriodic = "periodic conditions are not supported; give each side dirichlet, neumann or robin"

func isPeriodic(word string) bool { return strings.EqualFold(word, "periodic") }

func readCondition(v value) (c condition, err error) {
	const example = "dirichlet: G, neumann: G or robin: {alpha: A, value: G}"
	kinds := []string{"dirichlet", "neumann", "robin"}
	if v.node.Kind == yaml.ScalarNode {
		switch word, _, _ := strings.Cut(strings.ToLower(v.node.Value), ":"); {
		case isPeriodic(word):
			return c, v.errorf(notPeriodic)
		case slices.Contains(kinds, word):
			return c, v.errorf("%s needs a colon, a space and its data; write %s: {neumann: 0}, or one of %s", word, v.name(), example)
		}
		c.value, err = v.formula()
		return c, err
	}
	if slices.ContainsFunc(v.node.Content, func(n *yaml.Node) bool { return isPeriodic(n.Value) }) {
		return c, v.errorf(notPeriodic)
	}
	entries, err := v.entries(example, append(kinds, "where")...)
	if err != nil {
		return c, err
	}
	for _, e := range entries {
		switch {
		case e.name == "where":
			c.where, err = e.formula()
		case c.value != nil:
			err = e.errorf(`a second condition in one place; keep one, or make a list in which each starts with "- "`)
		case e.name == "robin":
			c.flux = true
			c.alpha, c.value, err = readRobin(e.value)
		default:
			c.flux = e.name == "neumann"
			c.value, err = e.formula()
		}
		if err != nil {
			return c, err
		}
	}
	if c.value == nil {
		return c, v.errorf("no condition is given; add %s", example)
	}
	return c, nil
}

func readRobin(v value) (alpha, data *source, err error) {
	const example = "robin: {alpha: A, value: G} for du/dn + A*u = G"
	entries, err := v.entries(example, "alpha", "value")
	if err != nil {
		return nil, nil, err
	}
	parts := map[string]*source{}
	for _, e := range entries {
		if parts[e.name], err = e.formula(); err != nil {
			return nil, nil, err
		}
	}
	if len(parts) < 2 {
		return nil, nil, v.errorf("needs both alpha and value; write %s", example)
	}
	return parts["alpha"], parts["value"], nil
}
