package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// indexBits is the number of low bits of a magnitude that give way to its place, so that one maximum finds both.
const indexBits = 24

func constant(name string, words ...uint64) operand.Mem {
	address := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i, word := range words {
		build.DATA(i*wordSize, operand.U64(word))
	}
	return address
}

func broadcast(from operand.Op) reg.VecVirtual {
	v := build.YMM()
	build.VBROADCASTSD(from, v)
	return v
}

func word(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: wordSize}
}

// panel holds the registers of factorPanelAVX2. In step j, row points at row j of the panel, and first is j rounded down to a vector.
type panel struct {
	row, j, first, stride, height reg.Register
	upTo                          operand.Mem // the mask of the lanes before j in that vector
}

// factorPanel emits factorPanelAVX2.
func factorPanel() {
	const last = 1<<indexBits - 1
	// The places count down, so that the first of equal magnitudes wins. The scalars are the mask that drops
	// a number's sign and its index bits, the step from one vector's places to the next, and 1.0.
	places := constant("panelPlaces", last, last-1, last-2, last-3)
	scalars := constant("panelScalars", (1<<63-1)&^last, lanes, 0x3ff<<52)
	function("factorPanelAVX2", "func(t *float64, width, height int, pivots *int32)",
		"is factorPanelGo for a height that is a multiple of 4.")
	p := panel{row: param("t"), j: build.GP64(), first: build.GP64(), height: param("height")}
	p.stride = clone(p.height)
	build.SHLQ(operand.U8(3), p.stride)
	build.XORQ(p.j, p.j)
	magnitude, step := broadcast(scalars), broadcast(scalars.Offset(wordSize))
	build.Label("column")
	build.MOVQ(p.j, p.first)
	build.ANDQ(operand.I8(-lanes), p.first)
	p.upTo = tailMask(p.j)

	pivot := p.search(places, magnitude, step)
	inverse := build.YMM()
	build.MOVL(pivot.(reg.GPVirtual).As32(), operand.Mem{Base: param("pivots"), Index: p.j, Scale: 4})
	build.VMOVSD(scalars.Offset(2*wordSize), inverse.AsX())
	build.VDIVSD(word(p.row, pivot), inverse.AsX(), inverse.AsX())
	build.VBROADCASTSD(inverse.AsX(), inverse)
	row := param("t")
	repeat("exchange", param("width"), func() {
		a, b := build.GP64(), build.GP64()
		build.MOVQ(word(row, p.j), a)
		build.MOVQ(word(row, pivot), b)
		build.MOVQ(b, word(row, p.j))
		build.MOVQ(a, word(row, pivot))
		build.ADDQ(p.stride, row)
	})
	p.update(inverse, row)

	build.ADDQ(p.stride, p.row)
	build.INCQ(p.j)
	build.CMPQ(p.j, onStack("width"))
	build.JL(label("column"))
	finish()
}

// search returns the place of the largest magnitude in the row, from j on.
func (p panel) search(places operand.Mem, magnitude, step reg.VecVirtual) reg.Register {
	place, best, key, i := build.YMM(), build.YMM(), build.YMM(), clone(p.first)
	build.VMOVQ(i, key.AsX())
	build.VPBROADCASTQ(key.AsX(), key)
	build.VMOVDQU(places, place)
	build.VPSUBQ(key, place, place)
	load := func() {
		build.VPAND(word(p.row, i), magnitude, key)
		build.VPOR(place, key, key)
		build.VPSUBQ(step, place, place)
	}
	load()
	build.VMOVDQU(p.upTo, best)
	build.VPANDN(key, best, best)
	p.laterVectors("search", i, func() {
		load()
		build.VMAXPD(key, best, best)
	})
	build.VEXTRACTF128(operand.U8(1), best, key.AsX())
	build.VMAXPD(key.AsX(), best.AsX(), best.AsX())
	build.VUNPCKHPD(best.AsX(), best.AsX(), key.AsX())
	build.VMAXPD(key.AsX(), best.AsX(), best.AsX())
	pivot := build.GP64()
	build.VMOVQ(best.AsX(), pivot)
	build.NOTQ(pivot)
	build.ANDQ(operand.U32(1<<indexBits-1), pivot)
	// With a NaN about, the maximum may be a lane that was masked.
	build.CMPQ(pivot, p.height)
	build.CMOVQGE(p.j, pivot)
	return pivot
}

// laterVectors runs body with i at each vector of a row after the one that it is at.
func (p panel) laterVectors(name string, i reg.Register, body func()) {
	build.Label(name)
	build.ADDQ(operand.U8(lanes), i)
	build.CMPQ(i, p.height)
	build.JGE(label(name + "_done"))
	body()
	build.JMP(label(name))
	build.Label(name + "_done")
}

// update turns the row beyond j into multipliers, and subtracts its multiples from the rows up to end.
func (p panel) update(inverse reg.VecVirtual, end reg.Register) {
	multipliers, i := build.YMM(), clone(p.first)
	subtract := func(name string) {
		row, value := clone(p.row), build.YMM()
		build.JMP(label(name + "_test"))
		build.Label(name)
		build.VBROADCASTSD(word(row, p.j), value)
		build.VFNMADD213PD(word(row, i), multipliers, value)
		build.VMOVUPD(value, word(row, i))
		build.Label(name + "_test")
		build.ADDQ(p.stride, row)
		build.CMPQ(row, end)
		build.JB(label(name))
	}
	kept, old := build.YMM(), build.YMM()
	build.VMOVUPD(p.upTo.Offset(-wordSize), kept)
	build.VMOVUPD(word(p.row, i), old)
	build.VMULPD(old, inverse, multipliers)
	build.VBLENDVPD(kept, old, multipliers, old)
	build.VMOVUPD(old, word(p.row, i))
	build.VANDNPD(multipliers, kept, multipliers)
	subtract("first")
	p.laterVectors("update", i, func() {
		build.VMULPD(word(p.row, i), inverse, multipliers)
		build.VMOVUPD(multipliers, word(p.row, i))
		subtract("later")
	})
}

// substitute emits substituteAVX2.
func substitute() {
	function("substituteAVX2", "func(b *float64, stride, cols int, t *[4][4]float64)", "is substituteGo.")
	b, rows, n, t := param("b"), newStride("stride"), param("cols"), param("t")
	var factors [tileRows][]reg.VecVirtual
	for i := range factors {
		for j := range i + 1 {
			factors[i] = append(factors[i], broadcast(at(t, (tileRows*i+j)*wordSize)))
		}
	}
	x := zeros(tileRows)
	for _, width := range []int{lanes, 1} {
		move, view := build.VMOVUPD, func(v reg.VecVirtual) operand.Op { return v }
		if width == 1 {
			move, view = build.VMOVSD, func(v reg.VecVirtual) operand.Op { return v.AsX() }
		}
		while(fmt.Sprint("by", width), n, width, func() {
			for i := range x {
				move(rows.row(b, i), view(x[i]))
				for j := range i {
					build.VFNMADD231PD(x[j], factors[i][j], x[i])
				}
				build.VMULPD(factors[i][i], x[i], x[i])
			}
			for i := range x {
				move(view(x[i]), rows.row(b, i))
			}
			build.ADDQ(operand.U8(width*wordSize), b)
		})
	}
	finish()
}
