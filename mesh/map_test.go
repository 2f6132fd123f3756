package mesh

import "testing"

func TestOnGridIsAtForEachPairOfNodes(t *testing.T) {
	bend := []Point{{0.05, -0.1}, {}, {-0.05, 0.1}}
	bent := &Coons{
		Left: {From: Point{0, 0}, To: Point{0.2, 1}, Bend: bend}, Right: {From: Point{2, 0.1}, To: Point{1.5, 1.3}},
		Bottom: {From: Point{0, 0}, To: Point{2, 0.1}}, Top: {From: Point{0.2, 1}, To: Point{1.5, 1.3}, Bend: bend},
	}
	nodes := [2][]float64{{-1, -0.3, 0.4}, Uniform(Interval{-0.5, 1}, 30)}
	for _, m := range []Map{Identity{}, bent} {
		c, count := Cell{&Patch{Map: m}, Rect(-1, 0.5, -0.5, 1)}, len(nodes[0])*len(nodes[1])
		samples := NewSamples(count, make([]float64, 6*count))
		c.OnGrid(nodes, &samples)
		for p := range count {
			x, d := c.AtParameters(Point{nodes[0][p/len(nodes[1])], nodes[1][p%len(nodes[1])]})
			for i := range 2 {
				if samples.X[i][p] != x[i] || samples.D[i][0][p] != d[i][0] || samples.D[i][1][p] != d[i][1] {
					t.Fatalf("%T: point %d differs from %v, %v", m, p, x, d)
				}
			}
		}
	}
}

func TestInverseStartsAgainUnlessThePointIsClearlyOutside(t *testing.T) {
	const rounding = 1e-15
	for name, c := range map[string]struct {
		s    Point
		miss float64
		want bool
	}{
		"found":           {Point{0.2, 0.3}, rounding, false},
		"stopped inside":  {Point{0.2, 0.3}, 0.1, true},
		"outside":         {Point{1, 0.3}, 0.1, false},
		"short of a cusp": {Point{1, 1}, 1e-12, true},
	} {
		if got := isStuck(c.s, c.miss, rounding); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
