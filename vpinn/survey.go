package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
)

// survey is what the data alone tells of the solution: its size, and where it is steep.
type survey struct {
	*equation
	tol float64
	// u is expected to stay within a few times scale of offset.
	offset, scale float64

	walls    []wall           // by side
	fits     [][]*trial.Curve // the boundary data, by side and piece
	smooth   []bool           // by side: one Dirichlet condition, without jump or kink
	singular []singularity
	bJumps   bool
	// followsJumps says that the trial space has atoms deep inside each jump. Any
	// other would ring if the rows there counted as much.
	followsJumps bool

	// likely holds the features that the data calls for, and possible those that
	// it permits, which are taken up only if the residual points at them.
	likely, possible []trial.Features
	layers           []Layer
	wakes            []trial.Front // the layers that the flow carries in from the boundary
	kinkWakes        []trial.Front // and those in the slope of u alone
	// thin holds, by axis, where a fit of the data on some line was steepest, however low the feature.
	thin [2][]mesh.Interval
	// spikes holds, by axis, features too thin for a cell's probe to find unless they lie on its edge.
	spikes [2][]float64
	// rough holds, by axis, the short intervals that the data needs. Every check looks into them.
	rough [2][]mesh.Interval
}

func newSurvey(eq *equation, tol float64) (*survey, error) {
	s := &survey{equation: eq, tol: tol, likely: make([]trial.Features, eq.dim()), possible: make([]trial.Features, eq.dim())}
	s.findWalls()
	s.findTurningLines()
	if err := s.measureScale(); err != nil {
		return nil, err
	}
	s.findBreaksInData()
	s.findBreaksOnBoundary()
	s.examineCorners()
	s.sortWalls()
	return s, nil
}

// features returns the likely and the possible features of an axis together.
func (s *survey) features(axis int) trial.Features {
	likely, possible := s.likely[axis], s.possible[axis]
	return trial.Features{Walls: slices.Concat(likely.Walls, possible.Walls), Spots: slices.Concat(likely.Spots, possible.Spots)}
}

// fibres returns the coordinates, on the other axis, of a few lines along an axis.
func (s *survey) fibres(axis int) []float64 {
	if s.dim() == 1 {
		return []float64{0}
	}
	var at []float64
	for _, t := range []float64{-0.87, -0.63, -0.33, -0.03, 0.29, 0.59, 0.89} {
		at = append(at, s.domain[1-axis].At(t))
	}
	return at
}

// measureScale estimates the level and the variation of u.
func (s *survey) measureScale() error {
	rule := quad.Gauss(3)
	edges := make([]mesh.Edges, s.dim())
	for k := range edges {
		edges[k] = mesh.Uniform(s.domain[k], 8)
		for _, w := range s.walls[2*k : 2*k+2] {
			if w.kind != "" {
				edges[k] = edges[k].Graded(w.At, w.Thin, 30)
			}
		}
	}
	type flux struct{ value, alpha, reach float64 }
	var fluxes []flux
	low, high := math.Inf(1), math.Inf(-1)
	for _, side := range s.domain.Sides() {
		at, _ := s.sideRule(side, rule, edges)
		op, err := s.conditionAt(side, at)
		if err != nil {
			return err
		}
		for i, g := range op.rhs {
			level, alpha := g, op.weights.U[i]
			if op.weights.Grad[side.Axis()][i] != 0 {
				x, y := at.XY(i)
				reach := s.fluxReach(side, x, y, alpha)
				fluxes = append(fluxes, flux{g, alpha, reach})
				if alpha*reach < 0.5 { // too weak a hold on the level
					continue
				}
				level /= alpha
			}
			low, high = min(low, level), max(high, level)
		}
	}
	if low <= high {
		s.offset, s.scale = (low+high)/2, (high-low)/2
	}
	for _, f := range fluxes {
		s.scale = max(s.scale, math.Abs(f.value-f.alpha*s.offset)*f.reach)
	}

	// A source moves u by its size over the operator's, on the domain as a whole.
	axes := make([]quad.Rule, s.dim())
	for k := range axes {
		axes[k] = rule.Over(edges[k])
	}
	at, weights := quad.Tensor(axes...)
	op, err := s.operatorAt(at)
	if err != nil {
		return err
	}
	source, stiffness := 0.0, 0.0
	for i, w := range weights {
		source += w * math.Abs(op.rhs[i]-op.weights.U[i]*s.offset)
		stiffness += w * math.Abs(op.weights.U[i])
		for k, iv := range s.domain {
			stiffness += w * (math.Abs(op.weights.Grad[k][i]) + 4*s.eps/iv.Len()) / iv.Len()
		}
	}
	s.scale = max(s.scale, source/stiffness, 1e-6*math.Abs(s.offset))
	if s.scale == 0 {
		s.scale = 1
	}
	if !(1e-100 < s.scale && s.scale < 1e100) {
		return inputErrorf("f", "with the boundary data, gives a solution of size %.0e, whose square float64 may not hold; use other units", s.scale)
	}
	return nil
}

// sideRule returns a rule along a whole side, on the edges of the other axis.
func (s *survey) sideRule(side mesh.Side, rule quad.Rule, edges []mesh.Edges) (mesh.Points, []float64) {
	axes := make([]quad.Rule, s.dim())
	for k := range axes {
		axes[k] = rule.Over(edges[k])
	}
	axes[side.Axis()] = quad.Rule{Nodes: []float64{s.domain.Wall(side)}, Weights: []float64{1}}
	return quad.Tensor(axes...)
}

// addSpot adds a spot to a list of features, or widens one of like size at the same place.
func addSpot(f *trial.Features, span mesh.Interval, spot trial.Spot) {
	const maxSpots = 12
	if spot.Fine > spot.Coarse/2 {
		return
	}
	for i := range f.Spots {
		old := &f.Spots[i]
		if math.Abs(old.At-spot.At) > max(1e-9*span.Len(), min(old.Fine, spot.Fine)) {
			continue
		}
		if old.Fine > spot.Fine && !old.Singular { // the thinner knows its place better
			old.At = spot.At
		}
		spot.At = old.At
		if max(old.Coarse, spot.Coarse) < 30*min(old.Coarse, spot.Coarse) {
			if old.Fine == 0 || spot.Fine > 0 && spot.Fine < old.Fine {
				old.Fine = spot.Fine
			}
			old.Coarse, old.Singular = max(old.Coarse, spot.Coarse), old.Singular || spot.Singular
			return
		}
	}
	if len(f.Spots) < maxSpots {
		f.Spots = append(f.Spots, spot)
	}
}
