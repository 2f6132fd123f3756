package survey

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// scaleCells returns cells of a box that follow the data as far as it is known.
func (s *Survey) scaleCells() []mesh.Cell {
	edges := make([]mesh.Edges, s.Eq.Dim())
	for k := range edges {
		edges[k] = mesh.Uniform(s.Eq.Domain[k], 8)
		for _, w := range s.walls[2*k : 2*k+2] {
			if w.kind != "" {
				edges[k] = edges[k].Graded(w.At, w.Thin, 30)
			}
		}
		for _, iv := range s.thin[k] {
			edges[k] = edges[k].With(iv.Min, iv.Max)
		}
	}
	return s.Eq.Atlas.Patches[0].Cells(mesh.Tensor(edges...))
}

// measureScale estimates the level and the variation of u, from the data on some cells.
func (s *Survey) measureScale(cells []mesh.Cell) (offset, scale float64, err error) {
	if offset, scale, err = s.measureData(cells, noLevels); err == nil {
		scale, err = usableScale(offset, scale)
	}
	return offset, scale, err
}

// noLevels is the empty range.
var noLevels = mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}

// measureData is measureScale for a u that is known to take some levels. Its scale may be zero.
func (s *Survey) measureData(cells []mesh.Cell, levels mesh.Interval) (offset, scale float64, err error) {
	type flux struct{ value, alpha, reach float64 }
	var fluxes []flux
	rule, low, high := quad.Gauss(3), levels.Min, levels.Max
	for cell, side := range mesh.BoundarySides(cells) {
		along, _ := rule.MappedSide(cell, side)
		at, op, err := s.Eq.ConditionOn(cell.Patch, side, along)
		if err != nil {
			return 0, 0, err
		}
		for i, level := range op.RHS {
			if !s.Eq.PieceOn(cell.Patch, side, along[i]).HasData() {
				continue
			}
			if op.IsFlux(i) || op.Weights.U[i] != 1 {
				f := flux{level, op.Weights.U[i], s.fluxReach(at, op, i)}
				if fluxes = append(fluxes, f); f.alpha*f.reach < 0.5 { // too weak a hold on the level
					continue
				}
				level /= f.alpha
			}
			low, high = min(low, level), max(high, level)
		}
	}
	if low <= high {
		offset, scale = (low+high)/2, (high-low)/2
	}
	for _, f := range fluxes {
		scale = max(scale, math.Abs(f.value-f.alpha*offset)*f.reach)
	}

	// A source moves u by its size over the operator's, on the domain as a whole.
	source, stiffness := 0.0, 0.0
	for _, cell := range cells {
		at, weights, _ := rule.Mapped(cell)
		op, err := s.Eq.PlanarAt(at)
		if err != nil {
			return 0, 0, err
		}
		for i, w := range weights {
			if s.Eq.HasGuess {
				scale = max(scale, math.Abs(s.Eq.Background.At(at.XY(i))-offset))
			}
			source += w * math.Abs(op.RHS[i]-op.Weights.U[i]*offset)
			stiffness += w * math.Abs(op.Weights.U[i])
			if s.Eq.IsStepped() {
				stiffness += w / s.Eq.Given.Time.Len()
			}
			x, y := at.XY(i)
			for k, iv := range s.Eq.Domain {
				stiffness += w * (math.Abs(op.Weights.Grad[k][i]) + 4*s.Eq.AxisDiffusion(k, x, y)/iv.Len()) / iv.Len()
			}
		}
	}
	return offset, max(scale, source/stiffness), nil
}

// usableScale returns a scale that is not lost in the offset, and whose square is a float.
func usableScale(offset, scale float64) (float64, error) {
	scale = max(scale, 1e-6*math.Abs(offset))
	if scale == 0 {
		scale = 1
	}
	if !(1e-100 < scale && scale < 1e100) {
		return 0, &equation.Fault{Key: "f", Cause: fmt.Sprintf("with the boundary data, gives a solution of size %.0e, whose square float64 may not hold; use other units", scale)}
	}
	return scale, nil
}
