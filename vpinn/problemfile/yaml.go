package problemfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// plainSpaces undoes what pasting and other systems do to spaces and line ends.
var plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\r\n", "\n", "\r", "\n")

// document is the YAML text of a file.
type document struct {
	name  string
	lines []string
}

// versionDirective matches "%YAML 1.2". The library accepts only 1.1, and the two differ in nothing that a problem file has.
var versionDirective = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.\d+`)

// loadYAML returns the root of the file's one document.
func loadYAML(name string, raw []byte) (value, error) {
	whole := place{file: name}
	if len(raw) > maxBytes {
		return value{}, whole.errorf("the file is larger than %d KiB, the limit for a problem file", maxBytes>>10)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return value{}, whole.errorf("the file is not text; save it as UTF-8")
	}
	text := versionDirective.ReplaceAllString(plainSpaces.Replace(string(decoded)), "")
	doc := document{name, strings.Split(text, "\n")}
	for i, line := range doc.lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```") {
			return value{}, place{name, i + 1, ""}.errorf("%q is not YAML or JSON; remove the line, or start a comment with #", clip(line))
		}
	}
	root, err := doc.decode(text)
	if err != nil {
		return value{}, err
	}
	budget := maxBytes
	return value{whole, root}, doc.checkNodes(root, whole, 0, &budget)
}

// decode returns the one document of a text that is not empty.
func (d document) decode(text string) (root *yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, place{file: d.name}.errorf("the file is empty; it needs at least domain, eps, and boundary or exact")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err)
		case len(node.Content) == 0 || isEmpty(node.Content[0]):
		case root != nil:
			return nil, place{d.name, node.Line, ""}.errorf("a second document starts here; keep one problem in a file")
		default:
			root = node.Content[0]
		}
	}
}

func isEmpty(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// maxDepth is well beyond the deepest key, boundary.left[i].robin.alpha.
const maxDepth = 16

const tooDeep = "lists, sections and aliases are nested more than %d deep; flatten them"

// checkNodes bounds the size of the tree with its aliases expanded, and refuses
// tags: YAML would take the "!" of "! (x > 0)" for one, and drop it.
func (d document) checkNodes(n *yaml.Node, at place, depth int, budget *int) error {
	at.line = n.Line
	*budget -= 1 + len(n.Value)
	switch {
	case *budget < 0:
		return at.errorf("with its aliases expanded the file is larger than %d KiB; name shared formulas under params", maxBytes>>10)
	case depth > maxDepth:
		return at.errorf(tooDeep, maxDepth)
	case n.Kind == yaml.AliasNode:
		return d.checkNodes(n.Alias, at, depth+1, budget)
	case n.Style&yaml.TaggedStyle != 0 || n.Tag == "!":
		return at.errorf(`YAML takes a leading "!" for a tag; %s`, d.fix(n.Line))
	}
	for i, child := range n.Content {
		inner := at
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			inner.key = join(at.key, n.Content[i-1].Value)
		}
		if err := d.checkNodes(child, inner, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}
