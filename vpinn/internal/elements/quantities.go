package elements

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Field returns the function as one to measure, with its walls.
func (f Function) Field(walls []quantity.Wall) quantity.Field {
	return quantity.Field{U: trial.Member{Space: f.Framed(), Theta: f.Theta}, Tree: f.Space.Tree(), Walls: walls}
}

// walls returns the faces of a field on the boundary, given the leaf of each element. Their flux is
// (aû + g − K∇u)·n + (σ + b⁺)(u − û), which is what the form with v = 1 balances.
func (y *system) walls(u field, leaves []int) ([]quantity.Wall, error) {
	walls, errs := make([][]quantity.Wall, len(y.elements)), make([]error, len(y.elements))
	y.each(func(i int, e *element, s *scratch) {
		if !slices.ContainsFunc(e.cell.Box.Sides(), e.cell.OnBoundary) {
			return
		}
		own, traces := y.of(u, i)
		in := *e.interior
		if in.examined = false; !y.IsLinear {
			in.about = e.view(own)
		}
		e.eachFace(own, s, func(kept *face, edge []float64, from, to int) {
			if !e.cell.OnBoundary(kept.side) || errs[i] != nil {
				return
			}
			var f face
			if errs[i] = y.setFace(&f, &in, kept.facePlace, s); errs[i] == nil {
				walls[i] = append(walls[i], y.wall(&in, &f, leaves[i], edge, traces[from:to], s))
			}
		})
	})
	return slices.Concat(walls...), cmp.Or(errs...)
}

func (p *problem) wall(in *interior, f *face, leaf int, edge, trace []float64, s *scratch) quantity.Wall {
	if !f.isUnknown() {
		trace = f.boundary.data
	}
	moments, product := make([]float64, f.modes), s.vector(f.modes)
	kernel.MulVec(moments, f.outflow(), f.jump(edge, trace, s))
	kernel.MulVec(product, f.flux(), edge)
	if kernel.Axpy(moments, -1, product); f.carries {
		kernel.MulVec(product, f.carry(), trace)
		kernel.Axpy(moments, 1, product)
		kernel.Axpy(moments, 1, f.given)
	}
	share := 1 / float64(3-p.Dim()) // the missing axis has a rule of weight 2
	w := quantity.Wall{Leaf: leaf, Side: f.side, Span: f.span, Trace: slices.Clone(trace), Moments: moments}
	middle, _ := in.cell.OnSide(f.side, f.span.Mid())
	w.Transport = f.length * p.Volume(middle[0]) * (in.diffusion[f.side.Axis()]/p.Domain.Diameter() + in.speed)
	w.Rounding = 8 * epsilon * share * f.outflow().At(0, 0) * norm1(edge[:f.restrict.Cols])
	kernel.Scale(moments, share)
	w.Trace[0] += p.offset
	for j := 1; j < f.modes && f.reversed; j += 2 {
		w.Trace[j], w.Moments[j] = -w.Trace[j], -w.Moments[j]
	}
	return w
}

// fieldOf returns a state's function, with its walls.
func (s *Solver) fieldOf(st *state) (quantity.Field, error) {
	walls, err := st.walls(st.u, s.mesh.Leaves())
	return s.function(st.system, st.u)().Field(walls), err
}

// discs returns those of a state's jumps. A jump that a loose tolerance lets pass still makes a flux infinite, and gets one without a radius.
func (st *state) discs() (discs []quantity.Disc) {
	const leastJump = 1e-7 // of the scale of u
	for i, jump := range append(slices.Clip(st.singularities), st.system.dataJumps(st.elements, leastJump*st.scale)...) {
		disc := quantity.Disc{At: jump.At, Seam: st.joined(jump.At)}
		if jump.exponent == jumpExponent {
			disc.Jump = jump.Values
		}
		if i < len(st.singularities) {
			disc.Radius = st.radius
		}
		if !slices.ContainsFunc(discs, func(d quantity.Disc) bool { return d.At == disc.At }) {
			discs = append(discs, disc)
		}
	}
	return discs
}

// prepareReading gives a solution what Read needs, from the two states of its check and the errors of its cells.
func (s *Solver) prepareReading(solution *Solution, own, other *state, cells []cellError, indicators []indicator, first *state) (err error) {
	solution.accuracy = quantity.Accuracy{Error: solution.Error, Scale: solution.scale(), Pollution: first.pollution(), Discs: first.discs()}
	for i, c := range cells {
		solution.accuracy.Unsampled += indicators[i].unsampled * norm1(own.elements[i].measure) / float64(3-s.Dim())
		if !s.isExcluded(own.cells[i].Corners(), first.singularities) {
			solution.accuracy.Shared = max(solution.accuracy.Shared, c.total()-c.parts[Resolution])
		}
	}
	if solution.Own, err = s.fieldOf(own); err == nil {
		solution.other, err = s.fieldOf(other)
	}
	return err
}

// Read returns the quantities of a steady solution that was solved with Options.Report.
func (s *Solution) Read(r *quantity.Report) quantity.Row {
	return r.Read(s.Own, s.other, s.accuracy)
}

// briefPollution is the error over the difference of two degrees, just after u has jumped.
const briefPollution = 30

// read returns the quantities of a window's solution, whose error is that given.
func (m *planes) read(solution *Solution, window mesh.Interval, err float64) (rows []quantity.Row) {
	r, stretch := m.options.Report, solution.Equation.Stretch
	for _, t := range r.Instants(window, solution.Own.Events(stretch)...) {
		a := quantity.Accuracy{Error: err + m.carried, Scale: solution.scale(), Shared: solution.accuracy.Shared + m.unseen + m.carried}
		for _, disc := range solution.accuracy.Discs {
			if at := disc.At[1] / stretch; at <= t && t < at+disc.Radius/stretch && t < m.eq.Given.Time.Max {
				a.Pollution = briefPollution
				a.Discs = append(a.Discs, quantity.Disc{At: mesh.Point{disc.At[0]}, Radius: disc.Radius, IsBrief: true})
			}
		}
		rows = append(rows, r.Read(solution.Own.Slice(t, stretch), solution.other.Slice(t, stretch), a))
	}
	return rows
}

// fields returns the way to get a step's function at any time. Its walls follow their interpolants through the stages.
func (st *step) fields(tree *mesh.Tree) (at func(t float64) quantity.Field, err error) {
	slab, _ := st.slab(tree, 0)
	stages := make([][]quantity.Wall, len(st.nodes))
	for i := 0; i < len(stages) && err == nil; i++ {
		stages[i], err = st.at(i).walls(st.stage(i), tree.Leaves())
	}
	return func(t float64) quantity.Field {
		walls := slices.Clone(stages[0])
		for j := range walls {
			w := &walls[j]
			w.Trace, w.Moments = make([]float64, len(w.Trace)), make([]float64, len(w.Moments))
			for i, stage := range stages {
				weight := st.lagrange(i, st.window.Ref(t))
				kernel.Axpy(w.Trace, weight, stage[j].Trace)
				kernel.Axpy(w.Moments, weight, stage[j].Moments)
			}
		}
		f := slab.Snapshot(st.window.Ref(t), st.Domain).Field(walls)
		f.T = min(max(t, equation.After(st.window.Min, st.Given.Time)), equation.Before(st.window.Max, st.Given.Time))
		return f
	}, err
}

// read returns the quantities of a step, from the solution and its companion.
func (m *stepper) read(own, other *step, at *state, e *Evolution, inGrace bool) (rows []quantity.Row, err error) {
	tree, r, window := e.Windows[0].Slab.Tree, m.options.Report, own.window
	first, err := own.fields(tree)
	if err != nil {
		return nil, err
	}
	second, err := other.fields(tree)
	if err != nil {
		return nil, err
	}
	// What the steps' equations are solved to, at most, adds up in both solutions.
	m.unsolved += m.algebraicShare(window) * m.tol * at.scale
	a := quantity.Accuracy{Error: e.Error + m.carried, Scale: at.scale, Shared: m.unseen + m.carried + min(m.unsolved, e.Error), Pollution: at.pollution(), Discs: at.discs()}
	if inGrace && window.Max < m.Given.Time.Max {
		a.Pollution = max(a.Pollution, briefPollution)
		a.Discs = slices.Insert(a.Discs, 0, quantity.Disc{At: mesh.Point(m.Domain.Mid()), Radius: m.Domain.Diameter(), IsBrief: true})
	}
	for _, t := range r.Instants(window) {
		row := r.Read(first(t), second(t), a)
		row.T = t
		rows = append(rows, row)
	}
	return rows, nil
}
