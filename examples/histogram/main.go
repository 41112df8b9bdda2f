// Histogram counts the bytes of a file with a shared-memory kernel, and checks the counts against plain Go.
//
//	go run ./examples/histogram [FILE]
//
// With no file it counts built-in text. It reads 8 MiB at a time, so a file may have any size.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/simt/simt/grid"
)

const (
	chunkBytes = 8 << 20
	shown      = 10
	usage      = "usage: histogram [FILE]\nIt counts the bytes of FILE, or of built-in text.\n"

	sentence = "Threads of a block share memory and meet at barriers; blocks of a grid share only what fences and atomics give them.\n"
)

func main() {
	args := os.Args[1:]
	if len(args) == 1 && slices.Contains([]string{"-h", "-help", "--help"}, args[0]) {
		fmt.Print(usage)
		return
	}
	if len(args) > 1 {
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	}
	if err := run(os.Stdout, args...); err != nil {
		fmt.Fprintln(os.Stderr, "histogram:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, file ...string) error {
	var name string
	var in io.Reader
	if len(file) == 0 {
		name, in = "built-in text", strings.NewReader(strings.Repeat(sentence, 1<<18))
	} else {
		f, err := os.Open(file[0])
		if err != nil {
			return err
		}
		defer f.Close()
		name, in = file[0], f
	}
	dev := grid.NewDevice()
	defer dev.Close()
	r, err := count(dev, in, chunkBytes)
	if err != nil {
		return err
	}
	r.print(w, name)
	return nil
}

// A result is the counts, and the time that the kernel and a plain loop took.
type result struct {
	counts        [bins]uint64
	bytes         uint64
	kernel, plain time.Duration
}

// count reads all of in, a chunk at a time. It is an error if the kernel and plain Go disagree.
func count(dev *grid.Device, in io.Reader, chunkSize int) (result, error) {
	var r result
	chunk := make([]byte, chunkSize)
	data, counts := grid.Wrap(dev, "data", chunk), grid.Upload(dev, "counts", r.counts[:])
	defer data.Free()
	defer counts.Free()
	for n := chunkSize; n == chunkSize; r.bytes += uint64(n) {
		var err error
		if n, err = io.ReadFull(in, chunk); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return r, err
		}
		k, start := &histogram{data.Slice(0, n), counts}, time.Now()
		if err := dev.Launch(k.config(), k); err != nil {
			return r, err
		}
		r.kernel += time.Since(start)

		start = time.Now()
		for _, b := range chunk[:n] {
			r.counts[b]++
		}
		r.plain += time.Since(start)
	}
	for b, got := range counts.Download() {
		if got != r.counts[b] {
			return r, fmt.Errorf("the kernel counted byte %#02x %d times, and plain Go %d times", b, got, r.counts[b])
		}
	}
	return r, nil
}

func (r *result) print(w io.Writer, name string) {
	if r.bytes == 0 {
		fmt.Fprintf(w, "%s: 0 bytes. The file is empty, so there is nothing to count.\n", name)
		return
	}
	var seen []byte
	for b, n := range r.counts {
		if n > 0 {
			seen = append(seen, byte(b))
		}
	}
	slices.SortStableFunc(seen, func(a, b byte) int { return cmp.Compare(r.counts[b], r.counts[a]) })

	fmt.Fprintf(w, "%s: %d bytes, %d different values\n\nbyte        %12s   share\n", name, r.bytes, len(seen), "count")
	for _, b := range seen[:min(shown, len(seen))] {
		share := float64(r.counts[b]) / float64(r.bytes)
		fmt.Fprintf(w, "%#02x %-7s%12d  %5.1f%%  %s\n", b, glyph(b), r.counts[b], 100*share, strings.Repeat("#", int(40*share+0.5)))
	}
	fmt.Fprintf(w, "\nAll 256 counts match plain Go.\nkernel:   %s\nplain Go: %s on one core\n", r.speed(r.kernel), r.speed(r.plain))
	if r.bytes < 1<<20 {
		fmt.Fprintln(w, "For so few bytes, the kernel's time is mostly that of starting it. With no file, the program counts 30 MB.")
	}
}

// glyph quotes a byte if it is ASCII.
func glyph(b byte) string {
	if b >= 0x80 {
		return ""
	}
	return fmt.Sprintf("%q", b)
}

func (r *result) speed(d time.Duration) string {
	return fmt.Sprintf("%.1f MB/s (%v)", float64(r.bytes)/1e6/max(d, 1).Seconds(), d.Round(time.Microsecond))
}
