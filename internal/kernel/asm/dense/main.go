// Command dense generates the AVX2/FMA assembly for dense linear algebra.
// Each function has a twin in Go, in kernel's dense_portable.go, which says what it computes.
// In the generated functions, strides count bytes.
//
// This file has main and the helpers for loops and addresses. The matrix product is in multiply.go,
// and the rest in vector.go, blocks.go and lu.go. Run go generate in package kernel after a change.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	wordSize   = 8
	lanes      = 4
	vectorSize = lanes * wordSize
)

// masks is four set words and four clear ones; a window on it selects a tail.
var masks operand.Mem

func main() {
	build.ConstraintExpr("amd64,!purego")
	masks = build.GLOBL("denseMasks", build.RODATA|build.NOPTR)
	for i := range 2 * lanes {
		word := operand.U64(0)
		if i < lanes {
			word = ^word
		}
		build.DATA(i*wordSize, word)
	}
	for vectors := 1; vectors <= tileVectors; vectors++ {
		multiply(vectors, false)
		multiply(vectors, true)
	}
	dotRows()
	axpy()
	scale()
	transpose()
	blocks()
	scaleRows()
	factorPanel()
	substitute()
	build.Generate()
}

// function begins a generated function, and finish returns from it.
func function(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Doc(name + " " + doc)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// onStack returns the place of a parameter that does not deserve a register.
func onStack(name string) operand.Mem {
	basic, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func clone(r operand.Op) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func label(name string) operand.LabelRef { return operand.LabelRef(name) }

func zeros(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = build.YMM()
		build.VXORPD(v[i], v[i], v[i])
	}
	return v
}

// stride addresses four consecutive rows from one pointer.
type stride struct{ one, three reg.Register }

func newStride(name string) stride {
	s := stride{param(name), build.GP64()}
	build.LEAQ(operand.Mem{Base: s.one, Index: s.one, Scale: 2}, s.three)
	return s
}

// row returns the address of row i, for i up to 4.
func (s stride) row(base reg.Register, i int) operand.Mem {
	switch i {
	case 0:
		return at(base, 0)
	case 3:
		return operand.Mem{Base: base, Index: s.three, Scale: 1}
	}
	return operand.Mem{Base: base, Index: s.one, Scale: uint8(i)}
}

// tailMask returns the address of the mask of the first count mod 4 lanes.
func tailMask(count operand.Op) operand.Mem {
	tail, address := clone(count), build.GP64()
	build.ANDQ(operand.U8(lanes-1), tail)
	build.NEGQ(tail)
	build.LEAQ(masks, address)
	build.LEAQ(operand.Mem{Base: address, Index: tail, Scale: wordSize, Disp: vectorSize}, address)
	return at(address, 0)
}

// while repeats body, taking step from count each time, as long as count ≥ step.
func while(name string, count reg.Register, step int, body func()) {
	build.CMPQ(count, operand.U8(step))
	build.JL(label(name + "_done"))
	build.Label(name)
	body()
	build.SUBQ(operand.U8(step), count)
	build.CMPQ(count, operand.U8(step))
	build.JGE(label(name))
	build.Label(name + "_done")
}

// repeat runs body count times, which is at least once, and uses count up.
func repeat(name string, count reg.Register, body func()) {
	build.Label(name)
	body()
	build.DECQ(count)
	build.JNZ(label(name))
}
