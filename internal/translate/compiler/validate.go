package compiler

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/front"
)

// outdatedPackages are directories whose generated files do not build, in the module of a package that
// imports them. They are generated too, since they may have no go:generate line of their own.
type outdatedPackages []string

func (o outdatedPackages) Error() string { return "out of date: " + strings.Join(o, ", ") }

// errElsewhere marks a failure to build that no generated file has a part in.
var errElsewhere = errors.New("the packages do not build")

// validate builds the packages as the plan would leave them, so that simt gen never breaks a build that it knows of.
func (g *generator) validate(p *plan) error {
	for i, b := range g.builds {
		// The first build is tried even if nothing changes, since a package that it imports may be out of date.
		if i > 0 && len(p.changes) == 0 {
			break
		}
		err := b.validate(p)
		if i > 0 && errors.Is(err, errElsewhere) {
			g.skipBuild(b.prog.Roots[0].Dir, b.config, err)
			g.builds = slices.Delete(g.builds, i, i+1)
			return errReplan
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *build) validate(p *plan) error {
	var dirs []string
	for path := range p.files {
		if dir := filepath.Dir(path); b.hasRoot(dir) {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil {
		return nil
	}
	config := b.config.Packages(packages.NeedName | packages.NeedFiles | packages.NeedExportFile |
		packages.NeedImports | packages.NeedDeps | packages.NeedModule)
	config.Overlay = p.overlay()
	config.Tests = slices.ContainsFunc(b.kernels, func(k *kernel) bool { return k.InTest || k.uses.hiddenInTests }) ||
		slices.ContainsFunc(b.operators, func(o *operator) bool { return o.uses.variant != ordinary }) ||
		slices.ContainsFunc(b.imageUnits, func(u *imageUnit) bool { return variant(u.name.Variant) != ordinary })
	roots, err := packages.Load(config, sortedSet(dirs)...)
	if err != nil {
		return err
	}
	var problems []error
	var outdated outdatedPackages
	refused, generated := false, false
	for pkg := range packages.Postorder(roots) {
		for _, e := range pkg.Errors {
			problem := errors.New(strings.TrimPrefix(e.Error(), "-: "))
			inGenerated := strings.Contains(problem.Error(), "simt_gen") || strings.Contains(e.Msg, "genv1")
			// Another package's own files have been type-checked, and its generated code has the lines of those.
			inGenerated = inGenerated || !b.hasRoot(pkg.Dir) && generatedIn(pkg.Dir) != nil
			switch {
			case !inGenerated:
			case b.hasRoot(pkg.Dir):
				refused = p.blame(pkg.Dir, e.Msg) || refused
			case pkg.Module == nil:
				problem = fmt.Errorf("%w\nIf the module is vendored, run \"go mod vendor\", and else \"go mod tidy\"", problem)
			case b.inRootModule(pkg) && !b.builds[0].hasRoot(pkg.Dir):
				outdated = append(outdated, pkg.Dir)
			default:
				problem = fmt.Errorf("%w\nRun \"go generate\" or \"simt gen ./...\" in module %s first, "+
					"or require a release of it in which that was done", problem, pkg.Module.Path)
			}
			problems = append(problems, problem)
			generated = generated || inGenerated
		}
	}
	switch {
	case outdated != nil:
		return outdated
	case refused:
		return errReplan
	case generated:
		return fmt.Errorf("generated code does not build, so nothing was written: %w", errors.Join(problems...))
	case problems != nil:
		return fmt.Errorf("%w, so nothing was written: %w", errElsewhere, errors.Join(problems...))
	}
	return nil
}

func (b *build) inRootModule(pkg *packages.Package) bool {
	return slices.ContainsFunc(b.prog.Roots, func(r *packages.Package) bool { return sameModule(r, pkg) })
}

func sameModule(a, b *packages.Package) bool {
	return a.Module != nil && b.Module != nil && a.Module.Path == b.Module.Path
}

// overlay returns the changes as the go command takes them.
func (p *plan) overlay() map[string][]byte {
	overlay := maps.Clone(p.changes)
	for path, text := range overlay {
		switch {
		case text != nil: // Go's messages should name the generated line
			overlay[path] = emit.WithoutUsersLines(text)
		case filepath.Ext(path) == ".go":
			overlay[path] = []byte(front.Ignored)
		default:
			overlay[path] = []byte("//go:build ignore\n\n")
		}
	}
	return overlay
}

// buildError matches the name of a file, a line and a message. Go may name the file by its temporary copy.
var buildError = regexp.MustCompile(`(?m)(simt_gen\w*\.go)(?: \(.*?\))?:(\d+):(?:\d+:)? (.*)$`)

// blame refuses the kernels whose code Go's messages are about, and reports whether there are any.
func (p *plan) blame(dir, messages string) bool {
	found := false
	for _, m := range buildError.FindAllStringSubmatch(messages, -1) {
		path := filepath.Join(dir, m[1])
		lines := strings.Split(string(p.files[path]), "\n")
		line, _ := strconv.Atoi(m[2])
		if p.units[path] == nil || line < 1 || line > len(lines) {
			continue
		}
		if k := p.units[path].lastKernelIn(lines[:line]); k != nil {
			k.Refusal = k.uses.prog.Errorf(k.Run.Decl.Pos(),
				"Go rejects its generated code: %s, in %q", m[3], strings.TrimSpace(lines[line-1]))
			found = true
			continue
		}
		for _, o := range p.units[path].operators { // which come before all the functions
			o.refuse("Go rejects the generated code of the package's operators: " + m[3])
			found = true
		}
	}
	return found
}

// lastKernelIn returns the kernel whose function is the last to start in some lines of the unit's file, or nil.
func (u *unit) lastKernelIn(lines []string) *kernel {
	for _, line := range slices.Backward(lines) {
		for _, k := range u.kernels {
			if strings.HasSuffix(line, k.marker()) {
				return k
			}
		}
	}
	return nil
}
