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

// checkOrders returns the Gauss points for each cell of a check mesh that refines
// a training mesh. Each training cell gets more points than training gave it, and
// other ones, as far as the size of the grid allows.
func checkOrders(edges, training mesh.Edges, trainingOrder, limit int) []int {
	const fewest = 4
	parts := make([]int, training.Cells())
	for i := range edges.Cells() {
		parts[training.Find(edges.Cell(i).Mid())]++
	}
	orders := make([]int, edges.Cells())
	for most := max(trainingOrder+1, 8); ; most-- {
		total := 0
		for i := range orders {
			cell := edges.Cell(i)
			n := parts[training.Find(cell.Mid())]
			order := min(most, max(fewest, trainingOrder/n+1, int(math.Ceil(alongDomain*cell.Len()/(edges[len(edges)-1]-edges[0])))))
			if order == trainingOrder && n == 1 || order%2 == 1 && trainingOrder%2 == 1 { // odd rules share the midpoint
				order++
			}
			orders[i], total = order, total+order
		}
		if total <= limit || most <= fewest {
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

// checkRules plans the check of a function that was trained with Gauss points of an order on the cells.
func checkRules(s *survey.Survey, cells mesh.Mesh, trainingOrder int, frame *trial.Frame) []checkRule {
	var rules []checkRule
	for k, span := range s.Eq.Domain {
		training := mesh.Edges{span.Min, span.Max}.With(cells.Edges(k)...)
		edges, order, limit := s.CheckEdges(k, training, frame), max(trainingOrder, 12), math.MaxInt
		if s.Eq.Dim() == 2 {
			// Most cells of a mesh that is not a tensor product span several of these.
			across := float64(len(cells)) / float64(max(cells.Edges(1-k).Cells(), 1))
			order, limit = max(trainingOrder, 5), max(200, int(1.5*max(across, math.Sqrt(float64(len(cells))))*float64(trainingOrder+1)))
		}
		if cells == nil {
			training = edges
		}
		rules = append(rules, checkRule{edges, checkOrders(edges, training, order, limit)})
	}
	return rules
}
