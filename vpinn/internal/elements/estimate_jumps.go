package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// faceJumps is u − û on the faces of a cell.
type faceJumps struct {
	any float64 // the largest size on any face

	// The rest leaves out the jumps that are put down to a neighbour.
	byFace    [][]float64 // Legendre coefficients
	largest   float64
	worstFace int
	moments   [4][]float64 // by side, the means of the jump times each of the cell's polynomials along it
}

// isNeighboursJump reports whether a jump is within a few times the error of the cell across its face. It is
// then left to that cell, or one unresolved cell would have all its neighbours refined.
func isNeighboursJump(size, neighboursError float64) bool {
	const times = 3
	return size < times*neighboursError
}

// measureJumps returns those of a field, given the error of the cell beyond each face.
func (e *element) measureJumps(u, traces []float64, isSolution bool, beyond []float64, s *scratch) faceJumps {
	j := faceJumps{byFace: make([][]float64, 0, len(e.faces))}
	e.eachFace(u, s, func(f *face, edge []float64, from, to int) {
		index, trace := len(j.byFace), part(traces, from, to)
		if !f.isUnknown() && isSolution {
			trace = f.boundary.data
		}
		jump := f.jump(edge, trace, s)
		kernel.Scale(jump, f.jumpWeight)
		size := norm1(jump)
		j.any = max(j.any, size)
		if isNeighboursJump(size, beyond[index]) {
			clear(jump)
		} else if size > j.largest {
			j.largest, j.worstFace = size, index
		}
		j.byFace = append(j.byFace, jump)
		if j.moments[f.side] == nil {
			j.moments[f.side] = s.vector(f.restrict.Cols)
		}
		share := 1.0 // of the side
		if f.restrict.Cols > 1 {
			share = math.Abs(f.restrict.At(1, 1))
		}
		for i, v := range jump[:f.restrict.Cols] {
			kernel.Axpy(j.moments[f.side], share*v/float64(2*i+1), f.restrict.Row(i))
		}
	})
	return j
}

// hiddenLayerAbove is the ratio of a jump to the error that the coefficients show, above which
// the cell has not seen its cause at all.
const hiddenLayerAbove = 100

// addJumps takes u − û into account. A jump is mostly caused by too little resolution along its side, so the
// coefficients pick the axis, and the jump only the size. One far above them has another cause.
func (in *indicator) addJumps(e *element, j faceJumps, s *scratch) {
	const stretchAbove = 10 // the same ratio as hiddenLayerAbove, for a jump on a short stretch of a side
	in.jump = max(in.jump, j.any)
	shown := in.worstOfU()
	if j.largest > stretchAbove*shown {
		in.stretch, in.stretchSide = e.shortStretch(j.worstFace), e.faces[j.worstFace].side
	}
	switch factor := j.largest / shown; {
	case in.stretch.Len() > 0:
		in.error[1-in.stretchSide.Axis()] = j.largest
	case !(j.largest <= hiddenLayerAbove*shown):
		in.addHiddenLayers(e, j, s)
	case factor > 1:
		kernel.Scale(in.error[:], factor)
	}
}

// addHiddenLayers divides the jump on each side in two. The part that the cell's polynomials along the side can hold
// asks for a cut parallel to the side, and the rest for one across it. It uses the moments up.
func (in *indicator) addHiddenLayers(e *element, j faceJumps, s *scratch) {
	smooth := j.moments
	for _, coefficients := range smooth {
		for n := range coefficients {
			coefficients[n] *= float64(2*n + 1)
		}
	}
	for i, jump := range j.byFace {
		f := &e.faces[i]
		k, height := f.side.Axis(), norm1(smooth[f.side])
		in.error[k] = max(in.error[k], height)
		in.layers[f.side] = height > j.largest/hiddenLayerAbove
		if len(e.cell.Box) == 2 {
			in.error[1-k] = max(in.error[1-k], norm1(f.jump(smooth[f.side], jump, s)))
		}
	}
}

// shortStretch returns the span of a very short face, with those beside it that are very short
// too. For any other face it is empty.
func (e *element) shortStretch(face int) (stretch mesh.Interval) {
	const short = 1.0 / 64 // of the side
	if len(e.cell.Box) == 1 {
		return stretch
	}
	side := e.faces[face].side
	longest := short * e.cell.Box[1-side.Axis()].Len()
	isShort := func(i int) bool {
		return 0 <= i && i < len(e.faces) && e.faces[i].side == side && e.faces[i].span.Len() < longest
	}
	if !isShort(face) {
		return stretch
	}
	stretch = e.faces[face].span
	for _, step := range []int{-1, 1} {
		for i := face + step; isShort(i); i += step {
			stretch = union(stretch, e.faces[i].span)
		}
	}
	return stretch
}
