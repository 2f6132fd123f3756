package acceptance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
)

// A model is a problem in units of order one, with its solution. Its formulas are in X and Y.
type model struct {
	size   []float64 // the domain is [0, size] on each axis; short binary fractions
	eps    float64
	params []string // "name: formula"
	b      [2]string
	c, f   string
	exact  string         // if not empty, f is derived from it
	sides  [4][]condition // at X = 0, X = size, Y = 0, Y = size

	u      func(x, y float64) float64
	known  func(x, y float64) bool // where u is accurate; nil for everywhere
	marks  [2][]mark
	points [][2]float64 // if not nil, they replace the grid's crowding toward the marks
	// gain is the size of the Green's function times |b|/L + |c| + ε/L²: the
	// factor by which a relative error in the equation can grow.
	gain float64
}

// A mark is a layer, step or source on one axis, toward which the samples crowd.
type mark struct{ at, width float64 }

// A condition is u = value or, with flux, du/dn + alpha·u = value.
type condition struct {
	where string
	flux  bool
	alpha float64
	value string
}

func dirichlet(value string) []condition { return []condition{{value: value}} }

// wall returns u = 0, or du/dn = 0 if it is insulated.
func wall(insulated bool) []condition { return []condition{{flux: insulated, value: "0"}} }

var axisNames = [2]string{"X", "Y"}

func (m *model) param(name, format string, args ...any) {
	m.params = append(m.params, name+": "+fmt.Sprintf(format, args...))
}

// layerWidth is the shortest length over which a solution of −εu″ + bu′ + cu = 0 changes, and at most 1.
func layerWidth(eps, b, c float64) float64 {
	return min(1, eps/math.Abs(b), math.Sqrt(eps/math.Abs(c)))
}

// dice draws numbers of four digits, which keep the files readable.
type dice struct{ *rand.Rand }

func short(v float64) float64 {
	v, _ = strconv.ParseFloat(fmt.Sprintf("%.4g", v), 64)
	return v
}

func (r dice) uniform(low, high float64) float64 { return short(low + (high-low)*r.Float64()) }
func (r dice) decades(low, high float64) float64 { return short(math.Pow(10, r.uniform(low, high))) }
func (r dice) oneIn(n int) bool                  { return r.IntN(n) == 0 }
func (r dice) pick(values ...float64) float64    { return values[r.IntN(len(values))] }
func (r dice) signed(low, high float64) float64  { return r.pick(-1, 1) * r.uniform(low, high) }

// side draws a length between 1/2 and 2.
func (r dice) side() float64 { return float64(8+r.IntN(25)) / 16 }
