package export

import (
	"bytes"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/ledger"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// reportTables returns the CSV files of a report's cuts, of its history in time, and of a fit's data.
func reportTables(problem *vpinn.Problem, res *vpinn.Result) ([]ledger.File, error) {
	tables := map[string][]column{}
	for name, profile := range res.Profiles {
		if profile != nil {
			tables[name] = cutColumns(res, profile)
		}
	}
	if res.QuantityHistory != nil {
		tables["quantities"] = historyColumns(problem.Report, res.QuantityHistory)
	}
	if res.Data != nil {
		tables["fit-residuals"] = fitColumns(res.Axes(), res.Data)
	}
	var files []ledger.File
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		var data bytes.Buffer
		if err := writeColumns(&data, tables[name]); err != nil {
			return nil, err
		}
		files = append(files, ledger.File{Name: name + ".csv", Data: data.Bytes()})
	}
	return files, nil
}

// columnOf returns a column with a number for each row.
func columnOf[Row any](name string, rows []Row, number func(Row) float64) column {
	c := column{name: name}
	for _, row := range rows {
		c.values = append(c.values, number(row))
	}
	return c
}

// cutColumns returns the distance along a cut, the coordinates and u. With time, a cut is taken at the end.
func cutColumns(res *vpinn.Result, p *vpinn.Profile) []column {
	columns := []column{{"s", p.Along}}
	for k, axis := range res.Axes() {
		columns = append(columns, columnOf(axis, p.At, func(x mesh.Point) float64 {
			if axis == "t" {
				return res.Time.Max
			}
			return x[k]
		}))
	}
	return append(columns, column{"u", p.U})
}

// historyColumns returns t, and the value and the estimate of each quantity.
func historyColumns(report []vpinn.Quantity, history []vpinn.Readings) []column {
	columns := []column{columnOf("t", history, func(row vpinn.Readings) float64 { return row.T })}
	for i, q := range report {
		columns = append(columns,
			columnOf(q.Name, history, func(row vpinn.Readings) float64 { return row.Values[i].Value }),
			columnOf(q.Name+"_estimate", history, func(row vpinn.Readings) float64 { return row.Values[i].Estimate }))
	}
	return columns
}

// fitColumns returns the points and the values of the data, the fitted values, and fitted − data.
func fitColumns(axes []string, d *vpinn.Comparison) []column {
	residual := floats.SubTo(make([]float64, len(d.Data)), d.Fitted, d.Data)
	return append(named(axes, d.At.Coord), column{"u", d.Data}, column{"fitted", d.Fitted}, column{"residual", residual})
}
