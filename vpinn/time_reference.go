package vpinn

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// timeReference is a solution of elements in time that other functions are measured against. It is
// made more accurate as they become so.
type timeReference struct {
	eq        *equation.Equation
	threads   int
	evolution *elements.Evolution // nil until it is needed
}

// checkedFunction is a function of space and time, with what is known of where it may be wrong.
type checkedFunction struct {
	u          Function
	lattices   []mesh.Lattice    // with one axis: those that follow its own cells
	sides      []trial.FixedSide // with two: its built-in sides, whose layers u may not have
	isElements bool              // it leaves out discs as small as the reference does
}

func newTimeReference(eq *equation.Equation, threads int) *timeReference {
	return &timeReference{eq: eq, threads: threads}
}

// begin makes a rough reference, unless there is one.
func (r *timeReference) begin(ctx context.Context) (err error) {
	if r.evolution == nil {
		r.evolution, err = r.march(ctx, estimate.RoughTol)
	}
	return err
}

func (r *timeReference) march(ctx context.Context, tol float64) (*elements.Evolution, error) {
	ctx, cancel := estimate.WithGrace(ctx)
	defer cancel()
	return elements.March(ctx, r.eq, elements.MarchOptions{Options: elements.Options{Threads: r.threads}}, tol)
}

// check returns the reference's evolution, with the error of a function in place of its own.
func (r *timeReference) check(ctx context.Context, f checkedFunction) (*elements.Evolution, error) {
	if err := r.begin(ctx); err != nil {
		return nil, err
	}
	checked := r.distance(f)
	for r.evolution.Stop == stopTolerance && ctx.Err() == nil {
		tol := estimate.TolFor(r.evolution.Relative(), checked.Relative())
		if tol == 0 {
			break
		}
		finer, err := r.march(ctx, tol)
		if err != nil {
			return nil, err
		}
		if finer.Why != "" || finer.Error >= r.evolution.Error { // it can be made no better
			r.evolution.Stop = stopStalled
			break
		}
		r.evolution = finer
		checked = r.distance(f)
	}
	own := r.evolution
	if own.Error > checked.Error {
		checked.At, checked.T = own.At, own.T
	}
	checked.Error += own.Error
	checked.Why = r.why()
	return checked, nil
}

// why says why the reference ends before the problem's time does, or is empty. If that is for a limit
// of its own, the advice of its march would not hold for the function that is checked.
func (r *timeReference) why() string {
	e := r.evolution
	if e.Why == "" || e.Stop == stopStalled {
		return e.Why
	}
	remedy := noRemedy
	if training.IsCutShort(e.Stop) {
		remedy = "Allow more time."
	}
	return fmt.Sprintf("The elements that check this function stopped (%s) before the end of the time, "+
		"so the estimate covers only a part of it. %s", e.Stop, remedy)
}

// distance returns the evolution with its largest distance from a function as its error.
func (r *timeReference) distance(f checkedFunction) *elements.Evolution {
	const margin = 1.1 // for the peaks that lie between the samples
	e, space := *r.evolution, r.eq.Given.Domain
	if !f.isElements {
		e.Excluded = widened(e.Excluded, space)
	}
	model, discs := evolutionModel(&e, space), discsOf(&e, len(space))
	e.Error = 0
	for at := range r.samples(model, f) {
		own := model.on(r.threads).Eval(at, trial.Values).U
		for i, u := range f.u.Eval(at, trial.Values).U {
			d := margin * math.Abs(u-own[i])
			if math.IsNaN(d) {
				d = math.Inf(1)
			}
			if d > e.Error && !isExcluded(discs, at, i) {
				e.Error = d
				e.At, e.T = mesh.Point{at.Coord[0][i], at.Coord[1][i]}, at.Coord[len(space)][i]
			}
		}
	}
	return &e
}

// samples yields the batches of points on which a function is compared with the reference's model: first
// those that do not depend on that, and then the lattices of its cells. A batch is valid until the next.
func (r *timeReference) samples(model *Model, f checkedFunction) iter.Seq[mesh.Points] {
	space := r.eq.Given.Domain
	own := planeSamples(model, f.lattices)
	if len(space) == 2 {
		own = slabSamples(model, r.pointsInSpace(f.sides))
	}
	return func(yield func(mesh.Points) bool) {
		for at := range own {
			if !yield(at) {
				return
			}
		}
		for i, w := range model.Windows {
			instants := []float64{-1, -0.5, 0, 0.5, 1} // in the window
			switch {
			case w.slab == nil: // the lattices of a plane cover its time
				instants = instants[:1]
			case i > 0: // its start is the end of the one before
				instants = instants[1:]
			}
			for _, instant := range instants {
				if !yield(joined(w.latticesAt(w.Time.At(instant), space))) {
					return
				}
			}
		}
	}
}

// planeSamples yields an even grid on a model's plane of x and t, and some lattices.
func planeSamples(model *Model, lattices []mesh.Lattice) iter.Seq[mesh.Points] {
	const perAxis = 200
	grid := mesh.Grid(mesh.Uniform(model.Domain[0], perAxis), mesh.Uniform(model.Domain[1], perAxis))
	batches := []mesh.Points{mesh.Scatter(grid.Coord...)}
	for _, lattice := range lattices {
		batches = append(batches, lattice.Points)
	}
	return slices.Values(batches)
}

// slabSamples yields some points of space at evenly spaced instants, each with its place in the cells of a model of slabs.
func slabSamples(model *Model, at mesh.Points) iter.Seq[mesh.Points] {
	const stretches = 24
	at.Places = make([]mesh.Place, at.Len())
	patches := make([]*mesh.Patch, at.Len())
	for i := range patches { // once for all instants, since the slabs share their patches
		x, y := at.XY(i)
		patches[i], at.Places[i].At, _ = model.Windows[0].slab.Tree.Atlas().Find(mesh.Point{x, y})
	}
	return func(yield func(mesh.Points) bool) {
		for _, t := range mesh.Uniform(model.timeCovered(), stretches) {
			at.Tree = model.Windows[model.windowAt(t)].slab.Tree
			for i, patch := range patches {
				at.Places[i].Leaf = at.Tree.LeafAt(patch, at.Places[i].At)
			}
			if !yield(withTime(at, t)) {
				return
			}
		}
	}
}

// pointsInSpace returns points at which a network may be wrong while the reference's
// cells are large: an even lattice, and lines across the layer of each built-in side.
func (r *timeReference) pointsInSpace(sides []trial.FixedSide) mesh.Points {
	const cellsAcross, linesPerSide = 8, 128
	space := r.eq.Domain
	cells := mesh.NewTree(r.eq.Atlas).Halved(space.Diameter() / cellsAcross).Cells()
	all := mesh.Scatter(joined(latticesOn(cells, space)).Coord...)
	for _, fixed := range sides {
		if fixed.Rate == nil {
			continue
		}
		k := fixed.Side.Axis()
		for _, along := range fixed.Rate.Edges.Capped(space[1-k].Len() / linesPerSide) {
			rate, _, _ := fixed.Rate.At(along)
			for _, widths := range []float64{0.25, 0.5, 1, 2, 4, 8} {
				depth := min(widths/rate, space[k].Len()/2)
				all.Coord[k] = append(all.Coord[k], space.Wall(fixed.Side)-fixed.Side.Outward()*depth)
				all.Coord[1-k] = append(all.Coord[1-k], along)
			}
		}
	}
	return all
}

// widened returns the neighbourhoods of jumps as a function that is not of elements has them.
// With two axes, one that covers the whole domain stays as it is.
func widened(all []elements.Neighbourhood, space mesh.Box) []elements.Neighbourhood {
	const by = survey.ExcludedShare / elements.ExcludedShare
	all = slices.Clone(all)
	for i := range all {
		n := &all[i]
		switch {
		case len(space) == 1:
			n.Radius, n.Duration = by*n.Radius, by*n.Duration
		case n.Radius < space.Diameter():
			n.Radius *= by
		}
	}
	return all
}

// cellsAt returns cells on which to integrate a function that is near the solution at a time, with two
// axes: those of the reference, with the large ones divided. It follows a check.
func (r *timeReference) cellsAt(t float64) *trial.Piecewise {
	const cellsAcross, degree = 12, 5
	model := evolutionModel(r.evolution, r.eq.Domain)
	tree := model.Windows[model.windowAt(t)].slab.Tree.Halved(r.eq.Domain.Diameter() / cellsAcross)
	cells, _ := trial.NewPiecewise(tree, slices.Repeat([]int{degree}, 2*len(tree.Leaves())))
	return cells
}
