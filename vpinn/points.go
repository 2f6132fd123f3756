package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// subset returns the listed points of a batch.
func subset(at mesh.Points, points []int) (own mesh.Points) {
	for _, coord := range at.Coord {
		chosen := make([]float64, len(points))
		for i, p := range points {
			chosen[i] = coord[p]
		}
		own.Coord = append(own.Coord, chosen)
	}
	return own
}

// withTime returns points of a plane with a time as their third coordinate.
func withTime(at mesh.Points, t float64) mesh.Points {
	at.Coord = [][]float64{at.Coord[0], at.Coord[1], slices.Repeat([]float64{t}, at.Len())}
	at.Grid = nil
	return at
}

// stretched returns points of a plane with their y multiplied by a factor.
func stretched(at mesh.Points, factor float64) mesh.Points {
	y := make([]float64, at.Len())
	kernel.Axpy(y, factor, at.Coord[1])
	return mesh.Scatter(at.Coord[0], y)
}

// leastPlotPoints is the number of points per axis on which a cell of a trained space is plotted.
const leastPlotPoints = 9

// latticesOn returns the points on which to plot a network: a lattice in each cell, with more points in a large one.
func latticesOn(cells []mesh.Cell, domain mesh.Box) (all []mesh.Lattice) {
	const acrossDomain = 160
	for _, cell := range cells {
		var shape [2]int
		for k, length := range cell.Lengths() {
			shape[k] = max(leastPlotPoints, int(math.Ceil(acrossDomain*length/domain.Diameter())))
		}
		all = append(all, cell.Lattice(shape))
	}
	return all
}

// latticesWithTime gives lattices of a plane a time, in place.
func latticesWithTime(lattices []mesh.Lattice, t float64) []mesh.Lattice {
	for i, l := range lattices {
		lattices[i].Points = withTime(l.Points, t)
	}
	return lattices
}

// joined returns the points of all lattices.
func joined(lattices []mesh.Lattice) mesh.Points {
	all := mesh.Points{Coord: make([][]float64, len(lattices[0].Coord)), Tree: lattices[0].Tree}
	for _, l := range lattices {
		for k, coord := range l.Coord {
			all.Coord[k] = append(all.Coord[k], coord...)
		}
		all.Places = append(all.Places, l.Places...)
	}
	return all
}
