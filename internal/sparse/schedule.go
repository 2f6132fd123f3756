package sparse

import (
	"cmp"
	"slices"
)

const (
	maxTasks    = 128 // enough to balance the threads of a workstation
	minTaskCost = 1e6 // some 20 µs, which repays waking a thread
	// The time to assemble an entry, and to start a front, in flops.
	entryCost = 20
	frontCost = 5000
)

// task is a connected part of the tree that one thread factors.
type task struct {
	root   int32
	cost   float64
	fronts span // of Solver.sequence
}

func (n *node) cost() float64 {
	k, m := float64(n.k), float64(n.m)
	return frontFlops(k, m) + entryCost*(k+m)*(k+m) + frontCost
}

// plan cuts the tree into tasks and gives every matrix its place in the store.
// It knows nothing of the threads: the tasks of a stage may run in any order.
func (s *Solver) plan() {
	isRoot := s.cut()
	s.sequence, s.words, s.stackWords = s.sequence[:0], 0, 0
	var global, local arena
	var released []extent // at the end of the stage
	factors, pivots := 0, 0
	for _, stage := range s.stages {
		slices.SortStableFunc(stage, func(a, b task) int { return cmp.Compare(b.cost, a.cost) })
		for i := range stage {
			t := &stage[i]
			t.fronts.from = int32(len(s.sequence))
			s.appendFronts(t.root, isRoot)
			t.fronts.to = int32(len(s.sequence))
			for _, id := range s.sequence[t.fronts.from:] {
				f := &s.nodes[id]
				f.factors, f.pivots = factors, int32(pivots)
				factors, pivots = factors+f.k*(f.k+2*f.m), pivots+f.k
				if f.isLocal = id != t.root; f.isLocal {
					f.schur = local.take(f.m * f.m)
					s.stackWords = max(s.stackWords, local.top)
				}
				for _, c := range f.children {
					if int(c) < s.elements {
						continue
					}
					if child := &s.nodes[c]; isRoot[c] {
						released = append(released, extent{child.schur, child.m * child.m})
					} else {
						local.release(extent{child.schur, child.m * child.m})
					}
				}
			}
			root := &s.nodes[t.root]
			root.schur = global.take(root.m * root.m)
		}
		// Factors still to come lend their room to the complements.
		s.words = max(s.words, factors+global.top)
		for _, e := range released {
			global.release(e)
		}
		released = released[:0]
	}
	s.covered = pivots == s.unknowns()
}

// cut fills the stages, ending a task as soon as it has its share of the cost.
// It reports for each node whether it is the root of a task.
func (s *Solver) cut() (isRoot []bool) {
	total := 0.0
	for id := s.elements; id < len(s.nodes); id++ {
		total += s.nodes[id].cost()
	}
	share := max(total/maxTasks, minTaskCost)
	isRoot, s.stages = make([]bool, len(s.nodes)), nil
	// What each node passes to its parent: cost not yet in a task, and the earliest stage.
	costs, stages := make([]float64, len(s.nodes)), make([]int32, len(s.nodes))
	for id := s.elements; id < len(s.nodes); id++ {
		f := &s.nodes[id]
		cost, stage := f.cost(), int32(0)
		for _, c := range f.children {
			if c != none {
				cost, stage = cost+costs[c], max(stage, stages[c])
			}
		}
		if cost >= share || f.m == 0 {
			if int(stage) == len(s.stages) {
				s.stages = append(s.stages, nil)
			}
			s.stages[stage] = append(s.stages[stage], task{root: int32(id), cost: cost})
			isRoot[id], cost, stage = true, 0, stage+1
		}
		costs[id], stages[id] = cost, stage
	}
	return isRoot
}

// appendFronts appends to the sequence, depth first, the fronts of a task from id down.
func (s *Solver) appendFronts(id int32, isRoot []bool) {
	for _, c := range s.nodes[id].children {
		if int(c) >= s.elements && !isRoot[c] {
			s.appendFronts(c, isRoot)
		}
	}
	s.sequence = append(s.sequence, id)
}
