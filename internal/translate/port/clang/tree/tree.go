// Package tree makes a [cxx.Unit] of clang's dump. It starts from the kernels, and takes what they reach.
//
// The dump was made for people to read. It has types as text, and lacks comments, macros, layouts, the text of an asm,
// and which constructor is called. This package works those out, and gives a [cxx.Problem] wherever it cannot be sure.
package tree

import (
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/port/clang/dump"
	"github.com/simt/simt/internal/translate/port/clang/lex"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// Input is what clang made of a file.
type Input struct {
	Dump   *dump.Dump
	Errors []Error
	Main   string // the file's path
	// Describe returns the name to show for a path, and whether it is one of the library's headers.
	Describe func(path string) (name string, isLibrary bool)

	Found   []string // the paths of all the files that the preprocessor read
	Missing []string // the user's own headers that it did not find
	Defines []string // from the command line
}

// InstancePrefix starts the name of a variable that points to an instance which the user asked for.
const InstancePrefix = "__simt_instance_"

type reader struct {
	Input
	index
	err error // the first file that could not be read

	files    []*source // by the dump's numbers
	sources  map[string]*source
	sourceOf map[*cxx.File]*source
	macros   macroTable

	errors  []placedError
	spoiled map[spoiledName]*cxx.Problem
	guessed map[string]guessedName
	lost    []*cxx.Func // kernels that clang dropped

	scopes     map[*dump.Node]*scope
	typeTokens map[string][]lex.Token
	aliases    map[*dump.Node]*cxx.Type // of typedefs and bases
	alignments map[*cxx.Typedef]int
	args       map[*dump.Node][]cxx.Arg
	evaluating map[*dump.Node]bool

	// What has been made of declarations, by their definitions.
	funcs       map[*dump.Node]*cxx.Func
	vars        map[string]*cxx.Var // by ID, since a lambda's own variables have no node
	records     map[*dump.Node]*cxx.Record
	fields      map[string]*cxx.Field
	enums       map[*dump.Node]*cxx.Enum
	enumerators map[*dump.Node]*cxx.Enumerator
	nodeOf      map[cxx.Node]*dump.Node
	layouts     map[*cxx.Record]*layout

	// Bodies, initialisers and fields are filled in later, since they may lead back to their declarations.
	pending []func()
	result  *cxx.Type // of the function whose body is being read
}

// Build returns the tree. It reads the source files, which must still be there.
func Build(in Input) (*cxx.Unit, error) {
	r := &reader{
		Input: in, sources: map[string]*source{}, sourceOf: map[*cxx.File]*source{},
		macros:  macroTable{map[string][]*macro{}, map[spot]*macro{}, map[string][][]lex.Token{}},
		guessed: map[string]guessedName{},
		spoiled: map[spoiledName]*cxx.Problem{}, scopes: map[*dump.Node]*scope{}, typeTokens: map[string][]lex.Token{},
		aliases: map[*dump.Node]*cxx.Type{}, alignments: map[*cxx.Typedef]int{}, args: map[*dump.Node][]cxx.Arg{}, evaluating: map[*dump.Node]bool{},
		funcs: map[*dump.Node]*cxx.Func{}, vars: map[string]*cxx.Var{}, records: map[*dump.Node]*cxx.Record{}, fields: map[string]*cxx.Field{},
		enums: map[*dump.Node]*cxx.Enum{}, enumerators: map[*dump.Node]*cxx.Enumerator{}, nodeOf: map[cxx.Node]*dump.Node{}, layouts: map[*cxx.Record]*layout{},
	}
	main := r.open(in.Main)
	for _, name := range in.Dump.Files {
		r.files = append(r.files, r.open(name))
	}
	if r.err != nil {
		return nil, r.err
	}
	r.buildIndex()
	r.placeErrors()
	r.spoilNames()
	r.doubtConditionals()
	r.findGuessedNames()

	u := &cxx.Unit{Main: main.file, Constants: map[string]cxx.Node{}}
	r.collect(u, in.Dump.Root)
	u.Kernels = append(u.Kernels, r.lost...)
	u.Launches = r.launches()
	for len(r.pending) > 0 {
		next := r.pending[0]
		r.pending = r.pending[1:]
		next()
	}
	r.followSharedAddresses()
	u.Macros = r.dropSkippedText()
	return u, r.err
}

func (r *reader) later(f func()) { r.pending = append(r.pending, f) }

// collect adds the declarations of a namespace to the unit.
func (r *reader) collect(u *cxx.Unit, n *dump.Node) {
	for _, d := range n.Inner {
		switch {
		case d.Kind == "NamespaceDecl" || d.Kind == "LinkageSpecDecl":
			r.collect(u, d)
		case r.isLibrary(d):
		case strings.HasPrefix(d.Name, InstancePrefix):
			u.Asked = append(u.Asked, r.pointedTo(d))
		case d.Kind == "FunctionTemplateDecl":
			r.collectTemplate(u, d)
		case isFunction(d):
			r.collectKernel(u, d)
		case d.Kind == "EnumDecl" && d.Get("scopedEnumTag") == "":
			for _, e := range r.enum(d).Values {
				u.Constants[e.Name] = e
			}
		case d.Kind == "VarDecl" && r.definition(d) == d && !isRecord(r.context(d)):
			if storage := r.storage(d); storage == cxx.Device || storage == cxx.Constant {
				u.Variables = append(u.Variables, r.variable(d))
			} else if _, ok := r.valueOf(d); ok {
				u.Constants[d.Name] = r.variable(d)
			}
		}
	}
}

// pointedTo returns the kernel that a variable points to, or nil.
func (r *reader) pointedTo(variable *dump.Node) (kernel *cxx.Func) {
	variable.Walk(func(n *dump.Node) bool {
		if d := r.byID[n.Get("referencedDecl.id")]; d != nil && r.attribute(d, "CUDAGlobalAttr") != nil {
			kernel = r.function(d)
		}
		return true
	})
	return kernel
}

func (r *reader) collectKernel(u *cxx.Unit, n *dump.Node) {
	d := r.definition(n)
	if r.attribute(d, "CUDAGlobalAttr") == nil || body(d) == nil && !d.Is("isInvalid") {
		return
	}
	if f := r.function(d); !slices.Contains(u.Kernels, f) {
		u.Kernels = append(u.Kernels, f)
	}
}

func (r *reader) collectTemplate(u *cxx.Unit, n *dump.Node) {
	functions := children(n, isFunction)
	if len(functions) == 0 {
		return
	}
	pattern := functions[0]
	if pattern.Child("CUDAGlobalAttr") == nil || body(pattern) == nil && !pattern.Is("isInvalid") {
		return
	}
	hasInstance := false
	for _, d := range r.redeclarations(n) {
		for _, instance := range children(d, isFunction) {
			if instance = r.definition(instance); len(templateArguments(instance)) > 0 && body(instance) != nil {
				r.collectKernel(u, instance)
				hasInstance = true
			}
		}
	}
	if hasInstance {
		return
	}
	named := r.named(pattern)
	if named.Problem != nil {
		u.Kernels = append(u.Kernels, &cxx.Func{Named: named, Kind: cxx.Kernel})
		return
	}
	t := &cxx.Template{Span: r.span(n), Name: named.Qualified()}
	for _, param := range templateParameters(n) {
		s := r.span(param)
		if s.Begin.File == s.End.File && s.Begin.Offset < s.End.Offset {
			t.Params = append(t.Params, s.Begin.File.Text[s.Begin.Offset:s.End.Offset])
		}
	}
	u.Templates = append(u.Templates, t)
}
