package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The largest picture. A small file can claim any size, so this is checked before decoding.
const (
	maxSide   = 1<<16 - 1
	maxPixels = 1 << 27
)

// load reads a picture of any colour model, and turns it upright.
func load(path string) (*image.NRGBA, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	img, err := decode(f)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return img, nil
}

func decode(r io.Reader) (*image.NRGBA, error) {
	var header bytes.Buffer
	c, format, err := image.DecodeConfig(io.TeeReader(r, &header))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG or JPEG file")
	case err != nil:
		return nil, err
	case min(c.Width, c.Height) < 1 || max(c.Width, c.Height) > maxSide || int64(c.Width)*int64(c.Height) > maxPixels:
		return nil, fmt.Errorf("it has %d × %d pixels; the limits are 1 to %d a side, and %d in all", c.Width, c.Height, maxSide, maxPixels)
	}
	turn := upright
	if format == "jpeg" {
		turn = orientationOf(header.Bytes())
	}
	img, _, err := image.Decode(io.MultiReader(&header, r))
	if err != nil {
		return nil, err
	}
	return turn.apply(toNRGBA(img)), nil
}

func toNRGBA(img image.Image) *image.NRGBA {
	if n, ok := img.(*image.NRGBA); ok {
		return n
	}
	n := image.NewNRGBA(img.Bounds())
	var dst draw.Image = n
	if o, ok := img.(interface{ Opaque() bool }); ok && o.Opaque() {
		dst = (*image.RGBA)(n) // the same bytes, and package draw has fast paths for it
	}
	draw.Draw(dst, n.Rect, img, n.Rect.Min, draw.Src)
	return n
}

type encoder func(io.Writer, image.Image) error

func encoderFor(path string) (encoder, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return png.Encode, nil
	case ".jpg", ".jpeg":
		return encodeJPEG, nil
	}
	return nil, fmt.Errorf("cannot write %s: its name must end in .png, .jpg or .jpeg", path)
}

func encodeJPEG(w io.Writer, img image.Image) error {
	flat := image.NewRGBA(img.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, flat.Rect.Min, draw.Over)
	return jpeg.Encode(w, flat, &jpeg.Options{Quality: 92})
}

func save(path string, img image.Image, encode encoder) error {
	var file bytes.Buffer
	if err := encode(&file, img); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

// pattern is the built-in picture: a chessboard whose light squares run through the colours.
func pattern() *image.NRGBA {
	const size, square = 256, 32
	img := image.NewNRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			c := color.NRGBA{A: 255}
			if (x/square+y/square)%2 == 0 {
				c = color.NRGBA{R: uint8(x), G: uint8(y), B: uint8(255 - x), A: 255}
			}
			img.SetNRGBA(x, y, c)
		}
	}
	return img
}
