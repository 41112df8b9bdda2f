// Blur applies a Gaussian blur to a PNG or JPEG picture, in a pass along the rows
// and one along the columns, with the weights in constant memory.
//
//	go run ./examples/blur [-sigma PIXELS] [INPUT [OUTPUT]]
//
// Without INPUT it blurs a built-in pattern. OUTPUT is blurred.png unless given,
// and its extension chooses the format. The result has 8 bits a channel, and a
// photograph is turned upright as its Exif data asks. A PNG keeps transparency,
// and a JPEG gets white behind it.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/simt/simt/grid"
)

func main() {
	sigma := flag.Float64("sigma", 3, "the blur's standard deviation, in `pixels`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: blur [-sigma PIXELS] [INPUT [OUTPUT]]")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() > 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), cmp.Or(flag.Arg(1), "blurred.png"), *sigma); err != nil {
		fmt.Fprintln(os.Stderr, "blur:", err)
		os.Exit(1)
	}
}

func run(report io.Writer, input, output string, sigma float64) error {
	if !(sigma > 0 && sigma <= maxSigma) {
		return fmt.Errorf("-sigma must be above 0 and at most %d, and is %v", maxSigma, sigma)
	}
	encode, err := encoderFor(output)
	if err != nil {
		return err
	}
	if sameFile(input, output) {
		return errors.New("the output would replace the input; name another file")
	}
	src := pattern()
	if input != "" {
		if src, err = load(input); err != nil {
			return err
		}
	}

	d := grid.NewDevice()
	defer d.Close()
	start := time.Now()
	dst, err := blur(d, src, sigma)
	if err != nil {
		return err
	}
	took := time.Since(start).Round(time.Millisecond)

	if err := save(output, dst, encode); err != nil {
		return err
	}
	_, err = fmt.Fprintf(report, "blurred %d × %d pixels in %v, and wrote %s\n", dst.Rect.Dx(), dst.Rect.Dy(), took, output)
	return err
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
