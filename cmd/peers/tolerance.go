package main

import "strings"

// allTolerances holds the values of --tol that a search tries, from the loosest.
var allTolerances = strings.Fields("1e-1 3e-2 1e-2 3e-3 1e-3 3e-4 1e-4 3e-5 1e-5 3e-6 1e-6 3e-7 1e-7")

// loosestTolerance tries tolerances in turn until one takes the error of a job to the level, or the solver
// falls short of it, or none is left. It returns a runner for that one, and the tolerances from that one on.
func loosestTolerance(j job, level float64, tolerances []string) (ours runner, left []string, err error) {
	tried := j.with("tol", tolerances[0])
	s, err := tried.run()
	switch {
	case err != nil:
		return nil, nil, err
	case s.Accuracy <= level || !s.Converged || len(tolerances) == 1:
		return startingWith(s, tried.run), tolerances, nil
	}
	return loosestTolerance(j, level, tolerances[1:])
}

// startingWith returns a runner whose first run has been made already.
func startingWith(first sample, run runner) runner {
	isUsed := false
	return func() (sample, error) {
		if isUsed {
			return run()
		}
		isUsed = true
		return first, nil
	}
}
