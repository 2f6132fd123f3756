package fronts

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Guide returns smooth curves that stay within a share of the front's width. They run on to the
// boundary where the stations stop short of it.
func (f Field) Guide(front Front) mesh.Guide {
	guide := fit(front.Stations)
	if len(guide) == 0 {
		return guide
	}
	// The inner end of an extended curve stays exactly where its neighbour meets it.
	if first := guide[0]; front.reaches[0] {
		guide[0] = first.Part(f.exit(first, -1), 1)
		guide[0].To = first.To
	}
	if n := len(guide) - 1; front.reaches[1] {
		last := guide[n]
		guide[n] = last.Part(-1, f.exit(last, 1))
		guide[n].From = last.From
	}
	return guide
}

// exit returns a parameter beyond an end of a curve at which that has just left the domain, or the end itself.
func (f Field) exit(c mesh.Curve, end float64) float64 {
	const step, farthest = 1.0 / 256, 1.6 // a polynomial is not to be trusted far beyond its data
	for t := 1 + step; t < farthest; t += step {
		if x, _ := c.At(end * t); !f.Contains(x) {
			return end * t
		}
	}
	return end
}

// fit returns curves of the lowest degree that pass near the stations. It halves a run that turns much, or that none fits.
func fit(stations []Station) mesh.Guide {
	const (
		highest   = 8   // degree
		perDegree = 3   // stations, so that their noise is smoothed and not interpolated
		near      = 0.3 // widths
		mostTurn  = 1   // radians; the stations must stay a graph over their chord
		fewest    = 8   // stations of a run that may be halved
	)
	n := len(stations)
	if n < 2 {
		return nil
	}
	turn := 0.0
	for i := 1; i < n; i++ {
		turn += math.Asin(stations[i-1].Normal.Cross(stations[i].Normal))
	}
	var best mesh.Curve
	for degree := 1; degree <= max(min(highest, n/perDegree), 1); degree++ {
		var miss float64
		best, miss = leastSquares(stations, degree)
		if miss < near && math.Abs(turn) < mostTurn {
			return mesh.Guide{best}
		}
	}
	if n < fewest {
		return mesh.Guide{best}
	}
	first, second := fit(stations[:n/2+1]), fit(stations[n/2:])
	second[0].From = first[len(first)-1].To
	return append(first, second...)
}

// leastSquares fits the stations' distances from their chord, and returns the largest miss in widths.
func leastSquares(stations []Station, degree int) (c mesh.Curve, miss float64) {
	from, to := stations[0].At, stations[len(stations)-1].At
	middle, half := from.Plus(to).Times(0.5), to.Minus(from).Times(0.5)
	normal := mesh.Point{-half[1], half[0]}.Times(1 / half.Norm())
	basis, offsets := mat.NewDense(len(stations), degree+1, nil), mat.NewVecDense(len(stations), nil)
	for i, s := range stations {
		t := s.At.Minus(middle).Dot(half) / half.Dot(half)
		for k := range degree + 1 {
			basis.Set(i, k, math.Pow(t, float64(k))/s.Width)
		}
		offsets.SetVec(i, s.At.Minus(middle).Dot(normal)/s.Width)
	}
	var coefficients, fitted mat.VecDense
	if coefficients.SolveVec(basis, offsets) != nil {
		return mesh.Curve{From: from, To: to}, math.Inf(1)
	}
	fitted.MulVec(basis, &coefficients)
	fitted.SubVec(&fitted, offsets)
	c, _ = mesh.FitCurve(func(t float64) mesh.Point {
		offset := 0.0
		for k := degree; k >= 0; k-- {
			offset = offset*t + coefficients.AtVec(k)
		}
		return middle.Plus(half.Times(t)).Plus(normal.Times(offset))
	}, degree)
	return c, fitted.Norm(math.Inf(1))
}
