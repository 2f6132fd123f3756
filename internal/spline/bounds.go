package spline

import "math"

// level holds the least and the greatest coefficient of each block. Each level of the pyramid
// joins 2 × 2 blocks of the one before.
type level struct {
	least, most []float64
	stride      int
}

// maxBlocks bounds the blocks along an axis that one call of Range reads. It is more than order,
// so that a small box reads the coefficients themselves.
const maxBlocks = 8

// Range bounds the spline on a box within the Reach of the grid. B-splines are positive and
// sum to 1, so the bounds are those of the coefficients that act on the box.
func (s *Spline) Range(lo, hi [2]float64) (least, most float64) {
	var first, last [2]int
	for k, a := range s.axes {
		first[k], last[k] = a.find(lo[k]).first, a.find(hi[k]).first+a.degree
	}
	blocks := level{s.coefficients, s.coefficients, s.stride}
	for n := 0; max(last[0]-first[0], last[1]-first[1]) >= maxBlocks; n++ {
		blocks = s.pyramid()[n]
		first, last = [2]int{first[0] / 2, first[1] / 2}, [2]int{last[0] / 2, last[1] / 2}
	}
	return blocks.extremes(first, last)
}

func (l level) extremes(first, last [2]int) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for i := first[0]; i <= last[0]; i++ {
		for at := i*l.stride + first[1]; at <= i*l.stride+last[1]; at++ {
			if l.least[at] < least {
				least = l.least[at]
			}
			if l.most[at] > most {
				most = l.most[at]
			}
		}
	}
	return least, most
}

func (s *Spline) buildPyramid() (levels []level) {
	fine := level{s.coefficients, s.coefficients, s.stride}
	for nx, ny := s.axes[0].size(), s.axes[1].size(); max(nx, ny) > maxBlocks; nx, ny = (nx+1)/2, (ny+1)/2 {
		coarse := level{stride: (ny + 1) / 2}
		for i := 0; i < nx; i += 2 {
			for j := 0; j < ny; j += 2 {
				least, most := fine.extremes([2]int{i, j}, [2]int{min(i+1, nx-1), min(j+1, ny-1)})
				coarse.least, coarse.most = append(coarse.least, least), append(coarse.most, most)
			}
		}
		levels = append(levels, coarse)
		fine = coarse
	}
	return levels
}
