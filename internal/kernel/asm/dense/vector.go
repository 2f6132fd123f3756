package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unroll is the number of vectors in a pass of a main loop.
const unroll = 4

func slice(name string) (base, length reg.Register) {
	return build.Load(build.Param(name).Base(), build.GP64()), build.Load(build.Param(name).Len(), build.GP64())
}

// overVectors runs body over the whole vectors of n values, advancing the
// pointers, and leaves the number of values that remain in n.
func overVectors(name string, n reg.Register, pointers []reg.Register, body func(v int)) {
	for _, vectors := range []int{unroll, 1} {
		while(fmt.Sprint(name, "_by", vectors*lanes), n, vectors*lanes, func() {
			for v := range vectors {
				body(v)
			}
			advance(pointers, vectors*vectorSize)
		})
	}
}

func advance(pointers []reg.Register, bytes int) {
	for _, p := range pointers {
		build.ADDQ(operand.U32(bytes), p)
	}
}

func dotRows() {
	function("dotRowsAVX2", "func(y, a []float64, stride int, x []float64)", "sets y[i] to the dot product of x with row i of a.")
	y, rows := slice("y")
	first, _ := slice("a")
	xStart, length := slice("x")
	step, mask := stride{one: param("stride")}, build.YMM()
	build.VMOVUPD(tailMask(length), mask)
	// Three rows share each load of x.
	for _, height := range []int{3, 1} {
		name := fmt.Sprint("rows", height)
		while(name, rows, height, func() {
			a, x, n := clone(first), clone(xStart), clone(length)
			sums := zeros(height * unroll)
			overVectors(name, n, []reg.Register{a, x}, func(v int) {
				xs := build.YMM()
				build.VMOVUPD(at(x, v*vectorSize), xs)
				for i := range height {
					build.VFMADD231PD(step.row(a, i).Offset(v*vectorSize), xs, sums[i*unroll+v])
				}
			})
			build.TESTQ(n, n)
			build.JZ(label(name + "_sum"))
			xs, as := build.YMM(), build.YMM()
			build.VMASKMOVPD(at(x, 0), mask, xs)
			for i := range height {
				build.VMASKMOVPD(step.row(a, i), mask, as)
				build.VFMADD231PD(as, xs, sums[i*unroll+1])
			}
			build.Label(name + "_sum")
			for i := range height {
				build.VMOVSD(total(sums[i*unroll:]), at(y, i*wordSize))
				build.ADDQ(step.one, first)
			}
			build.ADDQ(operand.U8(height*wordSize), y)
		})
	}
	finish()
}

// total adds up all the lanes of four vectors.
func total(v []reg.VecVirtual) reg.Register {
	low, high := v[0].AsX(), v[1].AsX()
	build.VADDPD(v[2], v[0], v[0])
	build.VADDPD(v[3], v[1], v[1])
	build.VADDPD(v[1], v[0], v[0])
	build.VEXTRACTF128(operand.U8(1), v[0], high)
	build.VADDPD(high, low, low)
	build.VUNPCKHPD(low, low, high)
	build.VADDSD(high, low, low)
	return low
}

func axpy() {
	function("axpyAVX2", "func(y []float64, a float64, x []float64)", "adds a·x to y.")
	y, _ := slice("y")
	x, n := slice("x")
	a, value := build.YMM(), build.YMM()
	build.VBROADCASTSD(onStack("a"), a)
	overVectors("values", n, []reg.Register{x, y}, func(v int) {
		build.VMOVUPD(at(y, v*vectorSize), value)
		build.VFMADD231PD(at(x, v*vectorSize), a, value)
		build.VMOVUPD(value, at(y, v*vectorSize))
	})
	while("tail", n, 1, func() {
		build.VMOVSD(at(y, 0), value.AsX())
		build.VFMADD231SD(at(x, 0), a.AsX(), value.AsX())
		build.VMOVSD(value.AsX(), at(y, 0))
		advance([]reg.Register{x, y}, wordSize)
	})
	finish()
}

func scale() {
	function("scaleAVX2", "func(x []float64, a float64)", "multiplies x by a.")
	x, n := slice("x")
	a, value := build.YMM(), build.YMM()
	build.VBROADCASTSD(onStack("a"), a)
	overVectors("values", n, []reg.Register{x}, func(v int) {
		build.VMULPD(at(x, v*vectorSize), a, value)
		build.VMOVUPD(value, at(x, v*vectorSize))
	})
	while("tail", n, 1, func() {
		build.VMULSD(at(x, 0), a.AsX(), value.AsX())
		build.VMOVSD(value.AsX(), at(x, 0))
		build.ADDQ(operand.U8(wordSize), x)
	})
	finish()
}

func transpose() {
	function("transposeAVX2", "func(dst *float64, dstStride int, src *float64, srcStride, down, across int)",
		"transposes down×across blocks of 4×4.")
	dstStart, srcStart := param("dst"), param("src")
	to, from := newStride("dstStride"), newStride("srcStride")
	repeat("columns", param("across"), func() {
		dst, src := clone(dstStart), clone(srcStart)
		repeat("blocks", param("down"), func() {
			for j := 0; j < lanes; j += 2 {
				// Columns j and j+1 of rows 0 and 2, then of rows 1 and 3.
				pairs, column := [2]reg.VecVirtual{build.YMM(), build.YMM()}, build.YMM()
				for i, pair := range pairs {
					build.VMOVUPD(from.row(src, i).Offset(j*wordSize), pair.AsX())
					build.VINSERTF128(operand.U8(1), from.row(src, i+2).Offset(j*wordSize), pair, pair)
				}
				build.VUNPCKLPD(pairs[1], pairs[0], column)
				build.VMOVUPD(column, to.row(dst, j))
				build.VUNPCKHPD(pairs[1], pairs[0], column)
				build.VMOVUPD(column, to.row(dst, j+1))
			}
			build.LEAQ(from.row(src, lanes), src)
			build.ADDQ(operand.U8(vectorSize), dst)
		})
		build.LEAQ(to.row(dstStart, lanes), dstStart)
		build.ADDQ(operand.U8(vectorSize), srcStart)
	})
	finish()
}
