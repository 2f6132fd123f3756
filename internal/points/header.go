package points

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

// headerTest reports whether the fields of a line name the columns that a caller needs.
type headerTest = func(names []string) bool

// preamble is what stands above the first row of numbers.
type preamble struct {
	header   []string // the last line that passes the test and is no comment
	line     int      // of the header
	title    *textRow // the last other line that is no comment, if there is no header
	comments []textRow
}

// Header checks that the file is text, and returns its header, or nil if the numbers start without one. It skips the
// comments and the titles above. A comment may be the header, as NumPy writes it. The example lists the wanted columns.
func (r *Rows) Header(example string, isHeader headerTest) ([]string, error) {
	start, err := r.buffer.Peek(bufferBytes)
	switch {
	case err != nil && err != io.EOF:
		return nil, r.Errorf("cannot read the file: %v", err)
	case bytes.IndexByte(start, 0) >= 0:
		return nil, r.Errorf("the file is not text; save it as CSV in UTF-8")
	}
	r.dialect = dialectOf(string(start))
	top, err := r.readPreamble(isHeader)
	if err != nil {
		return nil, err
	}
	width := 0 // of the first row
	if r.held != nil {
		width = len(r.numbers(r.held.text))
		r.firstLine = r.held.line
	}
	if top.header == nil {
		top.header, top.line = r.headerInComments(top.comments, width, isHeader)
	}
	if top.header == nil {
		return nil, r.checkHeaderless(top, width, example)
	}
	r.line = top.line
	// Between spaces no cell can be empty, and a name of two words would shift the others.
	if r.dialect.separator == " " && r.held != nil && len(top.header) != width {
		return nil, r.Errorf("this seems to name %d columns, and the first row has %d; give one plain name to each, as in %s",
			len(top.header), width, example)
	}
	return top.header, nil
}

// readPreamble reads up to the first row of numbers, which it holds back for Next.
func (r *Rows) readPreamble(isHeader headerTest) (top preamble, err error) {
	for r.held == nil {
		text, err := r.nextText()
		if err == io.EOF {
			break
		} else if err != nil {
			return top, err
		}
		row := textRow{text, r.line}
		switch names := r.names(text, isHeader); {
		case isRemark(text) || isComment(text) && top.header == nil:
			top.comments = append(top.comments[max(len(top.comments)-maxTitleRows, 0):], row)
		case names != nil:
			top = preamble{header: names, line: r.line}
		case top.header != nil || r.isData(text, top.comments, isHeader) || r.count > maxTitleRows:
			r.held = &row
		default:
			top = preamble{title: &row}
		}
	}
	return top, nil
}

// isData reports whether a row with no plain header above it is the first of the numbers.
// It starts with a number or, right under a header in a comment, has one after a label.
func (r *Rows) isData(text string, comments []textRow, isHeader headerTest) bool {
	first := slices.IndexFunc(r.numbers(text), isNumber)
	return first == 0 || first > 0 && len(comments) > 0 && r.names(comments[len(comments)-1].text, isHeader) != nil
}

// headerInComments returns the last comment that is a header with one name for each of the first row's columns.
// If none has that many, it returns the last that is at least separated as the numbers are.
func (r *Rows) headerInComments(comments []textRow, width int, isHeader headerTest) (header []string, line int) {
	separator := r.dialect.separator
	for _, c := range slices.Backward(comments) {
		switch names := r.names(c.text, isHeader); {
		case names == nil:
		case len(names) == width || r.held == nil:
			return names, c.line
		case header == nil && (separator == " " || len(names) > 1 && strings.Contains(c.text, separator)):
			header, line = names, c.line
		}
	}
	return header, line
}

// checkHeaderless returns an error unless the first columns may be taken as the wanted ones, in order.
func (r *Rows) checkHeaderless(top preamble, width int, example string) error {
	isLabels := func(labels []string) bool {
		return width > 1 && len(labels) == width && !slices.ContainsFunc(labels, isNumber)
	}
	for i, c := range slices.Backward(top.comments) {
		labels := r.names(c.text, isLabels)
		if labels != nil && mayLabelOtherColumns(c.text, labels, strings.Split(example, ","), i == len(top.comments)-1) {
			r.line = c.line
			return r.Errorf("this comment seems to name the columns; name them %s, or remove it", example)
		}
	}
	switch {
	case top.title != nil:
		r.line = top.title.line
		return r.Errorf("%.60q is neither numbers nor a header with the columns %s; name them so, or remove this line",
			top.title.text, example)
	case r.held == nil:
		return &Error{File: r.name, Cause: "the file is empty; give one point on each line, as " + example}
	}
	return nil
}

// mayLabelOtherColumns judges a comment that is no header, but has one label for each column. If its labels
// mention the wanted names, as "X position, Y position" does, they must mention each and in its place. If they mention
// none, it is taken for prose unless it is right above the numbers, and looks like a list or has columns to spare.
func mayLabelOtherColumns(comment string, labels, wanted []string, isRightAbove bool) bool {
	inPlace := make([]bool, len(wanted))
	for i, label := range labels {
		for _, word := range strings.FieldsFunc(BareName(label), func(r rune) bool { return r < 'a' || r > 'z' }) {
			switch place := slices.Index(wanted, columnName(word)); {
			case place == i:
				inPlace[i] = true
			case place >= 0 && (i < len(wanted) || slices.Contains(inPlace, false)):
				return true
			}
		}
	}
	if slices.Contains(inPlace, true) {
		return slices.Contains(inPlace, false)
	}
	hasPhrase := slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(BareName(label), " ") })
	isList := !hasPhrase && strings.ContainsAny(comment, ",;\t_/")
	return isRightAbove && (isList || len(labels) > len(wanted))
}

// names returns the fields of a line if they pass a test, and else nil. It tries every separator,
// since the header that NumPy was given need not have that of the numbers.
func (r *Rows) names(text string, passes headerTest) []string {
	text = strings.TrimLeft(text, " #%")
	for _, separator := range []string{r.dialect.separator, ",", ";", "\t", " "} {
		line := text
		if separator == " " {
			if prose.MatchString(unit.ReplaceAllString(text, "")) {
				continue
			}
			line = unit.ReplaceAllStringFunc(text, func(u string) string { return strings.ReplaceAll(u, " ", "") }) // "x [m]" is one name
		}
		names, _ := dialect{separator: separator}.split(nil, line)
		names = withoutEmptyEnd(names)
		if passes(names) {
			return names
		}
	}
	return nil
}

var (
	// prose matches a line that is no list of names between spaces.
	prose = regexp.MustCompile(`[,;]|(?i)\b(and|the|in|of|vs|is|are|for|from)\b`)
	unit  = regexp.MustCompile(`\s*[\[(][^\])]*[\])]`)
)

// BareName returns the name of a column in lower case and without a unit, so "x" for "X (m)".
func BareName(field string) string { return strings.ToLower(unit.ReplaceAllString(field, "")) }
