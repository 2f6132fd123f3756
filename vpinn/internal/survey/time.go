package survey

import (
	"math"
	"slices"
	"sort"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// InTime examines an equation with two axes and time. Its layers and singular points are those of the
// first instant. cells tile the domain. The Offset and the Scale hold for that instant only: see ScaledOn.
func InTime(eq *equation.Equation, cells []mesh.Cell, o Options) (s *Survey, err error) {
	if eq.Atlas.IsBox() {
		s, err = New(eq, o)
	} else {
		s, err = OnCells(eq, cells, nil, o)
	}
	if err != nil {
		return nil, err
	}
	if eq.FlowUsesT() || eq.FlowUsesU() { // it may turn round, and the factor of a layer would then hide an inflow
		for side := range s.sideLayers {
			s.sideLayers[side].likely = false
		}
	}
	return s, s.findPhases()
}

func (s *Survey) findPhases() error {
	s.phases = []*equation.Equation{s.Eq}
	for _, t := range s.Eq.Given.Instants {
		phase, err := s.Eq.At(equation.After(t, s.Eq.Given.Time)).On(s.Eq.Atlas)
		if err != nil {
			return err
		}
		s.phases = append(s.phases, phase)
	}
	return nil
}

// Instant returns a survey of InTime with the equation of another time.
func (s *Survey) Instant(t float64) *Survey {
	out := *s
	out.Eq = s.phases[sort.SearchFloat64s(s.Eq.Given.Instants, t)].At(t)
	return &out
}

// sampleTimes returns some instants in each phase.
func (s *Survey) sampleTimes() (instants []float64) {
	phases := mesh.Edges{s.Eq.Given.Time.Min, s.Eq.Given.Time.Max}.With(s.Eq.Given.Instants...)
	for i := range phases.Cells() {
		for _, at := range equation.UnevenSamples {
			instants = append(instants, phases.Cell(i).At(at))
		}
	}
	return instants
}

// ScaledOn returns a survey of InTime with the Offset and the Scale of the whole time, from the data on the cells of some instants.
func (s *Survey) ScaledOn(cellsAt func(t float64) []mesh.Cell) (*Survey, error) {
	const perAxis = 9 // samples of the initial data in a cell
	initial := noLevels
	for _, cell := range cellsAt(s.Eq.Given.Time.Min) {
		lattice := cell.Lattice([2]int{perAxis, perAxis})
		for i := range lattice.Len() {
			if u := s.Eq.Given.Initial(lattice.XY(i)); num.Finite(u) {
				initial = mesh.Interval{Min: min(initial.Min, u), Max: max(initial.Max, u)}
			}
		}
	}
	all := initial
	for _, t := range s.sampleTimes() {
		offset, scale, err := s.Instant(t).measureData(cellsAt(t), initial)
		if err != nil {
			return nil, err
		}
		all = mesh.Interval{Min: min(all.Min, offset-scale), Max: max(all.Max, offset+scale)}
	}
	scale, err := usableScale(all.Mid(), all.Len()/2)
	out := *s
	out.Scale = scale
	// The level of Dirichlet data stays, so that a lift has the least to carry.
	if !slices.ContainsFunc(slices.Concat(s.Eq.Sides...), equation.Piece.IsFixed) {
		out.Offset = all.Mid()
	}
	return &out, err
}

// changesWithTime reports whether the Dirichlet data on a side of a box is ever seen to differ from that of the start.
// Samples decide, since data that is taken from an exact solution uses t even where it is constant.
func (s *Survey) changesWithTime(side mesh.Side) bool {
	const same = 1e-9 // of the scale of u
	return s.Eq.IsStepped() && slices.ContainsFunc(s.sampleTimes(), func(t float64) bool {
		pieces := s.Instant(t).Eq.Sides[side]
		data := func(x, y float64) float64 {
			state := pieces[0].State(mesh.Point{x, y}[1-side.Axis()], 0)
			state.T = t
			return pieces[0].Terms[equation.Source].At(state)
		}
		return len(pieces) > 1 || !pieces[0].IsFixed() || !s.agreesOn(side, same, data)
	})
}

// helpsInTime reports whether a side that can be built in should be, as far as the time goes. The factor of a layer
// that covers only a part of its side changes so abruptly along it that a network of three inputs trains several
// times as long. Without a layer, a jump between the side's data and the initial data would be one in the network.
func (s *Survey) helpsInTime(side mesh.Side) bool {
	const same = 1e-3 // of the scale of u
	switch layer := s.sideLayers[side]; {
	case !s.Eq.IsStepped():
		return true
	case layer.expected():
		return !layer.twoWay
	}
	return s.agreesOn(side, same, s.Eq.Given.Initial)
}

// agreesOn reports whether a function has the first Dirichlet data of a side, to within a share of the scale of u.
func (s *Survey) agreesOn(side mesh.Side, share float64, f equation.Func) bool {
	piece := s.Eq.Sides[side][0]
	return !slices.ContainsFunc(mesh.Uniform(piece.Span, sideSamples), func(at float64) bool {
		x, y := s.Eq.OnSide(side, at)
		return math.Abs(f.At(x, y)-piece.Value.At(x, y)) > share*s.Scale
	})
}
