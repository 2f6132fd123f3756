package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// corner is where a side across x meets a side across y.
type corner [2]mesh.Side

var corners = []corner{{mesh.Left, mesh.Bottom}, {mesh.Left, mesh.Top}, {mesh.Right, mesh.Bottom}, {mesh.Right, mesh.Top}}

// cornerOf returns that of two sides of different axes.
func cornerOf(a, b mesh.Side) corner { return corner{min(a, b), max(a, b)} }

// cornerData is one side's condition at a corner, with the derivatives of its value along the side.
type cornerData struct {
	equation.Piece
	value, slope, curvature float64
}

func (s *Survey) dataAt(c corner) (data [2]cornerData) {
	for k, side := range c {
		// With time, a later instant may have other pieces than those that were fitted.
		pieces, fits := s.Eq.Sides[side], s.fits[side]
		piece, fit := pieces[0], fits[0]
		if c[1-k].Outward() > 0 {
			piece, fit = pieces[len(pieces)-1], fits[len(fits)-1]
		}
		data[k].Piece = piece
		data[k].value, data[k].slope, data[k].curvature = fit.At(s.Eq.Domain.Wall(c[1-k]))
	}
	return data
}

func (s *Survey) jumpsAt(c corner) bool {
	data := s.dataAt(c)
	return data[0].IsFixed() && data[1].IsFixed() && math.Abs(data[0].value-data[1].value) > s.jumpSize()
}

// examineCorners finds the corners at which the two sides' data and the equation cannot all hold.
func (s *Survey) examineCorners() {
	// Smooth functions take up most of a defect, so one of up to so many tolerances waits for the residual to show it.
	const harmless = 30
	if s.Eq.Dim() == 1 {
		return
	}
	for _, c := range corners {
		x, y := s.Eq.Domain.Wall(c[0]), s.Eq.Domain.Wall(c[1])
		region, jump := s.cornerRegion(c), s.jumpsAt(c)
		if !jump && !(s.cornerDefect(c, region) > harmless*s.options.Tol) {
			for k, span := range s.Eq.Domain {
				addSpot(&s.possible[k], span, trial.Spot{At: s.Eq.Domain.Wall(c[k]), Coarse: region[k], Singular: true})
			}
			continue
		}
		data := s.dataAt(c)
		s.addSingularity(x, y, jump, data[0].IsFixed() != data[1].IsFixed(), region)
		for k, side := range c {
			if s.sideLayers[c[1-k]].kind != outflowLayer { // a layer starts here unless the flow leaves at once
				s.sideLayers[side].likely = true
			}
		}
	}
}

// cornerRegion returns the size, on each axis, of the region that a corner governs.
func (s *Survey) cornerRegion(c corner) (size [2]float64) {
	// It ends within so many widths of the layer across that axis, and of an outflow layer across the other.
	const ownWidths, outflowWidths = 2, 10
	x, y := s.Eq.Domain.Wall(c[0]), s.Eq.Domain.Wall(c[1])
	for k, side := range c {
		size[k] = min(singularExtent(s.Eq.Domain[k]), ownWidths/s.rate(side, x, y))
		if other := c[1-k]; s.sideLayers[other].kind == outflowLayer {
			size[k] = min(size[k], outflowWidths/s.rate(other, x, y))
		}
	}
	return size
}

// cornerDefect returns by how much the first compatibility condition at a corner
// fails, as a relative change in u over the corner's region.
func (s *Survey) cornerDefect(c corner, region [2]float64) float64 {
	const noise = 1e-5 // of the derivatives of a fit at its end
	eq, data := s.Eq, s.dataAt(c)
	var terms []float64  // whose sum vanishes for a smooth u
	var response float64 // of u to a unit of that sum
	switch {
	case !data[0].HasData() || !data[1].HasData() || !data[0].IsFixed() && !data[1].IsFixed():
		return 0
	case data[0].IsFixed() && data[1].IsFixed(): // the data of the two sides must solve the equation
		x, y := eq.Interior(eq.Domain.Wall(c[0]), eq.Domain.Wall(c[1]))
		terms = []float64{eq.C.At(x, y) * data[0].value, -eq.F.At(x, y)}
		stiffness := math.Abs(eq.C.At(x, y))
		for k := range data {
			terms = append(terms, eq.B[k].At(x, y)*data[1-k].slope, -eq.AxisDiffusion(1-k, x, y)*data[k].curvature)
			stiffness += (math.Abs(eq.B[k].At(x, y)) + eq.AxisDiffusion(k, x, y)/region[k]) / region[k]
		}
		response = 1 / stiffness
	default: // the Dirichlet data of one side must meet the flux condition of the other, side k
		k := slices.IndexFunc(data[:], func(d cornerData) bool { return !d.IsFixed() })
		alpha := data[k].Alpha.At(eq.OnSide(c[k], equation.Inside(data[k].Span, eq.Domain.Wall(c[1-k]))))
		terms = []float64{c[k].Outward() * data[1-k].slope, alpha * data[1-k].value, -data[k].value}
		response = region[k]
	}
	sum, size := 0.0, 0.0
	for _, term := range terms {
		sum, size = sum+term, size+math.Abs(term)
	}
	return (math.Abs(sum) - noise*size) * response / s.Scale
}
