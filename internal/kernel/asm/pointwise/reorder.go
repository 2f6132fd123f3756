package main

import "slices"

// A rough model of a processor. The real one reorders too, but sees too few
// instructions ahead to overlap, say, a logarithm with an arc tangent.
const (
	issueWidth     = 3
	multipliers    = 2
	liveValues     = 14 // the other registers are left for constants
	mostIdleCycles = 2  // idle cycles that are better than a spill
)

func (in instruction) latency() int {
	switch in.result.op {
	case opDiv, opSqrt:
		return 13
	case opFMA, opFNMA:
		return 4
	case opAdd, opSub, opMul:
		return 3
	}
	return 1
}

func (in instruction) needsMultiplier() bool {
	return slices.Contains([]opcode{opMul, opDiv, opFMA, opFNMA}, in.result.op)
}

// A task is an instruction that waits for its turn.
type task struct {
	instruction
	after   []*task // must finish first
	readers int     // tasks yet to be issued that wait for this one
	height  int     // cycles from its start to the end of the step, at the least
	finish  int
}

// tasksOf links each instruction to those that compute its arguments, and each
// store to the load of what it overwrites.
func tasksOf(code []instruction) (tasks []*task) {
	source := map[instance]*task{}
	for _, in := range code {
		t := &task{instruction: in, finish: never}
		for _, v := range append(slices.Clone(in.args), in.result) {
			if s := source[v]; s != nil && !slices.Contains(t.after, s) {
				t.after = append(t.after, s)
				s.readers++
			}
		}
		source[in.result] = t
		tasks = append(tasks, t)
	}
	for _, t := range slices.Backward(tasks) {
		t.height += t.latency()
		for _, s := range t.after {
			s.height = max(s.height, t.height)
		}
	}
	return tasks
}

// growth returns the change in the number of live values if t is issued.
func (t *task) growth() (growth int) {
	if !t.isStore {
		growth++
	}
	for _, s := range t.after {
		if s.readers == 1 {
			growth--
		}
	}
	return growth
}

// reorder schedules the code cycle by cycle on the model, longest chain first.
func reorder(code []instruction) (ordered []instruction) {
	waiting := tasksOf(code)
	slices.SortStableFunc(waiting, func(a, b *task) int { return b.height - a.height })
	live, lastIssue := 0, 0
	for cycle := 0; len(waiting) > 0; cycle++ {
		slots, freeMultipliers := issueWidth, multipliers
		waiting = slices.DeleteFunc(waiting, func(t *task) bool {
			early := slices.ContainsFunc(t.after, func(s *task) bool { return s.finish > cycle })
			crowded := t.growth() > 0 && live >= liveValues && cycle < lastIssue+mostIdleCycles
			if early || crowded || slots == 0 || t.needsMultiplier() && freeMultipliers == 0 {
				return false
			}
			slots--
			if t.needsMultiplier() {
				freeMultipliers--
			}
			live += t.growth()
			for _, s := range t.after {
				s.readers--
			}
			t.finish, lastIssue = cycle+t.latency(), cycle
			ordered = append(ordered, t.instruction)
			return true
		})
	}
	return ordered
}
