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
	Error    float64            // the estimated largest error outside the discs at Jumps, in the units of u
	At       mesh.Point         // where that error or, for Data, its source lies
	Cause    Cause              // of the most of it
	Why      string
	// BelowFloats says that the error is that of a cell which float64 cannot halve.
	BelowFloats bool
	// Range is that of u at the samples outside the discs, with the data at the jumps.
	Range       mesh.Interval
	Jumps       []Jump
	hidesGrowth bool    // in a window of time
	Gain        float64 // the factor by which the problem magnifies a relative error in its terms

	// Missed is the L2 norm of the residual in features of the data that the Gauss points miss.
	Missed    float64
	Seams     Seams
	FlowJumps bool         // b has a jump
	Breaks    [2][]float64 // by axis, the lines of a box on which the data was found to break
	Guides    []Guide      // that the patches were made to follow
	Indicator float64      // the worst, over the scale of u
	Stop      string
	Checking  time.Duration // spent on all checks so far

	// Own is the function with its walls, if there is an Options.Report. Shadows follow Options.Nearby.
	Own     quantity.Field
	Shadows []Function

	other      quantity.Field // the solution of the other degree
	accuracy   quantity.Accuracy
	leastScale float64
	rounding   float64 // the part of Error that is from that
}

func (s *Solution) scale() float64 {
	return max(equation.ErrorScale(s.Range.Min, s.Range.Max), s.leastScale)
}

// Relative returns the error over the scale of u.
func (s *Solution) Relative() float64 {
	return num.Relative(s.Error, s.scale())
}

// CutShort reports whether the user's time or rounds ran out.
func (s *Solution) CutShort() bool {
	return s.Stop == StopRounds || s.Stop == StopTime || s.Stop == StopCancelled
}

// OverSize returns an error over the largest |u|.
func (s *Solution) OverSize(err float64) float64 {
	return num.Relative(err, max(-s.Range.Min, s.Range.Max))
}

// function returns a way to get a field as a Function, also after the mesh is refined.
func (s *Solver) function(y *system, u field) func() Function {
	atlas, cuts := s.mesh.Atlas(), s.mesh.Cuts()
	return func() Function {
		var degrees []int
		for _, e := range y.elements {
			for k := range atlas.Bounds {
				degrees = append(degrees, e.bases[k].modes-1)
			}
		}
		tree, err := mesh.Replay(atlas, cuts)
		if err != nil {
			panic(err)
		}
		space, err := trial.NewPiecewise(tree, degrees)
		if err != nil {
			panic(err)
		}
		return Function{space, u.cells, s.offset, s.Domain}
	}
}

// newSolution gathers the errors of the cells outside the discs.
func (s *Solver) newSolution(y *system, cells []cellError, indicators []indicator, jumps []Jump) *Solution {
	const ownIndicators = 100 // the most of a cell's error that is its own
	solution := &Solution{Equation: s.Equation, Guides: s.guides, Jumps: jumps, Range: rangeOf(nil), FlowJumps: y.flowJumps(), leastScale: s.leastScale}
	solution.Breaks = [2][]float64{slices.Clone(s.mesh.breaks[line{0, 0}]), slices.Clone(s.mesh.breaks[line{0, 1}])}
	include := func(low, high float64) {
		solution.Range = mesh.Interval{Min: min(solution.Range.Min, low), Max: max(solution.Range.Max, high)}
	}
	for _, jump := range jumps {
		include(jump.Values.Min, jump.Values.Max)
	}
	worst, worstOscillation, leaves, stuck := cellError{}, &indicator{}, s.mesh.Leaves(), 0.0
	for i, c := range cells {
		if in := &indicators[i]; num.Largest(in.dataError[:]) > num.Largest(worstOscillation.dataError[:]) {
			worstOscillation = in
		}
		solution.Missed = math.Hypot(solution.Missed, math.Sqrt(indicators[i].missed))
		if s.isExcluded(y.elements[i].cell.Corners(), jumps) {
			continue
		}
		include(s.offset+c.values.Min, s.offset+c.values.Max)
		if s.options.Cells == 0 && s.mesh.cells[leaves[i]].stuck != [2]bool{} {
			stuck = max(stuck, min(c.parts[Resolution], ownIndicators*indicators[i].worst()))
		}
		if !(c.total() <= worst.total()) && !math.IsNaN(worst.total()) {
			worst = c
		}
	}
	solution.Error, solution.At, solution.rounding = worst.total(), worst.at, worst.parts[Rounding]
	solution.BelowFloats = stuck > max(worst.total()/2, s.tol*solution.scale())
	solution.Cause = Cause(slices.Index(worst.parts[:], slices.Max(worst.parts[:])))
	switch {
	case !num.Finite(solution.Error):
		solution.Error, solution.Cause = math.Inf(1), Rounding
	case worst.parts[Rounding] > max(worst.parts[Resolution]/4, hopeless*worst.parts[UnknownGain], worst.parts[Data]):
		solution.Cause = Rounding // which the difference of the two solutions shows too
	case worst.parts[Data] < worst.parts[UnknownGain]:
		solution.Cause = UnknownGain
	case solution.Cause == Data && worstOscillation.oscillation != nil:
		solution.At = worstOscillation.oscillation.place()
	}
	return solution
}

// hopeless is the share of u above which an error of rounding makes it useless to settle the gain.
const hopeless = 0.01

// place returns the point of a hidden feature, or the middle of the oscillation's region.
func (g *oscillation) place() mesh.Point {
	at := g.at
	if g.width == [2]float64{} {
		at = mesh.Point{g.box[0].Mid(), g.box[1].Mid()}
	}
	x, y := g.point(at)
	return mesh.Point{x, y}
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
	solution.Error, solution.Cause, solution.Gain, solution.Stop = math.Inf(1), Rounding, math.Inf(1), StopStalled
	return solution
}
