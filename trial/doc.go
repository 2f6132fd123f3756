// Package trial provides trial spaces: families of functions u(x; θ) with closed-form derivatives in x and θ.
// A trial space knows nothing of the equation, so each works with every form, τ and optimiser.
//
// # The integrated Cauchy atom
//
// The equation numbers here are those of Guo, Li and Xia, "A Layer-Resolving Rational Trial-Space Method for
// Convection-Dominated Convection–Diffusion Equations". Its activation [ICauchy] is (17)
//
//	Φ(z) = (λ₁/2) log(z² + d²) + (λ₂/d) atan(z/d),   Φ′(z) = (λ₁z + λ₂)/(z² + d²).
//
// Up to a constant, a neuron αΦ(w·x + b) is the atom (22)
//
//	Ψ(x) = A atan t + (B/2) log(1 + t²),   t = (n·x − s)/ρ,
//
// a layer with the normal n = w/|w|, the place s = −b/|w| and the width ρ = d/|w|, where A = αλ₂/d and B = αλ₁.
// (The paper writes τ for t.) Its derivatives are rational, (27) and (29):
//
//	∇Ψ = Q₁(t) n/ρ,   Q₁ = (A + Bt)/(1 + t²),
//	ΔΨ = Q₂(t)/ρ²,    Q₂ = (B(1 − t²) − 2At)/(1 + t²)².
//
// So one atom has the sizes 1, 1/ρ and 1/ρ² of a layer's value, gradient and curvature.
//
// # The spaces
//
//   - [MLP] is a fully connected network. With ICauchy and Depth 1 it is the paper's LRX-PINN.
//   - [Ridge] is a sum of atoms that is trained in A, B, n, s and ρ.
//   - [Product] multiplies polynomials and fixed atoms in x by those in y. It is linear in θ.
//   - [Curved] has atoms along the level lines of a trained polynomial.
//   - [Fourier] and [KAN] are the paper's baselines.
//   - [Elements] has polynomials on each cell of a mesh, and is solved for, not trained.
//   - [Custom] makes a space from formulas of your own.
//
// # From a design to values
//
// Each of those is a [Design]: a kind of space with its sizes. Given a [Site], which is the domain and the places
// where the solution is expected to be steep, it builds a [Space] and a first θ. An [Evaluator] of the space fills
// a [Jet] (u, ∇u and Δu on a batch of points), and differentiates that in θ. [Member] is the short way to evaluate
// one function.
//
// A space should hold functions of size about 1. The solver wraps it in a [Framed], which adds the level and the
// scale of the solution, and any boundary values that are built in.
//
// # A space of your own
//
// Use Custom, or implement Design, Space and Evaluator. [Check] tests the derivatives against differences, and
// [Register] makes the space known to the command and to model files. [Linear] and the other optional interfaces
// let the solver go faster, or refine the space.
//
// To read the code, start at space.go, and then ridge.go, the simplest of the paper's spaces.
package trial
