//go:build amd64 && !purego

package kernel

import "golang.org/x/sys/cpu"

// useAVX2 selects the assembly kernels.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA
