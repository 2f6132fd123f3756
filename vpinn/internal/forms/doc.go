// Package forms assembles the strong and the weak form of an equation as a least-squares problem, an Objective.
// It knows nothing of which trial space it tests.
//
// A row is one residual, and a block is the rows that share a batch of points. Start at assembler.blocks in
// assemble.go, which makes the blocks of a steady problem, and then read the three kinds of block:
//
//	pointwise.go          a row for each point: the strong form, boundary conditions and data
//	weak.go, weakblock.go a row for each test function of a cell, with the SUPG term
//	periodic.go           a row for each pair of points that periodic sides join
//
// unsteady.go assembles the same blocks on cells of space and time, and roughness.go refines those.
// strips.go is a shortcut to JᵀJ for product spaces.
package forms
