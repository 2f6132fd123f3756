package trial

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	liftTarget = 1e-10 // below what a network reaches
	// liftRoundings is how many rounding errors make a length or a misfit that can be trusted.
	liftRoundings = 16
	// liftWork bounds the sum over all fits of points × coefficients², to about a second.
	liftWork = 8e9
	// liftRounds is enough to halve a panel down to a millionth.
	liftRounds = 30
)

// FitLift fits a lift and a distance on the boundary of a plane atlas, by least squares.
// The lift is harmonic, and takes the values that data gives at the parameter t of a side;
// they should be continuous. The distance is the torsion function (Δh is constant, and
// h = 0 on the boundary), scaled to peak near 1. Each is the real part of an analytic function,
// but for the term −|w|² of h, so neither needs a condition inside the domain.
//
// misfit is the largest error of the values, over size, and of the distance's zero, at
// points that the fit did not use. Terms are added until it is 1e-10 or the work is
// spent, so the caller must judge it. It is +Inf if there is no usable fit.
func FitLift(atlas *mesh.Atlas, data func(p *mesh.Patch, side mesh.Side, t float64) float64, size float64) (l *Lift, misfit float64) {
	f := newLiftFit(atlas, data, cmp.Or(size, 1))
	l = &Lift{Radius: 1, Values: make([]float64, 2), Distance: make([]float64, 2)}
	misfit = math.Inf(1)
	work := 0.0
	for range liftRounds {
		next := f.base
		next.Poles = f.poles()
		n := float64(next.coefficients())
		nodes := make([][]float64, len(f.loops))
		for i, loop := range f.loops {
			nodes[i] = f.nodes(loop)
			work += float64(len(nodes[i])) * n * n
		}
		if work > liftWork {
			break
		}
		f.solve(&next, nodes)
		if !f.normalise(&next) || next.validate() != nil {
			break
		}
		worst := f.measure(&next, nodes)
		if worst < misfit {
			l, misfit = &next, worst
		}
		if !(worst > f.target) {
			break
		}
		f.grow(worst)
	}
	return l, misfit
}

// liftFit is the state of FitLift, which repeats: place the poles, solve, measure the errors, and add terms where they are large.
type liftFit struct {
	atlas  *mesh.Atlas
	data   boundaryData
	size   float64 // of the data
	target float64 // the misfit that ends the fit

	placeNoise, valueNoise float64 // the rounding errors of a coordinate and of the data

	loops   []*boundaryLoop
	outline []mesh.Point // of all loops
	corners []*liftCorner
	panels  []*liftPanel
	base    Lift // without poles and coefficients
}

func newLiftFit(atlas *mesh.Atlas, data boundaryData, size float64) *liftFit {
	const (
		firstDegree = 2   // exact for the distance in an ellipse
		mostHoles   = 100 // the work would not suffice for the series of more
		mostCorners = 100 // nor for the first poles of more
	)
	f := &liftFit{atlas: atlas, data: data, size: size, loops: boundaryLoops(atlas)}
	for _, loop := range f.loops {
		f.outline = append(f.outline, loop.outline...)
	}
	f.base = enclosingEllipse(f.outline)
	f.base.Degree, f.base.HoleDegree = firstDegree, firstDegree
	f.placeNoise, f.valueNoise = f.roundingErrors()
	f.target = max(liftTarget, liftRoundings*f.valueNoise/size)
	for _, loop := range f.loops {
		if loop.isHole() && len(f.base.Holes) < poleFloats*mostHoles {
			f.addHole(loop)
		}
		f.corners = append(f.corners, f.cornersOf(loop)...)
		edges := mesh.Uniform(mesh.Interval{Max: loop.length()}, firstPanels)
		for i := range edges.Cells() {
			f.panels = append(f.panels, &liftPanel{loop: loop, span: edges.Cell(i)})
		}
	}
	if len(f.corners) > mostCorners {
		f.corners = nil
	}
	return f
}

// roundingErrors returns those of a point of the boundary and of the data. The data has its own, and that of the point.
func (f *liftFit) roundingErrors() (place, value float64) {
	for _, x := range f.outline {
		place = max(place, 0x1p-52*num.Largest(x[:]))
	}
	for _, loop := range f.loops {
		_, level := loop.sample(0, f.data)
		value = max(value, 0x1p-52*math.Abs(level))
	}
	return place, value + f.size*place/f.base.Radius
}

// cornersOf returns the joints of a loop at which the boundary turns, or it or the data is not smooth.
func (f *liftFit) cornersOf(loop *boundaryLoop) (corners []*liftCorner) {
	leastTurn := f.target * liftRoundings // in radians: a smaller one causes no error above the target
	for i := range loop.arcs {
		x, outward, angle := loop.joint(i)
		if math.Abs(angle-math.Pi) > leastTurn || loop.breaksAt(i, f.data, f.placeNoise, f.valueNoise) {
			corners = append(corners, &liftCorner{loop: loop, s: loop.starts[i], x: x, outward: outward, angle: angle})
		}
	}
	return corners
}

// enclosingEllipse returns a lift whose polynomials are of about one size on the points:
// its ellipse has their principal axes, and their extents along those.
func enclosingEllipse(points []mesh.Point) Lift {
	offset := func(x mesh.Point) complex128 { return complex(x[0]-points[0][0], x[1]-points[0][1]) }
	var sum, squares complex128
	for _, x := range points {
		sum += offset(x)
		squares += offset(x) * offset(x)
	}
	axis := cmplx.Rect(1, cmplx.Phase(squares-scaledBy(1/float64(len(points)), sum*sum))/2)
	var along, across []float64
	for _, x := range points {
		z := offset(x) * cmplx.Conj(axis)
		along = append(along, real(z))
		across = append(across, imag(z))
	}
	low, high := complex(slices.Min(along), slices.Min(across)), complex(slices.Max(along), slices.Max(across))
	centre := axis * (low + high) / 2
	a, b := real(high-low)/2, imag(high-low)/2 // the half axes
	focus := scaledBy((a-b)/(a+b), axis*axis)
	return Lift{
		Centre: points[0].Plus(mesh.Point{real(centre), imag(centre)}),
		Radius: (a + b) / 2,
		Focus:  [2]float64{real(focus), imag(focus)},
	}
}

// solve sets the coefficients of l, with a Bowl of 1, to fit at the nodes of each loop.
func (f *liftFit) solve(l *Lift, nodes [][]float64) {
	// The terms are nearly dependent. A Tikhonov term of this share of each one's norm keeps the
	// coefficients small enough to be summed to the target.
	const tikhonov = 1e-14
	n := l.coefficients()
	rows := kernel.NewMatrix(len(slices.Concat(nodes...)), n+2) // the terms, then both right-hand sides
	_, level := f.loops[0].sample(0, f.data)                    // taken off, so that the Tikhonov term does not act on it
	point := 0
	for i, loop := range f.loops {
		for _, s := range nodes[i] {
			x, value := loop.sample(s, f.data)
			w := l.local(x)
			row := rows.Row(point)
			l.terms(row, w)
			row[n], row[n+1] = (value-level)/f.size, squaredAbs(w)
			point++
		}
	}
	columns, factor := kernel.NewMatrix(n+2, rows.Rows), kernel.NewMatrix(n+2, n)
	kernel.Transpose(columns, rows)
	for k := range n {
		factor.Set(k, k, cmp.Or(tikhonov*math.Sqrt(kernel.Dot(columns.Row(k), columns.Row(k))), 1))
	}
	kernel.FoldLQ(1, factor, columns)
	l.Values, l.Distance = slices.Clone(factor.Row(n)), slices.Clone(factor.Row(n+1))
	l.Bowl = 1
	kernel.SolveLowerT(factor.Slice(0, n, 0, n), l.Values)
	kernel.SolveLowerT(factor.Slice(0, n, 0, n), l.Distance)
	kernel.Scale(l.Values, f.size)
	l.Values[0] += level
}

// normalise scales the distance to peak near 1. It reports false if that is nowhere positive.
func (f *liftFit) normalise(l *Lift) bool {
	const points = 400 // in all: they find a smooth peak to a few per cent
	n := int(math.Ceil(math.Sqrt(points / float64(len(f.atlas.Patches)))))
	place := func(i int) float64 { return float64(2*i+1)/float64(n) - 1 }
	peak := 0.0
	for _, patch := range f.atlas.Patches {
		for i := range n * n {
			x, _ := mesh.Cell{Patch: patch, Box: patch.Box}.At(mesh.Point{place(i / n), place(i % n)})
			_, h := l.at(x)
			peak = max(peak, h.u)
		}
	}
	kernel.Scale(l.Distance, 1/peak)
	l.Bowl /= peak
	return peak > 0
}

// measure returns the largest error midway between the nodes, and records each with its corner or panel.
func (f *liftFit) measure(l *Lift, nodes [][]float64) (worst float64) {
	for i, loop := range f.loops {
		ends := append(slices.Clone(nodes[i][1:]), loop.length())
		for j, end := range ends {
			s := (nodes[i][j] + end) / 2
			x, value := loop.sample(s, f.data)
			g, h := l.at(x)
			err := max(math.Abs(g.u-value)/f.size, math.Abs(h.u))
			f.recordError(loop, s, err)
			worst = max(worst, err)
		}
	}
	return worst
}
