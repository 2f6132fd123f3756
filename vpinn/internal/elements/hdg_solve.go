package elements

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// solution returns the field for one of the right-hand sides. For the data it is u − offset. All callers share it.
func (sys *system) solution(column int) field {
	sys.solveTogether(column)
	return sys.solutions[column]
}

// solveTogether finds the solutions for some right-hand sides, in one pass over the factors.
func (sys *system) solveTogether(columns ...int) {
	var loads []load
	for _, column := range columns {
		if sys.solutions[column].cells == nil {
			sys.solutions[column] = sys.newField()
			loads = append(loads, load{sys.solutions[column], func(int) (weights [rightSides]float64) {
				weights[column] = 1
				return weights
			}})
		}
	}
	if loads != nil {
		sys.respond(loads...)
	}
}

// load is a residual of the traces, together with the right-hand sides, which have their own weights on each element.
type load struct {
	field
	weights func(i int) [rightSides]float64
}

// response turns a load's field into the one that cancels it, and returns that.
func (sys *system) response(f field, weights func(i int) [rightSides]float64) field {
	sys.respond(load{f, weights})
	return f
}

// respond is response for several loads, in one pass over the factors: it condenses them, solves
// for the traces, and expands those.
func (sys *system) respond(loads ...load) {
	sys.each(func(i int, e *element, _ *scratch) {
		for _, l := range loads {
			_, traces := sys.of(l.field, i)
			for column, weight := range l.weights(i) {
				if weight != 0 {
					kernel.Axpy(traces, weight, e.reduced.Row(column))
				}
			}
		}
	})
	sums := make([][]float64, len(loads))
	for j, l := range loads {
		sums[j] = sys.sumTraces(l.field)
	}
	sys.solver.Solve(sys.threads, sums...)
	for j, l := range loads {
		sys.eachTrace(l.field, sums[j], func(own, shared []float64) { copy(own, shared) })
	}
	sys.each(func(i int, e *element, s *scratch) {
		for _, l := range loads {
			u, traces := sys.of(l.field, i)
			e.expand(u, traces, l.weights(i), s)
		}
	})
}

// solveFor returns the field that cancels a residual, of which a function gives each element's part.
func (sys *system) solveFor(residual func(i int, onCell, onTraces []float64, s *scratch)) field {
	steps := []field{sys.newField()}
	sys.solveForAll(steps, func(i int, s *scratch) {
		onCell, onTraces := sys.of(steps[0], i)
		residual(i, onCell, onTraces, s)
		sys.elements[i].reduce(onCell, onTraces, s)
	})
	return steps[0]
}

// solveForAll is solveFor for several fields, in one pass over the factors. The function reduced must set
// an element's parts of them to its residuals, after element.reduce.
func (sys *system) solveForAll(steps []field, reduced func(i int, s *scratch)) {
	sys.parallel(len(sys.elements), reduced)
	loads := make([]load, len(steps))
	for j, step := range steps {
		loads[j] = load{step, func(int) (none [rightSides]float64) { return none }}
	}
	for _, e := range sys.elements {
		sys.work += float64(len(steps)) * roundWork(e.size())
	}
	sys.respond(loads...)
}
