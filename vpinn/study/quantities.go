package study

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// quantityColumns returns the value and the estimate of each of the named quantities.
// One that has the name of another column gets the prefix "report.".
func quantityColumns(names []string) (all []column) {
	taken := append(Columns(), "error", "reference", "seeds")
	for _, o := range options.All() {
		taken = append(taken, o.Name)
	}
	for _, name := range names {
		taken = append(taken, name+"_estimate")
	}
	for _, name := range names {
		header := name
		if slices.Contains(taken, name) {
			header = "report." + name
		}
		value := ofReading(name, func(r vpinn.Reading) float64 { return r.Value })
		estimate := ofReading(name, func(r vpinn.Reading) float64 { return r.Estimate })
		all = append(all,
			column{name: header, title: name, number: value, format: "%.7g", isQuantity: true},
			column{name: header + "_estimate", title: name + " estimate", number: estimate})
	}
	return all
}

// ofReading returns a figure of the named quantity as the number of a column.
func ofReading(name string, pick func(vpinn.Reading) float64) func(*Outcome) float64 {
	return func(o *Outcome) float64 {
		if reading, has := o.Quantities[name]; has {
			return pick(reading)
		}
		return math.NaN()
	}
}
