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
	// decimalPoint says that the decimal mark is a point. If it is false, a comma may be.
	decimalPoint bool
	// pointGroups says that the decimal mark is a comma, and that some number has points between thousands.
	pointGroups bool
	// mayGroup holds the columns that have a number such as 1.250, and hasComma those that have a decimal comma.
	mayGroup, hasComma map[int]bool
}

var (
	commaNumber  = regexp.MustCompile(`^[-+−]?\d*,\d+([eE][-+−]?\d+)?$`)         // 0,5
	commaGrouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)              // 1,250
	pointGrouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)   // 1.250 or 1.250,5
	spaceGrouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?$`) // 1 250
	errorCell    = regexp.MustCompile(`^#([A-Z][A-Z/0]+[!?]|N/?[AV]\b)`)         // #DIV/0! and the like, from a spreadsheet
)

// dialectOf returns the dialect of a table, given its start.
func dialectOf(text string) dialect {
	const mostLines = 400 // stated in docs/tables.md
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return isRemark(line) || !strings.ContainsAny(line, "0123456789") })
	lines = lines[:min(len(lines), mostLines)]
	d := dialect{separator: separatorOf(lines[len(lines)/2:])} // the first half may be titles
	if d.separator != "," {
		return d.withMarksOf(lines)
	}
	d.decimalPoint = slices.ContainsFunc(lines, func(line string) bool { return !isComment(line) && strings.Contains(line, ".") })
	return d
}

// separatorOf returns the separator of some rows. A semicolon, a tab or a bar counts unless commas give more numbers.
// Spaces also occur in notes, so beside commas they count only if they leave nothing but numbers.
func separatorOf(lines []string) string {
	byCommas, _ := dialect{separator: ","}.count(lines)
	for _, separator := range []string{";", "\t", "|", " "} {
		numbers, others := dialect{separator: separator}.count(lines)
		if numbers >= max(byCommas, 1) && (separator != " " || byCommas == 0 || others == 0) {
			return separator
		}
	}
	return ","
}

// count returns how many fields are numbers and how many are not. A line of one field says nothing of a separator.
func (d dialect) count(lines []string) (numbers, others int) {
	for _, line := range lines {
		fields, _ := d.split(nil, line)
		if len(fields) < 2 {
			continue
		}
		for _, field := range fields {
			if isNumber(field) || d.separator != "," && (commaNumber.MatchString(field) || spaceGrouped.MatchString(field)) {
				numbers++
			} else {
				others++
			}
		}
	}
	return numbers, others
}

// withMarksOf returns the dialect with the decimal mark of some lines. A number such as 0.5 shows that it is a point, and
// one such as 0,5 that it may be a comma. 1.250 and 1,250 show neither, and with nothing else to go by it is a point.
func (d dialect) withMarksOf(lines []string) dialect {
	var clearPoint, clearComma, unclearPoint, unclearComma bool
	d.mayGroup, d.hasComma = map[int]bool{}, map[int]bool{}
	for _, line := range lines {
		fields, _ := d.split(nil, line)
		for i, field := range fields {
			switch {
			case pointGrouped.MatchString(field):
				unclearPoint = true
				d.mayGroup[i] = true
				d.hasComma[i] = d.hasComma[i] || !isNumber(field) // as 1.250,5 and 1.250.000 are not
			case commaGrouped.MatchString(field):
				unclearComma = true
				d.hasComma[i] = true
			case commaNumber.MatchString(field):
				clearComma = true
				d.hasComma[i] = true
			case isNumber(field) && strings.Contains(field, "."):
				clearPoint = true
			}
		}
	}
	d.decimalPoint = clearPoint || (unclearPoint || unclearComma) && !clearComma
	d.pointGroups = unclearPoint && !d.decimalPoint
	return d
}

// withDecimalPoint rewrites a number that has a decimal comma, and returns any other field as it is.
func (d dialect) withDecimalPoint(field string) string {
	if d.pointGroups && pointGrouped.MatchString(field) {
		field = strings.ReplaceAll(field, ".", "")
	}
	if strings.Contains(field, ",") && commaNumber.MatchString(field) {
		field = strings.Replace(field, ",", ".", 1)
	}
	return field
}

// isComment reports whether a line above the numbers is a comment.
func isComment(line string) bool {
	line = strings.TrimLeft(line, " ")
	return line != "" && (line[0] == '#' || line[0] == '%') && !errorCell.MatchString(line)
}

// isRemark is isComment among the numbers, where #1 may be a label and #N/A a value.
func isRemark(line string) bool {
	if !isComment(line) {
		return false
	}
	text := strings.TrimSpace(line)
	return len(text) == 1 || strings.ContainsRune(" #%", rune(text[1]))
}

// split appends the fields of a row, trimmed. A quote counts only at the start of a field. isOpen says that one is not closed.
func (d dialect) split(fields []string, row string) (_ []string, isOpen bool) {
	if d.separator == " " {
		row = strings.ReplaceAll(strings.TrimSpace(row), "\t", " ")
	}
	for more := true; more; {
		var quoted, plain string
		row = strings.TrimLeft(row, " ")
		if strings.HasPrefix(row, `"`) {
			end := closingQuote(row)
			if end < 0 {
				return fields, true
			}
			quoted = strings.ReplaceAll(row[1:end], `""`, `"`)
			row = row[end+1:]
		}
		plain, row, more = strings.Cut(row, d.separator)
		fields = append(fields, strings.TrimSpace(quoted+plain))
	}
	return fields, false
}

// closingQuote returns the place of the quote that closes the one at the start of a text, or −1. A doubled quote closes nothing.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i+1:], `"`) {
			return i
		}
		i++
	}
	return -1
}

// hasDecimalCommas reports whether a comma in a number is its decimal mark.
func (d dialect) hasDecimalCommas() bool { return d.separator != "," && !d.decimalPoint }

// Number returns the value of a field, and whether it is a finite number.
func Number(field string) (float64, bool) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		v, err = strconv.ParseFloat(strings.ReplaceAll(field, "−", "-"), 64)
	}
	return v, err == nil && num.Finite(v)
}

// WhyNoNumber returns the cause and the fix for a field that Number refuses, to follow the name of its column.
func WhyNoNumber(field string) string {
	if strings.Contains(field, ",") {
		return "has a decimal comma, or one between thousands; write numbers as 1234.5"
	}
	return "is not a finite number; write it as 0.5 or 1e-3, and remove rows that are not points"
}

func isNumber(field string) bool {
	_, ok := Number(field)
	return ok
}
