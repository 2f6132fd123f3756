package trial

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// Functions implements Separable.
func (s *productSpace) Functions(axis int) int { return s.Axes[axis].size() }

// OnLines implements Separable.
func (s *productSpace) OnLines(axis int, nodes []float64) (Space, Matrix) {
	tables := axisTables{axis: s.Axes[axis]}
	tables.scattered(nodes, Laplacians)
	return linesSpace{s, axis, nodes}, tables.table
}

// linesSpace is a product space in which the functions of one axis are replaced by their values and
// two derivatives at a few nodes. It can be evaluated only on grids that have just those nodes on that axis.
type linesSpace struct {
	whole *productSpace
	axis  int
	nodes []float64
}

func (s linesSpace) Params() int { return 3 * len(s.nodes) * s.whole.Functions(1-s.axis) }

func (s linesSpace) NewEvaluator() Evaluator {
	n := 3 * len(s.nodes)
	identity := kernel.NewMatrix(n, n)
	for i := range n {
		identity.Set(i, i, 1)
	}
	shape := [2]int{s.whole.Functions(0), s.whole.Functions(1)}
	shape[s.axis] = n
	e := &productEvaluator{rows: shape[0], cols: shape[1]}
	e.tables[1-s.axis].axis = s.whole.Axes[1-s.axis]
	// The tables of that axis are given, so they are never computed.
	e.tables[s.axis].known = map[[2]float64]knownFactors{nodesKey(s.nodes): {s.nodes, splitFactors(identity, len(s.nodes))}}
	return e
}
