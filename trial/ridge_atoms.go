package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// atomSum is a constant plus atoms, on the vector kernels. A Ridge and an MLP with one hidden layer are both such
// a sum, and differ only in how θ describes it. In a kernel.Atom, Lambda2 is the paper's A, and Lambda1 its B.
// The formulas are those of iCauchy in internal/kernel/asm/pointwise/profiles.go.
type atomSum struct {
	constant float64
	atoms    []kernel.Atom
	loops    *kernel.Atoms
}

func newAtomSum(activation Activation, count int) atomSum {
	return atomSum{atoms: make([]kernel.Atom, count), loops: kernel.NewAtoms(profiles[activation], count)}
}

func (s *atomSum) set(j int, atom kernel.Atom) {
	s.atoms[j] = atom
	s.loops.Set(j, atom)
}

func (s *atomSum) eval(dst *Jet, at mesh.Points) {
	channels := dst.channels()
	num.Fill(dst.U, s.constant)
	for _, derivative := range channels[1:] {
		clear(derivative)
	}
	s.loops.Add(channels, int(dst.Order()), at.Coord)
}

// evalDerivatives is eval, but leaves dst.U unspecified.
func (s *atomSum) evalDerivatives(dst *Jet, at mesh.Points) {
	channels := dst.channels()
	for _, channel := range channels {
		clear(channel)
	}
	s.loops.AddDerivatives(channels, int(dst.Order()), at.Coord)
}

// pullback differentiates the weighted jet, summed over the points. It returns the derivative
// in the constant, and leaves those in each atom for loops.Gradient.
func (s *atomSum) pullback(w *Jet) (byConstant float64) {
	s.loops.Pullback(w.channels())
	for _, weight := range w.U {
		byConstant += weight
	}
	return byConstant
}

// byLogWidth returns the derivative in log ρ. As t is proportional to 1/ρ, so are an atom's Slope and Shift.
func byLogWidth(atom *kernel.Atom, g *kernel.AtomGradient) float64 {
	return -(atom.Slope[0]*g.Slope[0] + atom.Slope[1]*g.Slope[1] + atom.Shift*g.Shift)
}
