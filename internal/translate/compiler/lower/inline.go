package lower

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// maxOptional is the size, in syntax nodes, of the largest function that is inlined only for speed.
const maxOptional = 600

func worthInlining(src *front.Func, sig *types.Signature) bool {
	for _, t := range typesOf(sig.Results()) {
		if _, ok := t.Underlying().(*types.Signature); ok {
			return true
		}
	}
	return syntaxNodes(src.Decl.Body) <= maxOptional
}

func (l *lowerer) inlineFunc(at ast.Node, src *front.Func, f function, args []value) []value {
	if err := l.sources.Check(src.Obj); err != nil {
		l.refuse(at, "%s cannot be inlined: %v", src.Obj.Name(), err)
	}
	l.dependOn(src)
	how := l.passageInto(at, src)
	callee := newFrame(src, src.Decl.Body, f.target.Subst())
	results := l.inline(at, callee, src.Decl.Body, src.Obj.Signature(), pass(how, f.recv), passAll(how, args))
	if callee.foresaw {
		how = max(how, doubtful)
	}
	return passAll(how, results)
}

// dependOn notes that the generated code is right only for this source of a function.
func (l *lowerer) dependOn(src *front.Func) {
	if !slices.Contains(l.inlined, src) {
		l.inlined = append(l.inlined, src)
	}
}

// maxNesting is how many calls of one function may be open at once. More than
// one is not always recursion: a helper may be passed a closure that calls it.
const maxNesting = 3

func (l *lowerer) inline(at ast.Node, callee *frame, body *ast.BlockStmt, sig *types.Signature, recv value, args []value) []value {
	open := 0
	for _, c := range l.calls {
		if c == body {
			open++
		}
	}
	if open == maxNesting {
		l.refuse(at, "%s is recursive", callee.src.Obj.Name())
	}
	if l.isLibrary(callee.src) {
		callee.caller, callee.calledFrom = l.site(at), l.calledFrom
	} else {
		callee.calledFrom = &ir.Caller{Site: l.site(at), From: l.calledFrom}
	}
	l.floats.Big = l.floats.Big || syntaxNodes(body) > surelySmall
	callee.parent = l.frame
	l.frame, l.calls = callee, append(l.calls, body)
	if recv != nil {
		l.declare(sig.Recv(), recv)
	}
	for i, arg := range args {
		param := sig.Params().At(i)
		if p, ok := arg.(pack); ok {
			arg = l.packed(at, p, l.subst.Type(param.Type()))
		}
		l.declare(param, arg)
	}
	results := l.body(body, sig)
	l.frame, l.calls = callee.parent, l.calls[:len(l.calls)-1]
	return results
}

// isLibrary reports whether faults in src are reported at the line that called it.
func (l *lowerer) isLibrary(src *front.Func) bool {
	return inLibrary(src.Pkg.Types) && !strings.HasSuffix(l.prog.Fset.File(src.Decl.Pos()).Name(), "_test.go")
}

func inLibrary(pkg *types.Package) bool { return strings.HasPrefix(pkg.Path(), front.Module+"/grid/") }

func (l *lowerer) packed(at ast.Node, p pack, t types.Type) value {
	if len(p) == 0 {
		return ir.Zero(t)
	}
	return l.windowOn(at, t, &ir.Compose{Elems: l.closeAll(p), T: types.NewArray(ir.Elem(t), int64(len(p)))})
}

// body lowers an inlined function's statements, and returns its results.
func (l *lowerer) body(body *ast.BlockStmt, sig *types.Signature) []value {
	for v := range sig.Results().Variables() {
		p := &place{T: l.subst.Type(v.Type())} // the first return decides what it is
		if v.Name() != "" {
			p = l.allocate(v, v.Name(), p.T, l.zero(p.T))
			l.vars[v] = p
		}
		l.results = append(l.results, p)
	}
	l.exit, l.entry = &ir.Label{Name: l.src.Obj.Name()}, l.out
	l.block(l.exit, func() {
		l.topLevel(body.List)
		if n := len(*l.out); n > 0 {
			if b, ok := (*l.out)[n-1].(*ir.Break); ok && b.Label == l.exit {
				*l.out = (*l.out)[:n-1]
			}
		}
	})
	var results []value
	for _, p := range l.results {
		if p.isUndecided() && p.address == nil { // the function never returns
			results = append(results, l.zero(p.T))
		} else {
			results = append(results, l.read(body, p))
		}
	}
	return results
}

func (p *place) isUndecided() bool {
	return p.fixed == nil && p.expr == nil && p.parts == nil && p.choice == nil
}

// setResult assigns a snapshot to a result.
func (l *lowerer) setResult(at ast.Node, p *place, v value) {
	switch {
	case !p.isUndecided() || p.address != nil:
		l.write(at, p, v)
	case l.out == l.entry && len(l.targets) == 0: // no other return can be reached
		p.fixed = v
	default:
		*p = *l.newPlace("", p.T, v)
		p.forget()
		l.noteStorage(p, false)
	}
}

// forget rules out that any part of p is fixed later.
func (p *place) forget() {
	p.unset = nil
	for _, part := range p.parts {
		part.forget()
	}
}
