// Package clang reads a CUDA file with clang, and returns the tree of its device code.
//
// It needs neither the toolkit nor the system's headers: those of package library stand in for them, and any other
// header that is missing is taken as empty. Host code then often fails to compile, which does no harm. An error that
// touches device code becomes a [cxx.Problem] of what it touches.
package clang

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/simt/simt/internal/translate/port/clang/dump"
	"github.com/simt/simt/internal/translate/port/clang/tree"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// MaxDump is the most that clang may print for a file, in bytes. Reading takes far less memory than that.
const MaxDump = 1 << 30

// Options say how to read a file. Their paths start from the current directory.
type Options struct {
	Includes []string
	Defines  []string // NAME or NAME=VALUE
	Kernels  []string // those with template arguments are instantiated
	Arch     string   // which decides __CUDA_ARCH__; by default sm_90
	Standard string   // by default c++17, as nvcc has it
	Limit    int64    // by default MaxDump
}

// Read returns the tree of a file's device code.
func Read(ctx context.Context, file string, o Options) (*cxx.Unit, error) {
	if info, err := os.Stat(file); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", file)
	}
	program, err := Find(ctx)
	if err != nil {
		return nil, err
	}
	w, err := newWorkspace(program, file, o)
	if w != nil {
		defer os.RemoveAll(w.dir)
	}
	if err != nil {
		return nil, err
	}
	h, err := w.supplyHeaders(ctx)
	if err != nil {
		return nil, err
	}
	d, messages, err := w.dump(ctx, cmp.Or(o.Limit, MaxDump))
	if err != nil {
		return nil, err
	}
	errs, err := w.diagnose(messages)
	if err != nil {
		return nil, err
	}
	u, err := tree.Build(tree.Input{Dump: d, Errors: errs, Main: w.source, Describe: w.describe, Found: h.found, Missing: h.own, Defines: o.Defines})
	if err != nil {
		return nil, err
	}
	u.Missing = h.missing
	return u, nil
}

// dump runs clang, and returns its tree and its messages.
func (w *workspace) dump(ctx context.Context, limit int64) (*dump.Dump, string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := w.command(ctx, "-fsyntax-only", "-Xclang", "-ast-dump=json")
	var messages bytes.Buffer
	cmd.Stderr = &messages
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	d, readErr := dump.Read(out, limit)
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	var exit *exec.ExitError
	switch {
	case errors.Is(readErr, dump.ErrTooLong):
		return nil, "", fmt.Errorf("clang's description of %s is longer than the limit of %d MiB. Put the kernels in files of their own, and split any expression of hundreds of terms", w.file, limit>>20)
	case readErr == nil && (err == nil || errors.As(err, &exit) && exit.ExitCode() == 1):
		return d, messages.String(), nil // 1 says that there were errors
	}
	return nil, "", w.failure(messages.String(), cmp.Or(readErr, err))
}

func (w *workspace) failure(messages string, err error) error {
	const most = 10
	lines := strings.Split(strings.TrimSpace(w.tidy(messages)), "\n")
	return fmt.Errorf("%s cannot read %s (%w):\n%s", filepath.Base(w.program), w.file, err, strings.Join(lines[:min(len(lines), most)], "\n"))
}
