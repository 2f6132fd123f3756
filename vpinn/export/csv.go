package export

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// named pairs lists of numbers with their names.
func named(names []string, lists [][]float64) (columns []column) {
	for i, name := range names {
		columns = append(columns, column{name, lists[i]})
	}
	return columns
}

// writeColumns writes columns of equal length as CSV. A number that is not finite is an empty cell.
func writeColumns(w io.Writer, columns []column) error {
	var header []string
	for _, c := range columns {
		header = append(header, c.name)
	}
	if err := csv.NewWriter(w).WriteAll([][]string{header}); err != nil {
		return err
	}
	var line []byte // numbers need no quotes, and package csv would need a string for each
	for i := range columns[0].values {
		line = line[:0]
		for _, c := range columns {
			line = append(table.AppendNumber(line, c.values[i]), ',')
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func (g *grid) writeCSV(w io.Writer) error { return writeColumns(w, slices.Concat(g.at, g.fields)) }

func writeHistory(w io.Writer, res *vpinn.Result) error {
	header := []string{"iteration", "seconds", "params", "loss", "estimate"}
	if res.IsUnsteady() {
		header = append(header, "t")
	}
	rows := [][]string{header}
	for _, step := range res.History {
		var estimate, reached string
		if step.Estimate != 0 {
			estimate = table.Number(step.Estimate)
		}
		if step.Time != nil {
			reached = table.Number(*step.Time)
		}
		row := []string{
			strconv.Itoa(step.Iteration), table.Number(step.Seconds), strconv.Itoa(step.Params), table.Number(step.Loss),
			estimate, reached,
		}
		rows = append(rows, row[:len(header)])
	}
	return csv.NewWriter(w).WriteAll(rows)
}
