// Package formula reads formulas in x and y, differentiates them, compiles them to functions, and
// finds the places at which they change too quickly for samples to show. A formula may also use the time,
// a normal, a region or the variable of a curve (inputs.go), the solution (solution.go) or a table (table.go).
//
// Start at Scope.Parse in parser.go. It makes a graph in which equal subexpressions are one node
// (graph.go), and all else works on that graph:
//
//   - diff.go differentiates.
//   - compile.go evaluates at one point, and vector_*.go at many. A formula is evaluated in the order
//     in which it was written, since rearranging it could overflow or cancel.
//   - interval.go bounds the values on a box.
//   - sharp_*.go find thin features in space, time_*.go those in time, and poles.go the poles in u.
//   - activation.go compiles a network's activation function with its derivatives.
package formula
