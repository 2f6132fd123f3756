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

// cost estimates the time to factor a front, in flops.
func (n *node) cost() float64 {
	k, m := float64(n.k), float64(n.m)
	return frontFlops(k, m) + entryCost*(k+m)*(k+m) + frontCost
}

// schedule cuts the tree into tasks and gives every matrix its place in the store.
// It knows nothing of the threads: the tasks of a stage may run in any order.
func (s *Solver) schedule() {
	isRoot := s.cutIntoTasks()
	s.sequence = s.sequence[:0]
	s.words, s.stackWords = 0, 0
	var memory placement
	for _, stage := range s.stages {
		slices.SortStableFunc(stage, func(a, b task) int { return cmp.Compare(b.cost, a.cost) }) // the longest starts first
		for i := range stage {
			t := &stage[i]
			t.fronts.from = int32(len(s.sequence))
			s.appendFronts(t.root, isRoot)
			t.fronts.to = int32(len(s.sequence))
			for _, id := range s.frontsOf(*t) {
				s.place(&memory, id, isRoot)
			}
		}
		// The factors fill the store from its start, and the complements from its end. Each stage needs
		// room only for the factors so far, so the early complements lie where later factors will.
		s.words = max(s.words, memory.factors+memory.shared.top)
		memory.endStage()
	}
	s.covered = memory.pivots == s.unknowns()
}

// frontsOf returns those of a task, children first.
func (s *Solver) frontsOf(t task) []int32 { return s.sequence[t.fronts.from:t.fronts.to] }

// placement is the memory in use at some point of a factorisation.
type placement struct {
	factors, pivots int
	shared          arena    // for the complements that pass from one task to another
	stack           arena    // for those within a task
	consumed        []extent // of shared, by the current stage; its tasks run in any order, so none may reuse them
}

// place gives a front its memory, and frees that of its children's complements.
func (s *Solver) place(memory *placement, id int32, isRoot []bool) {
	f := &s.nodes[id]
	f.factors = memory.factors
	f.pivots = int32(memory.pivots)
	memory.factors += f.k * (f.k + 2*f.m)
	memory.pivots += f.k
	f.isLocal = !isRoot[id]
	if f.isLocal {
		f.schur = memory.stack.take(f.m * f.m)
		s.stackWords = max(s.stackWords, memory.stack.top)
	} else {
		f.schur = memory.shared.take(f.m * f.m)
	}
	for _, c := range f.children {
		if int(c) < s.elements { // or none
			continue
		}
		child := &s.nodes[c]
		complement := extent{child.schur, child.m * child.m}
		if child.isLocal {
			memory.stack.release(complement)
		} else {
			memory.consumed = append(memory.consumed, complement)
		}
	}
}

func (p *placement) endStage() {
	for _, e := range p.consumed {
		p.shared.release(e)
	}
	p.consumed = p.consumed[:0]
}

// cutIntoTasks fills the stages, ending a task as soon as it has its share of the cost.
// It reports for each node whether it is the root of a task.
func (s *Solver) cutIntoTasks() (isRoot []bool) {
	total := 0.0
	for id := s.elements; id < len(s.nodes); id++ {
		total += s.nodes[id].cost()
	}
	share := max(total/maxTasks, minTaskCost)
	isRoot = make([]bool, len(s.nodes))
	s.stages = nil
	// What each node passes to its parent: the cost that is not yet in a task, and the earliest stage.
	costs, stages := make([]float64, len(s.nodes)), make([]int32, len(s.nodes))
	for id := s.elements; id < len(s.nodes); id++ {
		f := &s.nodes[id]
		cost := f.cost()
		var stage int32
		for _, c := range f.children {
			if c != none {
				cost += costs[c]
				stage = max(stage, stages[c])
			}
		}
		isRoot[id] = cost >= share || f.m == 0
		if !isRoot[id] {
			costs[id], stages[id] = cost, stage
			continue
		}
		if int(stage) == len(s.stages) {
			s.stages = append(s.stages, nil)
		}
		s.stages[stage] = append(s.stages[stage], task{root: int32(id), cost: cost})
		stages[id] = stage + 1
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
