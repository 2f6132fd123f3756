package study

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
)

// The tables of Guo, Li and Xia: Tasks 1–4, and Tasks 5 and 6.
var (
	//go:embed published-strong.csv
	publishedStrong string
	//go:embed published-weak.csv
	publishedWeak string
)

// otherMeasures are the columns that the tables of Tasks 1–4 have after the first.
var otherMeasures = []string{"rel_line", "bc_max", "residual_rms"}

// Benchmark is the least published error of a case at one ε.
type Benchmark struct {
	Case      string  `json:"case"`
	Eps       float64 `json:"eps"`
	Measure   string  `json:"measure"` // the key of the same error in a result: "rel_l2" or "grid_rms"
	Method    string  `json:"method"`  // the trial space that reached it
	Published float64 `json:"published"`
	// Others holds the other columns of the same row, by their names in a study.
	Others map[string]float64 `json:"published_others,omitempty"`
}

// Benchmarks returns the published rows of the named cases, or all fifteen.
func Benchmarks(names ...string) ([]Benchmark, error) {
	all := append(bestRows(publishedStrong, "rel_l2", "rel_l2"), bestRows(publishedWeak, "l2", "grid_rms")...)
	if len(names) == 0 {
		return all, nil
	}
	var published []string
	for _, b := range all {
		published = append(published, b.Case)
	}
	wanted := map[string]bool{}
	for _, name := range names {
		file, err := cases.Load(name)
		if err != nil || !slices.Contains(published, file.Name) {
			cause := "no published figure; choose from " + strings.Join(slices.Compact(published), ", ")
			return nil, &vpinn.InputError{Key: name, Cause: cause}
		}
		wanted[file.Name] = true
	}
	return slices.DeleteFunc(all, func(b Benchmark) bool { return !wanted[b.Case] }), nil
}

// bestRows returns the row of least error for each case and ε of an embedded table. The measure is under the header.
func bestRows(text, header, measure string) (best []Benchmark) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		panic(err)
	}
	var rows []Benchmark
	for _, record := range records[1:] {
		field := func(name string) string { return record[slices.Index(records[0], name)] }
		eps, errEps := strconv.ParseFloat(field("eps"), 64)
		value, errValue := strconv.ParseFloat(field(header), 64)
		if err := cmp.Or(errEps, errValue); err != nil {
			panic(err)
		}
		others := map[string]float64{}
		for _, name := range otherMeasures {
			if slices.Contains(records[0], name) && field(name) != "" {
				others[name], _ = strconv.ParseFloat(field(name), 64)
			}
		}
		rows = append(rows, Benchmark{field("case"), eps, measure, field("method"), value, others})
	}
	for _, methods := range groupBy(rows, Benchmark.label) {
		best = append(best, slices.MinFunc(methods, func(a, b Benchmark) int { return cmp.Compare(a.Published, b.Published) }))
	}
	return best
}

func (b Benchmark) label() string { return fmt.Sprintf("%s eps=%g", b.Case, b.Eps) }
