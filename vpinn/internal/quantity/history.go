package quantity

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// sameInstant is the share of a time within which two instants are one.
const sameInstant = 1e-9

// Instants returns those of a window at which to read, in order: an even series through the whole time,
// the window's end, and any others.
func (r *Report) Instants(window mesh.Interval, others ...float64) []float64 {
	const inTwoAxes, inOne = 40, 200
	whole, steps := r.Statement.Time, inOne
	if len(r.Statement.Domain) == 2 {
		steps = inTwoAxes
	}
	slack := sameInstant * window.Len()
	for i := range steps {
		others = append(others, whole.Min+whole.Len()*float64(i)/float64(steps))
	}
	times := slices.DeleteFunc(others, func(t float64) bool {
		isStart := t == whole.Min && window.Min == whole.Min // any other window's start is the end of the one before
		return t <= window.Min+slack && !isStart || t >= window.Max-slack
	})
	slices.Sort(times)
	return append(slices.CompactFunc(times, func(a, b float64) bool { return math.Abs(a-b) < slack }), window.Max)
}

// Widen raises the estimates of a history to its distance from that of a second solve, at the nearest instant that both have.
func Widen(rows, others []Row) {
	var apart []float64
	for _, row := range slices.Backward(rows) {
		if i := slices.IndexFunc(others, func(other Row) bool { return other.T == row.T }); i >= 0 {
			apart = apart[:0]
			for k, reading := range row.Readings {
				apart = append(apart, math.Abs(reading.Value-others[i].Readings[k].Value))
			}
		}
		for k, d := range apart {
			if d > row.Readings[k].Estimate {
				row.Readings[k].Estimate = d
			}
		}
	}
}

// Pack returns the numbers of a history as little-endian float64:
// t, and then the value, the estimate and the scale of each quantity.
func Pack(rows []Row) (data []byte) {
	for _, row := range rows {
		numbers := []float64{row.T}
		for _, r := range row.Readings {
			numbers = append(numbers, r.Value, r.Estimate, r.Scale)
		}
		data, _ = binary.Append(data, binary.LittleEndian, numbers)
	}
	return data
}

// Unpack returns the whole rows of so many quantities that Pack has made.
func Unpack(data []byte, count int) (rows []Row) {
	numbers := make([]float64, 1+3*count)
	for {
		n, err := binary.Decode(data, binary.LittleEndian, numbers)
		if err != nil {
			return rows
		}
		row := Row{T: numbers[0]}
		for r := range slices.Chunk(numbers[1:], 3) {
			row.Readings = append(row.Readings, Reading{Value: r[0], Estimate: r[1], Scale: r[2]})
		}
		rows, data = append(rows, row), data[n:]
	}
}
