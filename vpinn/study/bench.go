package study

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// Measurement is a benchmark with the errors of fresh solves.
type Measurement struct {
	Benchmark
	// Measured is the error of one of the paper's own trial spaces, whose record is Result.
	Measured float64 `json:"measured"`
	// MeasuredOthers has a figure for each of the benchmark's Others.
	MeasuredOthers map[string]float64 `json:"measured_others,omitempty"`
	// Ratio is Published over Measured: above 1, the solve is the better.
	Ratio  float64       `json:"ratio"`
	Result *vpinn.Record `json:"result"`
	// Elements is the error of the local polynomial space, whose record is ElementsResult.
	Elements       float64       `json:"elements"`
	ElementsResult *vpinn.Record `json:"elements_result"`
}

// Measurements is the result of [Bench].
type Measurements []Measurement

// Bench solves each benchmark afresh with the given settings, in one of the paper's own
// trial spaces and with elements. With an error it returns the measurements made so far.
func Bench(ctx context.Context, benchmarks []Benchmark, settings options.Values, observer Observer) (Measurements, error) {
	var all Measurements
	for i, b := range benchmarks {
		m := &measurer{observer: observer}
		name := fmt.Sprintf("%d/%d %s", i+1, len(benchmarks), b.label())
		papers, err := b.solve(ctx, m, name, b.papersValues(settings))
		if err != nil {
			return all, err
		}
		elements, err := b.solve(ctx, m, name, elementsValues(settings))
		if err != nil {
			return all, err
		}
		all = append(all, b.measurement(papers, elements))
	}
	return all, nil
}

// solve runs the benchmark's case with some values.
func (b Benchmark) solve(ctx context.Context, m *measurer, name string, values options.Values) (*Outcome, error) {
	request, err := b.request(values)
	if err != nil {
		return nil, err
	}
	name += " trial=" + values["trial"]
	outcome, err := m.solve(ctx, name, request)
	if err != nil {
		return nil, err
	}
	m.observer.done(name, outcome, false)
	return &outcome, nil
}

// measurement takes the benchmark's measures of the two runs. Its numbers are finite, as JSON needs.
func (b Benchmark) measurement(papers, elements *Outcome) Measurement {
	measure := columnNamed(b.Measure).number
	others := map[string]float64{}
	for name := range b.Others {
		others[name] = num.Clamp(columnNamed(name).number(papers))
	}
	return Measurement{
		Benchmark:      b,
		Measured:       measure(papers),
		MeasuredOthers: others,
		Ratio:          min(b.Published/measure(papers), math.MaxFloat64),
		Result:         papers.Record,
		Elements:       measure(elements),
		ElementsResult: elements.Record,
	}
}

// papersValues adds to the settings the paper's kind of trial space and its form: one layer
// of atoms in the strong form where it reports rel_l2, and else the deep network in the weak
// form. A preset has its own form, and takes the space that reached the published figure.
func (b Benchmark) papersValues(settings options.Values) options.Values {
	values := options.Values{"trial": "mlp:icauchy"}
	if settings["preset"] != "" {
		values["trial"] = b.Method
	} else if b.Measure == "rel_l2" {
		values = options.Values{"trial": "ridge:icauchy", "form": "strong"}
	}
	maps.Copy(values, settings)
	return values
}

// elementsValues keeps those of the settings that mean the same to elements.
func elementsValues(settings options.Values) options.Values {
	values := options.Values{"trial": "elements"}
	maps.Copy(values, settings)
	delete(values, "preset")
	delete(values, "iters")
	return values
}

func (b Benchmark) request(values options.Values) (*options.Request, error) {
	file, err := cases.Load(b.Case)
	if err != nil {
		return nil, err
	}
	values["eps"] = table.Number(b.Eps)
	return options.New(file, values)
}

// Write writes the measurements in one of the [Formats].
func (all Measurements) Write(w io.Writer, format string) error {
	number := func(short string, v float64) string {
		if format == "csv" {
			return table.Number(v)
		}
		return fmt.Sprintf(short, v)
	}
	t := table.Table{Header: []string{
		"case", "eps", "measure", "published", "measured", "published/measured",
		"trial", "params", "seconds", "verdict", "elements", "elements_seconds",
	}}
	for _, name := range otherMeasures {
		if format == "csv" {
			t.Header = append(t.Header, name, name+"_published")
		} else {
			t.Header = append(t.Header, name+" (published)")
		}
	}
	var objects []any
	for _, m := range all {
		objects = append(objects, m)
		row := []string{
			m.Case, table.Number(m.Eps), m.Measure, number("%.3e", m.Published), number("%.3e", m.Measured), number("%.3g", m.Ratio),
			m.Result.Trial, strconv.Itoa(m.Result.Params), number("%.2f", m.Result.Seconds), string(m.Result.Verdict),
			number("%.3e", m.Elements), number("%.2f", m.ElementsResult.Seconds),
		}
		t.Rows = append(t.Rows, append(row, m.otherCells(format == "csv")...))
	}
	return write(w, format, t, objects)
}

// otherCells returns the other measures, each with the published figure: beside it as data, or else after it in parentheses.
func (m Measurement) otherCells(asData bool) (cells []string) {
	for _, name := range otherMeasures {
		switch published, has := m.Others[name]; {
		case asData && has:
			cells = append(cells, table.Number(m.MeasuredOthers[name]), table.Number(published))
		case asData:
			cells = append(cells, "", "")
		case has:
			cells = append(cells, fmt.Sprintf("%.1e (%.1e)", m.MeasuredOthers[name], published))
		default:
			cells = append(cells, "-")
		}
	}
	return cells
}
