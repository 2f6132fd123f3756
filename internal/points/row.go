package points

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// point returns the coordinates in a row.
func (r *Reader) point(row []string) (point [2]float64, err error) {
	switch {
	case r.headerWidth > 0 && len(row) > r.headerWidth:
		return point, r.rowError(row, "it has more columns than the header; name every column, and write decimals as 0.5, not with a decimal comma")
	case r.headerWidth == 0 && !r.decimalPoint && mayHaveDecimalComma(row, len(r.domain)):
		return point, r.rowError(row, "it may have decimal commas; write decimals as 0.5, or add a header that names every column")
	}
	for axis, column := range r.columns {
		name := axisNames[axis]
		if column >= len(row) || row[column] == "" {
			return point, r.rowError(row, name+" is missing; give "+r.header()+" on every line")
		}
		v, ok := number(row[column])
		switch iv := r.domain[axis]; {
		case !ok && strings.Contains(row[column], ","):
			return point, r.rowError(row, name+" has a decimal comma; write decimals as 0.5")
		case !ok:
			return point, r.rowError(row, name+" is not a finite number; write it as 0.5 or 1e-3, and remove rows that are not points")
		case r.atlas.IsBox() && !iv.Contains(v):
			return point, r.errorf("%s = %v lies outside the domain, where %[1]s runs from %[3]v to %v; correct or remove the point", name, v, iv.Min, iv.Max)
		}
		point[axis] = v
	}
	if !r.atlas.IsBox() && !r.atlas.Contains(point) {
		return point, r.errorf("(%v, %v) lies outside the domain; correct or remove the point", point[0], point[1])
	}
	return point, nil
}

// rowError blames the row's separator if that is not a comma, and otherwise gives the cause.
func (r *Reader) rowError(row []string, cause string) error {
	text := strings.Join(row, ",")
	if fix := separatorFix(text); fix != "" {
		cause = fix
	}
	return r.errorf("cannot read %.60q: %s", text, cause)
}

func number(field string) (float64, bool) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		v, err = strconv.ParseFloat(strings.ReplaceAll(field, "−", "-"), 64)
	}
	return v, err == nil && num.Finite(v)
}

// mayHaveDecimalComma reports whether a row with extra columns, such as 0,5,0,25,
// could be other coordinates with their fractions cut off.
func mayHaveDecimalComma(row []string, dim int) bool {
	if len(row) <= dim {
		return false
	}
	for _, field := range row[1 : dim+1] {
		if field != "" && '0' <= field[0] && field[0] <= '9' && strings.Trim(field, "0") != "" {
			return true
		}
	}
	return false
}

var spaceSeparated = regexp.MustCompile(`(?i)^[# ]*([-+\d.,e]+|[xy]) +([-+\d.,e]+|[xy])( |$)`)

// separatorFix names the separator of a row that has one other than the comma.
func separatorFix(text string) string {
	var separator string
	switch {
	case strings.Contains(text, ";"):
		separator = "semicolons"
	case strings.Contains(text, "\t"):
		separator = "tabs"
	case strings.Contains(text, "|"):
		separator = "bars"
	case spaceSeparated.MatchString(text):
		separator = "spaces"
	default:
		return ""
	}
	return "separate columns with commas, not " + separator + ", and write decimals as 0.5"
}
