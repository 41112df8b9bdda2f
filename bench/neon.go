package main

import (
	"bufio"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/simt/simt/bench/kernels"
)

// An emulator's times mean nothing, but it can count the instructions that a launch executes.

const qemu = "qemu-aarch64-static"

var clangForArm64 = peer{
	name:    "clang",
	install: "apt-get install clang-19 qemu-user-static binutils-aarch64-linux-gnu libgcc-12-dev-arm64-cross libc6-dev-arm64-cross",
	command: []string{"clang-19", "--target=aarch64-linux-gnu", "-O3", "-fno-math-errno", "-static", "-o", "loops", "loops.c", "-lm"},
}

// The functions whose instructions count.
var (
	generated = regexp.MustCompile(`/bench/kernels\.(simt_\w+_Run|simtVector)`)
	assembly  = regexp.MustCompile(`simtVector`)
	twins     = regexp.MustCompile(`^twin_|^(__)?(expf|memcpy|memset)`)
)

func (s *benchmark) neon() {
	if s.peers.off {
		s.printf("\nThis table is skipped: it counts instructions for arm64 beside clang's.\n")
		return
	}
	_, err := s.peers.start(clangForArm64)
	if err == nil {
		_, err = exec.LookPath(qemu)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		s.printf("\nThis table is skipped: %s. It needs this: %s.\n", cause, clangForArm64.install)
		return
	}
	if !s.ok("building for arm64", buildOnce(filepath.Join(s.peers.dir, "once"))) {
		return
	}
	t := s.table("Instructions that arm64 executes for each element:", "kernel", "NEON loops", "with their Go", "scalar", "clang", "loops / clang")
	for _, c := range s.chosen(kernels.Core, kernels.More) {
		n, job, elements := sizeToCount(c)
		neon, errNEON := s.peers.count(generated, "once", c.Name, fmt.Sprint(n), "neon")
		scalar, errScalar := s.peers.count(generated, "once", c.Name, fmt.Sprint(n), "off")
		clangs, errClang := s.peers.countTwin(c.Name, n, job)
		if !s.ok(c.Name, errors.Join(errNEON, errScalar, errClang)) {
			return
		}
		loops, peer := neon.in(assembly), clangs.in(twins)
		t.row(c.Name, loops/elements, neon.in(generated)/elements, scalar.in(generated)/elements, peer/elements, loops/peer)
	}
	t.mean(1)
}

// sizeToCount returns a size that is quick to trace, and at which the first block and the edges count for little.
// An element is a thread, or one round of its inner loop if that grows with the size.
func sizeToCount(c kernels.Case) (n int, job *kernels.Job, elements float64) {
	n, rounds := 4096, 1
	switch c.Name {
	case "matmul":
		n, rounds = 48, 48
	case "nbody":
		n, rounds = 256, 256
	case "transpose", "stencil":
		n = 128
	case "bitonic":
		n = 512
	}
	job = c.New(n)
	return n, job, float64(job.Threads() * rounds)
}

func buildOnce(program string) error {
	cmd := exec.Command("go", "build", "-o", program, "github.com/simt/simt/bench/once")
	cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// counts has the instructions that were executed in each function.
type counts map[string]int

func (c counts) in(functions *regexp.Regexp) (sum float64) {
	for name, n := range c {
		if functions.MatchString(name) {
			sum += float64(n)
		}
	}
	return sum
}

// countTwin runs a kernel's twin in loops.c, and checks its output.
func (ps *peers) countTwin(kernel string, n int, job *kernels.Job) (counts, error) {
	if err := ps.writeInputs(job); err != nil {
		return nil, err
	}
	c, err := ps.count(twins, "loops", kernel, fmt.Sprint(n), fmt.Sprint(job.OutBytes))
	if err != nil {
		return nil, err
	}
	return c, ps.checkOutput(job)
}

// count runs a program of the peers' directory, and has the emulator log each instruction of some functions.
func (ps *peers) count(functions *regexp.Regexp, program string, args ...string) (counts, error) {
	addresses, err := addressesOf(filepath.Join(ps.dir, program), functions)
	if err != nil {
		return nil, err
	}
	environment := []string{
		"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", // the same, before QEMU 8.1 and since
		"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1", // a signal would have an instruction logged twice
	}
	command := append([]string{qemu, "-d", "exec,nochain", "-dfilter", addresses, "-D", "trace", program}, args...)
	if _, err := ps.exec(environment, command...); err != nil {
		return nil, err
	}
	trace, err := os.Open(filepath.Join(ps.dir, "trace"))
	if err != nil {
		return nil, err
	}
	defer trace.Close()
	c, lines := counts{}, bufio.NewScanner(trace)
	for lines.Scan() {
		if _, function, ok := strings.Cut(lines.Text(), "] "); ok && strings.HasPrefix(lines.Text(), "Trace") {
			c[function]++
		}
	}
	return c, lines.Err()
}

// addressesOf lists where some functions of a program lie, as QEMU's filter takes them.
func addressesOf(program string, functions *regexp.Regexp) (string, error) {
	f, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer f.Close()
	symbols, err := f.Symbols()
	var ranges []string
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && functions.MatchString(s.Name) {
			ranges = append(ranges, fmt.Sprintf("%#x+%#x", s.Value, s.Size))
		}
	}
	return strings.Join(ranges, ","), err
}
