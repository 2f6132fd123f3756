//go:build !amd64 || purego

package kernel

// useAVX2 selects the assembly kernels.
const useAVX2 = false
