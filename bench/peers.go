package main

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/simt/simt/bench/kernels"
)

//go:embed peers
var peerFiles embed.FS

// A peer is another way to run kernels on a CPU. Its program speaks the protocol of peers/host.c.
type peer struct {
	name, install string
	command       []string
	settings      []setting
}

const (
	host     = "./host"
	aptGet   = "apt-get install gcc ocl-icd-opencl-dev opencl-headers"
	condaEnv = "micromamba create -p ENV -c conda-forge pocl-cpu=7.1 numba, and pass -peers ENV"
)

var (
	poCL           = peer{"PoCL", aptGet + "; " + condaEnv, []string{host}, poCLSettings}
	oclgrind       = peer{"Oclgrind", aptGet + " oclgrind", []string{"oclgrind", "--data-races", "--uninitialized", host}, nil}
	numbaSimulator = peer{"Numba", condaEnv, []string{"python3", "numba_sim.py"}, nil}
)

// peers runs the peers' programs in a temporary directory.
type peers struct {
	env string
	off bool
	dir string

	chosen []string // the best setting for each kernel so far
}

// A timer returns the best time of a job's launch in nanoseconds.
type timer func(kernel string, n int, job *kernels.Job) float64

// peer prints a peer's version and returns its timer, or says how to install it.
func (s *benchmark) peer(p peer) timer {
	absent := func(string, int, *kernels.Job) float64 { return missing }
	if s.peers.off {
		return absent
	}
	version, err := s.peers.start(p)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		s.printf("\n%s is skipped (%s). To install it: %s.\n", p.name, cause, p.install)
		return absent
	}
	s.printf("\n%s: %s\n", p.name, version)
	return func(kernel string, n int, job *kernels.Job) float64 {
		unwritten := s.peers.writeInputs(job)
		run := func(with setting, budget time.Duration) (float64, error) {
			c := with.shape(job.Config)
			args := strings.Fields(fmt.Sprintln(kernel, n, c.Grid.X, c.Grid.Y, c.Block.X, c.Block.Y, job.OutBytes, budget.Seconds()))
			return s.peers.time(with.environment, slices.Concat(p.command, args, with.options), job)
		}
		best := bestSetting(kernel, p.settings, func(with setting) (float64, error) { return run(with, s.budget/2) })
		if p.settings != nil {
			s.peers.chosen = append(s.peers.chosen, fmt.Sprintf("%s: %v", kernel, best))
		}
		// The least of many tries would flatter it, so it gets a run of its own, as simt does.
		ns, err := run(best, s.budget)
		if !s.ok(kernel+", "+p.name, errors.Join(unwritten, err)) {
			return missing
		}
		return ns
	}
}

// start prepares a peer, and returns its version.
func (ps *peers) start(p peer) (version string, err error) {
	if ps.dir == "" {
		root, err := os.MkdirTemp("", "simt-bench")
		if err != nil {
			return "", err
		}
		ps.dir = filepath.Join(root, "peers")
		if err := os.CopyFS(root, peerFiles); err != nil {
			return "", err
		}
	}
	if slices.Contains(p.command, host) {
		if _, err := ps.exec(nil, "cc", "-O2", "-o", host, "host.c", "-lOpenCL"); err != nil {
			return "", err
		}
	}
	return ps.exec(nil, p.command...)
}

// time runs a peer's program on a job, and checks its output.
func (ps *peers) time(environment, command []string, job *kernels.Job) (ns float64, err error) {
	printed, err := ps.exec(environment, command...)
	if err != nil || printed == "-" {
		return missing, err
	}
	if err := ps.checkOutput(job); err != nil {
		return missing, err
	}
	return strconv.ParseFloat(printed, 64)
}

func (ps *peers) writeInputs(job *kernels.Job) error {
	return errors.Join(
		os.WriteFile(filepath.Join(ps.dir, "a"), kernels.Bytes(job.A), 0o600),
		os.WriteFile(filepath.Join(ps.dir, "b"), kernels.Bytes(job.B), 0o600))
}

func (ps *peers) checkOutput(job *kernels.Job) error {
	output, err := os.ReadFile(filepath.Join(ps.dir, "out"))
	if err != nil {
		return err
	}
	return job.Check(output)
}

// exec returns what a command prints. A program of the conda environment comes before the system's.
func (ps *peers) exec(environment []string, command ...string) (string, error) {
	program, environ := command[0], append(os.Environ(), environment...)
	if ps.env != "" {
		env, err := filepath.Abs(ps.env)
		if err != nil {
			return "", err
		}
		environ = append(environ, "OCL_ICD_VENDORS="+filepath.Join(env, "etc", "OpenCL", "vendors"))
		if own, err := exec.LookPath(filepath.Join(env, "bin", program)); err == nil {
			program = own
		}
	}
	var stderr strings.Builder
	cmd := exec.Command(program, command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = ps.dir, environ, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

func (ps *peers) close() {
	if ps.dir != "" {
		_ = os.RemoveAll(filepath.Dir(ps.dir)) // it is temporary
	}
}
