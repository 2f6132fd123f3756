package figure

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"math"
	"slices"
)

// encodePNG returns an image as a PNG file that records its resolution, so that LaTeX and word processors give it its true size.
func encodePNG(img image.Image) ([]byte, error) {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&file, img); err != nil {
		return nil, err
	}
	const headerEnd = 33 // the signature and the chunk IHDR, which must come first
	return slices.Insert(file.Bytes(), headerEnd, resolutionChunk()...), nil
}

// resolutionChunk returns the chunk pHYs, which image/png cannot write: its length, its name,
// the pixels per unit on each axis, the unit, and the sum of all but the length.
func resolutionChunk() []byte {
	const name, metresPerInch, unitIsMetre = "pHYs", 0.0254, 1
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(dpi/metresPerInch)))
	body := slices.Concat([]byte(name), perMetre, perMetre, []byte{unitIsMetre})
	length := binary.BigEndian.AppendUint32(nil, uint32(len(body)-len(name)))
	return binary.BigEndian.AppendUint32(append(length, body...), crc32.ChecksumIEEE(body))
}
