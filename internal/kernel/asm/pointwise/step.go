package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// An instance is an expression in one of the vectors of an unrolled step.
type instance struct {
	expr
	vector int
}

func instanceOf(x expr, vector int) instance {
	if x.op == opConstant || x.op == opScalar || x.op == opMask {
		vector = 0
	}
	return instance{x, vector}
}

// An instruction computes result from args or, if isStore, stores args[0] in it.
type instruction struct {
	result  instance
	args    []instance
	isStore bool
}

// linearise turns effects into instructions, interleaving the vectors. Leaves
// are read from memory on demand, except elements that need a mask or that the
// step overwrites.
func linearise(effects []effect, vectors int, masked bool) []instruction {
	var lowered []effect
	written := map[expr]bool{}
	for _, e := range effects {
		e.value = lower(e.value)
		if e.target.op == opTotal {
			if masked {
				e.value = and(mask, e.value)
			}
			e.value = add(e.target, e.value)
		}
		written[e.target] = true
		lowered = append(lowered, e)
	}
	var code []instruction
	emit := func(result expr, args []expr, isStore bool) {
		if masked && result.op == opElement {
			args = append(slices.Clone(args), mask)
		}
		for vector := range vectors {
			in := instruction{result: instanceOf(result, vector), isStore: isStore}
			for _, arg := range args {
				in.args = append(in.args, instanceOf(arg, vector))
			}
			code = append(code, in)
		}
	}
	schedule(lowered, func(x expr) {
		if !x.isLeaf() || x.op == opElement && (masked || written[x]) {
			emit(x, x.inputs(), false)
		}
	}, func(e effect) { emit(e.target, []expr{e.value}, true) })
	return code
}

type binaryForm struct {
	emit        func(ops ...operand.Op)
	commutative bool
}

var binaryForms = map[opcode]binaryForm{
	opAdd: {build.VADDPD, true}, opSub: {build.VSUBPD, false},
	opMul: {build.VMULPD, true}, opDiv: {build.VDIVPD, false},
	opMin: {build.VMINPD, false}, opMax: {build.VMAXPD, false},
	opAnd: {build.VANDPD, true}, opAndNot: {build.VANDNPD, false},
	opOr: {build.VORPD, true}, opXor: {build.VXORPD, true},
	opAddBits: {build.VPADDQ, true},
	opLess: {func(ops ...operand.Op) {
		const lessQuiet = 0x11
		build.VCMPPD(operand.U8(lessQuiet), ops[0], ops[1], ops[2])
	}, false},
}

// fusedForms holds the encodings 132, 213 and 231 of each fused operation.
var fusedForms = map[opcode][3]func(ops ...operand.Op){
	opFMA:  {build.VFMADD132PD, build.VFMADD213PD, build.VFMADD231PD},
	opFNMA: {build.VFNMADD132PD, build.VFNMADD213PD, build.VFNMADD231PD},
}

// emitStep writes the code for some vectors of a row.
func emitStep(f *frame, effects []effect, vectors int, masked bool) {
	r := newRegisters(f, reorder(linearise(effects, vectors, masked)))
	for i, in := range r.code {
		r.begin(i)
		switch op := in.result.op; {
		case in.isStore || op == opElement:
			emitMove(r, in, masked && op == opElement)
		case op == opFMA || op == opFNMA:
			emitFused(r, in)
		case op == opSqrt:
			x := r.load(in.args[0])
			build.VSQRTPD(x, r.define(in.result))
		case op == opShiftLeft:
			x := r.load(in.args[0])
			build.VPSLLQ(operand.U8(in.result.bits), x, r.define(in.result))
		case op == opShiftRight:
			x := r.load(in.args[0])
			build.VPSRLQ(operand.U8(in.result.bits), x, r.define(in.result))
		default:
			form, a, b := binaryForms[op], in.args[0], in.args[1]
			if form.commutative && !r.holds(a) {
				a, b = b, a
			}
			first := r.load(a)
			second := r.source(b)
			form.emit(second, first, r.define(in.result))
		}
	}
}

func emitMove(r *registers, in instruction, masked bool) {
	var args []operand.Op
	for _, arg := range in.args {
		args = append(args, r.load(arg))
	}
	memory := r.frame.address(in.result)
	switch {
	case in.isStore && masked:
		build.VMASKMOVPD(args[0], args[1], memory)
	case in.isStore:
		build.VMOVUPD(args[0], memory)
	case masked:
		build.VMASKMOVPD(memory, args[0], r.define(in.result))
	default:
		build.VMOVUPD(memory, r.define(in.result))
	}
}

// emitFused writes c ± a·b. The instruction overwrites one argument, so it picks
// one that is no longer needed or has to be loaded anyway.
func emitFused(r *registers, in instruction) {
	forms := fusedForms[in.result.op]
	a, b, c := in.args[0], in.args[1], in.args[2]
	cost := func(v instance) int {
		switch {
		case r.holds(v) && r.isLastUse(v):
			return 0
		case !r.holds(v):
			return 1
		}
		return 2
	}
	if cost(b) < cost(a) {
		a, b = b, a
	}
	switch {
	case cost(c) <= cost(a):
		if !r.holds(a) {
			a, b = b, a
		}
		factor := r.load(a)
		dst := r.expendable(c)
		forms[2](r.source(b), factor, dst)
		r.assign(dst, in.result)
	case r.holds(c):
		dst := r.expendable(a)
		forms[0](r.source(b), r.load(c), dst)
		r.assign(dst, in.result)
	default:
		factor := r.load(b)
		dst := r.expendable(a)
		forms[1](r.source(c), factor, dst)
		r.assign(dst, in.result)
	}
}
