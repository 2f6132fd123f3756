package spline

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

const (
	// window is the number of nodes in a fourth difference.
	window = 5
	// maxPeaks is the number of tiles of the grid. Each offers one peak at most, so a
	// long ridge cannot crowd out a low spike elsewhere.
	maxPeaks = 4096
	// A peak is prominence times as rough as the median node, which rounded or evenly wavy
	// values never are, and leastRoughness of the largest value, which is about their sixth digit.
	prominence, leastRoughness = 8, 1e-6
)

// Peak is a node at which the values are far from smooth.
type Peak struct {
	At [2]float64
	// Width is the distance to the farther neighbour on each axis, and infinite on an axis with one node.
	Width     [2]float64
	roughness float64
}

// Peaks returns a bounded list of the nodes at which fourth differences of the values
// peak, the roughest first. A derivative has none. The caller must not change the list.
func (s *Spline) Peaks() []Peak { return s.peaks }

// findPeaks returns the roughest node of each tile of the grid, if it stands out.
func findPeaks(nodes [2][]float64, values []float64) []Peak {
	nx, ny := len(nodes[0]), len(nodes[1])
	roughness := make([]float64, len(values))
	raiseRoughness(roughness, values, nodes[0], ny)
	raiseRoughness(roughness, values, nodes[1], 1)
	least := max(prominence*median(roughness), leastRoughness*num.Largest(values))

	side := 1 // of a tile, in nodes
	tilesOn := func(n int) int { return (n + side - 1) / side }
	for tilesOn(nx)*tilesOn(ny) > maxPeaks {
		side++
	}
	peaks := make([]Peak, tilesOn(nx)*tilesOn(ny))
	for at, r := range roughness {
		i, j := at/ny, at%ny
		if best := &peaks[i/side*tilesOn(ny)+j/side]; r > max(least, best.roughness) {
			*best = Peak{[2]float64{nodes[0][i], nodes[1][j]}, [2]float64{widthAt(nodes[0], i), widthAt(nodes[1], j)}, r}
		}
	}
	peaks = slices.DeleteFunc(peaks, func(p Peak) bool { return p.roughness == 0 })
	slices.SortStableFunc(peaks, func(a, b Peak) int { return cmp.Compare(b.roughness, a.roughness) })
	return slices.Clone(peaks)
}

// raiseRoughness raises each node's roughness to its fourth difference along an axis, on which
// neighbours are step apart in values. A window at an end stands for the nodes from its middle
// to that end, and its difference goes to the one that is farthest from the window's mean.
func raiseRoughness(roughness, values, nodes []float64, step int) {
	for i := 0; i+window <= len(nodes); i++ {
		weights := differenceWeights(nodes[i : i+window])
		from, to := window/2, window/2
		if i == 0 {
			from = 0
		}
		if i+window == len(nodes) {
			to = window - 1
		}
		for line := range len(values) / len(nodes) {
			start := line/step*step*len(nodes) + line%step + i*step // of the window, on this grid line
			var difference, mean float64
			for n, w := range weights {
				difference += w * values[start+n*step]
				mean += values[start+n*step] / window
			}
			outlier := start + from*step
			for at := outlier + step; at <= start+to*step; at += step {
				if math.Abs(values[at]-mean) > math.Abs(values[outlier]-mean) {
					outlier = at
				}
			}
			roughness[outlier] = max(roughness[outlier], math.Abs(difference))
		}
	}
}

// differenceWeights returns those of the divided difference, scaled so that their magnitudes sum to 1.
func differenceWeights(nodes []float64) (weights [window]float64) {
	for n := range weights {
		weights[n] = 1
		for m := range weights {
			if m != n {
				weights[n] *= (nodes[window-1] - nodes[0]) / (nodes[n] - nodes[m])
			}
		}
	}
	floats.Scale(1/floats.Norm(weights[:], 1), weights[:])
	return weights
}

// median returns that of some thousands of the values, evenly spread.
func median(values []float64) float64 {
	var some []float64
	for chunk := range slices.Chunk(values, 1+len(values)/maxPeaks) {
		some = append(some, chunk[0])
	}
	slices.Sort(some)
	return some[len(some)/2]
}

// widthAt returns the distance from a node to its farther neighbour.
func widthAt(nodes []float64, i int) float64 {
	if len(nodes) == 1 {
		return math.Inf(1)
	}
	return max(nodes[i]-nodes[max(i-1, 0)], nodes[min(i+1, len(nodes)-1)]-nodes[i])
}
