package survey

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Options says what a survey is for.
type Options struct {
	Tol     float64 // the relative accuracy wanted
	Threads int
	// Frozen says that the mesh must serve any trial space, and cannot wait for a residual to show what it misses.
	Frozen bool
}

// Survey is what the data alone tells of the solution: its size, and where it is
// steep. It does not change once it is made.
type Survey struct {
	Eq *equation.Equation
	// u is expected to stay within a few times Scale of Offset.
	Offset, Scale float64
	Layers        []Layer // those that the data calls for

	options      Options
	vertices     []mesh.Point // the corners of the boundary
	singular     []singularity
	wakes        []trial.Front // the layers that the flow carries in from the boundary
	followsJumps bool          // see FollowingJumps
	// phases holds, with time, the equation from the start and from each instant at which its conditions may be switched.
	phases []*equation.Equation

	// On a box, by side:
	sideLayers []sideLayer
	fits       [][]*trial.Curve // the boundary data of each piece
	smooth     []bool           // the side has one Dirichlet condition, without jump or kink

	// On a box, by axis:
	likely         [2]trial.Features  // what the terms and the boundary data call for
	possible       [2]trial.Features  // what they permit; Extend takes these up if the residual points at them
	features       [2]trial.Features  // the likely ones, with those that dataMeshes show
	reactionLines  [2][]reactionLine  // see that type
	steepIntervals [2][]mesh.Interval // where a fit of the data on some line was steepest, however low the feature
	spikes         [2][]float64       // features too thin for a cell's probe to find unless they lie on its edge
	shortIntervals [2][]mesh.Interval // the extents of the cells that were halved to resolve the data

	// On a box:
	flowJumps  bool // b or K does
	dataMeshes dataMeshes
	kinkWakes  []trial.Front // the wakes in the slope of u alone

	// On any other domain:
	cells          []mesh.Cell
	boundaryFronts []trial.Front // in the boundary layers
	contourFronts  []trial.Front // where b, c or f is steep
}

// Layer runs across a box at right angles to an axis. Its fields are those of vpinn.Layer.
type Layer struct {
	Kind      string
	Axis      int
	At, Width float64
}

// The kinds of layer.
const (
	outflowLayer        = "outflow"
	characteristicLayer = "characteristic"
	reactionLayer       = "reaction"
	turningLayer        = "turning"
	BreakLayer          = "break"
	DataLayer           = "data"
)

// thickestLayer is the width, relative to the domain, above which a layer is just a smooth function.
const thickestLayer = 1.0 / 8

// New examines an equation on a box. Its error is an *equation.Fault.
func New(eq *equation.Equation, o Options) (*Survey, error) {
	s := &Survey{Eq: eq, options: o, vertices: cornersOf(eq.Atlas)}
	s.findSideLayers()
	s.findTurningLines()
	var err error
	if s.Offset, s.Scale, err = s.measureScale(s.scaleCells()); err != nil {
		return nil, err
	}
	s.examineFields()
	s.examineBoundary()
	if err := s.remeasureScale(); err != nil {
		return nil, err
	}
	s.examineCorners()
	s.sortSideLayers()
	if o.Frozen {
		s.expectFluxLayers()
	}
	if s.dataMeshes, err = s.resolveData(fineData); err != nil {
		return nil, err
	}
	s.findDataLayers()
	s.traceWakes(s.dataMeshes.fronts(inBoundaryData))
	return s, nil
}

// For returns the survey with a nearby equation in the place of its own. Only the boundary data is examined anew,
// so the rows that it weighs change smoothly with the equation.
func (s *Survey) For(nearby *equation.Equation) (_ *Survey, err error) {
	out := *s
	if out.Eq, err = nearby.About(s.Eq.Background).On(s.Eq.Atlas); err != nil {
		return nil, err
	}
	out.fits = slices.Clone(s.fits)
	for side, fits := range s.fits {
		if len(fits) == 1 && len(out.Eq.Sides[side]) == 1 {
			out.fits[side] = []*trial.Curve{out.refit(out.Eq.Sides[side][0], fits[0])}
		}
	}
	if s.phases != nil {
		err = out.findPhases()
	}
	return &out, err
}

// LayersOf returns the layers that the sides and the turning lines of an equation on a box can have.
// It is far quicker than New.
func LayersOf(eq *equation.Equation) []Layer {
	s := &Survey{Eq: eq}
	s.findSideLayers()
	for side, layer := range s.sideLayers {
		if layer.exists() {
			s.expectSideLayer(mesh.Side(side))
		}
	}
	s.findTurningLines()
	return s.Layers
}

// Threads returns the number of threads that the survey's users may take.
func (s *Survey) Threads() int { return s.options.Threads }
