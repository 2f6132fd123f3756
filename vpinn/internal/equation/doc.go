// Package equation holds all that the solver may see of a problem: its domain, its terms and its
// boundary conditions, and neither its name nor its exact solution.
//
// Start at equation.go: New turns a Statement into an Equation on some patches. Then:
//
//	law.go, derivative.go         the terms, and their derivatives where none are given
//	condition.go                  the kinds of boundary condition; a new kind is added there
//	boundary.go, periodic.go      which condition holds where
//	strong.go, operator.go        Lu − f and the conditions at a batch of points, linearised
//	stencil.go, stack.go          the mixed derivatives that a tensor K needs; operators end to end
//	background.go, streamline.go  the local velocity, diffusion and layer widths; the curves that carry layers
//	start.go, continuation.go     the start of a nonlinear solve, and the way there from a larger diffusion
//	time.go, spacetime.go         an instant of an unsteady equation; one axis and time as a steady plane
//	fingerprint.go                whether two unsteady equations have the same data so far
//	probes.go, fault.go           the search for thin data; the errors that bad data gives
package equation
