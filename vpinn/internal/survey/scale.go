package survey

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// scaleCells returns cells of a box that follow the data as far as it is known.
func (s *Survey) scaleCells() []mesh.Cell {
	const ratio = 30 // of neighbours in a layer; the scale is wanted only roughly
	edges := make([]mesh.Edges, s.Eq.Dim())
	for k := range edges {
		edges[k] = mesh.Uniform(s.Eq.Domain[k], BaseCells)
		for _, layer := range s.endLayers(k) {
			if layer.exists() {
				edges[k] = edges[k].Graded(layer.At, layer.Thin, ratio)
			}
		}
		for _, iv := range s.steepIntervals[k] {
			edges[k] = edges[k].With(iv.Min, iv.Max)
		}
	}
	return s.Eq.Atlas.Patches[0].Cells(mesh.Tensor(edges...))
}

// remeasureScale takes a new scale if the thin data that has been found since the first drives u.
func (s *Survey) remeasureScale() error {
	const muchLarger = 4
	offset, scale, err := s.measureScale(s.scaleCells())
	if err == nil && scale > muchLarger*s.Scale {
		s.Offset, s.Scale = offset, scale
	}
	return err
}

// measureScale estimates the level and the variation of u, from the data on some cells.
func (s *Survey) measureScale(cells []mesh.Cell) (offset, scale float64, err error) {
	offset, scale, err = s.measureData(cells, noLevels)
	if err != nil {
		return 0, 0, err
	}
	scale, err = usableScale(offset, scale)
	return offset, scale, err
}

// noLevels is the empty range.
var noLevels = mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}

// scaleRule samples the data on a cell.
var scaleRule = quad.Gauss(3)

// measureData is measureScale for a u that is known to take some levels. Its scale may be zero.
func (s *Survey) measureData(cells []mesh.Cell, levels mesh.Interval) (offset, scale float64, err error) {
	offset, byBoundary, err := s.boundaryScale(cells, levels)
	if err != nil {
		return 0, 0, err
	}
	bySource, err := s.interiorScale(cells, offset)
	return offset, max(byBoundary, bySource), err
}

// boundaryScale returns the middle of the levels that u is known to take or that the boundary data
// sets, and how far from it they and the flux conditions move u.
func (s *Survey) boundaryScale(cells []mesh.Cell, levels mesh.Interval) (offset, scale float64, err error) {
	// du/dn + αu = g sets the level g/α if α times the response, αℓ/(1 + αℓ), reaches this: from a Biot number of 1.
	const setsLevel = 0.5
	type flux struct{ value, alpha, response float64 }
	var fluxes []flux
	weights, low, high := s.Weights(), levels.Min, levels.Max
	for cell, side := range mesh.BoundarySides(cells) {
		along, _ := scaleRule.MappedSide(cell, side)
		at, op, err := s.Eq.ConditionOn(cell.Patch, side, along)
		if err != nil {
			return 0, 0, err
		}
		for i, level := range op.RHS {
			if !s.Eq.PieceOn(cell.Patch, side, along[i]).HasData() {
				continue
			}
			if op.IsFlux(i) || op.Weights.U[i] != 1 {
				f := flux{level, op.Weights.U[i], weights.fluxResponse(at, op, i)}
				fluxes = append(fluxes, f)
				if f.alpha*f.response < setsLevel {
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
		scale = max(scale, math.Abs(f.value-f.alpha*offset)*f.response)
	}
	return offset, scale, nil
}

// interiorScale returns how far the guess is from an offset or, if that is more, how far the source moves u.
// That is its size over the operator's, on the domain as a whole. Diffusion acts over half of each axis.
func (s *Survey) interiorScale(cells []mesh.Cell, offset float64) (float64, error) {
	eq := s.Eq
	var byGuess, source, stiffness float64
	for _, cell := range cells {
		at, weights, _ := scaleRule.Mapped(cell)
		op, err := eq.PlanarAt(at)
		if err != nil {
			return 0, err
		}
		for i, w := range weights {
			x, y := at.XY(i)
			if eq.HasGuess {
				byGuess = max(byGuess, math.Abs(eq.Background.At(x, y)-offset))
			}
			source += w * math.Abs(op.RHS[i]-op.Weights.U[i]*offset)
			stiffness += w * math.Abs(op.Weights.U[i])
			if eq.IsStepped() {
				stiffness += w / eq.Given.Time.Len()
			}
			for k, iv := range eq.Domain {
				stiffness += w * (math.Abs(op.Weights.Grad[k][i]) + 4*eq.AxisDiffusion(k, x, y)/iv.Len()) / iv.Len()
			}
		}
	}
	return max(byGuess, source/stiffness), nil
}

// usableScale returns a scale that is not lost in the offset, and whose square is a float.
func usableScale(offset, scale float64) (float64, error) {
	const (
		leastOfOffset     = 1e-6 // leaves ten digits of u − offset
		smallest, largest = 1e-100, 1e100
	)
	scale = cmp.Or(max(scale, leastOfOffset*math.Abs(offset)), 1)
	if !(smallest < scale && scale < largest) {
		const cause = "with the boundary data, gives a solution of size %.0e, whose square float64 may not hold; use other units"
		return 0, &equation.Fault{Key: "f", Cause: fmt.Sprintf(cause, scale)}
	}
	return scale, nil
}
