package main

import "strings"

// ladder holds the values of --tol that are left to try, from the loosest.
type ladder []string

// fullLadder returns all the tolerances that a search tries.
func fullLadder() ladder {
	return strings.Fields("1e-1 3e-2 1e-2 3e-3 1e-3 3e-4 1e-4 3e-5 1e-5 3e-6 1e-6 3e-7 1e-7")
}

// descend drops tolerances until one takes the error to the level, or the solver
// falls short of it. It returns a runner for that one, whose first run is the search's.
func (l *ladder) descend(j job, level float64) (runner, error) {
	for ; ; *l = (*l)[1:] {
		tried := j.with("tol", (*l)[0])
		s, err := tried.run()
		if err != nil {
			return nil, err
		}
		if s.Accuracy <= level || !s.Converged || len(*l) == 1 {
			fresh := true
			return func() (sample, error) {
				if fresh {
					fresh = false
					return s, nil
				}
				return tried.run()
			}, nil
		}
	}
}
