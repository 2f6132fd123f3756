// Package quantity measures fluxes, integrals, probes and cuts of a solution, each with an estimate of its error.
//
// Start at Report.Read in quantity.go, which measures a solution of elements, and at Report.Against, which measures
// any other function. Then:
//
//	field.go       the function that is measured
//	estimates.go   the error and the scale of each kind of quantity
//	integrator.go  integrals over the cells and the boundary, made of those along lines
//	quadrature.go  the adaptive Gauss rule along a line
//	cut.go         u along a line through the domain
//	history.go     the quantities through time
package quantity
