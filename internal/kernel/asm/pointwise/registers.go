package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var vectorRegisters = []reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

// registers allocates vector registers for straight-line code, which avo cannot
// do once they run out. It evicts the value whose next use is furthest away.
type registers struct {
	frame    *frame
	code     []instruction
	now      int
	held     [16]instance
	computed map[instance]bool // values that cannot be read again from their operand
	spilled  map[instance]operand.Mem
}

const never = math.MaxInt

func newRegisters(f *frame, code []instruction) *registers {
	return &registers{frame: f, code: code, computed: map[instance]bool{}, spilled: map[instance]operand.Mem{}}
}

// nextUse returns the first instruction, from the given one on, that reads v.
func (r *registers) nextUse(v instance, from int) int {
	for i := from; i < len(r.code); i++ {
		if slices.Contains(r.code[i].args, v) {
			return i
		}
	}
	return never
}

func (r *registers) isLastUse(v instance) bool { return r.nextUse(v, r.now+1) == never }
func (r *registers) holds(v instance) bool     { return slices.Contains(r.held[:], v) }

// begin moves on to instruction i. It loads the arguments that will be read
// again, if that is soon or if a register is free.
func (r *registers) begin(i int) {
	const soon = 4 // instructions
	r.now = i
	for _, v := range r.code[i].args {
		_, distance := r.furthest()
		if next := r.nextUse(v, i+1); next != never && (next-i <= soon || distance == never) {
			r.load(v)
		}
	}
}

// furthest returns the register whose value is needed last, and when.
func (r *registers) furthest() (index, use int) {
	for i, v := range r.held {
		if next := r.nextUse(v, r.now); next > use {
			index, use = i, next
		}
	}
	return index, use
}

// vacate returns a register that the current instruction does not read.
func (r *registers) vacate() reg.VecPhysical {
	i, use := r.furthest()
	v := r.held[i]
	if _, saved := r.spilled[v]; use != never && r.computed[v] && !saved {
		r.spilled[v] = r.frame.reserve()
		build.VMOVUPD(vectorRegisters[i], r.spilled[v])
	}
	r.held[i] = instance{}
	return vectorRegisters[i]
}

// source returns v's register, or else its address.
func (r *registers) source(v instance) operand.Op {
	if i := slices.Index(r.held[:], v); i >= 0 {
		return vectorRegisters[i]
	}
	if r.computed[v] {
		return r.spilled[v]
	}
	return r.frame.address(v)
}

// load returns a register that holds v.
func (r *registers) load(v instance) operand.Op {
	if !r.holds(v) {
		dst := r.vacate()
		build.VMOVUPD(r.source(v), dst)
		r.held[slices.Index(vectorRegisters, dst)] = v
	}
	return r.source(v)
}

// expendable returns a register with v in it that may be overwritten.
func (r *registers) expendable(v instance) reg.VecPhysical {
	if i := slices.Index(r.held[:], v); i >= 0 && r.isLastUse(v) {
		return vectorRegisters[i]
	}
	dst := r.vacate()
	build.VMOVUPD(r.source(v), dst)
	return dst
}

// define returns the register for the current instruction's result. The
// arguments must be in hand, since it may reuse one of their registers.
func (r *registers) define(result instance) reg.VecPhysical {
	for _, v := range r.code[r.now].args {
		if r.holds(v) && r.isLastUse(v) {
			return r.assign(r.expendable(v), result)
		}
	}
	return r.assign(r.vacate(), result)
}

// assign records that dst holds a result.
func (r *registers) assign(dst reg.VecPhysical, result instance) reg.VecPhysical {
	r.held[slices.Index(vectorRegisters, dst)] = result
	r.computed[result] = true
	return dst
}
