package quantity

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Field is a function of space, at an instant if there is time.
type Field struct {
	U    trial.Member
	Tree *mesh.Tree // cells on which it is smooth
	// Walls covers the boundary of a solution of elements, and is nil for any other function.
	Walls []Wall
	T     float64

	height *float64 // the second coordinate of U, if that is a function of x and the stretched time
}

// Wall is a face of elements on the boundary: a part of a cell's side, with the solution and the flux there.
type Wall struct {
	Leaf int
	Side mesh.Side
	Span mesh.Interval
	// Trace holds the Legendre coefficients of û along it. Moments holds ∫ Pⱼ·flux for the flux that
	// the method conserves, weighed by equation.Law.Volume.
	Trace, Moments []float64
	// Transport is the flux of a unit of u that varies over the whole domain, and Rounding the error that float64 leaves in the flux.
	Transport, Rounding float64
}

func (w Wall) cell(f *Field) mesh.Cell { return f.Tree.Cell(w.Leaf) }

// ends returns the face's two ends.
func (w Wall) ends(f *Field) (from, to mesh.Point) {
	from, _ = w.cell(f).OnSide(w.Side, w.Span.Min)
	to, _ = w.cell(f).OnSide(w.Side, w.Span.Max)
	return from, to
}

func (w Wall) boundary(f *Field) int { return w.cell(f).Links[w.Side].Boundary }

// walls returns the Walls, or else the sides of the cells on the boundary, without their data.
func (f *Field) walls() (walls []Wall) {
	if f.Walls != nil {
		return f.Walls
	}
	for _, leaf := range f.Tree.Leaves() {
		c := f.Tree.Cell(leaf)
		for _, side := range c.Box.Sides() {
			if c.OnBoundary(side) {
				walls = append(walls, Wall{Leaf: leaf, Side: side, Span: c.Box[(1-side.Axis())%len(c.Box)]})
			}
		}
	}
	return walls
}

func (f *Field) dim() int { return len(f.Tree.Atlas().Bounds) }

// series returns the value of a Legendre series at t in [−1, 1].
func series(coefficients []float64, t float64) float64 {
	var store [32]float64 // more than the highest degree of elements
	legendre := store[:len(coefficients)]
	testfuncs.LegendreValues(legendre, t)
	return kernel.Dot(coefficients, legendre)
}

// Slice returns a field on the plane of x and the stretched time at one time, as a field of x.
func (f Field) Slice(t, stretch float64) Field {
	if f.Tree == nil {
		return Field{U: f.U, T: t, height: new(stretch * t)}
	}
	bounds := f.Tree.Atlas().Bounds
	span, y := bounds[0], min(max(stretch*t, bounds[1].Min), bounds[1].Max)
	out := Field{U: f.U, Tree: mesh.NewTree(mesh.BoxAtlas(bounds[:1])), T: t, height: &y}
	last := 0
	for _, part := range f.crossings(mesh.Point{span.Min, y}, mesh.Point{span.Max, y}) {
		cut := mesh.Cut{Node: last, At: span.Min + part.Max*span.Len()}
		if part.Max < 1 && out.Tree.CanSplit(cut) {
			_, last = out.Tree.Split(cut)
		}
	}
	if f.Walls == nil {
		return out
	}
	for side, x := range []float64{span.Min, span.Max} {
		end := f.endAt(mesh.Side(side), y)
		end.Leaf, _ = out.Tree.Find(mesh.Point{x})
		out.Walls = append(out.Walls, end)
	}
	return out
}

// endAt returns an end of x in such a plane, at the stretched time y, as the face of an interval. It lacks its Leaf.
func (f *Field) endAt(side mesh.Side, y float64) Wall {
	var nearest Wall
	var times mesh.Interval // of its two ends, in its own order
	distance := math.Inf(1)
	for _, w := range f.Walls {
		from, to := w.ends(f)
		d := max(min(from[1], to[1])-y, y-max(from[1], to[1]))
		if w.boundary(f) == int(side) && d < distance {
			nearest, distance = w, d
			times = mesh.Interval{Min: from[1], Max: to[1]}
		}
	}
	at, length := times.Ref(y), math.Abs(times.Len())
	flux := slices.Clone(nearest.Moments)
	for j := range flux { // from moments to coefficients
		flux[j] *= float64(2*j+1) / length
	}
	return Wall{
		Side: side, Trace: []float64{series(nearest.Trace, at)}, Moments: []float64{series(flux, at)},
		Transport: nearest.Transport / length, Rounding: nearest.Rounding / length,
	}
}

// Events returns the times at which the faces at the two ends of x in such a plane begin and are halfway.
// They crowd where u changes quickly there.
func (f Field) Events(stretch float64) (times []float64) {
	for _, w := range f.Walls {
		if from, to := w.ends(&f); mesh.Side(w.boundary(&f)).Axis() == 0 {
			times = append(times, min(from[1], to[1])/stretch, (from[1]+to[1])/2/stretch)
		}
	}
	return times
}

// sampler evaluates a field on one goroutine.
type sampler struct {
	field     *Field
	evaluator trial.Evaluator
	at        mesh.Points
	jet       trial.Jet
}

func (f *Field) newSampler() *sampler {
	s := &sampler{field: f, evaluator: f.U.Space.NewEvaluator(), at: mesh.Points{Coord: make([][]float64, f.dim())}}
	s.evaluator.Load(f.U.Theta)
	if f.height != nil {
		s.at.Coord = append(s.at.Coord, nil)
	}
	return s
}

// eval returns u at points, which may have their places in the Tree. The next call overwrites it.
func (s *sampler) eval(points []mesh.Point, places []mesh.Place, order trial.Order) *trial.Jet {
	for k := range s.at.Coord {
		s.at.Coord[k] = s.at.Coord[k][:0]
		for _, x := range points {
			if s.field.height != nil {
				x[1] = *s.field.height
			}
			s.at.Coord[k] = append(s.at.Coord[k], x[k])
		}
	}
	s.at.Tree, s.at.Places = nil, nil
	if places != nil && s.field.height == nil {
		s.at.Tree, s.at.Places = s.field.Tree, places
	}
	s.jet.Resize(len(s.at.Coord), len(points), order)
	s.evaluator.Eval(&s.jet, s.at)
	return &s.jet
}

// valuesAt returns u at any number of points.
func (s *sampler) valuesAt(points []mesh.Point) (u []float64) {
	for batch := range slices.Chunk(points, trial.BatchSize) {
		u = append(u, s.eval(batch, nil, trial.Values).U...)
	}
	return u
}

// values returns about the range of the field.
func (f *Field) values() mesh.Interval {
	s, r := f.newSampler(), mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	var points []mesh.Point
	var places []mesh.Place
	for _, leaf := range f.Tree.Leaves() {
		points, places = points[:0], places[:0]
		for _, xi := range []mesh.Point{{-0.9, -0.9}, {0.9, -0.9}, {0, 0}, {-0.9, 0.9}, {0.9, 0.9}} {
			c := f.Tree.Cell(leaf)
			x, _ := c.At(xi)
			points, places = append(points, x), append(places, mesh.Place{Leaf: leaf, At: c.Parameters(xi)})
		}
		u := s.eval(points, places, trial.Values).U
		r = mesh.Interval{Min: min(r.Min, slices.Min(u)), Max: max(r.Max, slices.Max(u))}
	}
	return r
}
