package optim

import (
	"context"
	"sort"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// sumLanes is the number of partial sums of a gradient. Lanes, not threads, fix
// the order of additions.
const sumLanes = 16

// sweeper runs workers over all blocks of a problem.
type sweeper struct {
	ctx     context.Context
	problem Problem
	blocks  []int
	params  int
	threads int
	workers []Worker
	partial Matrix   // the partial sums of a gradient
	chunks  []Matrix // room for a chunk of the Jacobian, for each team of threads
	// kept holds the latest Jacobian of gram, in chunks by their first block, or is nil if that is too large.
	kept []Matrix
}

func newSweeper(ctx context.Context, p Problem, params, threads int) *sweeper {
	s := &sweeper{ctx: ctx, problem: p, blocks: p.Blocks(), params: params}
	s.threads = max(1, min(threads, len(s.blocks)-1))
	for range s.threads {
		s.workers = append(s.workers, p.NewWorker())
	}
	s.chunks = make([]Matrix, s.threads)
	return s
}

func (s *sweeper) rows() int { return s.blocks[len(s.blocks)-1] }

func (s *sweeper) load(x []float64) {
	for _, w := range s.workers {
		w.Load(x)
	}
}

// share returns the blocks of one lane out of several, with about equal rows.
func (s *sweeper) share(lane, lanes int) (first, end int) {
	return sort.SearchInts(s.blocks, s.rows()*lane/lanes), sort.SearchInts(s.blocks, s.rows()*(lane+1)/lanes)
}

// residual sets r = r(x) and returns the loss.
func (s *sweeper) residual(r, x []float64) float64 {
	s.load(x)
	kernel.Parallel(s.threads, len(s.blocks)-1, func(worker, b int) {
		s.workers[worker].Residual(r[s.blocks[b]:s.blocks[b+1]], b)
	})
	return kernel.Dot(r, r)
}

// pullback sets r = r(x) and grad = Jᵀv, and returns the loss. v may be r.
func (s *sweeper) pullback(grad, r, x, v []float64) float64 {
	s.load(x)
	s.partial.Resize(sumLanes, s.params)
	kernel.Parallel(s.threads, sumLanes, func(worker, lane int) {
		sum, w := s.partial.Row(lane), s.workers[worker]
		clear(sum)
		for b, end := s.share(lane, sumLanes); b < end; b++ {
			w.Residual(r[s.blocks[b]:s.blocks[b+1]], b)
			w.Pullback(sum, v[s.blocks[b]:s.blocks[b+1]])
		}
	})
	clear(grad)
	for lane := range sumLanes {
		kernel.Axpy(grad, 1, s.partial.Row(lane))
	}
	return kernel.Dot(r, r)
}

// lanesFor returns the number of independent accumulators for a matrix of order n: as many as memory
// allows, while each gets more rows than the mergeRows that cost as much as merging it with another.
func (s *sweeper) lanesFor(n, mergeRows int) int {
	const (
		memory    = 4 << 20 // values, over all lanes
		mostLanes = 8
		leastRows = 128 // of a lane
	)
	lanes := 1
	for lanes < mostLanes && 2*lanes*n*n <= memory && 2*lanes*max(mergeRows, leastRows) <= s.rows() {
		lanes *= 2
	}
	return lanes
}

// stream passes the Jacobian at x to consume in chunks of columns. A chunk has a
// row for each of the first n parameters, then one of residuals. Each lane gets
// its chunks in order. Unless kept is nil, each chunk stays in it, at the index of its first block.
// stream reports false if the context ended it early.
func (s *sweeper) stream(x []float64, n, lanes int, kept []Matrix, consume func(lane, threads int, chunk Matrix)) bool {
	// The residuals in a chunk. A single lane divides each chunk among all threads, so it takes wider ones.
	const usualWidth, singleLaneWidth = 256, 768
	s.load(x)
	width := usualWidth
	if lanes == 1 {
		width = singleLaneWidth
	}
	outer := min(s.threads, lanes) // teams of threads, each of which takes one lane at a time
	inner := s.threads / outer     // threads in a team
	kernel.Parallel(outer, lanes, func(team, lane int) {
		var chunk Matrix
		first, end := s.share(lane, lanes)
		fill := func(member, task int) {
			b, w := first+task, s.workers[team*inner+member]
			from, to := s.blocks[b]-s.blocks[first], s.blocks[b+1]-s.blocks[first]
			w.Residual(chunk.Row(n)[from:to], b)
			w.Jacobian(chunk.Slice(0, n, from, to))
		}
		for first < end && s.ctx.Err() == nil {
			last := first + 1
			for last < end && s.blocks[last+1]-s.blocks[first] <= width {
				last++
			}
			cols := s.blocks[last] - s.blocks[first]
			room := &s.chunks[team]
			if kept != nil {
				room = &kept[first]
			}
			room.Resize(n+1, (cols+15)/16*16+8) // a stride that spreads rows over the cache
			room.Cols = cols
			chunk = *room
			kernel.Parallel(inner, last-first, fill)
			consume(lane, inner, chunk)
			first = last
		}
	})
	return s.ctx.Err() == nil
}

// accumulators holds one matrix per lane.
type accumulators []Matrix

func (a *accumulators) reset(lanes, rows, cols int) {
	for len(*a) < lanes {
		*a = append(*a, Matrix{})
	}
	for lane := range lanes {
		(*a)[lane].Resize(rows, cols)
		(*a)[lane].Clear()
	}
}

// sum adds the lower triangles of the lanes into the first, and returns that.
func (a accumulators) sum(lanes int) Matrix {
	for _, part := range a[1:lanes] {
		for i := range part.Rows {
			kernel.Axpy(a[0].Row(i)[:i+1], 1, part.Row(i)[:i+1])
		}
	}
	return a[0]
}

// gram returns the lower triangle of [J r]ᵀ[J r] at x, held in grams.
func (s *sweeper) gram(grams *accumulators, x []float64) (Matrix, bool) {
	n := s.params
	const mostKept = 6 << 20 // values
	if s.kept == nil && n*s.rows() <= mostKept {
		s.kept = make([]Matrix, len(s.blocks)-1)
	}
	lanes := s.lanesFor(n, 2*n)
	grams.reset(lanes, n+1, n+1)
	ok := s.stream(x, n, lanes, s.kept, func(lane, threads int, chunk Matrix) {
		kernel.AddGram(threads, (*grams)[lane], chunk)
	})
	return grams.sum(lanes), ok
}

// timesTranspose sets grad = Jᵀv, where x is that of the latest gram. r is room for the residuals.
func (s *sweeper) timesTranspose(grad, r, x, v []float64) {
	if s.kept == nil {
		s.pullback(grad, r, x, v)
		return
	}
	s.partial.Resize(len(s.kept), s.params)
	kernel.Parallel(s.threads, len(s.kept), func(_, b int) {
		if chunk := s.kept[b]; chunk.Rows > 0 {
			kernel.MulVec(s.partial.Row(b), chunk.Slice(0, s.params, 0, chunk.Cols), v[s.blocks[b]:][:chunk.Cols])
		}
	})
	clear(grad)
	for b, chunk := range s.kept {
		if chunk.Rows > 0 {
			kernel.Axpy(grad, 1, s.partial.Row(b))
		}
	}
}
