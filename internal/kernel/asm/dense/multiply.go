package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A full tile takes all 16 registers: 4×3 sums, a row of b and an element of a.
const (
	tileRows    = 4
	tileVectors = 3
)

// tiler emits a product whose strips are the given number of vectors wide.
type tiler struct {
	vectors    int
	partial    bool // the last vector has fewer than four columns
	mask       operand.Mem
	aRow, cRow stride
}

func multiply(vectors int, partial bool) {
	name, doc := fmt.Sprintf("multiply%d", vectors*lanes), "is a product of strips of %d columns."
	if partial {
		name, doc = fmt.Sprintf("multiplyUnder%d", vectors*lanes), "is a product of one strip, 1 to 3 short of %d columns."
	}
	function(name, "func(c, a, b *float64, rows, cols, depth, cRow, aRow, aStep, bStep, bStrip int, alpha float64, add bool)",
		fmt.Sprintf(doc, vectors*lanes))
	t := tiler{vectors: vectors, partial: partial, aRow: newStride("aRow"), cRow: newStride("cRow")}
	if partial {
		t.mask = tailMask(onStack("cols"))
	}
	c, a, rows := param("c"), param("a"), param("rows")
	while("rows", rows, tileRows, func() {
		t.tileRow(c, a, tileRows)
		build.LEAQ(t.aRow.row(a, tileRows), a)
		build.LEAQ(t.cRow.row(c, tileRows), c)
	})
	for height := 1; height < tileRows; height++ {
		skip := fmt.Sprint("not", height)
		build.CMPQ(rows, operand.U8(height))
		build.JNE(label(skip))
		t.tileRow(c, a, height)
		finish()
		build.Label(skip)
	}
	finish()
}

// tileRow computes height rows of c, strip by strip.
func (t tiler) tileRow(cStart, a reg.Register, height int) {
	c := clone(cStart)
	if t.partial {
		t.store(c, t.sum(a, param("b"), nil, height))
		return
	}
	strip, cols := param("b"), param("cols")
	loop := fmt.Sprint("strips", height)
	build.Label(loop)
	for i := range height {
		build.PREFETCHT0(t.cRow.row(c, i).Offset(vectorSize))
		build.PREFETCHT0(t.cRow.row(c, i).Offset(t.vectors*vectorSize - wordSize))
	}
	var ahead reg.Register
	if t.vectors == tileVectors && height == tileRows {
		// Successive strips prefetch the four rows of a that come next:
		// cols/4 falls by three per strip, so it takes every value modulo four.
		ahead = clone(cols)
		build.SHRQ(operand.U8(2), ahead)
		build.ANDQ(operand.U8(tileRows-1), ahead)
		build.ADDQ(operand.U8(tileRows), ahead)
		build.IMULQ(t.aRow.one, ahead)
	}
	t.store(c, t.sum(a, clone(strip), ahead, height))
	build.ADDQ(operand.U8(t.vectors*vectorSize), c)
	build.ADDQ(onStack("bStrip"), strip)
	build.SUBQ(operand.U8(t.vectors*lanes), cols)
	build.JG(label(loop))
}

// load reads vector v of the row of a tile that starts at the given address.
func (t tiler) load(row operand.Mem, v int) reg.VecVirtual {
	x := build.YMM()
	if t.partial && v == t.vectors-1 {
		build.VMOVUPD(t.mask, x)
		build.VMASKMOVPD(row.Offset(v*vectorSize), x, x)
	} else {
		build.VMOVUPD(row.Offset(v*vectorSize), x)
	}
	return x
}

// sum returns a tile of a·b, row by row. It uses b up. Unless ahead is nil, it
// prefetches that many bytes beyond each element of a's first row.
func (t tiler) sum(aStart, b, ahead reg.Register, height int) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, height)
	for i := range sums {
		sums[i] = zeros(t.vectors)
	}
	a := clone(aStart)
	repeat(fmt.Sprint("depth", height), param("depth"), func() {
		row := make([]reg.VecVirtual, t.vectors)
		for v := range row {
			row[v] = t.load(at(b, 0), v)
		}
		for i := range sums {
			element := build.YMM()
			build.VBROADCASTSD(t.aRow.row(a, i), element)
			for v := range row {
				build.VFMADD231PD(row[v], element, sums[i][v])
			}
		}
		if ahead != nil {
			build.PREFETCHT1(operand.Mem{Base: a, Index: ahead, Scale: 1})
		}
		build.ADDQ(onStack("aStep"), a)
		build.ADDQ(onStack("bStep"), b)
	})
	return sums
}

// store writes the sums to c, or adds alpha times them.
func (t tiler) store(c reg.Register, sums [][]reg.VecVirtual) {
	store := fmt.Sprint("store", len(sums))
	build.CMPB(onStack("add"), operand.U8(0))
	build.JE(label(store))
	alpha := build.YMM()
	build.VBROADCASTSD(onStack("alpha"), alpha)
	for i := range sums {
		for v, sum := range sums[i] {
			build.VFMADD213PD(t.load(t.cRow.row(c, i), v), alpha, sum)
		}
	}
	build.Label(store)
	for i := range sums {
		for v, sum := range sums[i] {
			if !t.partial || v < t.vectors-1 {
				build.VMOVUPD(sum, t.cRow.row(c, i).Offset(v*vectorSize))
			}
		}
	}
	if t.partial {
		t.storeTail(c, sums)
	}
}

// storeTail writes the last vector of each row as a pair and a single, because
// masked stores are slow on AMD processors. It uses c up.
func (t tiler) storeTail(c reg.Register, sums [][]reg.VecVirtual) {
	last := t.vectors - 1
	single, done := fmt.Sprint("single", len(sums)), fmt.Sprint("stored", len(sums))
	build.TESTQ(operand.U32(2), onStack("cols"))
	build.JZ(label(single))
	for i := range sums {
		build.VMOVUPD(sums[i][last].AsX(), t.cRow.row(c, i).Offset(last*vectorSize))
		build.VEXTRACTF128(operand.U8(1), sums[i][last], sums[i][last].AsX())
	}
	build.ADDQ(operand.U8(2*wordSize), c)
	build.Label(single)
	build.TESTQ(operand.U32(1), onStack("cols"))
	build.JZ(label(done))
	for i := range sums {
		build.VMOVSD(sums[i][last].AsX(), t.cRow.row(c, i).Offset(last*vectorSize))
	}
	build.Label(done)
}
