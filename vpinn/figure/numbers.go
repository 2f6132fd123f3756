package figure

import (
	"math"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// rounded writes v to the nearest 10^power, in the style that suits numbers of the given size.
func rounded(v float64, power int, size float64) string {
	switch {
	case v == 0:
		return "0"
	case size >= 1e-3 && size < 1e6:
		return withMinus(strconv.FormatFloat(v, 'f', max(-power, 0), 64))
	}
	return scientific(v, max(int(math.Floor(math.Log10(math.Abs(v))+roundingNoise))-power, 0))
}

// scientific writes 2.5e-8, with at most that many decimals, and 1 for 1e0.
func scientific(v float64, decimals int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', decimals, 64), "e")
	if decimals > 0 {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if power, _ := strconv.Atoi(exponent); power != 0 {
		return withMinus(mantissa) + "e" + strconv.Itoa(power)
	}
	return withMinus(mantissa)
}

// Number writes v in a caption, to that many significant digits.
func Number(v float64, digits int) string {
	if s := strconv.FormatFloat(v, 'g', digits, 64); !strings.Contains(s, "e") && (v == 0 || math.Abs(v) >= 1e-3) {
		return withMinus(s)
	}
	return scientific(v, digits-1)
}

// withMinus replaces a leading hyphen by a minus sign.
func withMinus(s string) string {
	if rest, negative := strings.CutPrefix(s, "-"); negative {
		return "−" + rest
	}
	return s
}

// coordinate writes a position to a ten-thousandth of its span.
func coordinate(x float64, span mesh.Interval) string {
	if math.Abs(x) < roundingNoise*span.Len() {
		return "0"
	}
	return Number(x, max(int(math.Log10(math.Abs(x)/span.Len()))+4, 4))
}

// isNear reports whether a distance is so short that a coordinate would show it in its last digits at best.
func isNear(distance float64, span mesh.Interval) bool { return math.Abs(distance) <= 4e-3*span.Len() }

// offsetLabel writes the point at + distance, as "1−1e-8" if it is very near.
func offsetLabel(at, distance float64, span mesh.Interval) string {
	origin, offset := coordinate(at, span), scientific(distance, 1)
	switch {
	case distance == 0 || !isNear(distance, span):
		return coordinate(at+distance, span)
	case origin == "0":
		return offset
	case distance > 0:
		return origin + "+" + offset
	}
	return origin + offset
}

// roundTo returns the multiple of a unit that is nearest to x.
func roundTo(x, unit float64) float64 { return unit * math.Round(x/unit) }

// roundest returns the number with the fewest digits that lies within a tolerance of x.
func roundest(x, tolerance float64) float64 {
	if math.Abs(x) <= tolerance {
		return 0
	}
	for decimals := 0; decimals < 17; decimals++ { // 17 digits give any float64
		v, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', decimals, 64), 64)
		if math.Abs(v-x) <= tolerance {
			return v
		}
	}
	return x
}
