// Package kernel holds the vector code: dense linear algebra and pointwise functions in AVX2/FMA assembly, with
// portable Go for other processors and for the purego build tag. It works on views of storage that the caller owns,
// and panics on shapes that do not fit. No result depends on the number of threads.
//
// # Dense linear algebra
//
// Start at matrix.go. vector.go has the products with vectors, and mul.go and gram.go those of matrices. The
// factorisations are in cholesky.go, lu.go and lq.go. They all rest on a few primitives, which are in
// dense_portable.go as Go, and in asm/dense as assembly; dense_amd64.go and dense_other.go choose between the two.
//
// # Pointwise loops
//
// These apply a formula at each point of a batch. A jet is a function's value, gradient and Laplacian, and each of
// those is a channel. A profile is a function of one variable, such as the integrated Cauchy activation.
//
//   - pointwise.go: elementary functions, and products of rows.
//   - pointwise_jets.go: the layout of [Jets], and their products.
//   - pointwise_atoms.go: [Atoms], a sum of profiles of linear functions of x.
//   - pointwise_neurons.go: [Neurons], a profile of each of some jets.
//   - pointwise_chain.go: [Chain], the same for a function whose derivatives the caller gives.
//
// Those files only bind operands to loops. Each loop is one formula in asm/pointwise, from which
// both its assembly and its portable version are generated.
//
// # Generated files
//
// The files named *_gen* and dense_avx2_* are generated. Edit asm, which is a module of its own,
// and run go generate in this folder.
package kernel
