package vpinn

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
)

// Window is the solution of an unsteady problem on a stretch of time.
type Window struct {
	Time mesh.Interval
	// With one axis of space, u(x, t) is Plane at (x, Stretch·t). Stretch makes that plane about square.
	Plane   *Model
	Stretch float64

	// With two, it is one of these.
	slab    *elements.Slab // one step of elements
	network *Model         // of x, y and t
}

func (w Window) params() int {
	if w.slab != nil {
		return len(w.slab.Theta)
	}
	return w.trained().params()
}

// trained returns the model that holds the window's trial space, or nil for a slab.
func (w Window) trained() *Model { return cmp.Or(w.Plane, w.network) }

// windowsModel returns the model of windows that follow each other, on a domain in space.
func windowsModel(design string, space mesh.Box, windows []Window) *Model {
	time := mesh.Interval{Min: windows[0].Time.Min, Max: windows[len(windows)-1].Time.Max}
	m := &Model{Domain: append(slices.Clone(space), time), Design: design, Windows: windows}
	if slab := windows[0].slab; slab != nil {
		m.onAtlas(slab.Tree.Atlas())
	} else if network := windows[0].network; network != nil {
		m.Atlas = network.Atlas
	}
	return m
}

// IsUnsteady reports whether the last axis of the Domain is the time.
func (m *Model) IsUnsteady() bool { return len(m.Windows) > 0 }

// timeCovered returns the time of a model that has one.
func (m *Model) timeCovered() mesh.Interval { return m.Domain[len(m.Domain)-1] }

// trained returns the model that holds the trial space: itself, or that of its first window.
func (m *Model) trained() *Model {
	if m.IsUnsteady() && m.Windows[0].slab == nil {
		return m.Windows[0].trained()
	}
	return m
}

// windowAt returns the index of the first window that reaches a time, or of the last.
func (m *Model) windowAt(t float64) int {
	return sort.Search(len(m.Windows)-1, func(i int) bool { return m.Windows[i].Time.Max >= t })
}

// Snapshot returns the solution at a time, as a steady model, if there are two axes of space. Otherwise it returns nil.
func (m *Model) Snapshot(t float64) *Model {
	if len(m.Domain) < 3 {
		return nil
	}
	w := m.Windows[m.windowAt(t)]
	if w.network != nil {
		frame := w.network.Space.Frame
		frame.Domain = frame.Domain[:2:2]
		return newModel(m.Design, frame, trial.AtInstant(w.network.Space.Inner, t), w.network.Theta, nil).onAtlas(w.network.Atlas)
	}
	return elementsModel(w.slab.Snapshot(w.Time.Ref(t), m.Domain[:2]))
}

// evalWindows is Eval for a model with time.
func (m *Model) evalWindows(at mesh.Points, order trial.Order, threads int) *trial.Jet {
	const perTask = 1024
	out := trial.NewJet(len(m.Domain), at.Len(), min(order, trial.Gradients))
	for i, points := range m.pointsByWindow(at) {
		w := m.Windows[i]
		switch {
		case len(points) == 0:
		case w.slab != nil:
			kernel.Parallel(threads, (len(points)+perTask-1)/perTask, func(_, task int) {
				w.slab.Eval(out, at, points[task*perTask:min((task+1)*perTask, len(points))], w.Time)
			})
		case w.network != nil:
			w.evalNetwork(out, at, points, threads)
		default:
			w.evalPlane(out, at, points, threads)
		}
	}
	return out
}

// pointsByWindow returns the indices of the points that lie in each window.
func (m *Model) pointsByWindow(at mesh.Points) [][]int {
	members := make([][]int, len(m.Windows))
	for i, t := range at.Coord[len(m.Domain)-1] {
		w := m.windowAt(t)
		members[w] = append(members[w], i)
	}
	return members
}

// evalPlane sets dst at the listed points of a batch.
func (w Window) evalPlane(dst *trial.Jet, at mesh.Points, points []int, threads int) {
	u := w.Plane.on(threads).Eval(stretched(subset(at, points), w.Stretch), dst.Order())
	for i, p := range points {
		dst.U[p] = u.U[i]
		if len(dst.Grad) > 0 {
			dst.Grad[0][p], dst.Grad[1][p] = u.Grad[0][i], w.Stretch*u.Grad[1][i]
		}
	}
}

// evalNetwork sets dst at the listed points of a batch.
func (w Window) evalNetwork(dst *trial.Jet, at mesh.Points, points []int, threads int) {
	u := w.network.on(threads).Eval(subset(at, points), dst.Order())
	for i, p := range points {
		dst.U[p] = u.U[i]
		for k, grad := range dst.Grad {
			grad[p] = u.Grad[k][i]
		}
	}
}

// cellsInTime returns cells of a window's Plane as those of x and t.
func (w Window) cellsInTime(cells []mesh.Cell) (out []mesh.Cell) {
	type image struct {
		patch *mesh.Patch
		by    float64 // the factor on the parameters of its cells
	}
	images := map[*mesh.Patch]image{}
	for _, c := range cells {
		to, known := images[c.Patch]
		if !known {
			to.patch, to.by = c.Patch.Stretched(1 / w.Stretch)
			images[c.Patch] = to
		}
		out = append(out, mesh.Cell{Patch: to.patch, Box: c.Box.Stretched(to.by)})
	}
	return out
}

// latticesAt returns lattices that follow the cells of a window of elements, with the time as their
// last coordinate. A slab has them at one time, and a Plane over all of its own.
func (w Window) latticesAt(t float64, space mesh.Box) []mesh.Lattice {
	if w.slab == nil {
		return w.latticesInTime(w.Plane.Space.Inner.(*trial.Piecewise).Lattices())
	}
	return latticesWithTime(w.slab.Snapshot(w.Time.Ref(t), space).Space.Lattices(), t)
}

// latticesInTime turns lattices of a window's Plane into those of x and t.
func (w Window) latticesInTime(lattices []mesh.Lattice) []mesh.Lattice {
	for i, l := range lattices {
		lattices[i].Points = stretched(l.Points, 1/w.Stretch)
	}
	return lattices
}
