package export

import (
	"bytes"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/ledger"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// answerTables returns those of the cuts, of the quantities' history and of a fit's data.
func answerTables(problem *vpinn.Problem, res *vpinn.Result) (files []ledger.File, err error) {
	axes := res.Axes()
	add := func(name string, header []string, columns ...[]float64) {
		var data bytes.Buffer
		if err == nil {
			err = writeColumns(&data, header, columns)
		}
		files = append(files, ledger.File{Name: name + ".csv", Data: data.Bytes()})
	}
	header, history := []string{"t"}, make([][]float64, 1+2*len(problem.Report))
	for i, q := range problem.Report {
		header = append(header, q.Name, q.Name+"_estimate")
		for _, row := range res.QuantityHistory {
			history[1+2*i], history[2+2*i] = append(history[1+2*i], row.Values[i].Value), append(history[2+2*i], row.Values[i].Estimate)
		}
		if p := res.Profiles[q.Name]; p != nil {
			coord := make([][]float64, len(axes))
			for _, x := range p.At {
				for k, axis := range axes {
					if axis == "t" {
						coord[k] = append(coord[k], res.Time.Max)
					} else {
						coord[k] = append(coord[k], x[k])
					}
				}
			}
			add(q.Name, slices.Concat([]string{"s"}, axes, []string{"u"}), slices.Concat([][]float64{p.Along}, coord, [][]float64{p.U})...)
		}
	}
	for _, row := range res.QuantityHistory {
		history[0] = append(history[0], row.T)
	}
	if res.QuantityHistory != nil {
		add("quantities", header, history...)
	}
	if d := res.Data; d != nil {
		misfit := make([]float64, len(d.Data))
		for i, u := range d.Data {
			misfit[i] = d.Fitted[i] - u
		}
		add("fit-residuals", append(axes, "u", "fitted", "residual"), append(slices.Clip(d.At.Coord), d.Data, d.Fitted, misfit)...)
	}
	return files, err
}
