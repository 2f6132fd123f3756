package study

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/ledger"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

// Against time, each of up to longestLegend rows has its own marker. More are
// joined into lines along a swept number.
const longestLegend = 8

// savePlots writes the charts, and removes those of an earlier study that this one lacks.
func (r *Report) savePlots(dir string) error {
	var pictures []figure.Picture
	charts := r.overlays()
	maps.Copy(charts, r.charts())
	for name, chart := range charts {
		picture, err := chart.Picture(name, cmp.Or(r.View.ImageFormat, figure.Formats()[0]))
		if err != nil {
			return err
		}
		pictures = append(pictures, picture)
	}
	return ledger.Ledger{Dir: dir, Name: ".vpinn-plots"}.Replace(pictures)
}

// abscissa is what the rows are plotted against.
type abscissa struct {
	name, title string // the first is for the chart's file
	key         string // of the setting along which rows are joined into lines, if any
	of          func(row) float64
	isLog       bool
}

// charts returns, by name, the error against time, and it and each quantity against each swept number.
func (r *Report) charts() map[string]figure.Chart {
	mainError := []column{columnNamed("estimate")}
	if r.hasErrors() {
		mainError = []column{columnNamed("rel_l2")}
	}
	plotted := slices.DeleteFunc(r.shown(""), func(c column) bool { return c.number == nil || c.format != "" })
	if r.View.Columns == nil || len(plotted) == 0 {
		plotted = mainError
	}
	seconds := columnNamed("seconds")
	cost := abscissa{name: "time", title: seconds.title, isLog: true, of: func(row row) float64 { return row.spread(seconds).median }}
	charts := map[string]figure.Chart{}
	for _, x := range r.sweptNumbers() {
		charts["error-vs-"+x.name] = r.errorChart(x, plotted)
		for _, c := range r.shown("") {
			if c.isQuantity {
				charts[c.name+"-vs-"+x.name] = r.quantityChart(x, c)
			}
		}
		if len(r.rows()) > longestLegend {
			cost.key = x.key
		}
	}
	charts["error-vs-"+cost.name] = r.errorChart(cost, mainError)
	maps.DeleteFunc(charts, isEmpty)
	return charts
}

func isEmpty(_ string, chart figure.Chart) bool { return len(chart.Series) == 0 }

// sweptNumbers returns the settings that take at least two different numbers.
func (r *Report) sweptNumbers() (all []abscissa) {
	rows := r.rows()
	for _, key := range r.rowKeys() {
		of := func(row row) float64 { return sweptValue(key, row[0].Settings[key]) }
		var values []float64
		for _, row := range rows {
			values = append(values, of(row))
		}
		if span := finiteRange(values); span.Min < span.Max {
			all = append(all, abscissa{strings.ReplaceAll(key, " ", "-"), titleOf(key), key, of, needsLogAxis(key, span)})
		}
	}
	return all
}

// needsLogAxis reports whether a setting that is swept over a range gets a logarithmic axis.
// The error follows a power of ε and of the cells, and any wide range would crowd at one end of a linear axis.
func needsLogAxis(key string, span mesh.Interval) bool {
	const wide = 50
	return span.Min > 0 && (key == "eps" || key == "cells" || span.Max >= wide*span.Min)
}

func (r *Report) errorChart(x abscissa, drawn []column) figure.Chart {
	var titles []string
	for _, c := range drawn {
		titles = append(titles, c.title)
	}
	yLabel := strings.Join(titles, ", ")
	if len(titles) > 2 { // too long, and the legend has them
		yLabel = "value"
	}
	return figure.Chart{Title: r.title(), XLabel: x.title, YLabel: yLabel, LogX: x.isLog, LogY: true, Series: r.series(x, drawn)}
}

// quantityChart returns a quantity against a swept number. If that has a logarithmic axis, and the
// quantity is positive and spans a decade, it may be a power law and gets one too.
func (r *Report) quantityChart(x abscissa, c column) figure.Chart {
	chart := figure.Chart{Title: r.title(), XLabel: x.title, YLabel: c.title, LogX: x.isLog, Series: r.series(x, []column{c})}
	var values []float64
	for _, s := range chart.Series {
		values = append(values, s.Y...)
	}
	span := finiteRange(values)
	chart.LogY = x.isLog && span.Min > 0 && span.Max >= 10*span.Min
	return chart
}

// sweptValue returns the number that a value stands for, or NaN.
func sweptValue(key, value string) float64 {
	if d, err := time.ParseDuration(value); key == "max-time" && err == nil {
		return d.Seconds()
	}
	if v, err := formula.Constant(value); key != "init" && err == nil {
		return v
	}
	return math.NaN()
}

// series returns a line for each column and each set of rows that differ only in the abscissa's key.
func (r *Report) series(x abscissa, drawn []column) (all []figure.Series) {
	others := without(r.rowKeys(), x.key)
	for _, line := range groupBy(r.rows(), func(row row) string { return label(row[0].Settings, others) }) {
		slices.SortStableFunc(line, func(a, b row) int { return cmp.Compare(x.of(a), x.of(b)) })
		for _, c := range drawn {
			name := caption(line[0][0].Settings, others)
			if len(drawn) > 1 {
				name = strings.TrimSuffix(c.title+", "+name, ", ")
			}
			if s := r.medians(name, line, x, c); len(s.X) > 0 {
				all = append(all, s)
			}
		}
	}
	return all
}

// medians returns a column's median in each of some rows, with its range over the seeds.
// An error that is not positive is left out, since its axis is logarithmic.
func (r *Report) medians(name string, rows []row, x abscissa, c column) figure.Series {
	s := figure.Series{Markers: true, Line: true}
	var runs row
	for _, row := range rows {
		y := row.spread(c)
		if !num.Finite(x.of(row)) || !num.Finite(y.median) || y.least <= 0 && !c.isQuantity {
			continue
		}
		runs = append(runs, row...)
		s.X, s.Y = append(s.X, x.of(row)), append(s.Y, y.median)
		if r.overSeeds() {
			s.Low, s.High = append(s.Low, y.least), append(s.High, y.most)
		}
	}
	s.Label = withFailures(name, runs)
	return s
}
