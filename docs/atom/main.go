// Command atom draws the two parts of the integrated Cauchy atom for docs/method.md.
// Run it from the root of the checkout:
//
//	go run ./docs/atom
package main

import (
	"log"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

func main() {
	for name, chart := range map[string]figure.Chart{
		"atom-transition": atom("arctan t", 1, 0),
		"atom-even":       atom("½ log(1 + t²)", 0, 1),
	} {
		picture, err := chart.Picture(name, "png")
		if err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join("docs", "images", picture.Name), picture.Data, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// atom charts a·atan t + (b/2)·log(1+t²) and its first two derivatives.
func atom(title string, a, b float64) figure.Chart {
	ts := floats.Span(make([]float64, 401), -5, 5)
	var value, slope, curvature []float64
	for _, t := range ts {
		q := 1 + t*t
		value = append(value, a*math.Atan(t)+b/2*math.Log(q))
		slope = append(slope, (a+b*t)/q)
		curvature = append(curvature, (b*(1-t*t)-2*a*t)/(q*q))
	}
	return figure.Chart{Title: title, XLabel: "t", Series: []figure.Series{
		{Label: "value", X: ts, Y: value, Line: true},
		{Label: "first derivative", X: ts, Y: slope, Line: true},
		{Label: "second derivative", X: ts, Y: curvature, Line: true},
	}}
}
