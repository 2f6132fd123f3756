package formula

import "math"

// enclosure bounds a node on a box in two ways: by an interval, and by the plane
// mid + du·u + dv·v ± slack, where u and v run over [−1, 1], as in affine arithmetic. The plane lets
// terms cancel: on a box of side h it overestimates x² − 2ax + a² by O(h²),
// and an interval by O(h). A plane that is not finite says nothing.
type enclosure struct {
	interval
	mid, du, dv, slack float64
}

// planeRounding is the relative error allowed for in a plane before it narrows an interval.
const planeRounding = 0x1p-46

// flat returns the enclosure that knows no more than the interval.
func (a interval) flat() enclosure {
	return enclosure{interval: a, mid: (a.lo + a.hi) / 2, slack: (a.hi - a.lo) / 2}
}

func (e *enclosure) radius() float64 { return math.Abs(e.du) + math.Abs(e.dv) + e.slack }

// set makes e the enclosure of o(a, b, c). Operands that are one pointer are one node.
func (e *enclosure) set(o op, a, b, c *enclosure) {
	switch {
	case o == opAdd:
		*e = enclosure{between(a.lo+b.lo, a.hi+b.hi), a.mid + b.mid, a.du + b.du, a.dv + b.dv, a.slack + b.slack}
	case o == opSub:
		*e = enclosure{between(a.lo-b.hi, a.hi-b.lo), a.mid - b.mid, a.du - b.du, a.dv - b.dv, a.slack + b.slack}
	case o == opNeg:
		*e = enclosure{interval{-a.hi, -a.lo}, -a.mid, -a.du, -a.dv, a.slack}
	case o == opMul && a == b:
		size := a.abs()
		half := a.radius() * a.radius() / 2 // the square of the part that varies lies in [0, 2·half]
		*e = enclosure{interval{size.lo * size.lo, size.hi * size.hi},
			a.mid*a.mid + half, 2 * a.mid * a.du, 2 * a.mid * a.dv, 2*math.Abs(a.mid)*a.slack + half}
	case o == opMul || o == opDiv:
		if o == opDiv {
			inverse := b.inverse().flat()
			b = &inverse
		}
		*e = enclosure{a.times(b.interval), a.mid * b.mid, a.mid*b.du + b.mid*a.du, a.mid*b.dv + b.mid*a.dv,
			math.Abs(a.mid)*b.slack + math.Abs(b.mid)*a.slack + a.radius()*b.radius()}
	default:
		*e = o.applyInterval(a.interval, b.interval, c.interval).flat()
		return
	}
	e.narrow()
}

// narrow cuts the interval down to what the plane allows.
func (e *enclosure) narrow() {
	r := e.radius()
	r += planeRounding * (r + math.Abs(e.mid))
	if lo := e.mid - r; e.lo < lo && lo <= e.hi {
		e.lo = lo
	}
	if hi := e.mid + r; e.lo <= hi && hi < e.hi {
		e.hi = hi
	}
}
