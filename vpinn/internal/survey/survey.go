// Package survey finds, from an equation's data alone, the size of its solution and
// where that is steep. From this it offers meshes, boundary treatments, the site of
// a trial space, and the weights that turn a residual into an error of u.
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
	Eq      *equation.Equation
	options Options
	// u is expected to stay within a few times Scale of Offset.
	Offset, Scale float64
	Layers        []Layer // those that the data calls for

	flowJumps    bool
	walls        []wall           // by side
	fits         [][]*trial.Curve // the boundary data, by side and piece
	smooth       []bool           // by side: one Dirichlet condition, without jump or kink
	singular     []singularity
	vertices     []mesh.Point  // the corners of the boundary
	wallLayers   []trial.Front // of a shape
	contours     []trial.Front // of a shape, where b, c or f is steep
	cells        []mesh.Cell   // of a shape
	followsJumps bool          // see FollowingJumps
	// phases holds, with time, the equation from the start and from each instant at which its conditions may be switched.
	phases []*equation.Equation

	// likely holds the features that the data calls for, and possible those that
	// it permits, which are taken up only if the residual points at them.
	likely, possible []trial.Features
	data             dataSurvey
	axes             []trial.Features // the likely features, with those of data
	wakes            []trial.Front    // the layers that the flow carries in from the boundary
	kinkWakes        []trial.Front    // and those in the slope of u alone
	// anchors holds, by axis, the break lines beside which reaction holds u nearly as a Dirichlet side would.
	anchors [2][]anchor
	// thin holds, by axis, where a fit of the data on some line was steepest, however low the feature.
	thin [2][]mesh.Interval
	// spikes holds, by axis, features too thin for a cell's probe to find unless they lie on its edge.
	spikes [2][]float64
	// rough holds, by axis, the short intervals that the data needs. Every check looks into them.
	rough [2][]mesh.Interval
}

// New examines an equation on a box. Its error is an *equation.Fault.
func New(eq *equation.Equation, o Options) (s *Survey, err error) {
	s = &Survey{Eq: eq, options: o, vertices: cornersOf(eq.Atlas), likely: make([]trial.Features, eq.Dim()), possible: make([]trial.Features, eq.Dim())}
	s.findWalls()
	s.findTurningLines()
	if s.Offset, s.Scale, err = s.measureScale(s.scaleCells()); err != nil {
		return nil, err
	}
	s.examineFields()
	s.examineBoundary()
	if offset, scale, err := s.measureScale(s.scaleCells()); err != nil {
		return nil, err
	} else if scale > 4*s.Scale { // thin data, found since, drives u
		s.Offset, s.Scale = offset, scale
	}
	s.examineCorners()
	s.sortWalls()
	if s.options.Frozen {
		s.expectFluxLayers()
	}
	if s.data, err = s.resolveData(fineData); err != nil {
		return nil, err
	}
	for k := range s.Eq.Domain {
		features, layers := s.axisFeatures(s.data, k)
		s.axes, s.rough[k] = append(s.axes, features), withStretches(nil, s.data.small.split[k], k)
		for _, layer := range layers {
			s.addDataLayer(layer)
		}
	}
	s.traceWakes(s.data.fronts(true))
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

// LayersOf returns the layers that the sides and the turning lines of an equation can have.
// Unlike New, it takes no time to speak of.
func LayersOf(eq *equation.Equation) []Layer {
	s := &Survey{Eq: eq, likely: make([]trial.Features, eq.Dim()), possible: make([]trial.Features, eq.Dim())}
	s.findWalls()
	for side, w := range s.walls {
		if w.kind != "" {
			s.expectWall(mesh.Side(side))
		}
	}
	s.findTurningLines()
	return s.Layers
}

// fibres returns the coordinates, on the other axis, of a few lines along an axis.
func (s *Survey) fibres(axis int) []float64 {
	if s.Eq.Dim() == 1 {
		return []float64{0}
	}
	var at []float64
	for _, t := range []float64{-0.87, -0.63, -0.33, -0.03, 0.29, 0.59, 0.89} {
		at = append(at, s.Eq.Domain[1-axis].At(t))
	}
	return at
}

// Threads returns the number of threads that the survey's users may take.
func (s *Survey) Threads() int { return s.options.Threads }
