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
	masses                [3][]float64 // of inflow, outflow and carry
	given                 []float64
}

// setFace makes f the face of a cell at a place. Its forms last as long as the scratch.
func (p *problem) setFace(f *face, in *interior, place facePlace, s *scratch) error {
	cell, k := in.cell, place.side.Axis()
	// The flow may jump on the segment, and each cell sees its own.
	g := p.newGrid(place.region(cell, wholeOf(cell).inset(k)), place.bases(), s)
	onSide := g.nodes
	onSide[k] = s.space(1)
	onSide[k][0] = cell.Box.Wall(place.side)
	co, err := p.sample(g, equation.FlowX, in.about, onSide, s)
	if err != nil {
		return err
	}
	co.linearise(p.offset, s)
	var piece equation.Piece
	if piece.Kind = equation.Periodic; cell.OnBoundary(place.side) {
		piece = p.PieceOn(cell.Patch, place.side, place.span.Mid())
		piece.T = p.T
	}
	*f = face{facePlace: place, carries: co.isConservative()}
	share, cellAt := f.setRestriction(in, s)
	w := p.weighFace(f, in, &piece, g, &co, share, s)
	f.setForms(&w, cellAt, s)
	if piece.Kind == equation.Total {
		w.conductances = w.lengths
	}
	if piece.Kind != equation.Periodic {
		f.boundary, err = p.newCondition(in, place, piece, w.lengths, w.conductances, s)
	}
	return err
}

// identities holds the restrictions to a whole side: that of a trace which runs with the cell, and against it.
var identities = func() (both [2]matrix) {
	for reversed := range both {
		both[reversed] = kernel.NewMatrix(len(bases), len(bases))
		for i := range len(bases) {
			both[reversed].Set(i, i, float64(1-i%2*2*reversed))
		}
	}
	return both
}()

// setRestriction expands the cell's polynomials in those of the segment. The matrix is triangular, with the powers
// of the segment's share of the side on its diagonal; those entries are set exactly. It returns that
// share, and the cell's polynomials and their slopes at the Gauss points.
func (f *face) setRestriction(in *interior, s *scratch) (share float64, cellAt [2]matrix) {
	along := 1 - f.side.Axis()
	trace, own, identity := bases[f.modes](), in.bases[along], identities[0]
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
	share, cellAt = f.span.Len()/whole.Len(), [2]matrix{s.block(points, n), s.block(points, n)}
	for i, t := range trace.Nodes {
		testfuncs.Legendre.Polynomials(cellAt[0].Row(i), cellAt[1].Row(i), curvatures, within.At(t))
	}
	f.restrict = kernel.NewMatrix(m, n)
	kernel.Mul(f.restrict.Slice(0, n, 0, n), trace.analysis.Slice(0, n, 0, points), cellAt[0])
	for i, power := 0, 1.0; i < n; i, power = i+1, power*share {
		row := f.restrict.Row(i)
		clear(row[:i])
		if row[i] = power; identity.At(i, i) < 0 {
			kernel.Scale(row, -1)
		}
	}
	return share, cellAt
}

// weighFace returns the weights of a face that has a share of its side, and sets what the face says of the flow.
func (p *problem) weighFace(f *face, in *interior, piece *equation.Piece, g *grid, co *coefficients, share float64, s *scratch) (w faceWeights) {
	// Without any diffusion, a trace along the flow needs this share of the cell's other terms to be defined.
	const faint = 1e-13
	k, n := f.side.Axis(), len(g.weights)
	for _, values := range [...]*[]float64{&w.lengths, &w.conductances, &w.normal, &w.tangential, &w.masses[0], &w.masses[1], &w.masses[2], &w.given} {
		*values = s.space(n)
	}
	penalty, others := float64(in.bases[k].modes*in.bases[k].modes), in.crossings[0]+in.crossings[1]+in.reaction
	velocity, flux, isOpen, usesU := co.velocities(s), co.vector(equation.FluxX), piece.Kind == equation.Open && p.BaseEps == 0, p.DiffusionUsesU()
	xx, yy, xy := co.tensors(s)
	for i := range n {
		gx, gy := g.gradients[k][0][i], g.gradients[k][1][i]
		thinness := math.Sqrt(gx*gx + gy*gy) // 2/h
		halfThickness := 1 / thinness
		nx, ny := gx*(f.side.Outward()*halfThickness), gy*(f.side.Outward()*halfThickness)
		ds := g.weights[i] / 2 * share * thinness // the rule across the face has the weight 2
		cx, cy := xx[i]*nx+xy[i]*ny, xy[i]*nx+yy[i]*ny
		bn, an := velocity[0][i]*nx+velocity[1][i]*ny, valueAt(co.carrier[0], i)*nx+valueAt(co.carrier[1], i)*ny
		kappa, inflow, outflow := cx*nx+cy*ny, 0.0, bn
		if bn < 0 {
			inflow, outflow = -bn, 0
		}
		sigma := penalty * math.Abs(kappa) * thinness
		if sigma > 0 && !isOpen || usesU && !(p.Stretch > 0 && nx == 0) {
			f.jumpWeight = 1
		}
		if least := faint * others * halfThickness; sigma < least {
			sigma = least
		}
		if f.jumpWeight < 1 {
			f.jumpWeight = max(f.jumpWeight, min(penalty*(sigma+inflow)*thinness/others, 1))
		}
		unfed := 0.0
		if inflow > 0 {
			unfed = p.unfed(f.side, piece, g, co, i, nx, ny, halfThickness, inflow)
		}
		w.lengths[i], w.conductances[i] = ds, ds*kappa
		w.normal[i], w.tangential[i] = ds*(cx*gx+cy*gy), ds*(cx*g.gradients[1-k][0][i]+cy*g.gradients[1-k][1][i])
		w.masses[0][i], w.masses[1][i], w.masses[2][i] = ds*(sigma+inflow+an+unfed), ds*(sigma+outflow), ds*an
		w.given[i] = ds * (valueAt(flux[0], i)*nx + valueAt(flux[1], i)*ny)
		if f.length += ds / p.Volume(g.x[0][i]); i == n/2 {
			f.crossing, f.carried = bn, an
		}
	}
	f.length /= float64(3 - p.Dim()) // the missing axis has a rule of weight 2
	return w
}

// unfed returns the part of the inflow at point i of a face that no flow brings from the other
// side: all of it under a condition on the slope, and some where b jumps. There û follows the slope of u
// and not a value upstream, and the form counts that part twice. Only with this factor does u on the
// face obey the equation itself; with any other, modes along the face grow from degree 6 or so.
func (p *problem) unfed(side mesh.Side, piece *equation.Piece, g *grid, co *coefficients, i int, nx, ny, halfThickness, inflow float64) float64 {
	k, own := side.Axis(), -valueAt(co.terms[equation.FlowX], i)*nx-valueAt(co.terms[equation.FlowY], i)*ny
	switch {
	case piece.Kind == equation.Periodic:
	case piece.IsFixed():
		return 0
	case piece.Kind == equation.Total:
		return min(max(own, 0), inflow)
	default:
		return inflow
	}
	state := co.state(g, i, p.offset)
	across := 4 * g.inset(k) / g.cell.Box[k].Len() * halfThickness // from the inset on this side to that on the other
	beyond := mesh.Point{state.X + across*nx, state.Y + across*ny}
	if g.cell.OnBoundary(side) {
		wall := equation.WallOf(*piece)
		beyond[wall.Axis()] = p.Domain.Wall(wall ^ 1)
	}
	state.X, state.Y = p.inside.Of(beyond[0], beyond[1])
	fed := -p.Terms[equation.FlowX].At(state)*nx - p.Terms[equation.FlowY].At(state)*ny
	return min(max(own-fed, 0), inflow)
}

// setForms integrates the forms, given the cell's polynomials and their slopes at the Gauss points.
func (f *face) setForms(w *faceWeights, cellAt [2]matrix, s *scratch) {
	trace, masses := bases[f.modes]().at[0], w.masses[:2]
	if f.reversed {
		trace = bases[f.modes]().reversed
	}
	if f.carries {
		masses, f.given = w.masses[:], s.space(f.modes)
		kernel.TMulVec(f.given, trace, w.given)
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
