package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// faceWeights holds the weights of a face's integrals at its Gauss points.
type faceWeights struct {
	lengths, conductances []float64    // ds, and n·Kn ds
	normal, tangential    []float64    // of the cell's derivatives across and along the face, in q ds
	masses                [3][]float64 // of inflow, outflow and fluxMass
	given                 []float64    // g·n ds
}

// setFace makes f the face of a cell at a place. Its forms last as long as the scratch.
func (p *problem) setFace(f *face, in *interior, place facePlace, s *scratch) error {
	cell, k := in.cell, place.side.Axis()
	// The flow may jump on the segment, and each cell sees its own.
	g := p.newGrid(place.region(cell, wholeOf(cell).inset(k)), place.bases(), s)
	onSide := g.nodes
	onSide[k] = s.space(1)
	onSide[k][0] = cell.Box.Wall(place.side)
	co, err := p.sample(g, equation.FlowX, in.linearisedAt, onSide, s)
	if err != nil {
		return err
	}
	co.linearise(p.offset, s)
	piece := equation.Piece{Kind: equation.Periodic} // a face between cells has no condition, as on a periodic wall
	if cell.OnBoundary(place.side) {
		piece = p.PieceOn(cell.Patch, place.side, place.span.Mid())
		piece.T = p.T
	}
	*f = face{facePlace: place, hasFlux: co.isConservative()}
	share, cellAt := f.setRestriction(in, s)
	w := p.weighFace(f, in, faceSamples{g, &co, &piece}, share, s)
	f.setForms(&w, cellAt, s)
	if piece.Kind != equation.Periodic {
		f.boundary, err = p.newCondition(in, place, piece, &w, s)
	}
	return err
}

// identities holds the restrictions to a whole side: that of a trace which runs with the cell, and against it.
var identities = func() (both [2]matrix) {
	for reversed := range both {
		both[reversed] = kernel.NewMatrix(len(bases), len(bases))
		for i := range len(bases) {
			both[reversed].Set(i, i, parity(i*reversed))
		}
	}
	return both
}()

// setRestriction expands the cell's polynomials in those of the segment. The matrix is triangular, with the powers
// of the segment's share of the side on its diagonal; those entries are set exactly. It returns that
// share, and the cell's polynomials and their slopes at the Gauss points.
func (f *face) setRestriction(in *interior, s *scratch) (share float64, cellAt [2]matrix) {
	along := 1 - f.side.Axis()
	trace, own := bases[f.modes](), in.bases[along]
	identity := identities[0]
	if f.reversed {
		identity = identities[1]
	}
	m, n, points := trace.modes, own.modes, len(trace.Nodes)
	if len(in.cell.Box) == 1 || f.span == in.cell.Box[along] {
		f.restrict = identity.Slice(0, m, 0, n)
		return 1, [2]matrix{trace.at[0].Slice(0, points, 0, n), trace.at[1].Slice(0, points, 0, n)}
	}
	whole, curvatures := in.cell.Box[along], s.space(n)
	within := mesh.Interval{Min: whole.Ref(f.span.Min), Max: whole.Ref(f.span.Max)}
	share = f.span.Len() / whole.Len()
	cellAt = [2]matrix{s.block(points, n), s.block(points, n)}
	for i, t := range trace.Nodes {
		testfuncs.Legendre.Polynomials(cellAt[0].Row(i), cellAt[1].Row(i), curvatures, within.At(t))
	}
	f.restrict = kernel.NewMatrix(m, n)
	kernel.Mul(f.restrict.Slice(0, n, 0, n), trace.analysis.Slice(0, n, 0, points), cellAt[0])
	power := 1.0
	for i := range n {
		row := f.restrict.Row(i)
		clear(row[:i])
		row[i] = power
		if identity.At(i, i) < 0 {
			kernel.Scale(row, -1)
		}
		power *= share
	}
	return share, cellAt
}

// faceSamples is the data on a face.
type faceSamples struct {
	grid  *grid
	co    *coefficients
	piece *equation.Piece
}

func newFaceWeights(points int, s *scratch) faceWeights {
	return faceWeights{
		lengths: s.space(points), conductances: s.space(points), normal: s.space(points), tangential: s.space(points),
		masses: [3][]float64{s.space(points), s.space(points), s.space(points)}, given: s.space(points),
	}
}

// weighFace returns the weights of a face that has a share of its side, and sets its length, its speeds
// and what it says about jumps.
func (p *problem) weighFace(f *face, in *interior, data faceSamples, share float64, s *scratch) faceWeights {
	// Without any diffusion, a trace along the flow needs this share of the cell's other terms to be defined.
	const leastPenalty = 1e-13
	g, co, k := data.grid, data.co, f.side.Axis()
	w := newFaceWeights(len(g.weights), s)
	penalty := float64(in.bases[k].modes * in.bases[k].modes)
	otherTerms := in.crossingRates[0] + in.crossingRates[1] + in.reaction
	isOpen := data.piece.Kind == equation.Open && p.BaseEps == 0
	diffusionUsesU := p.DiffusionUsesU()
	velocity, flux := co.velocities(s), co.vector(equation.FluxX)
	xx, yy, xy := co.tensors(s)
	f.isImpermeable = true
	for i := range g.weights {
		gx, gy := g.gradients[k][0][i], g.gradients[k][1][i]
		thinness := math.Sqrt(gx*gx + gy*gy) // 2/h
		halfThickness := 1 / thinness
		nx, ny := gx*(f.side.Outward()*halfThickness), gy*(f.side.Outward()*halfThickness)
		ds := g.weights[i] / 2 * share * thinness      // the rule across the face has the weight 2
		cx, cy := xx[i]*nx+xy[i]*ny, xy[i]*nx+yy[i]*ny // the conormal Kn
		kappa := cx*nx + cy*ny
		bn := velocity[0][i]*nx + velocity[1][i]*ny
		an := valueAt(co.fluxVelocity[0], i)*nx + valueAt(co.fluxVelocity[1], i)*ny
		inflow, outflow := 0.0, bn
		if bn < 0 {
			inflow, outflow = -bn, 0
		}

		sigma := penalty * math.Abs(kappa) * thinness
		isInstant := p.Stretch > 0 && nx == 0 // in a plane of x and t, nothing diffuses across such a face
		diffuses := sigma > 0 && !isOpen || diffusionUsesU && !isInstant
		if diffuses {
			f.jumpWeight = 1
		}
		if diffuses || isInstant {
			f.isImpermeable = false
		}
		if least := leastPenalty * otherTerms * halfThickness; sigma < least {
			sigma = least
		}
		if f.jumpWeight < 1 {
			f.jumpWeight = max(f.jumpWeight, min(penalty*(sigma+inflow)*thinness/otherTerms, 1))
		}
		doubled := 0.0
		if inflow > 0 {
			doubled = p.inflowWithoutUpstream(f.side, data, i, mesh.Point{nx, ny}, halfThickness, inflow)
		}

		w.lengths[i], w.conductances[i] = ds, ds*kappa
		w.normal[i] = ds * (cx*gx + cy*gy)
		w.tangential[i] = ds * (cx*g.gradients[1-k][0][i] + cy*g.gradients[1-k][1][i])
		w.masses[0][i], w.masses[1][i], w.masses[2][i] = ds*(sigma+inflow+an+doubled), ds*(sigma+outflow), ds*an
		w.given[i] = ds * (valueAt(flux[0], i)*nx + valueAt(flux[1], i)*ny)
		f.length += ds / p.Volume(g.x[0][i])
		if i == len(g.weights)/2 {
			f.normalSpeed, f.fluxSpeed = bn, an
		}
	}
	f.length /= p.missingWeight()
	return w
}

// inflowWithoutUpstream returns the part of the inflow at point i of a face that no flow brings from the other
// side: all of it under a condition on the slope, and some where b jumps. There û follows the slope of u
// and not a value upstream, and the form counts that part twice. Only with this factor does u on the
// face obey the equation itself; with any other, modes along the face grow from degree 6 or so.
func (p *problem) inflowWithoutUpstream(
	side mesh.Side, data faceSamples, i int, n mesh.Point, halfThickness, inflow float64,
) float64 {
	g, co, k := data.grid, data.co, side.Axis()
	own := -valueAt(co.terms[equation.FlowX], i)*n[0] - valueAt(co.terms[equation.FlowY], i)*n[1]
	switch {
	case data.piece.Kind == equation.Periodic: // there is another side, whose flow is found below
	case data.piece.IsFixed():
		return 0
	case data.piece.Kind == equation.Total:
		return min(max(own, 0), inflow)
	default:
		return inflow
	}
	state := co.state(g, i, p.offset)
	across := 4 * g.inset(k) / g.cell.Box[k].Len() * halfThickness // from the inset on this side to that on the other
	beyond := mesh.Point{state.X + across*n[0], state.Y + across*n[1]}
	if g.cell.OnBoundary(side) {
		wall := equation.WallOf(*data.piece)
		beyond[wall.Axis()] = p.Domain.Wall(wall ^ 1) // the opposite one
	}
	state.X, state.Y = p.inside.Of(beyond[0], beyond[1])
	upstream := -p.Terms[equation.FlowX].At(state)*n[0] - p.Terms[equation.FlowY].At(state)*n[1]
	return min(max(own-upstream, 0), inflow)
}

// setForms integrates the forms, given the cell's polynomials and their slopes at the Gauss points.
func (f *face) setForms(w *faceWeights, cellAt [2]matrix, s *scratch) {
	trace, masses := bases[f.modes]().at[0], w.masses[:2]
	if f.reversed {
		trace = bases[f.modes]().reversed
	}
	if f.hasFlux {
		masses = w.masses[:]
		f.givenFlux = s.space(f.modes)
		kernel.TMulVec(f.givenFlux, trace, w.given)
	}
	n, points := f.restrict.Cols, trace.Rows
	weighted := s.block(points, 2*n+len(masses)*f.modes)
	kernel.ScaleRows(weighted.Slice(0, points, 0, n), w.tangential, cellAt[1])
	kernel.ScaleRows(weighted.Slice(0, points, n, 2*n), w.normal, cellAt[0])
	for i, weights := range masses {
		kernel.ScaleRows(f.mass(weighted, i), weights, trace)
	}
	f.forms = s.block(f.modes, weighted.Cols)
	kernel.TMul(f.forms, trace, weighted)
}
