package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 4
	vectorBytes = 8 * lanes
	// The layout of kernel.strip.
	stripBytes, stripStep = 32, 24
)

// The general registers. R15 is left out, as dynamic linking clobbers it.
var (
	column    = reg.RAX // byte offset in the row
	remaining = reg.RCX // points left in the row
	scratch   = reg.RDX
	frameBase = reg.RBX // the locals, aligned for vectors
	pinnable  = []reg.Register{reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14}
)

// constantPool holds every constant, repeated to fill a vector. It starts with
// all ones and then zero, so that a window on the two is the mask of a partial vector.
type constantPool struct{ values []uint64 }

func newConstantPool() *constantPool { return &constantPool{[]uint64{1<<64 - 1, 0}} }

const poolName = "pointwiseConstants"

func (p *constantPool) address(b uint64) operand.Mem {
	if !slices.Contains(p.values, b) {
		p.values = append(p.values, b)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(poolName), vectorBytes*slices.Index(p.values, b))
}

func (p *constantPool) write() {
	build.GLOBL(poolName, attr.RODATA|attr.NOPTR)
	for i := range lanes * len(p.values) {
		build.DATA(8*i, operand.U64(p.values[i/lanes]))
	}
}

// frame says where a function keeps its operands and locals.
type frame struct {
	constants *constantPool
	pointers  map[string]operand.Op // to each operand's current row
	slots     map[instance]operand.Mem
	size      int
}

func (f *frame) reserve() operand.Mem {
	build.AllocLocal(vectorBytes)
	f.size += vectorBytes
	return operand.Mem{Base: frameBase, Disp: f.size - vectorBytes}
}

// slot returns the local that holds a scalar, a total or the mask.
func (f *frame) slot(v instance) operand.Mem {
	if _, ok := f.slots[v]; !ok {
		f.slots[v] = f.reserve()
	}
	return f.slots[v]
}

// rowStart returns the address of an operand's current row. It may use scratch.
func (f *frame) rowStart(name string) operand.Mem {
	if r, ok := f.pointers[name].(reg.Register); ok {
		return operand.Mem{Base: r}
	}
	build.MOVQ(f.pointers[name], scratch)
	return operand.Mem{Base: scratch}
}

// address returns the address of a leaf. It may use scratch.
func (f *frame) address(v instance) operand.Mem {
	switch v.op {
	case opConstant:
		return f.constants.address(v.bits)
	case opElement:
		return f.rowStart(v.name).Idx(column, 1).Offset(vectorBytes * v.vector)
	}
	return f.slot(v)
}

var mask = intern(node{op: opMask})

// assemble writes func name(o *operands, rows, cols int). Each row takes
// unrolled steps, then single vectors, then a masked one, all with the same
// arithmetic: so a point's result does not depend on its place.
func assemble(name string, l loop, fields []string, constants *constantPool) {
	build.TEXT(name, 0, "func(o *byte, rows, cols int)")
	f := &frame{constants: constants, pointers: map[string]operand.Op{}, slots: map[instance]operand.Mem{}}
	build.LEAQ(build.AllocLocal(vectorBytes).Offset(vectorBytes-1), frameBase)
	build.ANDQ(operand.I8(-vectorBytes), frameBase)
	operands := l.operands()
	field := func(x expr) operand.Mem {
		return operand.Mem{Base: remaining, Disp: stripBytes * slices.Index(fields, x.name)}
	}

	build.Load(build.Param("o"), remaining)
	free := pinnable
	for _, x := range operands {
		if x.op == opElement && len(free) > 0 {
			f.pointers[x.name] = free[0]
			free = free[1:]
			build.MOVQ(field(x), f.pointers[x.name])
			continue
		}
		f.pointers[x.name] = f.reserve()
		build.MOVQ(field(x), scratch)
		build.MOVQ(scratch, f.pointers[x.name])
	}
	rowsLeft := f.reserve()
	build.MOVQ(build.Load(build.Param("rows"), scratch), rowsLeft)
	f.prepareMask()

	build.Label("row")
	f.startRow(operands, l.unroll)
	f.sweepRow(l)
	f.finishRow(operands, l.unroll)
	build.Load(build.Param("o"), remaining)
	for _, x := range operands {
		build.MOVQ(field(x).Offset(stripStep), scratch)
		build.SHLQ(operand.U8(3), scratch)
		build.ADDQ(scratch, f.pointers[x.name])
	}
	build.DECQ(rowsLeft)
	build.JNZ(operand.LabelRef("row"))
	build.VZEROUPPER()
	build.RET()
}

func (f *frame) prepareMask() {
	build.Load(build.Param("cols"), remaining)
	build.ANDQ(operand.U8(lanes-1), remaining)
	build.NEGQ(remaining)
	build.LEAQ(f.constants.address(0), scratch)
	build.VMOVUPD(operand.Mem{Base: scratch, Index: remaining, Scale: 8}, reg.Y0)
	build.VMOVUPD(reg.Y0, f.slot(instance{mask, 0}))
}

// startRow broadcasts the scalars and clears the totals.
func (f *frame) startRow(operands []expr, unroll int) {
	for _, x := range operands {
		switch x.op {
		case opScalar:
			build.VBROADCASTSD(f.rowStart(x.name), reg.Y0)
			build.VMOVUPD(reg.Y0, f.slot(instance{x, 0}))
		case opTotal:
			build.VXORPD(reg.Y0, reg.Y0, reg.Y0)
			for vector := range unroll {
				build.VMOVUPD(reg.Y0, f.slot(instance{x, vector}))
			}
		}
	}
}

func (f *frame) sweepRow(l loop) {
	build.XORQ(column, column)
	build.Load(build.Param("cols"), remaining)
	for _, vectors := range slices.Compact([]int{l.unroll, 1}) {
		step, test := fmt.Sprint("step", vectors), fmt.Sprint("test", vectors)
		build.JMP(operand.LabelRef(test))
		build.Label(step)
		emitStep(f, l.effects, vectors, false)
		build.ADDQ(operand.U32(vectorBytes*vectors), column)
		build.SUBQ(operand.U8(lanes*vectors), remaining)
		build.Label(test)
		build.CMPQ(remaining, operand.U8(lanes*vectors))
		build.JGE(operand.LabelRef(step))
	}
	build.TESTQ(remaining, remaining)
	build.JZ(operand.LabelRef("swept"))
	emitStep(f, l.effects, 1, true)
	build.Label("swept")
}

// finishRow adds the lanes of each total to its operand.
func (f *frame) finishRow(operands []expr, unroll int) {
	for _, x := range operands {
		if x.op != opTotal {
			continue
		}
		build.VMOVUPD(f.slot(instance{x, 0}), reg.Y0)
		for vector := 1; vector < unroll; vector++ {
			build.VADDPD(f.slot(instance{x, vector}), reg.Y0, reg.Y0)
		}
		build.VEXTRACTF128(operand.U8(1), reg.Y0, reg.X1)
		build.VADDPD(reg.X1, reg.X0, reg.X0)
		build.VUNPCKHPD(reg.X0, reg.X0, reg.X1)
		build.VADDSD(reg.X1, reg.X0, reg.X0)
		sum := f.rowStart(x.name)
		build.VADDSD(sum, reg.X0, reg.X0)
		build.VMOVSD(reg.X0, sum)
	}
}
