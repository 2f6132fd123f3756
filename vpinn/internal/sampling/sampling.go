// Package sampling chooses the times and points at which files and pictures show a result,
// and gives the exact solution there. Packages export, figure and study share it.
package sampling

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Exact returns the problem's exact solution, or nil. With time, t is the last coordinate of its points.
func Exact(p *vpinn.Problem) func(mesh.Points) []float64 {
	if p.Exact == nil && p.ExactTerm.IsZero() {
		return nil
	}
	return func(at mesh.Points) []float64 {
		values := make([]float64, at.Len())
		for i := range values {
			if p.Exact != nil {
				values[i] = p.Exact(at.XY(i))
			} else {
				values[i] = exactInTime(p, at, i)
			}
		}
		return values
	}
}

// exactInTime returns the exact solution of an unsteady problem at point i.
func exactInTime(p *vpinn.Problem, at mesh.Points, i int) float64 {
	s := law.State{X: at.Coord[0][i], T: at.Coord[len(at.Coord)-1][i]}
	if len(at.Coord) == 3 {
		s.Y = at.Coord[1][i]
	}
	u := p.ExactTerm.At(s)
	if math.IsNaN(u) && s.T == p.Time.Min { // it may have only a limit at the start
		s.T += p.Time.Spacing()
		return p.ExactTerm.At(s)
	}
	return u
}

// Times returns steps + 1 evenly spaced times, from the start of an interval to its end.
func Times(time mesh.Interval, steps int) []float64 {
	times := make([]float64, steps+1)
	for i := range times {
		times[i] = time.Min + time.Len()*float64(i)/float64(steps)
	}
	times[steps] = time.Max
	return times
}

// At returns points of space with a time as their last coordinate.
func At(space mesh.Points, t float64) mesh.Points {
	return mesh.Scatter(append(slices.Clip(space.Coord), slices.Repeat([]float64{t}, space.Len()))...)
}
