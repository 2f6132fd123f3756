// Package estimate says how wrong a function is as a solution of an equation. A solution in the local
// polynomial space brings its own estimate (Of). Any other function is measured against such a solution,
// the Reference. For both it finds the extremes and evaluates the a-posteriori bounds.
//
// Start at Reference.Check in reference.go, which makes a Check (check.go). Then:
//
//	rule.go           quadrature rules that carry the equation's data
//	grid.go, plan.go  the rule on which a trained function is sampled, at points that training does not use
//	peaks.go          the search for a maximum between the samples
//	extremes.go       the range of the function
//	indicators.go     where its residual is large, for adaptivity and for pictures
//	bounds.go         the theorems
package estimate
