package formula

import "math"

// Chart says what the points of a searched box stand for. The zero Chart takes them as x and y, with no normal.
type Chart struct {
	// At returns x, y, t, nx and ny at a point of the box, and is smooth.
	At func(s [2]float64) Arguments
	// IsSpaceTime says that the coordinates are x and t, and not x and y.
	IsSpaceTime bool
	// IsMapped is false if the coordinates are the point itself, and the other arguments are constant.
	IsMapped bool
	// U, if not nil, returns u at a point of the box, and is smooth. It is called only if a
	// formula may be abrupt in u.
	U func(s [2]float64) float64
}

// coordinate returns the argument that is the coordinate along an axis.
func (c *Chart) coordinate(axis int) int {
	if axis == Y && c.IsSpaceTime {
		return T
	}
	return axis
}

// someU stands for u where its value is unknown or does not matter. It is no round number, at which a factor might vanish.
const someU = 0.618

// evaluator computes the slots of a featureCode at the points of a chart, and bounds them on its boxes.
type evaluator struct {
	featureCode // read only, and shared by all goroutines
	chart       Chart
	followsU    bool // u is the chart's, and what is being evaluated needs it
	curvatures  curvatures
	values      []float64   // by slot
	bounds      []enclosure // by slot
}

func newEvaluator(code featureCode) *evaluator {
	e := &evaluator{featureCode: code, values: make([]float64, len(code.code)), bounds: make([]enclosure, len(code.code))}
	for i, in := range e.code {
		e.setConstant(i, in.value)
	}
	return e
}

func (e *evaluator) setConstant(slot int, v float64) {
	e.values[slot] = v
	e.bounds[slot] = between(v, v).flat()
}

// arguments returns the formulas' arguments at a point of the box.
func (e *evaluator) arguments(s [2]float64) Arguments {
	var at Arguments
	if e.chart.At != nil {
		at = e.chart.At(s)
	} else {
		at[X], at[e.chart.coordinate(Y)] = s[0], s[1]
	}
	at[U] = someU
	if e.followsU {
		at[U] = e.chart.U(s)
	}
	return at
}

// isMapped reports whether some argument that is needed is a curved function of the point.
func (e *evaluator) isMapped() bool { return e.chart.IsMapped || e.followsU }

// curvatures bounds the second derivatives of each argument: ∂₀∂₀, ∂₀∂₁ and ∂₁∂₁.
type curvatures [numArguments][3]float64

// curvaturesOn estimates them from second differences on a grid over a box.
func (e *evaluator) curvaturesOn(b box) (all curvatures) {
	const (
		steps  = 4 // of the grid along each axis; the chart is smooth
		margin = 2 // a difference is a mean, and the largest value is wanted
	)
	var grid [steps + 1][steps + 1]Arguments
	var h [2]float64
	var last [2]int
	for k := range h {
		h[k] = (b.hi[k] - b.lo[k]) / steps
		if h[k] > 0 {
			last[k] = steps
		}
	}
	for i := 0; i <= last[0]; i++ {
		for j := 0; j <= last[1]; j++ {
			grid[i][j] = e.arguments([2]float64{b.lo[0] + float64(i)*h[0], b.lo[1] + float64(j)*h[1]})
			for a := range all {
				raise := func(kind int, difference, area float64) {
					all[a][kind] = max(all[a][kind], margin*math.Abs(difference)/area)
				}
				if i > 1 {
					raise(0, grid[i][j][a]-2*grid[i-1][j][a]+grid[i-2][j][a], h[0]*h[0])
				}
				if i > 0 && j > 0 {
					raise(1, grid[i][j][a]-grid[i-1][j][a]-grid[i][j-1][a]+grid[i-1][j-1][a], h[0]*h[1])
				}
				if j > 1 {
					raise(2, grid[i][j][a]-2*grid[i][j-1][a]+grid[i][j-2][a], h[1]*h[1])
				}
			}
		}
	}
	return all
}

// setChart prepares for the points of a box. A region of a mesh is taken to hold all of the box or none.
func (e *evaluator) setChart(c Chart, b box) {
	if !e.featuresUseU {
		c.U = nil
	}
	e.chart = c
	e.followsU = c.U != nil
	if e.isMapped() {
		e.curvatures = e.curvaturesOn(b)
	}
	centre := e.arguments(midpoint(b.lo, b.hi))
	for i, in := range e.code {
		switch {
		case in.op.isArgument():
			e.setConstant(i, centre[i])
		case in.op == opRegion:
			e.setConstant(i, truth(e.regions[int(in.value)](centre[X], centre[Y])))
		}
	}
}

// setPoint sets the values of the arguments.
func (e *evaluator) setPoint(at [2]float64) {
	if e.isMapped() {
		*(*Arguments)(e.values) = e.arguments(at)
		return
	}
	e.values[X], e.values[e.chart.coordinate(Y)] = at[0], at[1]
}

// setBox sets the bounds of the arguments. Under a map, their planes pass through the
// centre of the box and the middles of two sides.
func (e *evaluator) setBox(b box) {
	mid := midpoint(b.lo, b.hi)
	u, v := (b.hi[0]-b.lo[0])/2, (b.hi[1]-b.lo[1])/2
	if e.isMapped() {
		centre := e.arguments(mid)
		right := e.arguments([2]float64{b.hi[0], mid[1]})
		top := e.arguments([2]float64{mid[0], b.hi[1]})
		for a, c := range &e.curvatures {
			plane := enclosure{mid: centre[a], du: right[a] - centre[a], dv: top[a] - centre[a], slack: c[0]*u*u + c[1]*u*v + c[2]*v*v}
			plane.interval = between(plane.mid-plane.radius(), plane.mid+plane.radius())
			e.bounds[a] = plane
		}
	}
	if !e.chart.IsMapped {
		e.bounds[X] = enclosure{interval: interval{b.lo[0], b.hi[0]}, mid: mid[0], du: u}
		e.bounds[e.chart.coordinate(Y)] = enclosure{interval: interval{b.lo[1], b.hi[1]}, mid: mid[1], dv: v}
	}
}

// evaluate sets the value of a slot from those of its operands.
func (e *evaluator) evaluate(slot int32) {
	in := &e.code[slot]
	v := e.values
	if in.op == opTable {
		v[slot] = e.tables[int(in.value)].At(v[X], v[Y])
		return
	}
	v[slot] = in.op.apply(v[in.args[0]], v[in.args[1]], v[in.args[2]])
}

// enclose sets the bounds of a slot from those of its operands.
func (e *evaluator) enclose(slot int32) {
	in := &e.code[slot]
	if in.op == opTable {
		e.bounds[slot].setTable(e.tables[int(in.value)], &e.bounds[X], &e.bounds[Y])
		return
	}
	e.bounds[slot].set(in.op, &e.bounds[in.args[0]], &e.bounds[in.args[1]], &e.bounds[in.args[2]])
}
