package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// indicator says how much error a cell causes, in the units of u, and what would remove it.
type indicator struct {
	error    [2]float64 // by the axis along which the cell lacks resolution
	decay    [2]float64 // of the last Legendre coefficients, as hp.Extrapolate gives it
	toward   [2]int     // the end of each axis at which the error lies, as hp.RoughEnd gives it
	steepest int        // the corner at which u is steepest, as mesh.CornerPlaces counts them
	layers   [4]bool    // by side: u misses a layer there

	// stretch, if it has a length, is a short part of the side stretchSide on which u misses what the cells beyond show.
	stretch     mesh.Interval
	stretchSide mesh.Side

	oscillation *oscillation // of the data, that which does the most harm
	dataError   [2]float64   // from all of them, by the axis across which a cut would help

	// For the check:
	tail      float64 // the size of the last coefficients
	jump      float64 // the largest |u − û|, or miss of the Dirichlet data
	spike     float64 // the error at a hidden feature of the data, or where b and c vanish
	missed    float64 // the square of the L2 norm of the residual that the oscillations inside the cell stand for
	unsampled float64 // the mean size of the source that stands for the oscillations inside the cell
}

func (in *indicator) worst() float64 { return max(in.along(0), in.along(1)) }

func (in *indicator) along(axis int) float64 { return max(in.error[axis], in.dataError[axis]) }

// worstOfU and worstOfData are the two parts of worst.
func (in *indicator) worstOfU() float64    { return max(in.error[0], in.error[1]) }
func (in *indicator) worstOfData() float64 { return max(in.dataError[0], in.dataError[1]) }

// hasUnresolvedData reports whether the cell adds to the check's response to such data.
func (in indicator) hasUnresolvedData() bool { return in.oscillation != nil || in.unsampled > 0 }

// raise takes the errors of another field on the same cell, if they are worse. Those of the data stay.
func (in *indicator) raise(other indicator) {
	if other.worst() > in.worst() {
		in.error, in.decay, in.toward, in.layers = other.error, other.decay, other.toward, other.layers
		in.stretch, in.stretchSide, in.steepest = other.stretch, other.stretchSide, other.steepest
	}
}

func (in *indicator) scale(factor float64) {
	kernel.Scale(in.error[:], factor)
	kernel.Scale(in.dataError[:], factor)
}

// indicate returns the part of an indicator that comes from inside the cell: from its coefficients and its data.
func (p *problem) indicate(e *element, u []float64, isSolution bool, s *scratch) (in indicator) {
	coefficients := e.view(u)
	sums := modeSums(coefficients, s)
	for k := range e.cell.Box {
		in.error[k], in.decay[k] = hp.Extrapolate(sums[k])
		in.toward[k] = hp.RoughEnd(coefficients, k)
		in.tail = max(in.tail, sums[k][len(sums[k])-1]+sums[k][len(sums[k])-2])
	}
	in.steepest = e.steepestCorner(u, s)
	if isSolution {
		in.spike = (e.contrast - 1) * in.worstOfU()
		kernel.Scale(in.error[:], e.contrast)
		p.addOscillations(&in, e, u, sums)
	}
	return in
}

// steepestCorner returns the corner of a cell at which u is steepest, as mesh.CornerPlaces counts them.
func (e *element) steepestCorner(u []float64, s *scratch) (at int) {
	line := s.vector(e.bases[0].modes)
	steepest := -1.0
	for i, xi := range mesh.CornerPlaces {
		first, second := e.bases[0].end(int(xi[0]+1)/2), e.bases[1].end(int(xi[1]+1)/2)
		slope := 0.0
		for _, d := range along {
			kernel.MulVec(line, e.view(u), second.Row(d[1]))
			slope += math.Abs(kernel.Dot(line, first.Row(d[0])))
		}
		if slope > steepest {
			steepest, at = slope, i
		}
	}
	return at
}
