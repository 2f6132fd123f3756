package contours

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// maxTurn is the most that a piece's chords turn. The arc turns a little more, and stays under 90°.
	maxTurn = 0.42 * math.Pi
	// straightNoises is how far, in noises, a straight line's vertices may be off its chord.
	straightNoises = 4
	// maxSplits bounds the halvings of a run, which close in on a flaw that no cut marks.
	maxSplits = 24
)

// fit returns the curves of a path without corners, or nil if it fails.
func (l *line) fit(path []vertex, splits int) mesh.Guide {
	if turning(path) <= maxTurn {
		if curve, ok := l.fitOne(path); ok {
			return mesh.Guide{curve}
		}
	}
	middle, i := l.partWay(path, 0.5)
	if splits == maxSplits || math.IsNaN(middle[0]) {
		return nil
	}
	// A cut may be a slight corner or a jump in curvature, and is then the place to split.
	at := -1
	for k := 1; k+1 < len(path); k++ {
		if path[k].cut && (at < 0 || max(k-i, i-k) < max(at-i, i-at)) && !l.isSmoothAt(path, k) {
			at = k
		}
	}
	if at < 0 {
		at = i + 1
		before, after := path[:at], path[at:]
		if len(before) > 1 && before[i].Distance(middle) <= l.slack() {
			before = before[:i]
		}
		if len(after) > 1 && after[0].Distance(middle) <= l.slack() {
			after = after[1:]
		}
		path = slices.Concat(before, []vertex{{point: middle}}, after)
		at = len(before)
	}
	first := l.fit(path[:at+1], splits+1)
	if first == nil {
		return nil
	}
	second := l.fit(path[at:], splits+1)
	if second == nil {
		return nil
	}
	return append(first, second...)
}

// isSmoothAt reports whether one curve fits the segments next to a vertex.
func (l *line) isSmoothAt(path []vertex, k int) bool {
	_, ok := l.fitOne(path[max(k-2, 0):min(k+3, len(path))])
	return ok
}

// fitOne fits a path's offset from its chord, and reports whether that is exact to the noise.
func (l *line) fitOne(path []vertex) (mesh.Curve, bool) {
	chord := mesh.Curve{From: path[0].point, To: path[len(path)-1].point}
	t := direction(chord.From, chord.To)
	off := func(v vertex) bool { return !(math.Abs(t.Cross(v.Minus(chord.From))) <= straightNoises*l.noise) }
	if middle, _ := l.partWay(path, 0.5); !off(vertex{point: middle}) && !slices.ContainsFunc(path, off) {
		return chord, true
	}
	curve, misfit := mesh.FitCurve(func(u float64) point {
		x, _ := chord.At(u)
		if u == -1 || u == 1 {
			return x
		}
		i := 1
		for i+1 < len(path) && path[i].Minus(x).Dot(t) < 0 {
			i++
		}
		a, d := path[i-1].point, path[i].Minus(path[i-1].point)
		x = along(x, leftOf(t), d.Cross(a.Minus(x))/d.Dot(t)) // on that segment
		return along(x, leftOf(t), l.offset(x, leftOf(t), bulge*d.Norm()+l.slack()))
	}, mesh.MaxCurveDegree)
	rounding := 0x1p-52 * max(num.Largest(chord.From[:]), num.Largest(chord.To[:]))
	return curve, misfit*rounding <= l.noise/2
}

// turning returns the sum of the angles between a path's segments.
func turning(path []vertex) (sum float64) {
	for i := 2; i < len(path); i++ {
		a, b := path[i-1].Minus(path[i-2].point), path[i].Minus(path[i-1].point)
		sum += math.Abs(math.Atan2(a.Cross(b), a.Dot(b)))
	}
	return sum
}

// join fits the runs, and chains those of a kind that meet. Each chain starts from the
// first run that is left, so the order of strength is kept.
func join(runs []run) (contours []Contour) {
	var ends []point
	var parts []Contour
	for _, r := range runs {
		for _, v := range [...]*vertex{&r.path[0], &r.path[len(r.path)-1]} {
			if i := slices.IndexFunc(ends, func(x point) bool { return x.Distance(v.point) <= r.line.slack() }); i >= 0 {
				v.point = ends[i]
			} else {
				ends = append(ends, v.point)
			}
		}
		if guide := r.line.fit(r.path, 0); guide != nil {
			parts = append(parts, Contour{guide, r.width})
		}
	}
	for len(parts) > 0 && len(contours) < maxContours {
		c := parts[0]
		parts = parts[1:]
		for range 2 { // at either end
			c, parts = extended(c, parts)
			c.Guide = reversed(c.Guide)
		}
		contours = append(contours, c)
	}
	return contours
}

// extended appends parts of its own kind to the end of a contour until it closes or none fits. It also returns the other parts.
func extended(c Contour, parts []Contour) (_ Contour, rest []Contour) {
	for c.Guide[0].From != endOf(c.Guide) {
		end := endOf(c.Guide)
		i := slices.IndexFunc(parts, func(p Contour) bool {
			return (p.Guide[0].From == end || endOf(p.Guide) == end) && (p.Width == 0) == (c.Width == 0)
		})
		if i < 0 {
			break
		}
		next := parts[i]
		if endOf(next.Guide) == end {
			next.Guide = reversed(next.Guide)
		}
		c = Contour{append(c.Guide, next.Guide...), min(c.Width, next.Width)}
		parts = slices.Delete(parts, i, i+1)
	}
	return c, parts
}

func endOf(guide mesh.Guide) point { return guide[len(guide)-1].To }

func reversed(guide mesh.Guide) (back mesh.Guide) {
	for _, curve := range slices.Backward(guide) {
		back = append(back, curve.Reversed())
	}
	return back
}
