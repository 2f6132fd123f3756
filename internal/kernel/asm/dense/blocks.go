package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// combination is what happens to a piece of dst and of src, which are read and written by move.
type combination func(move func(...operand.Op), dst, src operand.Mem, x, y reg.Register)

func blocks() {
	combine("copyBlockAVX2", "copies src to dst.", func(move func(...operand.Op), dst, src operand.Mem, x, _ reg.Register) {
		move(src, x)
		move(x, dst)
	})
	combine("addBlockAVX2", "adds src to dst.", func(move func(...operand.Op), dst, src operand.Mem, x, y reg.Register) {
		move(src, x)
		move(dst, y)
		build.VADDPD(x, y, y)
		move(y, dst)
	})
	combine("exchangeBlockAVX2", "swaps src and dst.", func(move func(...operand.Op), dst, src operand.Mem, x, y reg.Register) {
		move(src, x)
		move(dst, y)
		move(x, dst)
		move(y, src)
	})
}

func scaleRows() {
	function("scaleRowsAVX2", "func("+blockParams+", w *float64)", "sets row i of dst to w[i] times that of src.")
	w, factor := param("w"), build.YMM()
	overBlocks(func() {
		build.VBROADCASTSD(at(w, 0), factor)
		advance([]reg.Register{w}, wordSize)
	}, func(move func(...operand.Op), dst, src operand.Mem, x, _ reg.Register) {
		move(src, x)
		if x.Size() == vectorSize {
			build.VMULPD(factor, x, x)
		} else {
			build.VMULPD(factor.AsX(), x, x)
		}
		move(x, dst)
	})
}

const blockParams = "dst *float64, dstStride int, src *float64, srcStride, rows, cols int"

func combine(name, doc string, do combination) {
	function(name, "func("+blockParams+")", doc)
	overBlocks(func() {}, do)
}

// overBlocks emits a pass over two blocks of the same shape, which is not empty.
func overBlocks(startRow func(), do combination) {
	dstRow, srcRow, x, y := param("dst"), param("src"), build.YMM(), build.YMM()
	dstStride, srcStride, cols := param("dstStride"), param("srcStride"), param("cols")
	repeat("rows", param("rows"), func() {
		startRow()
		dst, src, n := clone(dstRow), clone(srcRow), clone(cols)
		while("vectors", n, 2*lanes, func() {
			do(build.VMOVUPD, at(dst, 0), at(src, 0), x, y)
			do(build.VMOVUPD, at(dst, vectorSize), at(src, vectorSize), x, y)
			advance([]reg.Register{dst, src}, 2*vectorSize)
		})
		for _, width := range []int{lanes, 2, 1} {
			skip := fmt.Sprint("not", width)
			build.TESTQ(operand.U32(width), n)
			build.JZ(label(skip))
			switch width {
			case lanes:
				do(build.VMOVUPD, at(dst, 0), at(src, 0), x, y)
			case 2:
				do(build.VMOVUPD, at(dst, 0), at(src, 0), x.AsX(), y.AsX())
			default:
				do(build.VMOVSD, at(dst, 0), at(src, 0), x.AsX(), y.AsX())
			}
			advance([]reg.Register{dst, src}, width*wordSize)
			build.Label(skip)
		}
		build.ADDQ(dstStride, dstRow)
		build.ADDQ(srcStride, srcRow)
	})
	finish()
}
