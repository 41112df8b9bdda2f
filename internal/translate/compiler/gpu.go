package compiler

import (
	"cmp"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/source/fingerprint"
	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/cuda"
	"github.com/simt/simt/internal/translate/front"
	"github.com/simt/simt/internal/translate/gpucode"
)

// Code for a GPU is the export's, compiled by nvcc. A package holds that of every kernel which it can reach, so that one run on
// a program's own package is enough. It depends on its source as compiled Go does, and the program checks that in the same way.

// GPU says what to do about that code. With the zero value, what is there stays if it is fresh, and nvcc is not needed.
type GPU struct {
	// Settings, if set, ask for the code of every kernel.
	Settings *gpucode.Settings
	// OnlyCheck makes it an error that some is missing, and runs no nvcc.
	OnlyCheck bool
}

// gpuDirective has the settings of a file's code.
const gpuDirective = "//simt:gpu "

// An image is one kernel of a package's, on its way to a file.
type image struct {
	*cuda.Kernel
	file    *cuda.File
	uses    *uses
	refusal *front.Diagnostic
}

// An imageUnit is one generated Go file and its archive: the images of a package that are built under one condition.
type imageUnit struct {
	*build
	pkg       *packages.Package
	name      front.GeneratedName
	condition condition
	settings  gpucode.Settings
	images    []*image
	code      gpucode.Code
}

// settingsIn returns those for a directory, or nil if it is to have no code.
func (g *generator) settingsIn(dir string) *gpucode.Settings {
	if g.gpu.Settings != nil {
		return g.gpu.Settings
	}
	for _, path := range generatedIn(dir) {
		if name, _ := front.ParseGeneratedName(path); name.GPU != "" && filepath.Ext(path) == ".go" {
			text, _ := os.ReadFile(path) // it was just read
			if s := readDirective[*gpucode.Settings](text, gpuDirective); s != nil {
				return s
			}
		}
	}
	return nil
}

// addImages exports the kernels of a build's roots, and finds or makes their code.
func (b *build) addImages(patterns []string) error {
	if !slices.ContainsFunc(b.prog.Roots, func(root *packages.Package) bool { return b.settingsIn(root.Dir) != nil }) {
		return nil
	}
	prog, hosts, err := cuda.WithHosts(b.config, b.prog, patterns...)
	if err != nil {
		return err
	}
	holdings, err := cuda.Holdings(prog, hosts...)
	if err != nil {
		return err
	}
	wider := &build{generator: b.generator, config: b.config, prog: prog, offers: b.offers}
	for _, h := range holdings {
		settings := b.settingsIn(h.Package.Dir)
		if settings == nil {
			continue
		}
		for _, k := range h.Kernels {
			wider.addImage(h.Package, k, *settings)
		}
	}
	for _, u := range wider.imageUnits {
		// An earlier build may have met the same condition.
		if !b.isPlanned(u.path()) {
			if err := u.findCode(); err != nil {
				return err
			}
			b.imageUnits = append(b.imageUnits, u)
		}
	}
	return nil
}

func (g *generator) isPlanned(path string) bool {
	return slices.ContainsFunc(g.builds, func(b *build) bool {
		return slices.ContainsFunc(b.imageUnits, func(u *imageUnit) bool { return u.path() == path })
	})
}

func (b *build) addImage(holder *packages.Package, k *cuda.Kernel, settings gpucode.Settings) {
	v := ordinary
	if holder.ForTest != "" {
		v = variantOf("_test.go", holder.Name)
	}
	at := k.Type().Obj().Pos()
	im := &image{Kernel: k, uses: b.usesIn(holder, v, at)}
	im.refusal = b.try(at, func() (err error) {
		if k.Ambiguous {
			return fmt.Errorf("cannot export %s: two of its instances have type arguments of one name; rename one of those types", k.Name)
		}
		if im.file, err = k.Export(settings.Options()); err != nil {
			return err
		}
		im.gather()
		return nil
	})
	if im.refusal != nil {
		im.uses = b.usesIn(holder, v, at)
		if !strings.HasPrefix(im.refusal.Message, "cannot export") {
			im.refusal.Message = "cannot export " + k.Name + ": " + im.refusal.Message
		}
		// The library has kernels that only some operators lead to. Their launches say why they cannot run.
		if b.gpu.Settings != nil && (!k.Imported || !strings.HasPrefix(k.ID, front.Module+"/grid/")) {
			b.warnOnce(im.refusal)
		}
	}

	name := front.GeneratedName{GPU: "_gpu", Tags: im.uses.condition.tags(), Variant: string(v)}
	i := slices.IndexFunc(b.imageUnits, func(u *imageUnit) bool { return u.pkg == holder && u.name == name })
	if i < 0 {
		i = len(b.imageUnits)
		b.imageUnits = append(b.imageUnits, &imageUnit{build: b, pkg: holder, name: name, condition: im.uses.condition, settings: settings})
	}
	b.imageUnits[i].images = append(b.imageUnits[i].images, im)
}

func (g *generator) warnOnce(warning error) {
	if !slices.ContainsFunc(g.warnings, func(other error) bool { return other.Error() == warning.Error() }) {
		g.warnings = append(g.warnings, warning)
	}
}

// gather finds all that the image depends on.
func (im *image) gather() {
	u := im.uses
	isTrusted := func(fn *front.Func) bool { return fingerprint.IsFixed(fn.Pkg.PkgPath) }
	u.add(im.Type(), slices.DeleteFunc(slices.Clone(im.file.Origin.Functions), isTrusted))
	for _, table := range im.file.Origin.Tables {
		if err := u.checkSource(table); err != nil {
			u.refuse("the kernel depends on the value of %s, but %v", table.Name(), err)
		}
		u.useDeclaration(table)
		if pkg := u.prog.Package(table.Pkg()); initialiserOf(pkg, table) != nil {
			u.walk(pkg, initialiserOf(pkg, table))
		}
	}
	u.gather()
}

func (u *imageUnit) path() string        { return filepath.Join(u.pkg.Dir, u.name.GoFile()) }
func (u *imageUnit) archivePath() string { return filepath.Join(u.pkg.Dir, u.name.Stem()+".zip") }

// findCode runs nvcc if it has been asked to. Otherwise it takes the code that is there, and drops the images that have none.
func (u *imageUnit) findCode() (err error) {
	var files []*cuda.File
	for _, im := range u.images {
		if im.refusal == nil {
			files = append(files, im.file)
		}
	}
	zipped, _ := os.ReadFile(u.archivePath()) // a missing one holds nothing
	old := gpucode.Unzip(zipped)
	if u.gpu.Settings != nil && !u.gpu.OnlyCheck && files != nil {
		u.progress("compiling the kernels of " + u.pkg.PkgPath + " with nvcc")
		u.code, err = gpucode.Update(old, files, u.settings)
		return err
	}

	u.code = gpucode.Code{}
	u.images = slices.DeleteFunc(u.images, func(im *image) bool {
		if im.refusal != nil {
			return false
		}
		name := u.settings.Name(im.file)
		if old[name] != nil {
			u.code[name] = old[name]
			return false
		}
		missing := &front.Diagnostic{Pos: im.Run, Message: im.Name + "'s code for a GPU is missing or out of date: run simt gen -gpu"}
		if u.gpu.OnlyCheck {
			err = cmp.Or(err, error(missing))
		}
		u.warnOnce(missing)
		return true
	})
	return err
}

// write returns the unit's files, by path.
func (u *imageUnit) write() (map[string][]byte, error) {
	if len(u.images) == 0 {
		return nil, nil
	}
	zipped, _ := os.ReadFile(u.archivePath()) // a missing one holds nothing
	if len(u.code) == 0 || !gpucode.Unzip(zipped).Equal(u.code) {
		var err error
		if zipped, err = u.code.Zip("\n" + emit.Header); err != nil {
			return nil, err
		}
	}
	text, err := u.text()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", u.path(), ownFault(err))
	}
	return map[string][]byte{u.path(): numberLines(u.name.GoFile(), text), u.archivePath(): zipped}, nil
}

// isInlinedAt reports whether a position lies in the text that the program will have of the functions.
func (u *uses) isInlinedAt(pos token.Pos) bool {
	return slices.ContainsFunc(u.inlined, func(f *front.Func) bool { return f.Decl.Pos() <= pos && pos < f.Decl.End() })
}
