package elements

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// The reasons to stop.
const (
	StopTolerance = "tolerance"
	StopStalled   = "stalled"
	StopSize      = "size limit"
	StopWork      = "work limit"
	StopRounds    = "iterations"
	StopTime      = "max-time"
	StopCancelled = "interrupted"
)

const (
	// maxBytes is the memory that the elements of both degrees and the sparse factors may hold.
	maxBytes = 1.1 * (1 << 30)
	// maxWork is the floating-point operations of a solve without a number of rounds: about eight seconds of two cores.
	maxWork = 2e11
)

// The limits count work and memory by a model, so that a solve ends at the same point on every machine. What is
// not matrix arithmetic counts as the operations that would take as long. The coefficients are rough.

// elementWork returns the operations that it takes to make an element of so many polynomials.
func elementWork(size int) float64 {
	n := float64(size)
	return 2.5*n*n*n + formWork(size)
}

// formWork returns the part of that which is not the elimination.
func formWork(size int) float64 { return 1e4*float64(size) + 2e5 }

// roundWork returns the same for one solve with an element that is made.
func roundWork(size int) float64 { return 20*float64(size*size) + 1e5 }

// elementBytes returns the memory of an element with a few hanging nodes, with its share
// of the sparse factors and of the rule for the bounds.
func elementBytes(modes [2]int, keepsFactors bool) (bytes float64) {
	const (
		tracesPerMode          = 2.4 // two sides, and a fifth more for hanging nodes
		perMode, perTrace, own = 25, 100, 2000
	)
	n, traces := float64(modes[0]*modes[1]), tracesPerMode*float64(modes[0]+modes[1])
	if modes[1] == 1 {
		traces = 2
	}
	if keepsFactors {
		bytes = 8 * (n*n + traces*traces)
	}
	response, schur := n*(traces+rightSides), 4*traces*traces
	return bytes + 8*(response+schur+perMode*n+perTrace*traces) + own
}

// budget counts what a mesh will need, to the end of its check.
type budget struct {
	keepsFactors      bool
	bytes, work       float64
	maxBytes, maxWork float64
	inTime            float64 // the work that can be done by the deadline
}

// budget returns that of the present mesh, with the work so far.
func (s *Solver) budget() *budget {
	// A mesh file may start beyond the limits. It then gets these multiples of what its own cells need.
	const moreBytes, moreWork = 1.15, 3
	b := &budget{keepsFactors: s.keepsFactors(), inTime: math.Inf(1)}
	for _, c := range s.mesh.cells {
		b.add(c, 1)
	}
	if s.firstBudget == nil {
		s.firstBudget = new(*b)
	}
	b.work += s.work
	b.maxBytes = max(maxBytes, moreBytes*s.firstBudget.bytes)
	b.maxWork = max(s.maxWork, moreWork*s.firstBudget.work)
	if s.options.Rounds > 0 {
		b.maxWork = math.Inf(1)
	}
	if deadline, set := s.ctx.Deadline(); set {
		b.inTime = s.work + s.speed*time.Until(deadline).Seconds()
	}
	return b
}

// add counts a cell in, or with the sign −1 out. It may be nil.
func (b *budget) add(c *cell, sign float64) {
	if c == nil {
		return
	}
	const checkSolves = 8 // with the bounds and the errors
	for _, extra := range []int{0, checkDegrees} {
		modes := c.modes(extra)
		b.bytes += sign * elementBytes(modes, b.keepsFactors)
		b.work += sign * checkSolves * roundWork(modes[0]*modes[1])
		if c.elements[extra] == nil || extra > 0 {
			b.work += sign * elementWork(modes[0]*modes[1])
		}
	}
}

// exceeded returns the limit that is passed, or "".
func (b *budget) exceeded() string {
	switch {
	case b.bytes > b.maxBytes:
		return StopSize
	case b.work > b.maxWork:
		return StopWork
	case b.work > b.inTime:
		return StopTime
	}
	return ""
}

// MaxStartBytes is the memory that the cells or the degree which the user fixes may need.
const MaxStartBytes = 4e9

// Bytes returns the memory that so many cells per axis in each patch need, without
// hanging nodes. Cells or a degree of zero are left to the solver.
func Bytes(atlas *mesh.Atlas, cells, degree int) float64 {
	const conforming = 0.7 // of elementBytes, as measured
	c := &cell{Cell: mesh.Cell{Box: atlas.Bounds}}
	count := float64(len(atlas.Patches)) * num.Power(max(cells, 1), len(atlas.Bounds))
	for k := range c.Box {
		c.degree[k] = hp.DegreesFor(len(c.Box), count, degree, 0).First
	}
	extra := checkDegrees
	if cells > 0 && degree > 0 {
		extra = 0
	}
	return conforming * count * elementBytes(c.modes(extra), false)
}

// stopReason returns the reason to refine no further, or "".
func (s *Solver) stopReason() string {
	switch {
	case s.ctx.Err() != nil:
		return stopOf(s.ctx)
	case s.options.Rounds > 0 && s.rounds >= s.options.Rounds:
		return StopRounds
	}
	return s.limit
}

// stopOf returns the reason to stop for a context that has ended.
func stopOf(ctx context.Context) string {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return StopTime
	}
	return StopCancelled
}
