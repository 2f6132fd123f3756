package vpinn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// setQuantities publishes the readings of an outcome, and gives the verdict on u and them together.
func (o *outcome) setQuantities(report []Quantity, tol float64) {
	rows := o.readings
	if len(rows) == 0 {
		none := quantity.Reading{Value: math.NaN(), Note: "there is no checked solution to take it of"}
		rows = []quantity.Row{{T: o.Time.Max, Readings: slices.Repeat([]quantity.Reading{none}, len(report))}}
	}
	if o.IsUnsteady() {
		for _, row := range rows {
			readings := Readings{T: row.T}
			for i, q := range report {
				readings.Values = append(readings.Values, q.reading(row.Readings[i]))
			}
			o.QuantityHistory = append(o.QuantityHistory, readings)
		}
	}
	o.Quantities, o.Profiles = map[string]Reading{}, map[string]*Profile{}
	for i, last := range rows[len(rows)-1].Readings {
		q := report[i]
		o.Quantities[q.Name] = q.reading(last)
		if last.Profile != nil {
			kernel.Scale(last.Profile.U, cmp.Or(q.Factor, 1))
			o.Profiles[q.Name] = (*Profile)(last.Profile)
		}
	}
	if o.Verdict == Failed { // u has failed by itself, and its advice stands
		return
	}
	o.Verdict = verdictOn(o.worstError(), tol)
	if o.Verdict == Failed {
		_, worst := worstQuantity(o.readings)
		o.blameQuantity(report[worst].Name)
	}
}

// blameQuantity gives the diagnosis of an outcome that fails by one of its quantities.
func (o *outcome) blameQuantity(name string) {
	reading := o.Quantities[name]
	if math.IsNaN(reading.Value) {
		o.Advice = fmt.Sprintf("The quantity %s has no value: %s.", name, reading.Note)
		o.obstacle = obstacleExplained
		return
	}
	o.Advice = fmt.Sprintf("The quantity %s is %.3g, and may be off by %.1e. "+
		"It is too near a jump or a pole, or too small beside the error of u.", name, reading.Value, reading.Estimate)
	o.obstacle = obstacleResolution
}

// reading returns that of the quantity, with its factor.
func (q Quantity) reading(r quantity.Reading) Reading {
	factor := cmp.Or(q.Factor, 1)
	if math.IsInf(r.Value, 0) {
		r.Note = "infinite: " + r.Note
	}
	if !num.Finite(r.Value) {
		r.Estimate = math.NaN()
	}
	return Reading{Value: factor * r.Value, Estimate: math.Abs(factor) * r.Estimate, Note: r.Note}
}
