// Package vpinn solves convection-dominated problems
//
//	∂u/∂t − ∇·(K∇u) + b·∇u + ∇·F + cu = f,
//
// steady or not, on an interval or any plane domain, and estimates the error of each answer. It has two engines:
// hp-variational and strong-form physics-informed networks, and adaptive high-order elements as their baseline and referee.
//
// # Stating a problem
//
// A [Problem] holds the domain, the terms and the boundary conditions ([Dirichlet], [Neumann], [Robin], [TotalFlux],
// [Periodic]). Terms that depend on t or u are those of package [github.com/hpvpinn/hpvpinn/vpinn/law].
// Package [github.com/hpvpinn/hpvpinn/vpinn/problemfile] reads a problem from text.
//
// # Solving
//
// [Solve] takes a Problem and [Settings]. Nil Settings solve with elements to [DefaultTol]. To train
// a network, give a space of package [github.com/hpvpinn/hpvpinn/trial]. Settings.Form chooses between [Weak] and [Strong].
//
//	res, err := vpinn.Solve(ctx, problem, &vpinn.Settings{Trial: trial.MLP{Activation: trial.ICauchy}, Tol: 1e-4})
//
// A fault in the problem or the settings is an [*InputError]. An answer that is not accurate is no error.
//
// # Reading the result
//
// Look at the [Assessment] of a [Result] first. Its [Verdict] says whether the estimated error is within the tolerance
// and, if it is [Failed], its Advice says why. The Result's [Model] evaluates u anywhere. [Model.Save] and [LoadModel]
// store it, and Settings.Init goes on from it. To have a number computed to the tolerance too, list it in
// Problem.Report: see [FluxThrough], [Integral], [Probe] and [Cut].
//
// # Checking and fitting
//
// [Assess] gives the same estimate for a function that was made elsewhere. [Fit] finds unknown constants of a problem
// from measured values of u.
package vpinn
