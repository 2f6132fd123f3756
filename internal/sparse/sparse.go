// Package sparse is a multifrontal direct solver for a sum of dense, unsymmetric
// element matrices over blocks of unknowns, where no block is in more than two
// elements. No result depends on the number of threads.
//
// Elements are merged in pairs into ever larger clusters. Each merger is a front
//
//	F11 F12    k unknowns that no other cluster has
//	F21 F22    m unknowns of the boundary
//
// which keeps the LU factors of F11, Z = F11⁻¹F12 and F21, and hands the Schur
// complement F22 − F21·Z to its parent. Pivots are sought within F11 only.
//
// A [Solver] is used in three steps. Analyse chooses the mergers (order.go), and then divides the tree of fronts into
// tasks and gives each matrix its place in memory (schedule.go). Factor is in factor.go, and Solve in solve.go.
package sparse

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// errSingular means that the F11 of some front is singular or not finite, or that
// an unknown is in no element.
var errSingular = errors.New("sparse: singular matrix")

// Element is one term of the matrix.
type Element struct {
	Blocks []int         // the blocks of its rows and columns, in order
	Matrix kernel.Matrix // square; only read
}

// Solver factors a matrix and solves with it. The zero value is ready, and the
// storage is kept from one matrix to the next. It is not safe for concurrent use.
type Solver struct {
	// The tree, from order. Its nodes keep their lists in shared slices, so that it needs few allocations.
	starts   []int   // the first unknown of each block, and then their number
	elements int     // nodes below this index are elements, and the rest fronts
	nodes    []node  // children come before their parents
	blocks   []int32 // the lists of all nodes
	sides    []uint8 // for each entry of those: whether the node holds the first or the second element of the block
	runs     []run   // of all nodes
	flops    float64
	ordering ordering

	// The tasks and their memory, from schedule.
	sequence   []int32  // the fronts, task after task
	stages     [][]task // the tasks of a stage need only those of earlier stages
	words      int      // the length that store must have
	stackWords int      // and each stack
	covered    bool     // every unknown is in an element

	// The numbers, from Factor.
	store    []float64   // factors from the start, Schur complements from the end
	stacks   [][]float64 // by worker, the complements that stay within a task, and so in the cache
	pivots   []int32
	scales   []float64 // of each block's rows
	factored bool

	work []float64 // for Solve: a second vector for each right-hand side
}

// span is the part [from, to) of a list.
type span struct{ from, to int32 }

// node is an element or a front.
type node struct {
	k, m            int      // the unknowns that it eliminates, and those of its boundary; an element has k = 0
	inner, boundary span     // the blocks of the k and of the m unknowns
	runs            span     // where the boundary goes in the parent
	children        [2]int32 // the second may be none
	pivots          int32    // offset in Solver.pivots
	factors         int      // offset of [F11 | F12], then F21, from the start of the store
	schur           int      // offset of the end of F22 from the end of the store or, if isLocal, of a stack
	isLocal         bool     // its parent is in the same task
}

// none stands where the index of a node is missing.
const none = -1

// run says that n unknowns of a child, starting at from, start at to in its
// parent. A run lies wholly within the parent's k or within its m.
type run struct{ from, to, n int32 }

// Analyse orders the elimination and lays out the storage. Block b has the
// unknowns starts[b] to starts[b+1]−1. It does not read the matrices. It panics
// if a block is in three elements, or twice in one.
func (s *Solver) Analyse(starts []int, elements []Element) {
	s.starts = append(s.starts[:0], starts...)
	s.elements = len(elements)
	s.factored = false
	s.order(elements)
	s.schedule()
}

// Bytes returns the memory that Factor will use at its peak on one thread, without the
// elements' own. Storage kept from or for a larger matrix is not counted.
func (s *Solver) Bytes() float64 {
	o := &s.ordering
	return 8*float64(s.words+s.stackWords) + (4+8)*float64(s.unknowns()) + // store, pivots and work
		2*bytesOf(s.starts) + // with scales
		bytesOf(s.nodes) + bytesOf(s.blocks) + bytesOf(s.sides) + bytesOf(s.runs) + bytesOf(s.sequence) +
		bytesOf(o.owners) + bytesOf(o.place) + bytesOf(o.shared) + bytesOf(o.merged)
}

// Flops returns the number of additions and multiplications that Factor will make.
func (s *Solver) Flops() float64 { return s.flops }

func (s *Solver) unknowns() int {
	if len(s.starts) == 0 {
		return 0
	}
	return s.starts[len(s.starts)-1]
}

func (s *Solver) size(block int32) int { return s.starts[block+1] - s.starts[block] }

func (s *Solver) list(p span) []int32 { return s.blocks[p.from:p.to] }

// frontFlops counts the LU, Z and the Schur complement.
func frontFlops(k, m float64) float64 { return 2 * k * (k*k/3 + k*m + m*m) }

func bytesOf[T any](list []T) float64 { return float64(len(list)) * float64(unsafe.Sizeof(list[0])) }

// filled returns n copies of v, reusing list if it is large enough.
func filled[T any](list []T, n int, v T) []T {
	list = slices.Grow(list[:0], n)[:n]
	for i := range list {
		list[i] = v
	}
	return list
}
