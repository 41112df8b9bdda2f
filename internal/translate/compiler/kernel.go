package compiler

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/compiler/fusion"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/lower"
	"github.com/simt/simt/internal/translate/compiler/passes"
	"github.com/simt/simt/internal/translate/front"
)

// A Report says what became of one kernel.
type Report struct {
	Name  string
	Where *front.Diagnostic // the kernel's place, and what was done

	// Refusal says where and why the kernel was not compiled. It is nil if it was.
	Refusal *front.Diagnostic
	Notes   []*front.Diagnostic

	// Doubts are the sums that keep it uncompiled in every build that fuses products with sums.
	Doubts []*front.Diagnostic

	// Of those, Partial say which instances or builds run uncompiled, and Scalar which loops have no vector code.
	Partial, Scalar []*front.Diagnostic
	HasVectors      bool

	// Slow says why the loop in which it is likely to spend most of its time has no vector code. It may be nil.
	Slow *front.Diagnostic

	Declared token.Position // its Run
}

// A kernel is a kernel type on its way to a file.
type kernel struct {
	*front.Kernel
	*Report
	uses *uses

	// forms has one element, unless the kernel is generic. Then the instances that
	// its package spells out come first, and the generic form is last.
	forms []*form
}

// A form is a kernel at one list of type arguments.
type form struct {
	instance *types.Named // nil if it is the kernel as declared
	ir       *ir.Kernel
	notes    []passes.Note

	// If ir has a proviso, wrapping is for the launches that fail it, in which an index may wrap.
	proviso  *passes.Proviso
	wrapping *ir.Kernel

	// volatile, if not nil, is for the launches in which one of volatileFields is volatile, which ir does not serve.
	volatile       *ir.Kernel
	volatileFields []ir.Expr
}

func (b *build) compile(k *front.Kernel) *kernel {
	report := &Report{Name: k.Run.Pkg.Name + "." + k.Name(), Declared: b.prog.Fset.Position(k.Run.Decl.Pos())}
	c := &kernel{Kernel: k, Report: report, uses: b.newUses(k)}
	var instances []*types.Named
	if k.Type.TypeParams() != nil {
		instances = front.Instances(k, k.Run.Pkg)
	}
	for _, instance := range append(instances, nil) {
		if instance != nil && !front.Nameable(instance, k.Run.Pkg.Types) {
			continue
		}
		if err := c.try(func() error { return c.addForm(instance) }); instance == nil && len(c.forms) == 0 {
			c.Refusal = err
		} else if err != nil && instance == nil {
			err.Message = "other instances run uncompiled: " + err.Message
			c.Notes = append(c.Notes, err)
			c.Partial = append(c.Partial, err)
		}
	}
	if c.Refusal == nil {
		c.Refusal = c.try(func() error {
			c.uses.gather()
			return nil
		})
	}
	return c
}

func (c *kernel) addForm(instance *types.Named) error {
	t, args := c.Type, []types.Type(nil)
	if instance != nil {
		t, args = instance, front.Subst(nil).List(instance.TypeArgs())
	}
	r, err := lower.Kernel(c.uses.prog, c.Kernel, args, c.uses)
	if err != nil {
		return err
	}
	proviso := passes.Promote(r.Kernel)
	notes := passes.Run(r.Kernel)
	if err := checkHalves(c.uses.prog, r.Kernel); err != nil {
		return err
	}
	c.uses.add(t, r.Inlined)
	for _, d := range r.Doubts {
		c.doubt(d)
	}
	f := &form{instance: instance, ir: r.Kernel, notes: notes, proviso: proviso}
	if proviso != nil {
		if r, err = lower.Kernel(c.uses.prog, c.Kernel, args, c.uses); err != nil {
			return err
		}
		passes.Run(r.Kernel)
		f.wrapping = r.Kernel
	}
	// That doubles the code, so it is only for a package that shows an interest.
	if passes.PlainFields(f.ir) != nil && c.uses.directory(c.Run.Pkg.Dir).callsVolatile() {
		if r, err = lower.Kernel(c.uses.prog, c.Kernel, args, c.uses); err != nil {
			return err
		}
		f.volatile, f.volatileFields = r.Kernel, passes.TakeAsVolatile(r.Kernel, f.ir)
		passes.Promote(f.volatile) // whose proviso is that of ir, since marks change no index
		passes.Run(f.volatile)
	}
	c.forms = append(c.forms, f)
	return nil
}

// doubt reports a sum whose rounding is not known, once for all the kernel's forms.
func (c *kernel) doubt(d fusion.Doubt) {
	list, builds := &c.Doubts, "on arm64 and with GOAMD64=v3"
	if d.Builds == fusion.AMD64 { // few build so, and a launch there says that it runs uncompiled
		list, builds = &c.Notes, "with GOAMD64=v3"
	}
	why := d.Why
	sum, product := c.uses.prog.Fset.Position(d.Pos), c.uses.prog.Fset.Position(d.Product)
	if product.IsValid() && (product.Filename != sum.Filename || product.Line != sum.Line) {
		why += fmt.Sprintf("; the product is at %s:%d", filepath.Base(product.Filename), product.Line)
	}
	report := c.uses.prog.Errorf(d.Pos, "%s runs uncompiled %s: %s", c.Report.Name, builds, why)
	if !slices.ContainsFunc(*list, func(o *front.Diagnostic) bool { return o.Error() == report.Error() }) {
		*list = append(*list, report)
		c.Partial = append(c.Partial, report)
	}
}

// try keeps a failure of the compiler's own from stopping the other kernels.
func (c *kernel) try(f func() error) *front.Diagnostic { return c.uses.try(c.Run.Decl.Pos(), f) }

func (b *build) try(at token.Pos, f func() error) (d *front.Diagnostic) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *front.Diagnostic:
			d = p
		case emit.Unspellable:
			d = b.prog.Errorf(at, "%v", p)
		default:
			d = b.prog.Errorf(at, "%s", ownFault(p))
		}
	}()
	if err := f(); err != nil && !errors.As(err, &d) {
		d = b.prog.Errorf(at, "%v", err)
	}
	return d
}

func ownFault(what any) string {
	return fmt.Sprintf("a fault in simt gen itself; please report it: %v", what)
}
