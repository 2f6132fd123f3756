package problemfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/formula"
)

var (
	// keyLine matches "key: value", and crampedLine "key:value" or "key = value".
	keyLine     = regexp.MustCompile(`^[\s-]*([\pL\d_-]+):\s+([^#\s].*?)(?:\s+#.*)?\s*$`)
	crampedLine = regexp.MustCompile(`^[\s-]*([\pL\d_-]+)(?::|\s*=\s*)([^\s].*?)\s*$`)
)

// line returns the text of a line, from 1, or "" if there is none.
func (d document) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

// around returns the text of a mark's line before the mark, and from the mark on.
func (d document) around(mark yaml.Mark) (before, after string) {
	line := []rune(d.line(mark.Line))
	column := min(max(mark.Column-1, 0), len(line))
	return string(line[:column]), string(line[column:])
}

// syntaxError adds the key and a fix to the YAML library's error. Both come from the
// library's marks and the user's text, and never from the wording of its message.
func (d document) syntaxError(err error) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return place{file: d.name}.errorf("not valid YAML: %v", err)
	}
	at := place{file: d.name, line: d.faultyLine(load)}
	for _, pattern := range []*regexp.Regexp{crampedLine, keyLine} {
		if match := pattern.FindStringSubmatch(d.line(at.line)); match != nil {
			at.key = clip(match[1])
		}
	}
	if before, _ := d.around(load.Mark); openBrackets(before) > maxDepth {
		return at.errorf(tooDeep, maxDepth)
	}
	return at.errorf("not valid YAML (%s); %s", clip(load.Message), d.fix(at.line))
}

// faultyLine returns the line that the user must change. The library stops at or after it.
func (d document) faultyLine(load *yaml.LoadError) int {
	line := min(load.Mark.Line, len(d.lines))
	// The context is where the unfinished thing began. That is the fault if it is a single token, such
	// as a quoted text, or a bracket. The start of an indented section is no fault.
	_, context := d.around(load.ContextMark)
	isUnfinished := load.Stage == yaml.ScannerStage || strings.HasPrefix(context, "[") || strings.HasPrefix(context, "{")
	if load.ContextMark.Line > 0 && isUnfinished && !isIndentedByTab(d.line(line)) {
		line = load.ContextMark.Line
	}
	// YAML reads "c:1" as the start of a long key, and fails only on the next line.
	if above := d.line(line - 1); !keyLine.MatchString(above) && crampedLine.MatchString(above) {
		line--
	}
	return line
}

func openBrackets(text string) int {
	return strings.Count(text, "[") + strings.Count(text, "{") - strings.Count(text, "]") - strings.Count(text, "}")
}

func isIndentedByTab(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }

// fix says how to write a line that YAML cannot read.
func (d document) fix(number int) string {
	line := d.line(number)
	if isIndentedByTab(line) {
		return "indent with spaces, not tabs"
	}
	if match := keyLine.FindStringSubmatch(line); match != nil {
		key, text := clip(match[1]), match[2]
		list, isList := strings.CutPrefix(text, "[")
		switch {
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
