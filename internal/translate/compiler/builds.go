package compiler

import (
	"fmt"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/translate/front"
)

// A build is some packages under one set of build settings, and their compiled kernels.
type build struct {
	*generator
	config  front.Config
	prog    *front.Program
	kernels []*kernel
	offers  map[string][]string // by directory, the result of offersOf

	operators  []*operator
	imageUnits []*imageUnit
}

func (g *generator) load(config front.Config, patterns ...string) (*build, error) {
	g.progress("loading the packages")
	prog, err := front.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range prog.Roots {
		if pkg.Module == nil || !pkg.Module.Main {
			return nil, fmt.Errorf(
				"package %s is not in the main module or the workspace, and simt gen writes nowhere else", pkg.PkgPath)
		}
	}
	marked, err := prog.Kernels()
	if err != nil {
		return nil, err
	}
	b := &build{generator: g, config: config, prog: prog, offers: map[string][]string{}}
	for i, k := range marked {
		g.progress(fmt.Sprintf("compiling kernel %d of %d", i+1, len(marked)))
		b.kernels = append(b.kernels, b.compile(k))
	}
	for _, pkg := range prog.Roots {
		b.findOperators(pkg)
	}
	return b, b.addImages(patterns)
}

func (b *build) hasRoot(dir string) bool {
	return slices.ContainsFunc(b.prog.Roots, func(r *packages.Package) bool { return r.Dir == dir })
}

// loadOtherBuilds adds builds that bring in the files that the first one leaves out, if they
// hold a kernel, or may change what one means.
func (g *generator) loadOtherBuilds() {
	type settings struct {
		dir    string
		config front.Config
	}
	first := g.builds[0]
	var tried []settings
	for _, root := range first.prog.Roots {
		for _, path := range first.filesForOtherBuilds(root) {
			config, found := settingsFor(first.config, path)
			if !found || config == first.config || slices.Contains(tried, settings{root.Dir, config}) {
				continue
			}
			tried = append(tried, settings{root.Dir, config})
			if other, err := g.load(config, root.Dir); err != nil {
				g.skipBuild(root.Dir, config, err)
			} else {
				g.builds = append(g.builds, other)
			}
		}
	}
}

func (g *generator) skipBuild(dir string, c front.Config, why error) {
	g.warnings = append(g.warnings,
		fmt.Errorf("%s: the files for other builds (platform %q, tags %q) stay uncompiled: %w", dir, c.Platform, c.Tags, why))
}

func (b *build) filesForOtherBuilds(root *packages.Package) []string {
	var paths []string
	for _, f := range b.directory(root.Dir).files {
		if f.has("kernel") || f.has("launches") { // the latter may reach kernels that need code for a GPU
			paths = append(paths, filepath.Join(root.Dir, f.name))
		}
	}
	for _, k := range b.kernels {
		if k.Run.Pkg.Dir == root.Dir {
			paths = append(paths, k.uses.rivals...)
		}
	}
	// Code from an earlier run is brought up to date or removed, whichever tags that run was given.
	for _, path := range generatedIn(root.Dir) {
		if name, _ := front.ParseGeneratedName(path); name.Tags != "" && name.Source == "" && name.Target == "" {
			paths = append(paths, path)
		}
	}
	return slices.DeleteFunc(sortedSet(paths), func(path string) bool { return !b.prog.Excluded(path) })
}

// maxTags is the most tags of one file whose combinations are tried.
const maxTags = 8

var tagName = regexp.MustCompile(`[\pL\pN_.]+`)

// settingsFor looks for a 64-bit platform, and tags, under which a file is built.
func settingsFor(config front.Config, path string) (front.Config, bool) {
	syntax, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return config, false
	}
	platforms := []string{config.Platform, "linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64"}
	var tags []string
	for _, word := range sortedSet(tagName.FindAllString(conditionOf(filepath.Base(path), syntax).String(), -1)) {
		isGos := slices.Contains([]string{"ignore", "unix", "cgo", "gc", "gccgo"}, word) || strings.Contains(word, ".")
		if !isGos && !isPlatform(word) && len(tags) < maxTags {
			tags = append(tags, word)
		}
	}
	for _, platform := range platforms {
		context := gobuild.Default
		if platform != "" {
			context.GOOS, context.GOARCH, _ = strings.Cut(platform, "/")
		}
		for set := range 1 << len(tags) {
			context.BuildTags = nil
			for i, tag := range tags {
				if set>>i&1 != 0 {
					context.BuildTags = append(context.BuildTags, tag)
				}
			}
			if built, _ := context.MatchFile(filepath.Split(path)); built {
				config.Platform, config.Tags = platform, strings.Join(context.BuildTags, ",")
				return config, true
			}
		}
	}
	return config, false
}
