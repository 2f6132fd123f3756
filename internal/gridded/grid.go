package gridded

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/internal/spline"
)

const (
	// sameNode is the share of an axis within which coordinates are one node. A mesh
	// generator leaves those of one grid line up to about 3e-12 apart.
	sameNode = 1e-11
	// rounding is the share of a coordinate that six digits may lose.
	rounding = 5e-6
	// leastToExtrapolate is the number of nodes from which an axis may stop short of the domain. With fewer, half a
	// spacing is so much of the table that a wrong domain is the likelier cause.
	leastToExtrapolate = 4
)

// nodesOn returns the nodes of an axis in the rows so far, unless they are too many.
func (t *Table) nodesOn(axis int) ([]float64, error) {
	nodes := distinct(t.axes[axis].values)
	if len(nodes) > maxNodes {
		return nil, t.errorf(0, "%s has more than %d values, the limit; use a coarser grid, and resample scattered data",
			coordinateNames[axis][0], maxNodes)
	}
	return nodes, nil
}

// checkNodesEarly refuses scattered data, or far too fine a grid, after a small part of a large table has been read.
func (t *Table) checkNodesEarly() error {
	const rows = 3 * maxNodes
	for axis, c := range t.axes {
		if c != nil && len(c.values) == rows {
			if _, err := t.nodesOn(axis); err != nil {
				return err
			}
		}
	}
	return nil
}

// findGrid sets the nodes and each row's place, and refuses rows that do not fill the grid.
func (t *Table) findGrid() error {
	t.place = make([]int, len(t.lines))
	for axis, c := range t.axes {
		if c == nil {
			t.nodes[axis] = []float64{0}
			continue
		}
		nodes, err := t.nodesOn(axis)
		if err != nil {
			return err
		}
		for row, v := range c.values {
			t.place[row] = t.place[row]*len(nodes) + sort.Search(len(nodes), func(i int) bool { return nodes[i] > v }) - 1
		}
		t.nodes[axis] = nodes
	}
	if err := t.checkFull(); err != nil {
		return err
	}
	for axis, nodes := range t.nodes {
		t.nodes[axis] = evened(nodes)
	}
	return nil
}

// distinct returns the least coordinate of each node, rising.
func distinct(coordinates []float64) (nodes []float64) {
	sorted := slices.Clone(coordinates)
	slices.Sort(sorted)
	gap := sameNode*sorted[len(sorted)-1] - sameNode*sorted[0]
	for i, v := range sorted {
		if i == 0 || v > nodes[len(nodes)-1]+gap {
			nodes = append(nodes, v)
		}
	}
	return nodes
}

// checkFull returns an error unless each point of the grid has a row. It names a row
// on the emptiest line of the grid, which is where a mistyped coordinate would be.
func (t *Table) checkFull() error {
	nx, ny := len(t.nodes[0]), len(t.nodes[1])
	filled := slices.Clone(t.place)
	slices.Sort(filled)
	filled = slices.Compact(filled)
	if len(filled) == nx*ny {
		return nil
	}
	atX, atY := make([]int, nx), make([]int, ny)
	for _, place := range filled {
		atX[place/ny]++
		atY[place%ny]++
	}
	i, j := slices.Index(atX, slices.Min(atX)), slices.Index(atY, slices.Min(atY))
	missing, step := i*ny, 1 // the first place on the line, and the way to the next
	isOnLine := func(place int) bool { return place/ny == i }
	if atY[j]*ny < atX[i]*nx {
		missing, step = j, ny
		isOnLine = func(place int) bool { return place%ny == j }
	}
	for {
		if _, found := slices.BinarySearch(filled, missing); !found {
			break
		}
		missing += step
	}
	row := slices.IndexFunc(t.place, isOnLine)
	return t.errorf(t.lines[row], "the points are not a full grid: %s is given but %s is missing, "+
		"and %d values of x and %d of y make %d points, not %d; give every x with every y, and resample scattered data",
		t.describe(t.place[row]), t.describe(missing), nx, ny, nx*ny, len(filled))
}

// describe returns the coordinates of a place, for a message.
func (t *Table) describe(place int) string {
	x, y := t.nodes[0][place/len(t.nodes[1])], t.nodes[1][place%len(t.nodes[1])]
	switch {
	case t.axes[1] == nil:
		return fmt.Sprintf("x = %.12g", x)
	case t.axes[0] == nil:
		return fmt.Sprintf("y = %.12g", y)
	}
	return fmt.Sprintf("(%.12g, %.12g)", x, y)
}

// onGrid returns a column's values by place. A point may be repeated with the same value.
func (t *Table) onGrid(c *column) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, len(t.nodes[0])*len(t.nodes[1]))
	for row, place := range t.place {
		if earlier := values[place]; !math.IsNaN(earlier) && earlier != c.values[row] {
			return nil, t.errorf(t.lines[row], "%.40s is %v at %s, but %v on line %d; "+
				"give each point one value, in columns named x and, in 2D, y",
				c.name, c.values[row], t.describe(place), earlier, t.lines[slices.Index(t.place, place)])
		}
		values[place] = c.values[row]
	}
	return values, nil
}

// Covers returns an error unless the grid covers a box. It may stop short by rounding, or by
// about half a spacing, as the centres of cells do.
func (t *Table) Covers(box ...points.Range) error {
	for axis, iv := range box {
		if t.axes[axis] == nil {
			continue
		}
		nodes := t.nodes[axis]
		given := t.axes[axis].values
		last := len(nodes) - 1
		reach := func(spacing float64) float64 {
			if len(nodes) < leastToExtrapolate {
				return min(spline.Reach*spacing, rounding*max(math.Abs(iv.Min), math.Abs(iv.Max)))
			}
			return spline.Reach * spacing
		}
		var short float64 // the coordinate at which the table ends too soon
		switch {
		case last == 0 || nodes[0]-iv.Min > reach(nodes[1]-nodes[0]):
			short = slices.Min(given)
		case iv.Max-nodes[last] > reach(nodes[last]-nodes[last-1]):
			short = slices.Max(given)
		default:
			continue
		}
		return t.errorf(t.lines[slices.Index(given, short)],
			"the table does not cover the domain: its %s runs from %.7g to %.7g, and the domain's from %.7g to %.7g; "+
				"extend the table, or check its units",
			coordinateNames[axis][0], nodes[0], nodes[last], iv.Min, iv.Max)
	}
	return nil
}
