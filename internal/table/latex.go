package table

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// WriteLaTeX writes a tabular for the package booktabs. A cell that holds only numbers is set as mathematics,
// and a range in brackets after its first number goes below that. Long headers take several lines.
func (t Table) WriteLaTeX(w io.Writer) error {
	var out strings.Builder
	line := func(cells []string, set func(string) string) {
		var row []string
		for _, cell := range cells {
			row = append(row, set(oneLine(cell)))
		}
		// Without the braces, the \\ before would take a leading [ or * as its argument.
		out.WriteString("{}" + strings.Join(row, " & ") + " \\\\\n")
	}
	out.WriteString("% Needs \\usepackage{booktabs}.\n{\\small\\setlength{\\tabcolsep}{4pt}\n")
	fmt.Fprintf(&out, "\\noindent\\begin{tabular}{@{}%s@{}}\n\\toprule\n", strings.Repeat("l", len(t.Header)))
	line(t.Header, latexHeader)
	out.WriteString("\\midrule\n")
	for _, row := range t.Rows {
		line(row, latexCell)
	}
	out.WriteString("\\bottomrule\n\\end{tabular}\\par\n")
	if t.Note != "" {
		out.WriteString("\\smallskip\\noindent " + escapeLaTeX(oneLine(t.Note)) + "\\par\n")
	}
	_, err := io.WriteString(w, out.String()+"}\n")
	return err
}

const numberSyntax = `-?\d+\.?\d*(?:e[-+]?\d+)?`

var (
	// numericCell matches a number, and then perhaps a range or a second number in brackets.
	numericCell = regexp.MustCompile(`^(` + numberSyntax + `)(?: ([\[(]` + numberSyntax + `(?:, ` + numberSyntax + `)?[\])]))?$`)
	// rangeWithPowers matches the mantissa and the exponent of each end of a range.
	rangeWithPowers = regexp.MustCompile(`^\[(\d\.\d+)e([-+]\d+), (\d\.\d+)e([-+]\d+)\]$`)
	exponent        = regexp.MustCompile(`e\+?(-?)0*(\d+)`)
)

func latexCell(cell string) string {
	parts := numericCell.FindStringSubmatch(cell)
	switch {
	case cell == "-":
		return "--"
	case parts == nil:
		return escapeLaTeX(cell)
	}
	first := "$" + strings.TrimPrefix(withPowers(parts[1]), `1{\times}`) + "$"
	if parts[2] == "" {
		return first
	}
	return stacked("t", first, `\scriptsize$`+withPowers(withOnePower(parts[2]))+"$")
}

// withOnePower writes a range such as [3.2e-05, 1.2e-04] as [0.32, 1.2]e-04, unless its ends lie far apart.
func withOnePower(span string) string {
	const mostShift = 2 // decades
	parts := rangeWithPowers.FindStringSubmatch(span)
	if parts == nil {
		return span
	}
	low, high := parts[1], parts[3]
	lowPower, _ := strconv.Atoi(parts[2])
	highPower, _ := strconv.Atoi(parts[4])
	shift := highPower - lowPower
	if shift < 0 || shift > mostShift {
		return span
	}
	if shift > 0 {
		low = "0." + strings.Repeat("0", shift-1) + strings.Replace(low, ".", "", 1)
	}
	return "[" + low + ", " + high + "]e" + parts[4]
}

// withPowers writes each exponent as a power of ten.
func withPowers(numbers string) string {
	return exponent.ReplaceAllString(numbers, `{\times}10^{$1$2}`)
}

// latexHeader breaks a header into short lines, so that a column is about as wide as its numbers.
func latexHeader(cell string) string {
	const width = 11 // characters
	var lines []string
	for word := range strings.FieldsSeq(cell) {
		if last := len(lines) - 1; last >= 0 && len([]rune(lines[last]+word)) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = escapeLaTeX(lines[i])
	}
	if len(lines) < 2 {
		return strings.Join(lines, "")
	}
	return stacked("b", lines...)
}

// stacked sets lines above each other in one cell. They are aligned with their row by the top, "t", or the bottom, "b".
func stacked(align string, lines ...string) string {
	return `\begin{tabular}[` + align + `]{@{}l@{}}` + strings.Join(lines, `\\{}`) + `\end{tabular}`
}

// greek names the letters from α on. LaTeX has no ο.
var greek = strings.Fields("alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi " +
	"- pi rho varsigma sigma tau upsilon varphi chi psi omega")

// latexOf holds the characters that need a command of their own. The braces after a hyphen keep two from becoming a dash.
var latexOf = map[rune]string{
	'\\': `\textbackslash{}`, '^': `\textasciicircum{}`, '~': `\textasciitilde{}`,
	'<': `$<$`, '>': `$>$`, '|': `$|$`, '"': `\texttt{"}`, '`': "\\`{}", '-': "-{}",
	'¹': `$^1$`, '²': `$^2$`, '₀': `$_0$`, '−': `$-$`, '–': "--",
	'×': `$\times$`, '·': `$\cdot$`, '≤': `$\le$`, '≥': `$\ge$`, '≠': `$\ne$`, 'ο': "o",
}

// escapeLaTeX keeps text as text. A character that pdflatex lacks is written as its code.
func escapeLaTeX(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case latexOf[r] != "":
			out.WriteString(latexOf[r])
		case strings.ContainsRune("#$%&_{}", r):
			out.WriteString(`\` + string(r))
		case 'α' <= r && r <= 'ω':
			out.WriteString(`$\` + greek[r-'α'] + `$`)
		case r <= unicode.MaxASCII || r <= unicode.MaxLatin1 && unicode.IsLetter(r) && !strings.ContainsRune("ÐðÞþ", r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "[%U]", r)
		}
	}
	return out.String()
}
