package gridded

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

const (
	// leastDigits is the number of digits below which coordinates are taken as meant: 0, 0.3, 0.7 and 1 are no thirds.
	leastDigits = 4
	// float32Digits print any float32.
	float32Digits = 9
	// mostShift is the share of a spacing by which a node may be moved, however few its digits.
	mostShift = 0.02
	// fitMargin allows for the error of a line that is itself fitted to rounded nodes.
	fitMargin = 1.5
)

// evened returns the even grid that the nodes stand for, if they match one within their
// rounding, and else the nodes. A shift δ of a node is an error of δ·|∇f| in its value, which
// makes the interpolant rough.
func evened(nodes []float64) []float64 {
	last := len(nodes) - 1
	if last < 2 {
		return nodes
	}
	slack := roundings(nodes)
	spacing := (nodes[last] - nodes[0]) / float64(last)
	line := func(from, to, margin float64) (even []float64, matches bool) {
		even = floats.Span(make([]float64, len(nodes)), from, to)
		for i, v := range nodes {
			if !(math.Abs(v-even[i]) <= min(margin*slack[i], mostShift*spacing)) {
				return nil, false
			}
		}
		return even, true
	}
	if even, matches := line(nodes[0], nodes[last], 1); matches { // the ends are often exact
		return even
	}
	weights := make([]float64, len(nodes))
	for i := range weights {
		weights[i] = math.Pow(slack[last]/slack[i], 2)
	}
	from, length := stat.LinearRegression(floats.Span(make([]float64, len(nodes)), 0, 1), nodes, weights, false)
	if even, matches := line(from, from+length, fitMargin); matches {
		return even
	}
	return nodes
}

// roundings bounds the error of each node. The nodes were printed with a number of decimals
// or of significant digits, perhaps from float32, and the longest ones show how many.
func roundings(nodes []float64) []float64 {
	digits := 0           // the most significant digits of any node
	finest := math.MaxInt // the least power of ten of any last digit
	allFloat32 := true
	exponents := make([]int, len(nodes))
	for i, v := range nodes {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
		exponents[i], _ = strconv.Atoi(exponent)
		count := len(strings.Replace(mantissa, ".", "", 1))
		digits = max(digits, count)
		finest = min(finest, exponents[i]-count+1)
		allFloat32 = allFloat32 && float64(float32(v)) == v
	}
	const float64Error, float32Error = 0x1p-50, 0x1p-23 // relative, of the arithmetic that made the nodes
	arithmetic := float64Error * num.Largest(nodes)
	if allFloat32 || digits <= float32Digits {
		arithmetic = float32Error * num.Largest(nodes)
	}
	slack := make([]float64, len(nodes))
	for i, v := range nodes {
		lastDigit := finest
		if v != 0 {
			lastDigit = max(finest, exponents[i]-digits+1)
		}
		slack[i] = arithmetic
		if digits >= leastDigits {
			slack[i] += math.Pow10(lastDigit) / 2
		}
	}
	return slack
}
