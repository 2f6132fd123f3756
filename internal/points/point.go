package points

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// point returns the coordinates in a row.
func (r *Reader) point(row []string) (point point, err error) {
	switch {
	case r.headerWidth > 0 && len(row) > r.headerWidth:
		return point, r.rows.Refuse(row, "it has more columns than the header; name every column, and write decimals as 0.5, not with a decimal comma")
	case r.headerWidth == 0 && r.hasValues() && (len(row) > len(r.axes) || r.mayCutNumbers() && slices.Contains(r.axes, sigmaColumn)):
		return point, r.rows.Refuse(row, "it is not clear what its columns are; add a header that names every column, and write decimals as 0.5")
	case r.headerWidth == 0 && r.mayCutNumbers() && mayHaveDecimalComma(row, len(r.axes)):
		return point, r.rows.Refuse(row, "it may have decimal commas; write decimals as 0.5, or add a header that names every column")
	case r.headerWidth == 0 && r.mayHaveGroups(row):
		return point, r.rows.Refuse(row, mayBeGrouped)
	case r.headerWidth == 0 && r.hasTime() && len(row) > len(r.axes):
		return point, r.rows.Refuse(row, "it is not clear which column is t; give only "+r.header()+", or add a header that names every column")
	}
	for axis, column := range r.columns {
		name := r.axes[axis]
		if column >= len(row) || row[column] == "" {
			return point, r.rows.Refuse(row, name+" is missing; give "+r.header()+" on every line")
		}
		v, ok := Number(row[column])
		switch {
		case !ok && strings.Contains(row[column], ","):
			return point, r.rows.Refuse(row, name+" has a decimal comma, or one between thousands; write numbers as 1234.5")
		case !ok:
			return point, r.rows.Refuse(row, name+" is not a finite number; write it as 0.5 or 1e-3, and remove rows that are not points")
		}
		point[axis] = v
	}
	if cause := r.place(&point); cause != "" {
		return point, r.rows.Errorf("%s", cause)
	}
	return point, nil
}

// mayCutNumbers reports whether a comma that was taken for a separator may be a decimal mark.
func (r *Reader) mayCutNumbers() bool { return r.rows.separator == "," && !r.rows.decimalPoint }

// mayHaveGroups reports whether a row with extra columns could have a coordinate within the domain that the separator
// has cut at a mark of its own, as in 1 234.5, 1,234.5 or 1.234,5.
func (r *Reader) mayHaveGroups(row []string) bool {
	for axis := 0; axis < len(r.domain) && len(row) > len(r.axes); axis++ {
		if iv := r.domain[axis]; max(-iv.Min, iv.Max) < 1000 {
			continue
		}
		for end := axis + 2; end <= axis+1+len(row)-len(r.axes); end++ {
			if end > axis+2 && len(row[end-2]) != 3 { // only a group of three digits lies inside a number
				break
			}
			text := strings.Join(row[axis:end], r.rows.separator)
			if !oneLongNumber.MatchString(text) && !spaceGrouped.MatchString(text) {
				continue
			}
			if pointGrouped.MatchString(text) {
				text = strings.NewReplacer(".", "", ",", ".").Replace(text)
			}
			if v, _ := Number(strings.ReplaceAll(text, r.rows.separator, "")); r.domain[axis].Contains(v) {
				return true
			}
		}
	}
	return false
}

// place moves a point that rounding has left outside a box or the time onto its side. It says what is wrong with the point, if anything.
func (r *Reader) place(p *point) (cause string) {
	const rounding = 1e-9 // of the axis
	for axis, iv := range r.domain {
		name, v := r.axes[axis], p[axis]
		if name != timeAxis && !r.atlas.IsBox() {
			continue
		}
		switch p[axis] = min(max(v, iv.Min), iv.Max); {
		case math.Abs(p[axis]-v) <= max(rounding*iv.Len(), 4*iv.Spacing()):
		case name == timeAxis:
			return fmt.Sprintf("t = %v lies outside the time that the model covers, from %v to %v; correct or remove the point", v, iv.Min, iv.Max)
		default:
			return fmt.Sprintf("%s = %v lies outside the domain, where %[1]s runs from %[3]v to %v; correct or remove the point", name, v, iv.Min, iv.Max)
		}
	}
	if !r.atlas.IsBox() && !r.atlas.Contains(mesh.Point(p[:2])) {
		return fmt.Sprintf("(%v, %v) lies outside the domain; correct or remove the point", p[0], p[1])
	}
	if last := len(r.axes) - 1; r.axes[last] == sigmaColumn && p[last] <= 0 {
		return fmt.Sprintf("sigma = %v is not positive; give the standard deviation of that value", p[last])
	}
	return ""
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
