package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Function is Offset plus a function of the local polynomial space.
type Function struct {
	Space  *trial.Piecewise
	Theta  []float64
	Offset float64
	Domain mesh.Box // that holds it
}

// Framed returns the space with the offset built in.
func (f Function) Framed() *trial.Framed {
	return &trial.Framed{Frame: trial.Frame{Domain: f.Domain, Offset: f.Offset, Scale: 1}, Inner: f.Space}
}

// constantFunction returns a constant on the patches of an equation.
func constantFunction(eq *equation.Equation, u float64) Function {
	space, _ := trial.NewPiecewise(mesh.NewTree(eq.Atlas), slices.Repeat([]int{1}, eq.Dim()*len(eq.Atlas.Patches)))
	return Function{space, make([]float64, space.Params()), u, eq.Domain}
}

// Cause is what an error comes from.
type Cause int

// The causes of error.
const (
	Resolution  Cause = iota // the cells or their degrees
	Data                     // b, c, f or a condition that the cells cannot resolve
	Rounding                 // float64, magnified by the problem
	UnknownGain              // that magnification has no settled value
	Unsolved                 // there is no solution to measure; Why says more
	causes
)

// Solution is a function with its check.
type Solution struct {
	Function
	Equation *equation.Equation // on the function's patches
	Error    float64            // the estimated largest error outside the discs at Singularities, in the units of u
	At       mesh.Point         // where that error or, for Data, its source lies
	Cause    Cause              // of the most of it
	Why      string             // for the cause Unsolved
	// BelowFloats says that the error is that of a cell which float64 cannot halve.
	BelowFloats bool
	// Range is that of u at the samples outside the discs, with the data at the jumps.
	Range         mesh.Interval
	Singularities []Singularity // the singular points, each of which has a disc
	Gain          float64       // the factor by which the problem magnifies a relative error in its terms

	// Missed is the L2 norm of the residual in features of the data that the Gauss points miss.
	Missed         float64
	InterfaceJumps InterfaceJumps
	FlowJumps      bool          // b has a jump
	Breaks         [2][]float64  // by axis, the lines of a box on which the data was found to break
	Guides         []Guide       // that the patches were made to follow
	Indicator      float64       // the worst, over the scale of u
	Stop           string        // one of the reasons to stop
	Checking       time.Duration // spent on all checks so far

	Own    quantity.Field // the function with its fluxes through the boundary, if there is an Options.Report
	Nearby []Function     // the solutions of Options.Nearby

	other       quantity.Field // the solution of the other degree
	accuracy    quantity.Accuracy
	leastScale  float64
	rounding    float64           // the part Rounding of Error
	dataErrors  map[int]dataError // by leaf, where there is one
	growth      float64           // as a window of time, see Evolution.growth
	hidesGrowth bool              // as a window of time, it may have damped a growing mode
}

func (s *Solution) scale() float64 {
	return max(equation.ErrorScale(s.Range.Min, s.Range.Max), s.leastScale)
}

// Relative returns the error over the scale of u.
func (s *Solution) Relative() float64 {
	return num.Relative(s.Error, s.scale())
}

// isBeyondRefinement reports whether no mesh can bring the error within what is allowed.
func (s *Solution) isBeyondRefinement(allowed float64) bool {
	return s.Cause == Rounding && s.rounding > allowed/2 || s.BelowFloats || !num.Finite(s.Error)
}

// CutShort reports whether the user's time or rounds ran out.
func (s *Solution) CutShort() bool {
	return s.Stop == StopRounds || s.Stop == StopTime || s.Stop == StopCancelled
}

// OverSize returns an error over the largest |u|.
func (s *Solution) OverSize(err float64) float64 {
	return num.Relative(err, max(-s.Range.Min, s.Range.Max))
}

// function returns a way to get a state's u as a Function, also after the mesh is refined. Few rounds are asked for theirs.
func (s *Solver) function(st *state) func() Function {
	atlas, cuts := s.mesh.Atlas(), s.mesh.Cuts()
	elements, theta := st.elements, st.u.cells
	return func() Function {
		var degrees []int
		for _, e := range elements {
			for k := range atlas.Bounds {
				degrees = append(degrees, e.bases[k].modes-1)
			}
		}
		tree, err := mesh.Replay(atlas, cuts)
		if err != nil {
			panic(err) // the cuts are those of a tree
		}
		space, err := trial.NewPiecewise(tree, degrees)
		if err != nil {
			panic(err) // the degrees are those of its cells
		}
		return Function{space, theta, s.offset, s.Domain}
	}
}

// singular returns the end of a solve whose system has no unique solution: the latest function, or a constant.
func (s *Solver) singular() *Solution {
	solution := &Solution{Range: mesh.Interval{Min: s.offset, Max: s.offset}}
	if s.latest != nil {
		*solution = *s.latest
	} else {
		solution.Function, solution.Equation = constantFunction(s.Equation, s.offset), s.Equation
		solution.At, _ = solution.Space.Tree().Cell(0).At(mesh.Point{})
	}
	solution.Error, solution.Gain = math.Inf(1), math.Inf(1)
	solution.Cause, solution.Stop = Rounding, StopStalled
	return solution
}
