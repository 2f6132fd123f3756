package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"slices"
)

// encodePNG returns an opaque image as 8-bit RGB. Every row has the filter Up, which suits
// plots; image/png tries all five filters on each row, and takes several times as long.
func encodePNG(img *image.RGBA) []byte {
	const depth, trueColour, filterUp = 8, 2, 2
	size := img.Bounds().Size()
	var packed bytes.Buffer
	deflater, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // the level is valid, and a buffer takes every write
	above, line := make([]byte, 4*size.X), make([]byte, 1+3*size.X)
	line[0] = filterUp
	for y := range size.Y {
		row := img.Pix[y*img.Stride:][:4*size.X]
		subtractRows(line[1:], row, above)
		_, _ = deflater.Write(line)
		above = row
	}
	_ = deflater.Close()

	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, depth, trueColour, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", packed.Bytes()), "IEND", nil)
}

// subtractRows sets dst to the differences in R, G and B of two rows of RGBA.
func subtractRows(dst, row, above []byte) {
	const run = 32 // pixels that are compared at once; most runs repeat the row above
	clear(dst)
	for start := 0; 4*start < len(row); start += run {
		end := min(start+run, len(row)/4)
		if bytes.Equal(row[4*start:4*end], above[4*start:4*end]) {
			continue
		}
		for i := start; i < end; i++ {
			d, a, b := dst[3*i:3*i+3], row[4*i:4*i+3], above[4*i:4*i+3]
			d[0], d[1], d[2] = a[0]-b[0], a[1]-b[1], a[2]-b[2]
		}
	}
}

// appendChunk appends the length of the data, its kind, the data, and the sum of the last two.
func appendChunk(file []byte, kind string, data []byte) []byte {
	body := slices.Concat([]byte(kind), data)
	file = append(binary.BigEndian.AppendUint32(file, uint32(len(data))), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
}
