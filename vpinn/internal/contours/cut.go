package contours

import (
	"math"
	"slices"
)

// cutAll cuts the lines at each other's corners and where they cross. A crossing need only
// be seen from one of its lines. The second round starts from the cuts of the first, so
// that the crossing with p = 0 leads to the two with |p| = a, however close.
func (f *finder) cutAll(lines []*line) {
	var cuts []point
	var traced []int
	for _, l := range lines {
		traced = append(traced, l.outline)
		for _, v := range l.vertices {
			if v.corner {
				cuts = append(cuts, v.point)
			}
		}
	}
	traced = slices.Compact(traced)
	for round := range 2 {
		for _, l := range lines {
			for _, other := range traced {
				if other != l.outline {
					cuts = append(cuts, l.crossings(f.Outlines[other], round > 0)...)
				}
			}
		}
		for _, l := range lines {
			for _, x := range cuts {
				l.cutAt(x)
			}
		}
		cuts = cuts[:0]
	}
}

// crossings returns the points at which g changes sign along the line, or only next to its cuts.
func (l *line) crossings(g func(x, y float64) float64, nearCuts bool) (points []point) {
	var ga, gb float64
	for i, b := range l.vertices {
		a := l.vertices[max(i-1, 0)]
		if nearCuts && !a.cut && !b.cut && !l.vertices[min(i+1, len(l.vertices)-1)].cut {
			continue
		}
		ga = gb
		gb = l.finder.eval(g, b.point)
		if i == 0 || (ga > 0) == (gb > 0) || nearCuts && !a.cut && !b.cut {
			continue
		}
		// Signs mean nothing where g shares the line, or at a crossing that is already cut.
		n := leftOf(direction(a.point, b.point))
		onA, onB := l.vanishes(g, a.point, n), l.vanishes(g, b.point, n)
		if onA && (onB || a.cut) || onB && b.cut {
			continue
		}
		on := func(s float64) float64 { return l.finder.eval(g, l.abreast(a.point, b.point, s)) }
		if s := root(on, 0, ga, a.Distance(b.point), gb, l.finder.rounding/4); !math.IsNaN(s) {
			points = append(points, l.abreast(a.point, b.point, s))
		}
	}
	return points
}

// vanishes reports whether g changes sign within the slack of x, along n or across it.
func (l *line) vanishes(g func(x, y float64) float64, x, n point) bool {
	changes := func(d point) bool {
		return (l.finder.eval(g, along(x, d, l.slack())) > 0) != (l.finder.eval(g, along(x, d, -l.slack())) > 0)
	}
	return changes(n) || changes(leftOf(n))
}

// cutAt cuts the line at x, if it passes there.
func (l *line) cutAt(x point) {
	i := l.locate(l.vertices, x)
	if i < 0 {
		return
	}
	for k := i; k <= i+1; k++ {
		if v := &l.vertices[k]; v.Distance(x) <= l.slack() {
			v.cut = true
			return
		}
	}
	l.vertices = slices.Insert(l.vertices, i+1, vertex{point: x, cut: true})
}
