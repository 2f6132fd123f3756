package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Weights scales each row to the error of u that it causes, over the scale of u. The
// loss then has no units, and weighs a cell 1e-8 wide like any other.
type Weights struct {
	Scale float64 // of u

	eq            *equation.Equation
	vertices      []mesh.Point
	singular      []singularity
	reactionLines [2][]reactionLine
	followsJumps  bool
}

// Weights returns those of the survey's equation.
func (s *Survey) Weights() *Weights {
	return &Weights{s.Scale, s.Eq, s.vertices, s.singular, s.reactionLines, s.followsJumps}
}

// FollowingJumps returns the survey for a trial space with atoms deep inside each jump,
// whose rows there count for more. Any other space would ring if they did.
func (s *Survey) FollowingJumps() *Survey {
	following := *s
	following.followsJumps = true
	return &following
}

// Importance returns the share of an error at a point that is still felt outside the neighbourhoods of the jumps.
func (s *Survey) Importance(x, y float64) float64 { return s.Weights().importance(x, y) }

// A unit residual on a cell of length h is a source of strength h. Under diffusion alone, between Dirichlet ends that are ℓ
// apart, a source at x raises u there by h·x(ℓ − x)/(εℓ). The mean of that over x is hℓ/(6ε).
const greensMean = 6

// Where something holds u at a distance d from the cell, ℓ is at most a multiple of d. Only the order of these
// multiples matters. On eight problems with layers and corners, 3 or 6 for the first, 1 for the second, and 1 or 30
// for greensMean changed no verdict. Without either limit, a product space for graetz needed 40% more functions.
const (
	// Beside a Dirichlet side u rises by hd/ε, which is ℓ = 6d. Under a reaction with d = √(ε/c) it rises by hd/2ε,
	// which is ℓ = 3d. The limit is looser than both, since it is there only to keep the rows beside
	// such a place from outweighing all others, which kept JᵀJ from preconditioning the solve.
	heldLengths = 30
	// At the distance d from a corner, the only length is d itself.
	cornerLengths = 4
)

// Cell returns the change in u that a unit residual on a cell causes:
//
//	1/(Σₖ (|bₖ| + 6ε/ℓₖ)/hₖ + |c|),
//
// with b and c at their largest on the cell, and k running over its own axes. Each term alone is the response to
// that part of the operator: h/|b| downstream, hℓ/6ε under diffusion, and 1/|c|. ℓ is at most longest.
func (w *Weights) Cell(cell mesh.Cell, coefficients *trial.Jet, longest float64) float64 {
	eq, normals, lengths := w.eq, cell.Normals(), cell.Lengths()
	var speeds [2]float64
	for i := range coefficients.U {
		b := equation.Operator{Weights: coefficients}.Vector(i)
		for k := range cell.Box {
			speeds[k] = max(speeds[k], math.Abs(b.Dot(normals[k])))
		}
	}
	reaction := num.Largest(coefficients.U)
	centre, _ := cell.At(mesh.Point{})
	sum := reaction
	for k := range cell.Box {
		damping := reaction
		if eq.Dim() == 2 { // the flow across this axis carries an error away
			damping += speeds[1-k] / eq.Extent(normals[1-k])
		}
		eps := eq.Diffusion(centre, normals[k])
		damped := max(heldLengths*math.Sqrt(eps/damping), lengths[k])
		length := w.heldLength(cell, k, lengths[k], min(longest, eq.Extent(normals[k]), damped))
		sum += (speeds[k] + greensMean*eps/length) / lengths[k]
	}
	return 1 / sum
}

// heldLength shortens the length ℓ along axis k of a cell, on which that is h long, for the
// Dirichlet sides of its patch and for the reaction lines.
func (w *Weights) heldLength(cell mesh.Cell, k int, h, length float64) float64 {
	iv, along := cell.Box[k], cell.Box[(1-k)%w.eq.Dim()].Mid()
	for _, side := range [...]mesh.Side{mesh.Side(2 * k), mesh.Side(2*k + 1)} {
		held := heldLengths * math.Abs(iv.Mid()-cell.Patch.Box.Wall(side)) * h / iv.Len()
		if held < length && cell.Links[side].Boundary >= 0 && w.eq.PieceOn(cell.Patch, side, along).IsFixed() {
			length = held
		}
	}
	for _, line := range w.reactionLines[k] {
		length = min(length, heldLengths*(math.Abs(iv.Mid()-line.at)+line.width))
	}
	return length
}

// Row is Cell over the scale of u, eased next to corners and singular points,
// where u has no second derivatives and no weight could make it have them.
func (w *Weights) Row(cell mesh.Cell, coefficients *trial.Jet) float64 {
	x, _ := cell.At(mesh.Point{})
	return w.Cell(cell, coefficients, w.cornerLength(x[0], x[1])) * w.importance(x[0], x[1]) / w.Scale
}

// cornerLength returns the longest ℓ that the nearest corner or singular point allows.
func (w *Weights) cornerLength(x, y float64) float64 {
	nearest := math.Inf(1)
	for _, vertex := range w.vertices {
		nearest = min(nearest, vertex.Distance(mesh.Point{x, y}))
	}
	for _, p := range w.singular {
		nearest = min(nearest, p.distance(x, y))
	}
	return cornerLengths * nearest
}

// importance falls to zero toward a jump. An error that is thinner than the jump's wake spreads out to that width.
func (w *Weights) importance(x, y float64) float64 {
	share := 1.0
	for _, p := range w.singular {
		width := p.farWidth
		if w.followsJumps {
			width = p.nearWidth
		}
		if p.jump {
			share = min(share, p.distance(x, y)/width)
		}
	}
	return share
}

// fluxResponse returns the change in u that a unit error in du/dn + αu causes at point i of a condition.
// That is ℓ/(1 + |α|ℓ), if u returns to its value over the length ℓ.
func (w *Weights) fluxResponse(at mesh.Points, op equation.Operator, i int) float64 {
	alpha := math.Abs(op.Weights.U[i])
	if !op.IsFlux(i) { // a total flux without diffusion
		return 1 / alpha
	}
	x, y := at.XY(i)
	normal := op.Vector(i).Times(1 / op.Vector(i).Norm())
	length := min(w.eq.Extent(normal)/2, w.cornerLength(x, y), w.eq.LayerWidth(mesh.Point{x, y}, normal))
	return length / (1 + alpha*length)
}

// Boundary returns the scale of each row of a condition.
func (w *Weights) Boundary(at mesh.Points, op equation.Operator) []float64 {
	weights := make([]float64, at.Len())
	for i := range weights {
		weights[i] = w.importance(at.XY(i)) / w.Scale
		if op.IsFlux(i) || op.Weights.U[i] != 0 {
			weights[i] *= w.fluxResponse(at, op, i)
		}
	}
	return weights
}
