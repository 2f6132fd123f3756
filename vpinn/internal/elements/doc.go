// Package elements solves an equation in the local polynomial space, and says how wrong the answer can be.
// The method is a hybridised discontinuous Galerkin (HDG) method with upwinding and hp-refinement: each cell is
// eliminated, and a sparse system in the traces on the segments between cells is left. docs/method.md derives the
// form, and docs/elements.md describes the rest.
//
// Start at Solver.adapt in solver.go, which is the loop of solve, estimate, mark and refine, followed by the check.
// For an unsteady problem, start at March in time_march.go.
//
// # Files
//
//	solver*      the adaptive loop, the state of one round, and the limits on work and memory
//	problem      what all the systems of a solve share
//	mesh_*       the cells with their degrees, the first mesh, and periodic walls
//	hdg_*        solve: the discretisation, from one cell to the sparse system (see below)
//	estimate*    estimate: the indicator of a cell, from its coefficients, its jumps and its data
//	refine*      mark and refine: which cells, and a cut, a strip, a higher degree or halving for each
//	data_*       the search for data that the Gauss points do not resolve, and its effect on u
//	singular_*   the points round which the estimate leaves out a disc
//	align*       new patches along the curves that carry a layer: contours of the data, wakes and fronts
//	check*       the error estimate from a second solve with higher degrees, the jumps' term in the bounds,
//	             and the tests for a function that solves the form but not the problem
//	newton*      nonlinear equations: damping, continuation, and poles and narrow bands in u
//	time_*       unsteady equations: time_planes for one axis, time_stepper* and time_step* for two
//	solution     the result; advice has the messages of a solve that has none
//	quantities   what package quantity needs for fluxes; sensitivity has the derivatives that a fit needs
//
// polynomial, scratch and values hold small helpers. The discretisation reads best in this order:
//
//	hdg_basis, hdg_region, hdg_grid, hdg_coefficients   polynomials, Gauss points, and the linearised terms at those
//	hdg_interior, hdg_supg                              the weak form inside a cell
//	hdg_face, hdg_face_weights, hdg_boundary            the weak form on its faces, and the boundary conditions
//	hdg_element, hdg_assemble, hdg_condense             one cell: its residual, its matrix, and static condensation
//	hdg_bank                                            a field on the two sides of a segment
//	hdg_congruent                                       cells that share one factorisation
//	hdg_system, hdg_field, hdg_solve, hdg_correction    the sparse system, its solves, and iterative refinement
//
// What needs neither a mesh nor an equation is in the packages below this one: hp (the decisions
// of refinement), stepsize (those in time), radau (the tableaus), krylov (the stages' equations),
// scan (jumps, poles and peaks of a function of one variable) and riemann (which jumps of u can stay).
//
// # Terms
//
// A segment is a piece of a line between two cells, a face is a segment as one cell sees it, and the trace û is
// the unknown on it. An element is a cell with its forms, condensed. A field is a vector of all the cells' and traces'
// coefficients. A round is one solve on one mesh, and its state is the system with its solution and its indicators.
//
// An indicator steers the refinement, and only the check gives the estimate that the user sees. The oscillation of a
// function of the data is the part that a cell's Gauss points do not resolve. The gain is the factor by which the
// problem magnifies a relative error in its terms. A band is a narrow range of u in which a term slows u down.
//
// Throughout, the unknown is u − offset, and extra is how far the degrees are raised above those of the mesh.
// A comparison is written as !(a <= b) where a NaN must count as too large.
package elements
