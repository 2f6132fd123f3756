package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// corner is where a side across x meets a side across y.
type corner [2]mesh.Side

var corners = []corner{{mesh.Left, mesh.Bottom}, {mesh.Left, mesh.Top}, {mesh.Right, mesh.Bottom}, {mesh.Right, mesh.Top}}

// cornerData is one side's condition at a corner, with the derivatives of its value along the side.
type cornerData struct {
	equation.Piece
	value, slope, curvature float64
}

func (s *Survey) dataAt(c corner) (data [2]cornerData) {
	for k, side := range c {
		i := 0
		if c[1-k].Outward() > 0 {
			i = len(s.Eq.Sides[side]) - 1
		}
		data[k].Piece = s.Eq.Sides[side][i]
		data[k].value, data[k].slope, data[k].curvature = s.fits[side][i].At(s.Eq.Domain.Wall(c[1-k]))
	}
	return data
}

func (s *Survey) jumpsAt(c corner) bool {
	data := s.dataAt(c)
	return data[0].IsFixed() && data[1].IsFixed() && math.Abs(data[0].value-data[1].value) > s.jumpSize()
}

// examineCorners finds the corners at which the two sides' data and the equation cannot all hold.
func (s *Survey) examineCorners() {
	if s.Eq.Dim() == 1 {
		return
	}
	for _, c := range corners {
		x, y := s.Eq.Domain.Wall(c[0]), s.Eq.Domain.Wall(c[1])
		var coarse [2]float64 // the size of the region that the corner governs
		for k, side := range c {
			coarse[k] = min(s.Eq.Domain[k].Len()/4, 2/s.rate(side, x, y))
			if s.walls[c[1-k]].kind == outflowLayer {
				coarse[k] = min(coarse[k], 10/s.rate(c[1-k], x, y))
			}
		}
		jump := s.jumpsAt(c)
		if defect := s.cornerDefect(c, coarse); jump || defect > 30*s.options.Tol {
			data := s.dataAt(c)
			s.addSingularity(x, y, jump, data[0].IsFixed() != data[1].IsFixed(), coarse)
			for k, side := range c { // a layer starts here unless the flow leaves at once
				s.walls[side].likely = s.walls[side].likely || s.walls[c[1-k]].kind != outflowLayer
			}
			continue
		}
		for k, span := range s.Eq.Domain {
			addSpot(&s.possible[k], span, trial.Spot{At: s.Eq.Domain.Wall(c[k]), Coarse: coarse[k], Singular: true})
		}
	}
}

// cornerDefect returns by how much the first condition for smoothness at a corner
// fails, as a relative change in u over the corner's region.
func (s *Survey) cornerDefect(c corner, coarse [2]float64) float64 {
	const noise = 1e-5 // of the derivatives of a fit at its end
	data := s.dataAt(c)
	x, y := s.Eq.Interior(s.Eq.Domain.Wall(c[0]), s.Eq.Domain.Wall(c[1]))
	var terms []float64
	var reach float64
	switch {
	case !data[0].IsFixed() && !data[1].IsFixed() || !data[0].HasData() || !data[1].HasData():
		return 0
	case !data[0].IsFixed() || !data[1].IsFixed():
		k := 0
		if !data[1].IsFixed() {
			k = 1
		}
		alpha := data[k].Alpha.At(s.Eq.OnSide(c[k], equation.Inside(data[k].Span, s.Eq.Domain.Wall(c[1-k]))))
		terms = []float64{c[k].Outward() * data[1-k].slope, alpha * data[1-k].value, -data[k].value}
		reach = coarse[k]
	default:
		terms = []float64{s.Eq.C.At(x, y) * data[0].value, -s.Eq.F.At(x, y)}
		stiffness := math.Abs(s.Eq.C.At(x, y))
		for k := range data {
			terms = append(terms, s.Eq.B[k].At(x, y)*data[1-k].slope, -s.Eq.AxisDiffusion(1-k, x, y)*data[k].curvature)
			stiffness += (math.Abs(s.Eq.B[k].At(x, y)) + s.Eq.AxisDiffusion(k, x, y)/coarse[k]) / coarse[k]
		}
		reach = 1 / stiffness
	}
	sum, size := 0.0, 0.0
	for _, term := range terms {
		sum, size = sum+term, size+math.Abs(term)
	}
	return (math.Abs(sum) - noise*size) * reach / s.Scale
}
