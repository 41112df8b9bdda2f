// Package nvcc runs NVIDIA's compiler, and makes its PTX fit to be checked in: stamped with its sources, without the
// debugger's tables, and the same wherever the checkout lies.
package nvcc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/simt/simt/internal/ptx/inlining"
	"github.com/simt/simt/internal/ptx/stamp"
)

// ErrMissing says how to get nvcc.
var ErrMissing = errors.New(`nvcc is not on PATH. It compiles CUDA to PTX, and needs no GPU and no driver. Install it in one of these ways:
  conda install -c conda-forge cuda-nvcc
  sudo apt install nvidia-cuda-toolkit
  https://developer.nvidia.com/cuda-downloads, and then add its bin directory, such as /usr/local/cuda/bin, to PATH
PTX that was made on another machine needs no nvcc`)

// Options say how to compile. Their paths start from the current directory.
type Options struct {
	Includes []string
	Defines  []string // NAME or NAME=VALUE
	Arch     string   // such as sm_90
	Optimise bool
	Kernels  []string // those with template arguments are instantiated
	Flags    []string // further ones, for an nvcc that runs in the source's directory
}

// A Result is a compiled file.
type Result struct {
	PTX     []byte
	Sources []stamp.Source
	// Mangled has the name in the PTX of each kernel that was instantiated, however its arguments were spelt.
	Mangled map[string]string
}

// The source is compiled through a file of ours, which includes it and then instantiates its templates. That also keeps
// its name from the shell through which nvcc runs its parts.
const (
	wrapperName    = "simt.cu"
	instancePrefix = "simt_instance_"
)

// Compile compiles a file. The paths in the result start from dir, where the PTX is to lie.
func Compile(file, dir string, o Options) (*Result, error) {
	if err := CheckSource(file); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("nvcc"); err != nil {
		return nil, ErrMissing
	}
	var p places
	var err error
	if p.source, err = physical(filepath.Dir(file)); err != nil {
		return nil, err
	}
	if p.output, err = physical(dir); err != nil {
		return nil, err
	}
	if p.work, err = os.MkdirTemp("", "simt-ptx"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.work)

	ptx, dependencies, err := p.run(filepath.Base(file), o)
	if err != nil {
		return nil, err
	}
	r := new(Result)
	if r.Sources, err = p.readDependencies(dependencies); err != nil {
		return nil, err
	}
	ptx, r.Mangled = takeInstances(ptx, o.Kernels)
	r.PTX = []byte(p.renameFiles(withoutPathHash(withoutDebugTables(inlining.Annotate(ptx)))))
	return r, nil
}

// CheckSource refuses a file that is not there, or whose encoding nvcc would only call an unrecognized token.
func CheckSource(file string) error {
	text, err := os.ReadFile(file)
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return fmt.Errorf("%s is in UTF-16: save it as UTF-8", file)
	}
	return err
}

// physical returns a directory's path as the compiler will see it.
func physical(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// run returns nvcc's PTX, and its list of the files that it read.
func (p *places) run(name string, o Options) (ptx, dependencies string, err error) {
	wrapper, ptxFile, dependencyFile := filepath.Join(p.work, wrapperName), filepath.Join(p.work, "out.ptx"), filepath.Join(p.work, "out.d")
	text, err := wrapperFor(name, o.Kernels)
	if err != nil {
		return "", "", err
	}
	if err := os.WriteFile(wrapper, []byte(text), 0o644); err != nil {
		return "", "", err
	}
	flags, err := p.flags(o)
	if err != nil {
		return "", "", err
	}
	cmd := exec.Command("nvcc", append(flags, "-MMD", "-MF", dependencyFile, "-o", ptxFile, wrapper)...)
	cmd.Dir = p.source // so that __FILE__ is a relative path
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", "", failure(name, wrapper, string(output), err)
	}
	ptxBytes, err := os.ReadFile(ptxFile)
	if err != nil {
		return "", "", err
	}
	dependencyBytes, err := os.ReadFile(dependencyFile)
	return unixLines(ptxBytes), unixLines(dependencyBytes), err
}

func unixLines(text []byte) string { return strings.ReplaceAll(string(text), "\r\n", "\n") }

func wrapperFor(name string, kernels []string) (string, error) {
	if strings.ContainsAny(name, "\"\\\n") {
		return "", fmt.Errorf("nvcc cannot compile a file named %q: rename it", name)
	}
	// Without an external function, nvcc would put its process's number in the names of static ones.
	text := "#include \"" + name + "\"\nvoid simt_ptx() {}\n"
	for i, kernel := range kernels {
		if strings.ContainsAny(kernel, ";\n") {
			return "", fmt.Errorf("%q is not the name of a kernel", kernel)
		}
		if strings.Contains(kernel, "<") {
			text += fmt.Sprintf("__device__ void *%s%d = (void *)%s;\n", instancePrefix, i, kernel)
		}
	}
	return text, nil
}

func (p *places) flags(o Options) ([]string, error) {
	lines, findSource := "-G", "-Xcompiler=-iquote."
	if o.Optimise {
		lines = "-lineinfo"
	}
	if runtime.GOOS == "windows" {
		findSource = "-I."
	}
	// The two extensions only make more programs legal.
	flags := []string{"-ptx", "-w", lines, findSource, "-arch=" + o.Arch, "--expt-relaxed-constexpr", "--extended-lambda"}
	var values []string
	for _, dir := range o.Includes {
		dir, err := physical(dir)
		if err != nil {
			return nil, fmt.Errorf("-I: %w", err)
		}
		values = append(values, "-I"+Relative(p.source, dir))
	}
	for _, macro := range o.Defines {
		values = append(values, "-D"+macro)
	}
	for _, v := range values {
		if strings.ContainsAny(v, "$`\\\n") {
			return nil, fmt.Errorf("nvcc would have a shell read %s, which must therefore have no $, ` or \\", v)
		}
		flags = append(flags, strings.NewReplacer(",", `\,`, `"`, `\"`).Replace(v))
	}
	return append(flags, o.Flags...), nil
}

// failure quotes the compiler, and adds what its messages leave unsaid.
func failure(name, wrapper, output string, err error) error {
	hint := ""
	switch {
	case strings.Contains(output, "No such file or directory"):
		hint = "\nnvcc reads the host code too, though simt never runs it. So it needs every header: give their directories with -I."
	case strings.Contains(output, "requires separate compilation mode"):
		hint = "\nsimt does not support launches from a kernel, however they are compiled. Launch the inner kernel from the host."
	case strings.Contains(output, instancePrefix):
		hint = "\nGive -k a kernel's name as C++ has it, with its namespace and every template argument that has no default."
	}
	output = strings.NewReplacer("In file included from "+wrapper+":1:\n", "", `"`+wrapper+`"`, name, wrapper, "<command line>").Replace(output)
	return fmt.Errorf("nvcc cannot compile %s (%w):\n%s%s", name, err, strings.TrimSpace(output), hint)
}
