package figure

import (
	"math"
	"slices"
	"testing"
)

func TestContourOfAConeIsItsCircle(t *testing.T) {
	r := raster{columns: 60, rows: 40}
	var grid []float64
	for i := range r.columns * r.rows {
		grid = append(grid, math.Hypot((float64(i/r.rows)+0.5)/60-0.5, (float64(i%r.rows)+0.5)/40-0.4))
	}
	length := 0.0
	r.march(grid, 0.3, func(from, to [2]float64) {
		length += math.Hypot(to[0]-from[0], to[1]-from[1])
		if math.Abs(math.Hypot(from[0]-0.5, from[1]-0.4)-0.3) > 1e-3 {
			t.Errorf("%v is off the circle", from)
		}
	})
	if math.Abs(length-0.6*math.Pi) > 1e-2 {
		t.Errorf("its length is %g", length)
	}
}

func TestFewLabelsGetLevelsBetweenThemAndNoneAtTheEnds(t *testing.T) {
	levels := (&colourScale{axis: linearAxis("", 0, 100)}).levels(panelSide, false)
	slices.Sort(levels)
	if want := []float64{10, 20, 30, 40, 50, 60, 70, 80, 90}; !slices.Equal(levels, want) {
		t.Errorf("got %v, want %v", levels, want)
	}
}
