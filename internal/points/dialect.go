package points

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// dialect is the way in which a table is written.
type dialect struct {
	separator string // a space stands for any run of white space
	// decimalPoint says that some number has one. Without it, a comma may be a decimal mark.
	decimalPoint bool
	pointGroups  bool // the decimal mark is a comma, so points lie between thousands
	// The columns that have a number whose points could lie between thousands, and those that have a decimal comma.
	mayGroup, hasComma map[int]bool
}

var (
	commaNumber  = regexp.MustCompile(`^[-+−]?\d*,\d+([eE][-+−]?\d+)?$`)
	grouped      = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)
	pointGrouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	spaceGrouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?$`)
	errorCell    = regexp.MustCompile(`^#([A-Z][A-Z/0]+[!?]|N/?[AV]\b)`) // of a spreadsheet
	quotedField  = regexp.MustCompile(`^"((?:[^"]|"")*)"`)
)

// dialectOf returns that of the start of a text. It looks at the later half of the lines, since titles come first.
// A semicolon, a tab or a bar counts unless commas give more numbers. Spaces count only where no comma separates.
func dialectOf(text string) dialect {
	const mostLines = 400
	lines := slices.DeleteFunc(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), func(line string) bool {
		return isRemark(line) || !strings.ContainsAny(line, "0123456789")
	})
	lines = lines[:min(len(lines), mostLines)]
	later := lines[len(lines)/2:]
	commas, _ := dialect{separator: ","}.count(later)
	best := dialect{separator: ",", decimalPoint: slices.ContainsFunc(lines, func(line string) bool { return !isComment(line) && strings.Contains(line, ".") })}
	for _, separator := range []string{";", "\t", "|", " "} {
		d := dialect{separator: separator}
		numbers, others := d.count(later)
		if numbers >= max(commas, 1) && (separator != " " || commas == 0 || others == 0) {
			best = d.withMarksOf(lines)
			break
		}
	}
	return best
}

// count returns how many fields are numbers and how many are not, in those of some lines that have several.
func (d dialect) count(lines []string) (numbers, others int) {
	for _, line := range lines {
		fields, _ := d.split(nil, line)
		for i := 0; i < len(fields) && len(fields) > 1; i++ {
			if _, isNumber := Number(fields[i]); isNumber || d.separator != "," && (commaNumber.MatchString(fields[i]) || spaceGrouped.MatchString(fields[i])) {
				numbers++
			} else {
				others++
			}
		}
	}
	return numbers, others
}

// withMarksOf returns the dialect with the decimal mark of some lines. Commas that could all lie between thousands are none.
func (d dialect) withMarksOf(lines []string) dialect {
	var thousands, decimals, points bool // the last are such as could lie between thousands
	d.mayGroup, d.hasComma = map[int]bool{}, map[int]bool{}
	for _, line := range lines {
		fields, _ := d.split(nil, line)
		for i, field := range fields {
			_, isNumber := Number(field)
			mayGroup := pointGrouped.MatchString(field)
			points, d.decimalPoint = points || mayGroup, d.decimalPoint || isNumber && !mayGroup && strings.Contains(field, ".")
			thousands, decimals = thousands || grouped.MatchString(field), decimals || commaNumber.MatchString(field) && !grouped.MatchString(field)
			d.mayGroup[i], d.hasComma[i] = d.mayGroup[i] || mayGroup, d.hasComma[i] || commaNumber.MatchString(field) || mayGroup && !isNumber
		}
	}
	d.decimalPoint = d.decimalPoint || (thousands || points) && !decimals
	d.pointGroups = points && !d.decimalPoint
	return d
}

// isComment reports whether a line above the numbers is one.
func isComment(line string) bool {
	line = strings.TrimLeft(line, " ")
	return line != "" && (line[0] == '#' || line[0] == '%') && !errorCell.MatchString(line)
}

// isRemark is isComment among the numbers, where #1 may be a label and #N/A a value.
func isRemark(line string) bool {
	text := strings.TrimSpace(line)
	return isComment(line) && (len(text) == 1 || strings.ContainsRune(" #%", rune(text[1])))
}

// split appends the fields of a row, trimmed. A quote counts only at the start of a field. isOpen says that one is not closed.
func (d dialect) split(fields []string, row string) (_ []string, isOpen bool) {
	if d.separator == " " {
		row = strings.ReplaceAll(strings.TrimSpace(row), "\t", " ")
	}
	for more := true; more; {
		var field string
		if row = strings.TrimLeft(row, " "); !strings.HasPrefix(row, `"`) {
			field, row, more = strings.Cut(row, d.separator)
		} else if quoted := quotedField.FindStringSubmatch(row); quoted == nil {
			return fields, true
		} else {
			field, row, more = strings.Cut(row[len(quoted[0]):], d.separator)
			field = strings.ReplaceAll(quoted[1], `""`, `"`) + field
		}
		fields = append(fields, strings.TrimSpace(field))
	}
	return fields, false
}

// hasDecimalCommas reports whether a comma in a number is its decimal mark.
func (d dialect) hasDecimalCommas() bool { return d.separator != "," && !d.decimalPoint }

var unit = regexp.MustCompile(`\s*[\[(][^\])]*[\])]`)

// BareName returns the name of a column in lower case and without a unit, so "x" for "X (m)".
func BareName(field string) string { return strings.ToLower(unit.ReplaceAllString(field, "")) }

// Number returns the value of a field, and whether it is a finite number.
func Number(field string) (float64, bool) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		v, err = strconv.ParseFloat(strings.ReplaceAll(field, "−", "-"), 64)
	}
	return v, err == nil && num.Finite(v)
}
