package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// examineBoundary fits the boundary data, and finds its jumps and kinks and
// the points where its kind changes.
func (s *Survey) examineBoundary() {
	eq := s.Eq
	s.fits = make([][]*trial.Curve, len(eq.Sides))
	s.smooth = make([]bool, len(eq.Sides))
	for _, side := range eq.Domain.Sides() {
		pieces := eq.Sides[side]
		s.smooth[side] = len(pieces) == 1 && pieces[0].IsFixed()
		if eq.Dim() == 1 {
			s.fits[side] = []*trial.Curve{s.endValue(pieces[0])}
			continue
		}
		for i := range pieces {
			s.examinePiece(side, i)
		}
	}
}

// endValue returns the data at an end of an interval, as a curve.
func (s *Survey) endValue(p equation.Piece) *trial.Curve {
	return trial.ConstantCurve(p.Span, p.Value.At(s.Eq.OnSide(p.Side, 0)))
}

// examinePiece fits the data of piece i of a side, after those before it.
func (s *Survey) examinePiece(side mesh.Side, i int) {
	pieces, along := s.Eq.Sides[side], 1-side.Axis()
	piece, size := pieces[i], s.Scale
	if !piece.IsFixed() { // its data is a slope
		size /= s.Eq.Domain[side.Axis()].Len()
	}
	data := s.pieceData(piece, size)
	fit := s.fitLine(data, s.gradedEdges(along, piece.Span), size, s.outlineMinima(along, s.Eq.Domain.Wall(side)))
	s.fits[side] = append(s.fits[side], fit)
	s.smooth[side] = s.smooth[side] && fit.Resolved()
	for _, place := range s.abruptPlaces(data, fit, along, s.jumpSize()*size/s.Scale) {
		if place.kind == steep {
			s.addSteepInterval(data, along, place.Interval, piece.Span)
		} else {
			s.addSideSingularity(side, place.at(), place.kind == jump && piece.IsFixed(), place.kind == jump || piece.IsFixed())
		}
	}
	if start := piece.Span.Min; i > 0 {
		before, _, _ := s.fits[side][i-1].At(start)
		jumps := piece.IsFixed() && pieces[i-1].IsFixed() && math.Abs(before-data(start)) > s.jumpSize()
		s.addSideSingularity(side, start, jumps, true)
	}
}

// addSideSingularity is addSingularity at the coordinate t along a side.
func (s *Survey) addSideSingularity(side mesh.Side, t float64, jump, unbounded bool) {
	x, y := s.Eq.OnSide(side, t)
	s.addSingularity(x, y, jump, unbounded, [2]float64{singularExtent(s.Eq.Domain[0]), singularExtent(s.Eq.Domain[1])})
	s.smooth[side] = false
}

// refit returns the fit of a piece's data, from the cells of another.
func (s *Survey) refit(p equation.Piece, other *trial.Curve) *trial.Curve {
	switch {
	case s.Eq.Dim() == 1:
		return s.endValue(p)
	case !s.smooth[p.Side]:
		return other
	}
	return trial.FitCurve(s.pieceData(p, s.Scale), other.Edges, s.Scale)
}

// pieceData returns a piece's value along its side, for data of about the given size. Where the value
// at an end of the piece is not that a few floats inside, it gives the latter.
func (s *Survey) pieceData(p equation.Piece, size float64) func(float64) float64 {
	const continuous = 0.01 // the share of its size by which steep data may change within those floats
	return func(t float64) float64 {
		v := p.Value.At(s.Eq.OnSide(p.Side, t))
		inside := equation.Inside(p.Span, t)
		if inside == t {
			return v
		}
		limit := p.Value.At(s.Eq.OnSide(p.Side, inside))
		if math.Abs(v-limit) < continuous*max(size, math.Abs(limit-s.Offset)) {
			return v
		}
		return limit
	}
}
