package genv1

import (
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/simt/simt/internal/compiler/source"
	"github.com/simt/simt/internal/core"
)

// A Kernel describes the generated code of one kernel type.
type Kernel struct {
	Type   string // its name, without type arguments
	Fields string // their names, with spaces between

	// Sum is the fingerprint that the declarations in Uses had, and Changed says that a constant from elsewhere has another value.
	Uses    []string
	Sum     string
	Changed bool

	// Sites are places in the source: each the index of one of the Uses, and of a token in it.
	Sites [][2]int

	// Setup prepares a worker, and returns the function that runs one block. A
	// generic kernel leaves it nil, and has a method SimtSetupV1 of the same type.
	Setup func(*Block) func()
}

// A pkg is a package that has a generated file.
type pkg struct {
	dir     string
	source  *source.Package
	kernels map[string]*entry
}

// An entry is a registered kernel.
type entry struct {
	Kernel
	pkg   *pkg
	check func() error // says why it must not run
}

var registry = struct {
	sync.RWMutex
	packages map[string]*pkg // by import path
}{packages: map[string]*pkg{}}

func init() { core.Compile = compile }

// Register records the calling package's source and kernels. Its result means nothing.
func Register(files embed.FS, kernels ...Kernel) bool {
	pc, file, _, _ := runtime.Caller(1)
	function := runtime.FuncForPC(pc).Name()
	slash := strings.LastIndexByte(function, '/') + 1
	name, _, _ := strings.Cut(function[slash:], ".")
	name, _ = url.PathUnescape(name) // a symbol escapes the dots of its last element
	importPath := function[:slash] + name

	registry.Lock()
	defer registry.Unlock()
	p := registry.packages[importPath]
	if p == nil {
		p = &pkg{path.Dir(file), source.New(files), map[string]*entry{}}
		registry.packages[importPath] = p
	}
	for _, k := range kernels {
		e := &entry{Kernel: k, pkg: p}
		e.check = sync.OnceValue(func() error { return e.verify(importPath) })
		p.kernels[k.Type] = e
	}
	return true
}

// find returns a package that the kernel uses, or nil.
func (e *entry) find(importPath string) *pkg {
	if importPath == "" {
		return e.pkg
	}
	registry.RLock()
	defer registry.RUnlock()
	return registry.packages[importPath]
}

var errStale = errors.New(`its source has changed since "simt gen" ran`)

func (e *entry) verify(importPath string) error {
	sum := source.Sum(e.Uses, func(importPath string) *source.Package {
		if p := e.find(importPath); p != nil {
			return p.source
		}
		return nil
	})
	if sum == e.Sum && !e.Changed {
		return nil
	}
	_, _ = fmt.Fprintf(os.Stderr, "simt: kernel %s.%s runs uncompiled: %v\n", path.Base(importPath), e.Type, errStale)
	return errStale
}

// line returns where a site is now.
func (e *entry) line(site int) (file string, line int) {
	s := e.Sites[site]
	importPath, key := source.Split(e.Uses[s[0]])
	p := e.find(importPath)
	t := p.source.Tokens(key)[s[1]]
	return path.Join(p.dir, t.File), t.Line
}

var entries sync.Map // the reflect.Type of a kernel, to its *entry

// lookup goes by the type's own name, so a type that embeds a kernel does not inherit its code.
func lookup(t reflect.Type) *entry {
	if e, ok := entries.Load(t); ok {
		return e.(*entry) //nolint:forcetypeassert // nothing else is stored
	}
	named := t
	if t.Kind() == reflect.Pointer {
		named = t.Elem()
	}
	name, _, _ := strings.Cut(named.Name(), "[")
	registry.RLock()
	var e *entry
	if p := registry.packages[named.PkgPath()]; p != nil {
		e = p.kernels[name]
	}
	registry.RUnlock()
	// A type that is declared in a function may have a kernel's name. It can have a Run only by embedding.
	if e == nil || e.check() == nil && fieldNames(named) != e.Fields {
		return nil
	}
	entries.Store(t, e)
	return e
}

func fieldNames(t reflect.Type) string {
	var names []string
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			names = append(names, f.Name)
		}
	}
	return strings.Join(names, " ")
}

func compile(l *core.Launch) (func(*core.Thread) bool, error) {
	e := lookup(reflect.TypeOf(l.Kernel))
	if e == nil {
		return nil, core.ErrNoCode
	}
	if err := e.check(); err != nil {
		return nil, err
	}
	return e.run, nil
}
