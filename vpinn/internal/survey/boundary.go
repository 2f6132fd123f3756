package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// examineBoundary fits the boundary data, and finds its jumps and kinks and
// the points where its kind changes.
func (s *Survey) examineBoundary() {
	s.fits, s.smooth = make([][]*trial.Curve, len(s.Eq.Sides)), make([]bool, len(s.Eq.Sides))
	for _, side := range s.Eq.Domain.Sides() {
		pieces, k := s.Eq.Sides[side], side.Axis()
		s.smooth[side] = len(pieces) == 1 && pieces[0].IsFixed()
		if s.Eq.Dim() == 1 {
			s.fits[side] = []*trial.Curve{trial.ConstantCurve(pieces[0].Span, pieces[0].Value.At(s.Eq.OnSide(side, 0)))}
			continue
		}
		singular := func(t float64, jump, strong bool) {
			x, y := s.Eq.OnSide(side, t)
			s.addSingularity(x, y, jump, strong, [2]float64{s.Eq.Domain[0].Len() / 4, s.Eq.Domain[1].Len() / 4})
			s.smooth[side] = false
		}
		for i, piece := range pieces {
			size := s.Scale
			if !piece.IsFixed() {
				size /= s.Eq.Domain[k].Len()
			}
			data := s.pieceData(piece, size)
			fit := s.scan(data, s.wallEdges(1-k, piece.Span), size, s.marks(1-k, s.Eq.Domain.Wall(side)))
			s.fits[side] = append(s.fits[side], fit)
			s.smooth[side] = s.smooth[side] && fit.Resolved()
			for _, place := range s.abruptPlaces(data, fit, 1-k, s.jumpSize()*size/s.Scale) {
				if place.kind == steep {
					s.noteThin(data, 1-k, place.Interval, piece.Span)
				} else {
					singular(place.at(), place.kind == jump && piece.IsFixed(), place.kind == jump || piece.IsFixed())
				}
			}
			if i > 0 {
				before, _, _ := s.fits[side][i-1].At(piece.Span.Min)
				jump := piece.IsFixed() && pieces[i-1].IsFixed() && math.Abs(before-data(piece.Span.Min)) > s.jumpSize()
				singular(piece.Span.Min, jump, true)
			}
		}
	}
}

// refit returns the fit of a piece's data, from the cells of another.
func (s *Survey) refit(p equation.Piece, other *trial.Curve) *trial.Curve {
	if s.Eq.Dim() == 1 {
		return trial.ConstantCurve(p.Span, p.Value.At(s.Eq.OnSide(p.Side, 0)))
	} else if !s.smooth[p.Side] {
		return other
	}
	return trial.FitCurve(s.pieceData(p, s.Scale), other.Edges, s.Scale)
}

// pieceData returns a piece's value along its side. At the piece's ends it gives
// the limit from inside.
func (s *Survey) pieceData(p equation.Piece, size float64) func(float64) float64 {
	return func(t float64) float64 {
		v := p.Value.At(s.Eq.OnSide(p.Side, t))
		if near := equation.Inside(p.Span, t); near != t {
			if limit := p.Value.At(s.Eq.OnSide(p.Side, near)); !(math.Abs(v-limit) < 0.01*max(size, math.Abs(limit-s.Offset))) {
				return limit
			}
		}
		return v
	}
}
