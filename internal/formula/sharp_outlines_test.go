package formula

import (
	"slices"
	"testing"
)

func TestOutlines(t *testing.T) {
	for text, want := range map[string][]float64{ // at (2, 5), sorted
		"sin(x)*y/3":          nil,
		"x < 7 ? 1 : 0":       {-5},
		"exp(x*y) + abs(x*y)": {10},
		"1/(x^2 + y)":         {9},
		"exp(-(x - y)^2/3)":   {-3, -3},
		"1/(1 + 2*x^2)":       {2, 9},
		"floor(x/4)":          {1},
		"mod(x + 1, 2)":       {-1},
		"step(y - x)":         {-3},
		"abs(x - 6) < 1":      {-4, 3},
	} {
		expr, err := NewScope(2).Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []float64
		for _, outline := range Outlines(expr) {
			got = append(got, outline(2, 5))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
