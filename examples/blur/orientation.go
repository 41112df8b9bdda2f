package main

import (
	"bytes"
	"encoding/binary"
	"image"
)

// An orientation is Exif's number, from 1 to 8, for how a camera stored its rows and columns.
type orientation uint16

const upright orientation = 1

// orientationOf reads the start of a JPEG file. A missing or damaged tag counts as upright.
func orientationOf(file []byte) orientation {
	const app1 = 0xe1
	for rest := file[2:]; len(rest) >= 4 && rest[0] == 0xff; {
		end := min(2+int(binary.BigEndian.Uint16(rest[2:])), len(rest))
		if tiff, ok := bytes.CutPrefix(rest[min(4, end):end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			return orientationTag(tiff)
		}
		rest = rest[end:]
	}
	return upright
}

// orientationTag searches the first directory of TIFF data.
func orientationTag(tiff []byte) orientation {
	const headerBytes, entryBytes, tag = 8, 12, 0x112
	if len(tiff) < headerBytes {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff)-2)):]
	for n, entry := order.Uint16(directory), directory[2:]; n > 0 && len(entry) >= entryBytes; n, entry = n-1, entry[entryBytes:] {
		if o := orientation(order.Uint16(entry[8:])); order.Uint16(entry) == tag && o >= 1 && o <= 8 {
			return o
		}
	}
	return upright
}

// apply returns the picture as it is meant to be seen.
func (o orientation) apply(src *image.NRGBA) *image.NRGBA {
	if o == upright {
		return src
	}
	mirrorX, mirrorY, transpose := o == 2 || o == 3 || o == 7 || o == 8, o == 3 || o == 4 || o == 6 || o == 7, o >= 5
	width, height := src.Rect.Dx(), src.Rect.Dy()
	bounds := image.Rect(0, 0, width, height)
	if transpose {
		bounds = image.Rect(0, 0, height, width)
	}
	dst := image.NewNRGBA(bounds)
	for y := range height {
		for x := range width {
			toX, toY := x, y
			if mirrorX {
				toX = width - 1 - x
			}
			if mirrorY {
				toY = height - 1 - y
			}
			if transpose {
				toX, toY = toY, toX
			}
			dst.SetNRGBA(toX, toY, src.NRGBAAt(x, y))
		}
	}
	return dst
}
