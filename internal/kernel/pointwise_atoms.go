package kernel

// Atom is a profile, with d = 1, of t = Slope·(x − Anchor) + Shift. For ProfileICauchy that is
// Lambda2·atan t + (Lambda1/2)·log(1+t²). A profile without a shape is multiplied by Lambda2.
// In one dimension the second components are zero.
type Atom struct {
	Lambda1, Lambda2, Shift float64
	Slope, Anchor           [2]float64
	// Turn is the derivative of Slope in the atom's angle, and Slide that of Shift in its offset.
	Turn  [2]float64
	Slide float64
}

// AtomRows holds derivatives with a row per atom and a column per point.
type AtomRows struct {
	Lambda1, Lambda2 Matrix // Lambda1 only for profiles with a shape
	// The derivatives in the angle (2D only), in the offset, and in the logarithm
	// of the width. They are skipped if Slide has no rows.
	Turn, Slide, Widen Matrix
}

// AtomGradient holds derivatives in the fields of an Atom.
type AtomGradient struct {
	Lambda1, Lambda2, Shift float64
	Slope                   [2]float64
}

// Channels holds a function's values, x and y derivatives and Laplacian on a
// batch of points, or weights for them. Those not wanted are nil.
type Channels [4][]float64

// Atoms evaluates a sum of atoms. Each pass over the points does one atom from
// start to finish, with nothing but t and two transcendental values kept between passes.
type Atoms struct {
	profile  Profile
	fields   Matrix // a row per field of an Atom, a column per atom
	gradient Matrix // likewise for an AtomGradient

	dim, order      int
	derivativesOnly bool   // the latest Add left out the values
	x               Matrix // x, then y or in one dimension a spare row
	t               Matrix
	kept            [2]Matrix // the profile's transcendental values, by atom and point
}

const atomFields, gradientFields = 11, 5

// NewAtoms returns count atoms, all zero.
func NewAtoms(profile Profile, count int) *Atoms {
	return &Atoms{profile: profile, fields: NewMatrix(atomFields, count), gradient: NewMatrix(gradientFields, count)}
}

// Set sets atom j.
func (s *Atoms) Set(j int, a Atom) {
	steepness := a.Slope[0]*a.Slope[0] + a.Slope[1]*a.Slope[1]
	for k, v := range [atomFields]float64{a.Lambda1, a.Lambda2, a.Shift, a.Slope[0], a.Slope[1],
		a.Anchor[0], a.Anchor[1], a.Turn[0], a.Turn[1], a.Slide, steepness} {
		s.fields.Set(k, j, v)
	}
}

// bind points the operands at the atoms and the latest batch, and some of them at the channels u.
// It returns the arguments of a loop.
func (s *Atoms) bind(o *atomOperands, channels *[4]strip, u *Channels) (profile Profile, order, rows, cols int) {
	for k, field := range [atomFields]*strip{&o.lambda1, &o.lambda2, &o.shift, &o.slope[0], &o.slope[1],
		&o.anchor[0], &o.anchor[1], &o.turn[0], &o.turn[1], &o.slide, &o.steepness} {
		*field = perRow(s.fields.Row(k))
	}
	o.x = [2]strip{shared(s.x.Row(0)), shared(s.x.Row(1))}
	o.t = s.t.rowsFrom(0, 1)
	o.kept = [2]strip{s.kept[0].rowsFrom(0, 1), s.kept[1].rowsFrom(0, 1)}
	for c, channel := range u {
		channels[c] = shared(channel)
	}
	if s.dim == 1 { // the loops are for the plane, so a row of zeros stands for all that concerns y
		clear(s.x.Row(1))
		channels[2], o.dTurn = o.x[1], o.x[1]
	}
	return s.profile, s.order, s.fields.Cols, s.x.Cols
}

// Add adds the sum of the atoms, with derivatives up to the order, to u.
// coord[k][i] is coordinate k of point i.
func (s *Atoms) Add(u Channels, order int, coord [][]float64) { s.add(u, order, coord, false) }

// AddDerivatives is Add, but may leave out the values, whose logarithms and
// arctangents are most of the work. Only Pullback may follow, with zero weights on the values.
func (s *Atoms) AddDerivatives(u Channels, order int, coord [][]float64) {
	s.add(u, order, coord, order > 0 && s.profile != ProfileTanh)
}

func (s *Atoms) add(u Channels, order int, coord [][]float64, derivativesOnly bool) {
	s.dim, s.order, s.derivativesOnly = len(coord), order, derivativesOnly
	s.x.resizePadded(2, len(coord[0]))
	for k, c := range coord {
		copy(s.x.Row(k), c)
	}
	for _, m := range [...]*Matrix{&s.t, &s.kept[0], &s.kept[1]} {
		m.resizePadded(s.fields.Cols, s.x.Cols)
	}
	var o atomOperands
	profile, _, rows, cols := s.bind(&o, &o.u, &u)
	if derivativesOnly {
		o.slopesAlone(profile, order, rows, cols)
		return
	}
	o.values(profile, 0, rows, cols)
	if order > 0 {
		o.slopes(profile, order, rows, cols)
	}
}

// Jacobian stores the derivatives of the weighted channels at each point of the latest Add.
func (s *Atoms) Jacobian(dst *AtomRows, w Channels) {
	o := atomOperands{
		dLambda1: dst.Lambda1.rowsFrom(0, 1), dLambda2: dst.Lambda2.rowsFrom(0, 1),
		dTurn: dst.Turn.rowsFrom(0, 1), dShift: dst.Slide.rowsFrom(0, 1), dWidth: dst.Widen.rowsFrom(0, 1),
	}
	if dst.Slide.Rows == 0 {
		o.linearRows(s.bind(&o, &o.w, &w))
	} else {
		o.allRows(s.bind(&o, &o.w, &w))
	}
}

// Pullback finds the derivatives of the weighted channels, summed over the
// points of the latest Add, for Gradient to return.
func (s *Atoms) Pullback(w Channels) {
	var o atomOperands
	s.gradient.Clear()
	for k, field := range [gradientFields]*strip{&o.dLambda1, &o.dLambda2, &o.dShift, &o.dSlope[0], &o.dSlope[1]} {
		*field = perRow(s.gradient.Row(k))
	}
	if s.derivativesOnly {
		o.pullbackAlone(s.bind(&o, &o.w, &w))
	} else {
		o.pullback(s.bind(&o, &o.w, &w))
	}
}

// Gradient returns the result of the latest Pullback for atom j.
func (s *Atoms) Gradient(j int) AtomGradient {
	g, n := s.gradient.Data[j:], s.gradient.Stride
	return AtomGradient{g[0], g[n], g[2*n], [2]float64{g[3*n], g[4*n]}}
}
