package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encoded(t *testing.T, img image.Image, encode encoder) []byte {
	var file bytes.Buffer
	require.NoError(t, encode(&file, img))
	return file.Bytes()
}

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "in.png")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestOneColourStaysInEveryFormat(t *testing.T) {
	area := image.Rect(0, 0, 7, 3)
	grey, orange, glass := color.NRGBA{90, 90, 90, 255}, color.NRGBA{250, 120, 10, 255}, color.NRGBA{0, 0, 255, 51}
	for name, c := range map[string]struct {
		img        draw.Image
		encode     encoder
		output     string
		fill, want color.NRGBA
	}{
		"grey":             {image.NewGray(area), png.Encode, "out.png", grey, grey},
		"16-bit grey":      {image.NewGray16(area), png.Encode, "out.png", grey, grey},
		"opaque":           {image.NewRGBA(area), png.Encode, "out.png", orange, orange},
		"alpha":            {image.NewNRGBA(area), png.Encode, "out.png", glass, glass},
		"invisible":        {image.NewNRGBA(area), png.Encode, "out.png", color.NRGBA{}, color.NRGBA{}},
		"16-bit alpha":     {image.NewNRGBA64(area), png.Encode, "out.png", glass, glass},
		"paletted":         {image.NewPaletted(area, color.Palette{orange, glass}), png.Encode, "out.png", glass, glass},
		"JPEG":             {image.NewRGBA(area), encodeJPEG, "out.JPG", orange, orange},
		"alpha, into JPEG": {image.NewNRGBA(area), png.Encode, "out.jpeg", glass, color.NRGBA{204, 204, 255, 255}},
	} {
		t.Run(name, func(t *testing.T) {
			draw.Draw(c.img, area, image.NewUniform(c.fill), image.Point{}, draw.Src)
			output := filepath.Join(t.TempDir(), c.output)
			require.NoError(t, run(io.Discard, fileOf(t, encoded(t, c.img, c.encode)), output, 2))
			got, err := load(output)
			require.NoError(t, err)
			assert.Equal(t, area, got.Rect)
			assert.InDeltaSlice(t, slices.Repeat([]uint8{c.want.R, c.want.G, c.want.B, c.want.A}, 7*3), got.Pix, 2)
		})
	}
}

func TestBuiltInPattern(t *testing.T) {
	var report strings.Builder
	output := filepath.Join(t.TempDir(), "out.png")
	require.NoError(t, run(&report, "", output, 0.5))
	assert.Contains(t, report.String(), "blurred 256 × 256 pixels")
	got, err := load(output)
	require.NoError(t, err)
	assert.NotEqual(t, pattern().Pix, got.Pix)
}

func TestBadInputIsRefused(t *testing.T) {
	good := encoded(t, randomPicture(9, 9), png.Encode)
	claiming := func(width, height uint32) string {
		file := slices.Clone(good)
		binary.BigEndian.PutUint32(file[16:], width)
		binary.BigEndian.PutUint32(file[20:], height)
		binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
		return fileOf(t, file)
	}
	dir, input := t.TempDir(), fileOf(t, good)
	output := filepath.Join(dir, "out.png")
	for _, c := range []struct {
		input, output string
		sigma         float64
		want          string
	}{
		{filepath.Join(dir, "missing.png"), output, 1, "missing.png"},
		{dir, output, 1, "cannot read"},
		{fileOf(t, nil), output, 1, "not a PNG or JPEG"},
		{fileOf(t, []byte("GIF89a and so on")), output, 1, "not a PNG or JPEG"},
		{fileOf(t, good[:20]), output, 1, "unexpected EOF"},
		{fileOf(t, good[:len(good)/2]), output, 1, "cannot read"},
		{claiming(60000, 60000), output, 1, "60000 × 60000 pixels"},
		{claiming(1, 70000), output, 1, "1 × 70000 pixels"},
		{input, input, 1, "would replace the input"},
		{input, filepath.Join(dir, "out.gif"), 1, "must end in .png"},
		{input, filepath.Join(dir, "missing", "out.png"), 1, "missing"},
		{input, output, 0, "-sigma"},
		{input, output, maxSigma + 1, "-sigma"},
		{input, output, math.NaN(), "-sigma"},
	} {
		assert.ErrorContains(t, run(io.Discard, c.input, c.output, c.sigma), c.want)
		assert.NoFileExists(t, output)
	}
}

// withOrientation adds an Exif segment to a JPEG file.
func withOrientation(file []byte, o orientation) []byte {
	exif := "\xff\xe1\x00\x1eExif\x00\x00" + "II*\x00\x08\x00\x00\x00" + "\x01\x00" + "\x12\x01\x03\x00\x01\x00\x00\x00"
	return slices.Concat(file[:2], []byte(exif), []byte{byte(o), 0, 0, 0}, file[2:])
}

func TestPhotographsAreTurnedUpright(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 24, 16))
	draw.Draw(stored, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	file := encoded(t, stored, encodeJPEG)
	for o, whiteCorner := range map[orientation]image.Point{
		0: {0, 0}, 1: {0, 0}, 2: {23, 0}, 3: {23, 15}, 4: {0, 15}, 5: {0, 0}, 6: {15, 0}, 7: {15, 23}, 8: {0, 23}, 9: {0, 0},
	} {
		img, err := decode(bytes.NewReader(withOrientation(file, o)))
		require.NoError(t, err)
		assert.Equal(t, o >= 5 && o <= 8, img.Rect.Dy() == 24, "orientation %d", o)
		assert.Equal(t, color.NRGBA{255, 255, 255, 255}, img.At(whiteCorner.X, whiteCorner.Y), "orientation %d", o)
	}
}

func TestDamagedExifIsHarmless(t *testing.T) {
	file := withOrientation([]byte("\xff\xd8"), 6)
	for i := 2; i < len(file); i++ {
		assert.Equal(t, upright, orientationOf(file[:i]))
		for _, b := range []byte{0, 0xff} {
			damaged := slices.Clone(file)
			damaged[i] = b
			assert.Contains(t, []orientation{upright, 6}, orientationOf(damaged))
		}
	}
}
