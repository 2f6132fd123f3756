package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// alongDomain is the least number of a check's points across the whole domain.
const alongDomain = 96

// fewestPoints is the least number of them on an axis of a cell.
const fewestPoints = 4

// checkOrders returns the Gauss points for each cell of a check mesh that refines
// a training mesh. Each training cell gets more points than training gave it, and
// other ones, as far as a limit on their total allows.
func checkOrders(edges, training mesh.Edges, trainingOrder, limit int) []int {
	const usualMost = 8 // points on a cell, unless training had as many
	length := edges[len(edges)-1] - edges[0]
	parts := make([]int, training.Cells())
	for i := range edges.Cells() {
		parts[training.Find(edges.Cell(i).Mid())]++
	}
	orders := make([]int, edges.Cells())
	for most := max(trainingOrder+1, usualMost); ; most-- {
		total := 0
		for i := range orders {
			cell := edges.Cell(i)
			n := parts[training.Find(cell.Mid())]
			order := min(most, max(fewestPoints, trainingOrder/n+1, int(math.Ceil(alongDomain*cell.Len()/length))))
			if order == trainingOrder && n == 1 || order%2 == 1 && trainingOrder%2 == 1 { // odd rules share the midpoint
				order++
			}
			orders[i] = order
			total += order
		}
		if total <= limit || most <= fewestPoints {
			return orders
		}
	}
}

// checkRule is the mesh of one axis of a check grid, with the Gauss points of each cell.
type checkRule struct {
	edges  mesh.Edges
	orders []int
}

func (r checkRule) equal(other checkRule) bool {
	return slices.Equal(r.edges, other.edges) && slices.Equal(r.orders, other.orders)
}

// checkRules plans the check, on a box, of a function that was trained with Gauss points of an order on the cells.
func checkRules(s *survey.Survey, cells mesh.Mesh, trainingOrder int, frame *trial.Frame) (rules []checkRule) {
	const leastOnInterval, leastInPlane = 12, 5 // a lower order of training is checked as if it were this
	for k, span := range s.Eq.Domain {
		training := mesh.Edges{span.Min, span.Max}.With(cells.Edges(k)...)
		edges := s.CheckEdges(k, training, frame)
		order, limit := max(trainingOrder, leastOnInterval), math.MaxInt
		if s.Eq.Dim() == 2 {
			order, limit = max(trainingOrder, leastInPlane), pointLimit(cells, k, trainingOrder)
		}
		if cells == nil {
			training = edges
		}
		rules = append(rules, checkRule{edges, checkOrders(edges, training, order, limit)})
	}
	return rules
}

// pointLimit returns the most points of a plane check grid along an axis, so that a check costs about as much
// as a few residuals of training. It goes by the cells that a line meets: the mesh has far more distinct
// edges than that if it is no tensor product.
func pointLimit(cells mesh.Mesh, axis, trainingOrder int) int {
	const least, overTraining = 200, 1.5
	count := float64(len(cells))
	onLine := max(count/float64(max(cells.Edges(1-axis).Cells(), 1)), math.Sqrt(count))
	return max(least, int(overTraining*onLine*float64(trainingOrder+1)))
}
