// Package survey predicts, from an equation's data alone, how large its solution is and where that is steep.
// Only the trained spaces need this: they cannot find a layer 1e-8 wide by themselves, as elements do by refining.
//
// Start at New in survey.go, which lists the steps on a box. OnCells in shape.go serves any other domain, and InTime
// in time.go adds time. A finished Survey offers four things:
//
//	site.go     where a trial space should put its functions (a trial.Site)
//	frame.go    which boundary values to build into the space, and how (a trial.Frame)
//	meshing.go  the meshes for training and for the check
//	weights.go  the factors that turn a residual into an error of u
//
// The spaces that profit most from a survey are products of functions of x and of y. So most of the package is about
// a box: it works axis by axis, reads Eq.Domain as the domain itself, and takes a side's axis for its normal. Only
// shape.go, scale.go, wakes.go and weights.go also serve other domains. There Eq.Domain is the bounding box, and gives
// lengths.
//
// The thresholds here are rules of thumb, with no derivation unless a comment gives one. Each comment says what its
// threshold separates. A poor value costs training time or accuracy, but package estimate measures the error that is
// left against a solution that uses no survey.
package survey
