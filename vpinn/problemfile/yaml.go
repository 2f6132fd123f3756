package problemfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hpvpinn/hpvpinn/internal/formula"
)

// plainSpaces undoes what pasting and other systems do to spaces and line ends.
var plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\r\n", "\n", "\r", "\n")

// document is the YAML text of a file.
type document struct {
	name  string
	lines []string
}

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
	text := plainSpaces.Replace(string(decoded))
	doc := document{name, strings.Split(text, "\n")}
	for i, line := range doc.lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```") {
			return value{}, place{name, i + 1, ""}.errorf("%q is not YAML or JSON; remove the line, or start a comment with #", clip(line))
		}
	}

	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var node yaml.Node
		err := decoder.Decode(&node)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return value{}, whole.errorf("the file is empty; it needs at least domain, eps, and boundary or exact")
		case errors.Is(err, io.EOF):
			budget := maxBytes
			return value{whole, root}, doc.checkNodes(root, whole, 0, &budget)
		case err != nil:
			return value{}, doc.syntaxError(err)
		case len(node.Content) == 0 || isEmpty(node.Content[0]):
		case root != nil:
			return value{}, place{name, node.Line, ""}.errorf("a second document starts here; keep one problem in a file")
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
	switch *budget -= 1 + len(n.Value); {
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

var (
	keyLine     = regexp.MustCompile(`^[\s-]*([\pL\d_-]+):\s+([^#\s].*?)(?:\s+#.*)?\s*$`)
	crampedLine = regexp.MustCompile(`^[\s-]*([\pL\d_-]+)(?::|\s*=\s*)([^\s].*?)\s*$`)
)

func (d document) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

// syntaxError rewords the YAML parser's error with the key and a fix.
func (d document) syntaxError(err error) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return place{file: d.name}.errorf("not valid YAML: %v", err)
	}
	// The parser stops at or after the fault: look first where the construct began.
	line := min(load.Mark.Line, len(d.lines))
	if began := load.ContextMark.Line; began > 0 && !strings.Contains(load.ContextMsg, "block") && !strings.Contains(load.Message, "tab") {
		line = began
	}
	if !keyLine.MatchString(d.line(line-1)) && crampedLine.MatchString(d.line(line-1)) {
		line--
	}
	at := place{file: d.name, line: line}
	for _, pattern := range []*regexp.Regexp{crampedLine, keyLine} {
		if match := pattern.FindStringSubmatch(d.line(line)); match != nil {
			at.key = clip(match[1])
		}
	}
	if strings.Contains(load.Message, "max depth") {
		return at.errorf(tooDeep, maxDepth)
	}
	return at.errorf("not valid YAML (%s); %s", clip(load.Message), d.fix(line))
}

// fix says how to write a line that YAML cannot read.
func (d document) fix(number int) string {
	line := d.line(number)
	if indent := len(line) - len(strings.TrimLeft(line, " \t")); strings.Contains(line[:indent], "\t") {
		return "indent with spaces, not tabs"
	}
	if match := keyLine.FindStringSubmatch(line); match != nil {
		key, text := clip(match[1]), match[2]
		switch list, isList := strings.CutPrefix(text, "["); {
		case !strings.Contains(text, "!") && yaml.Unmarshal([]byte("key: "+text), new(yaml.Node)) == nil:
			return "line the key up with the others of its section" // the line is right on its own
		case strings.ContainsAny(text, `"'{`):
			return "close each quote and bracket, and put the quotes round a whole formula"
		case isList:
			return fmt.Sprintf("write %s: %s", key, quoteList(formula.SplitList(strings.TrimSuffix(list, "]"))))
		}
		return fmt.Sprintf("write %s: %q", key, clip(text))
	}
	if match := crampedLine.FindStringSubmatch(line); match != nil {
		return fmt.Sprintf("write %s: %s, with a colon and a space", clip(match[1]), clip(match[2]))
	}
	return `write key: value, line up the keys of a section, and quote formulas as in f: "-x^2"`
}

func quoteList(items []string) string {
	var quoted []string
	for _, item := range items {
		quoted = append(quoted, fmt.Sprintf("%q", strings.TrimSpace(item)))
	}
	return "[" + clip(strings.Join(quoted, ", ")) + "]"
}

// clip shortens the user's text for a message.
func clip(text string) string {
	if short := fmt.Sprintf("%.100s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
