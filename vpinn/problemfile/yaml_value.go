package problemfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// value is a YAML node with the place of its key.
type value struct {
	place
	node *yaml.Node
}

// entry is a key of a section with its value.
type entry struct {
	name string
	value
}

// find returns the value of a key.
func find(entries []entry, name string) (value, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
	if i < 0 {
		return value{}, false
	}
	return entries[i].value, true
}

// join returns the path of a key, such as "boundary.left".
func join(path, name string) string {
	if path == "" {
		return clip(name)
	}
	return path + "." + clip(name)
}

// name returns the last part of the value's key.
func (v value) name() string { return v.key[strings.LastIndex(v.key, ".")+1:] }

// resolve follows an alias.
func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// standardName returns the one of the known names that differs from a name only in case, and else the name itself.
func standardName(name string, known []string) string {
	standard := name
	for _, k := range known {
		if !strings.EqualFold(k, name) {
			continue
		}
		if k == name || standard != name && standard != k { // exact, or like two of them
			return name
		}
		standard = k
	}
	return standard
}

// keys returns those of a section, as they were typed.
func (v value) keys() (keys []string) {
	if v.node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(v.node.Content, 2) {
			keys = append(keys, resolve(pair[0]).Value)
		}
	}
	return keys
}

// keySet says which keys a section may have.
type keySet struct {
	known  []string // they may be typed in any case
	isOpen bool     // other keys are allowed too
}

// entries is entriesOf for a section that has only the given keys.
func (v value) entries(example string, keys ...string) ([]entry, error) {
	return v.entriesOf(example, keySet{known: keys})
}

// entriesOf returns the keys and values of a section, none of them repeated or
// empty. The example shows the section's form if v is something else.
func (v value) entriesOf(example string, keys keySet) ([]entry, error) {
	if v.node.Kind != yaml.MappingNode {
		return nil, v.errorf("expected keys with values, each with a colon and a space; write %s", example)
	}
	if len(v.node.Content) > 2*maxItems {
		return nil, v.errorf("has more than %d keys, the limit", maxItems)
	}
	var entries []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name := standardName(resolve(pair[0]).Value, keys.known)
		isFixedKey := !keys.isOpen && slices.Contains(keys.known, name)
		e := entry{name, value{place{v.file, pair[0].Line, join(v.key, name)}, resolve(pair[1])}}
		switch {
		case name == "":
			return nil, e.errorf("a value has no key; write %s", example)
		case v.node.Style&yaml.FlowStyle != 0 && isEmpty(e.node) && !isFixedKey:
			return nil, place{v.file, e.line, v.key}.errorf(
				`%q stands alone in { }; quote a formula that has a comma, as in {a: "max(x, 0)"}, and write decimals as 0.5`, clip(name))
		case !keys.isOpen && !isFixedKey:
			return nil, e.unknownKey(keys.known)
		case seen[name] > 0:
			return nil, e.errorf("the key is already on line %d; keep one of the two", seen[name])
		case isEmpty(e.node):
			return nil, e.errorf("the key has no value; give it one, indented if on the next line, or remove it")
		}
		seen[name] = e.line
		entries = append(entries, e)
	}
	return entries, nil
}

func (e entry) unknownKey(keys []string) *Error {
	choices := strings.Join(keys, ", ")
	if near, ok := spelling.Nearest(e.name, keys); ok {
		return e.errorf("unknown key; did you mean %s? The keys here are %s", near, choices)
	}
	return e.errorf("unknown key; the keys here are %s", choices)
}

// items returns the members of a list.
func (v value) items(limit int) ([]value, error) {
	if len(v.node.Content) > limit {
		return nil, v.errorf("has more than %d items, the limit", limit)
	}
	items := make([]value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = value{place{v.file, n.Line, v.key}, resolve(n)}
	}
	return items, nil
}

// list is items for a value that may be something else. The example shows its form.
func (v value) list(limit int, example string) ([]value, error) {
	if v.node.Kind != yaml.SequenceNode {
		return nil, v.errorf(`expected a list, in [ ] or with "- " before each item; write %s`, example)
	}
	return v.items(limit)
}

// pair returns a list of two formulas.
func (v value) pair(example string) (pair, error) {
	list, err := v.formulas(2, example)
	if err != nil {
		return pair{}, err
	}
	return pair(list), nil
}

func (v value) point() (pair, error) { return v.pair("[1, 0.5]") }

// formula returns a value that is one piece of text.
func (v value) formula() (*source, error) {
	n := v.node
	switch {
	case n.Kind == yaml.ScalarNode:
		return &source{v.place, n.Value}, nil
	case v.isLoneDash():
		return nil, v.dashError()
	}
	return nil, v.errorf(`expected one value, not a list or keys; write a formula in quotes, as in %s: "2*x"`, v.name())
}

// isLoneDash reports whether v is one line such as "- 2": a list to YAML, and −2 to a reader.
func (v value) isLoneDash() bool {
	n := v.node
	return n.Kind == yaml.SequenceNode && n.Style&yaml.FlowStyle == 0 && len(n.Content) == 1 && n.Content[0].Kind == yaml.ScalarNode
}

func (v value) dashError() *Error {
	return v.errorf(`YAML takes a leading "- " for a list; write %s: %q, without the minus if none is meant`,
		v.name(), "-"+clip(v.node.Content[0].Value))
}

// formulas returns a list of count formulas. The example shows its form.
func (v value) formulas(count int, example string) ([]*source, error) {
	var list []*source
	switch v.node.Kind {
	case yaml.ScalarNode:
		list = append(list, &source{v.place, v.node.Value})
	case yaml.SequenceNode:
		if count == 1 && v.isLoneDash() {
			return nil, v.dashError()
		}
		items, err := v.items(maxItems)
		if err != nil {
			return nil, err
		}
		open := 0 // YAML cuts [pow(x,2), 1] at every comma: join what parentheses hold together
		for _, item := range items {
			text := item.node.Value
			switch {
			case item.node.Kind != yaml.ScalarNode:
				return nil, item.errorf("an item is not one formula; quote each, as in %s: %s", v.name(), example)
			case open > 0:
				list[len(list)-1].text += "," + text
			default:
				list = append(list, &source{item.place, text})
			}
			if item.node.Style == 0 && v.node.Style&yaml.FlowStyle != 0 {
				open += strings.Count(text, "(") - strings.Count(text, ")")
			}
		}
	}
	if len(list) == count {
		return list, nil
	}
	if len(list) == 1 {
		if meant := splitTuple(list[0].text); len(meant) == count {
			example = quoteList(meant)
		}
	}
	wanted := [...]string{1: "one formula", 2: "a list of two formulas"}[count]
	return nil, v.errorf("expected %s, found %d; write %s: %s", wanted, len(list), v.name(), example)
}

// splitTuple guesses the items of "(2, 3)", "2, 3" or "2 3", to show them in a message.
func splitTuple(text string) []string {
	if items := formula.SplitList(text); len(items) > 1 {
		return items
	}
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		if items := formula.SplitList(text[1 : len(text)-1]); len(items) > 1 {
			return items
		}
	}
	return strings.Fields(strings.ReplaceAll(text, ";", " "))
}
