// Package exercise writes the module of exercises that a student solves with "go test".
package exercise

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
)

//go:embed student.md grade/*.go starter/[0-9]*.go solution/[0-9]*.go
var files embed.FS

const (
	moduleLine  = "module exercises\n"
	libraryDir  = ".simt" // which "./..." passes over
	replacement = "replace " + core.Module + " => ./" + libraryDir
)

const testFile = `package exercise

import (
	"testing"

	"exercises/grade"
)

func Test%[1]s(t *testing.T) { grade.%[1]s[%[1]s](t) }
`

// Names returns the exercises' directories, in order.
func Names() (names []string) {
	entries, _ := files.ReadDir("starter") // embedded
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".go"))
	}
	return names
}

// A Result says what Write has done.
type Result struct {
	Written int // exercises

	// OtherRelease says that the directory has another library or other graders than this release's. It has then got only
	// the missing kernels of its own exercises, since the files of two releases do not build together.
	OtherRelease bool
}

// Write writes the module into dir, with a copy of the library. It replaces no file. dir must be empty, or be such a module.
func Write(dir string, solved bool) (Result, error) {
	if err := checkTarget(dir); err != nil {
		return Result{}, err
	}
	module, err := contents(solved)
	if err != nil {
		return Result{}, err
	}
	r := Result{OtherRelease: isOtherRelease(dir, module)}
	// go.mod comes first, so that a directory left half written can be completed.
	for _, name := range append([]string{"go.mod"}, slices.Sorted(maps.Keys(module))...) {
		file := filepath.Join(dir, filepath.FromSlash(name))
		isKernel := !isShared(name) && path.Base(name) == "kernel.go"
		if r.OtherRelease && (!isKernel || !hasTest(filepath.Dir(file))) {
			continue
		}
		switch err := create(file, module[name]); {
		case errors.Is(err, fs.ErrExist):
		case err != nil:
			return r, err
		case isKernel:
			r.Written++
		}
	}
	return r, nil
}

// isShared reports whether a file of the module is one that every exercise builds with.
func isShared(name string) bool {
	return strings.HasPrefix(name, libraryDir+"/") || strings.HasPrefix(name, "grade/")
}

// isOtherRelease reports whether any shared file that dir has differs from the module's, but for its line endings.
func isOtherRelease(dir string, module map[string]string) bool {
	unix := strings.NewReplacer("\r\n", "\n")
	for name, text := range module {
		if !isShared(name) {
			continue
		}
		present, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
		if err == nil && unix.Replace(string(present)) != unix.Replace(text) {
			return true
		}
	}
	return false
}

func hasTest(exerciseDir string) bool {
	_, err := os.Stat(filepath.Join(exerciseDir, "kernel_test.go"))
	return err == nil
}

func checkTarget(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // a missing one is refused below
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".git" }) && !strings.Contains(string(mod), replacement) {
		return fmt.Errorf("%s is not empty, and holds no exercises: name a new directory", dir)
	}
	return nil
}

func create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

var (
	packageClause = regexp.MustCompile(`^package \w+`)
	firstType     = regexp.MustCompile(`(?m)^type (\w+)`)
	moduleClause  = regexp.MustCompile(`(?m)^module .*\n`)
)

// contents returns the text of each file of the module.
func contents(solved bool) (map[string]string, error) {
	module := map[string]string{"README.md": embedded("student.md")}
	graders, _ := fs.Glob(files, "grade/*") // the pattern is valid
	for _, name := range graders {
		module[name] = embedded(name)
	}
	if err := addLibrary(module); err != nil {
		return nil, err
	}
	// With the library's requirements and sums, the module builds with no "go mod tidy".
	module["go.sum"] = module[libraryDir+"/go.sum"]
	module["go.mod"] = moduleClause.ReplaceAllString(module[libraryDir+"/go.mod"], moduleLine) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\n%s\n", core.Module, replacement)

	from := map[bool]string{false: "starter/", true: "solution/"}[solved]
	for _, name := range Names() {
		text := embedded(from + name + ".go")
		module[name+"/kernel.go"] = packageClause.ReplaceAllString(text, "package exercise")
		module[name+"/kernel_test.go"] = fmt.Sprintf(testFile, firstType.FindStringSubmatch(text)[1])
	}
	return module, nil
}

func embedded(name string) string {
	text, _ := files.ReadFile(name) // a test reads them all
	return string(text)
}
