package points

import (
	"regexp"
	"slices"
	"strings"
)

// nextOfText returns the next point of a table.
func (r *Reader) nextOfText() (p point, err error) {
	var row []string
	if r.rows == nil {
		row, err = r.firstRow()
	} else {
		row, err = r.rows.Next()
	}
	if err != nil {
		return p, err
	}
	if cause := r.ambiguity(row); cause != "" {
		return p, r.rows.Refuse(row, cause)
	}
	for k, column := range r.columns {
		name := r.names[k]
		if column >= len(row) || row[column] == "" {
			return p, r.rows.Refuse(row, name+" is missing; give "+r.example()+" on every line")
		}
		v, ok := Number(row[column])
		if !ok {
			return p, r.rows.Refuse(row, name+" "+WhyNoNumber(row[column]))
		}
		p[k] = v
	}
	if cause := r.place(&p); cause != "" {
		return p, r.rows.Errorf("%s", cause)
	}
	return p, nil
}

// firstRow finds the columns, and returns the first row after any header.
func (r *Reader) firstRow() ([]string, error) {
	r.rows = NewRows(r.name, r.source)
	header, err := r.rows.Header(r.example(), r.isHeader)
	if err == nil && header != nil {
		err = r.findColumns(header)
	}
	if err != nil {
		return nil, err
	}
	row, err := r.rows.Next()
	if err != nil {
		return nil, err
	}
	if header == nil {
		row = slices.Clone(row) // which outlasts a look at the next
		if err := r.takeFirstColumns(row); err != nil {
			return nil, err
		}
	}
	return row, r.rows.CheckMarks(r.columns)
}

// isHeader reports whether some fields name two of the wanted columns, or one and are too few for a title.
func (r *Reader) isHeader(fields []string) bool {
	named := 0
	for _, field := range fields {
		if slices.Contains(r.names, columnName(field)) {
			named++
		}
	}
	return named >= min(len(r.names), 2) || named > 0 && len(fields) <= len(r.names)
}

// columnName returns what a field of a header stands for.
func columnName(field string) string {
	switch name := BareName(field); name {
	case "time":
		return timeColumn
	case "σ":
		return sigmaColumn
	default:
		return name
	}
}

// findColumns takes the columns from a header.
func (r *Reader) findColumns(header []string) error {
	names := make([]string, len(header))
	for i, field := range header {
		names[i] = columnName(field)
	}
	if r.layout.HasValues && slices.Contains(names, sigmaColumn) {
		r.names = append(r.names, sigmaColumn)
	}
	for _, name := range r.names {
		i := slices.Index(names, name)
		if i < 0 {
			return r.rows.Errorf("the header %.60q has no column %s; name the columns %s", strings.Join(header, ","), name, r.example())
		}
		if j := slices.Index(names[i+1:], name); j >= 0 {
			return r.rows.Errorf("two columns are named %s, as case and units are ignored: %.40q and %.40q; "+
				"rename the one that is not %[1]s",
				name, header[i], header[i+1+j])
		}
		r.columns = append(r.columns, i)
	}
	r.headerWidth = len(header)
	return nil
}

// takeFirstColumns takes the columns in order, given the first row of a table with no header.
func (r *Reader) takeFirstColumns(row []string) error {
	if r.layout.HasValues && len(row) == len(r.names)+1 {
		r.names = append(r.names, sigmaColumn)
	}
	for k := range r.names {
		r.columns = append(r.columns, k)
	}
	switch {
	case len(r.names) > 1 || len(row) == 1:
	case !r.mayCutNumbers() && r.rows.isAtEnd():
		return r.rows.Refuse(row, "it is not clear whether that is one point or several; give one on each line, or "+addHeader)
	case groupedNumber.MatchString(strings.Join(row, r.rows.dialect.separator)):
		return r.rows.Refuse(row, mayBeGrouped)
	}
	return nil
}

const (
	// TooManyColumns is the cause for refusing a row that is longer than its header.
	TooManyColumns = "it has more columns than the header; name every column, and write decimals as 0.5, not with a decimal comma"

	addHeader    = "add a header that names every column"
	mayBeGrouped = "it may have a number with a mark between thousands; write it as 1234.5, or " + addHeader
)

// groupedNumber matches 1,234 and 1,234.5 and 1.234,5.
var groupedNumber = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+,\d+)$`)

// ambiguity says why a row could be read in two ways, or returns "".
func (r *Reader) ambiguity(row []string) string {
	hasSpare := len(row) > len(r.names)
	switch {
	case r.headerWidth > 0 && len(row) > r.headerWidth:
		return TooManyColumns
	case r.headerWidth > 0:
		return ""
	case r.layout.HasValues && (hasSpare || r.mayCutNumbers() && r.hasSigma()):
		return "it is not clear what its columns are; " + addHeader + ", and write decimals as 0.5"
	case !hasSpare:
		return ""
	case r.mayCutNumbers() && slices.ContainsFunc(row[1:len(r.names)+1], mayBeFraction):
		return "it may have decimal commas; write decimals as 0.5, or " + addHeader
	case mayHaveThousands(row, r.rows.dialect.separator, r.ranges):
		return mayBeGrouped
	case r.hasTime():
		return "it is not clear which column is t; give only " + r.example() + ", or " + addHeader
	}
	return ""
}

// mayCutNumbers reports whether a comma that was taken for a separator may be a decimal mark.
func (r *Reader) mayCutNumbers() bool {
	return r.rows.dialect.separator == "," && !r.rows.dialect.decimalPoint
}

// mayBeFraction reports whether a field could be the digits after a decimal comma, and would then change the number.
func mayBeFraction(field string) bool {
	return field != "" && '0' <= field[0] && field[0] <= '9' && strings.Trim(field, "0") != ""
}

// mayHaveThousands reports whether a row with spare columns could have a coordinate, within its range,
// that the separator has cut into several fields, as in 1 234.5, 1,234.5 or 1.234,5.
func mayHaveThousands(row []string, separator string, ranges []Range) bool {
	spare := len(row) - len(ranges)
	for axis, span := range ranges {
		if span.magnitude() < 1000 {
			continue
		}
		for end := axis + 2; end <= axis+1+spare; end++ {
			if end > axis+2 && len(row[end-2]) != 3 { // only a group of three digits lies inside a number
				break
			}
			text := strings.Join(row[axis:end], separator)
			if !groupedNumber.MatchString(text) && !spaceGrouped.MatchString(text) {
				continue
			}
			if pointGrouped.MatchString(text) {
				text = strings.NewReplacer(".", "", ",", ".").Replace(text)
			}
			if v, _ := Number(strings.ReplaceAll(text, separator, "")); span.Min <= v && v <= span.Max {
				return true
			}
		}
	}
	return false
}
