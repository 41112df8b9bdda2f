package main

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/gpu/standin"
)

func TestMain(m *testing.M) {
	firstProgress = time.Hour // what is printed must not depend on the machine's load
	if filepath.Base(os.Args[0]) == "simt" {
		main()
	}
	standin.Main(m)
}

// putOnPath lets other programs run "simt". It is this test's own program under that name, which saves a build.
func putOnPath(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	bin := t.TempDir()
	if err := os.Symlink(self, filepath.Join(bin, "simt")); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs a program that is a symbolic link")
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

// simt runs a command line, and returns its exit code and what it printed.
func simt(args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(args, &out, &errs)
	return code, out.String(), errs.String()
}

func flagsOf(c command) *flag.FlagSet {
	fs := flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.setup(fs)
	return fs
}

func TestEveryCommandHasTheSameFormsOfHelp(t *testing.T) {
	for _, line := range []string{"help", "-h", "-help", "--help", "help help", "help -h"} {
		code, stdout, stderr := simt(strings.Fields(line)...)
		assert.Equal(t, []any{0, overview(), ""}, []any{code, stdout, stderr}, line)
	}
	for name, c := range commands {
		assert.Regexp(t, `(?m)^  `+name+` +\S`, overview())
		assert.FileExists(t, filepath.Join(root, "docs", c.page))
		_, help, _ := simt("help", name)
		assert.Regexp(t, `(?s)^simt `+name+`: .*\nUsage: simt `+name+`( \[flags\] |\n).*\nExit codes:\n`, help)
		flagsOf(c).VisitAll(func(f *flag.Flag) {
			assert.Equal(t, f.Usage != "", regexp.MustCompile(`\n  -`+f.Name+`\s`).MatchString(help), "%s -%s", name, f.Name)
		})
		assert.NotRegexp(t, `(?m)^  -\S+ (VALUE|STRING|INT|FLOAT|DURATION)$`, help, "a flag's usage should name its value")
		for _, args := range [][]string{{"help", name}, {"-h", name}, {name, "-h"}, {name, "--help"}, {name, "argument", "-help"}} {
			code, stdout, stderr := simt(args...)
			assert.Equal(t, []any{0, help, ""}, []any{code, stdout, stderr}, args)
		}
	}
}

func TestEveryCommandExitsByTheSameTable(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"file": ""})
	// A line that is wrong, and one that is right and cannot be carried out. Each command's own tests have its successes.
	lines := map[string]struct{ wrong, failing string }{
		"check":     {"-grid 1", "absent.ptx"},
		"conform":   {"-steps ship", "-o absent -steps run"},
		"cuda":      {".", "./absent -o out"},
		"exercises": {"one two", "file/below"},
		"gen":       {"-bounds", "./absent"},
		"learn":     {"absent", "message-passing -trace file/below"},
		"litmus":    {"-json", "absent.litmus"},
		"port":      {"a.cu b.cu", "absent.cu"},
		"ptx":       {"a.cu b.cu", "absent.cu"},
		"version":   {"argument", ""},
		"vet":       {"-tags", "./absent"},
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(commands)), slices.Collect(maps.Keys(lines)))
	for name, l := range lines {
		advice := "Run \"simt help " + name + "\" for usage.\n"
		for _, wrong := range []string{l.wrong, "-no-such-flag", "argument -no-such-flag"} {
			code, stdout, stderr := simt(strings.Fields(name + " " + wrong)...)
			assert.Equal(t, []any{exitUsage, ""}, []any{code, stdout}, "%s %s", name, wrong)
			assert.Regexp(t, `(?s)^simt `+name+`: .+\n`+advice+`$`, stderr)
			assert.Equal(t, wrong != l.wrong, strings.Contains(stderr, "-no-such-flag"), stderr)
		}
		if l.failing == "" {
			continue
		}
		want := exitFailure
		if name == "check" {
			want = exitNoVerdict
		}
		code, _, stderr := simt(strings.Fields(name + " " + l.failing)...)
		assert.Equal(t, want, code, "%s %s", name, l.failing)
		assert.Regexp(t, `(?m)^simt `+name+`: \S`, stderr)
		assert.NotContains(t, stderr, advice)
	}
}

func TestAFileThatCannotBeReadIsNamedWithTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"wide.cu": "\xff\xfei\x00"})
	for _, name := range []string{"check", "litmus", "ptx"} {
		_, _, stderr := simt(name, "wide.cu")
		assert.Regexp(t, `wide\.cu.* is in UTF-16`, stderr, name)
		_, _, stderr = simt(name, "absent/k.cu")
		assert.Contains(t, stderr, "absent/k.cu", name)
		assert.NoDirExists(t, "absent", name)
	}
}

func TestAWrongCommandListsTheRightOnes(t *testing.T) {
	for line, why := range map[string]string{
		"":                "it needs a command",
		"frobnicate":      `unknown command "frobnicate"`,
		"help frobnicate": `unknown command "frobnicate"`,
		"help gen vet":    "help takes one command",
		"-v gen":          "the command comes before the flag -v",
	} {
		code, stdout, stderr := simt(strings.Fields(line)...)
		assert.Equal(t, []any{exitUsage, "", "simt: " + why + "\n\n" + overview()}, []any{code, stdout, stderr})
	}
}

func TestFlagsMayComeAnywhere(t *testing.T) {
	for _, c := range []struct{ command, line, flags, args string }{
		{"gen", "./a -v ./b -tags x,y --check", "-v -tags x,y --check", "./a ./b"},
		{"gen", "-tags=x ./a -- -v", "-tags=x", "./a -v"},
		{"litmus", "-5 - -Dx -O3", "-5 -Dx -O3", "-"},
		{"check", "k.cu -5 -.5 -inf -Dx=1 -I dir -Idir -O3 -k -1", "-D x=1 -I dir -I dir -O -k -1", "k.cu -5 -.5 -inf"},
	} {
		flags, args := splitLine(flagsOf(commands[c.command]), strings.Fields(c.line), commands[c.command].likeNvcc)
		assert.Equal(t, []string{c.flags, c.args}, []string{strings.Join(flags, " "), strings.Join(args, " ")})
	}
}

// The manual gives one meaning to each flag that several commands have, so a new one must fit in or have another name.
func TestSharedFlagsAreAsTheManualHasThem(t *testing.T) {
	users := map[string][]string{}
	page := readFile(t, filepath.Join(root, "docs/commands.md"))
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		assert.Contains(t, page, "| [`"+name+"`]("+commands[name].page)
		flagsOf(commands[name]).VisitAll(func(f *flag.Flag) {
			if !strings.HasPrefix(f.Usage, aliasUsage) {
				users[f.Name] = append(users[f.Name], "`"+name+"`")
			}
		})
	}
	for name, list := range users {
		if len(list) > 1 {
			assert.Regexp(t, "(?m)^\\| `-"+name+"[ `].* \\| "+strings.Join(list, ", ")+` \|$`, page)
		}
	}
}

func TestSecondNamesOfFlags(t *testing.T) {
	for _, row := range []string{"learn arch card", "learn html trace", "cuda check bounds", "conform check bounds", "conform seeds runs"} {
		words := strings.Fields(row)
		second := flagsOf(commands[words[0]]).Lookup(words[1])
		require.NotNil(t, second, row)
		assert.Equal(t, aliasUsage+words[2], second.Usage)
	}
}

// A lineWaiter passes on what is written to it, while anyone listens.
type lineWaiter chan string

func (w lineWaiter) Write(p []byte) (int, error) {
	select {
	case w <- string(p):
	default:
	}
	return len(p), nil
}

func TestLongWorkShowsProgress(t *testing.T) {
	defer func(wait time.Duration) { firstProgress = wait }(firstProgress)
	firstProgress = time.Millisecond
	lines := make(lineWaiter, 1)
	slow := command{name: "slow", setup: func(*flag.FlagSet) runFunc {
		return func(call *call) error {
			call.progress.set("halfway")
			for line := range lines {
				if strings.Contains(line, "halfway") {
					assert.Regexp(t, `^simt slow: still working after \w+: halfway\n$`, line)
					break
				}
			}
			return nil
		}
	}}
	var stdout strings.Builder
	require.NoError(t, slow.run(nil, &stdout, lines))
	assert.Empty(t, stdout.String())
}

func TestVersion(t *testing.T) {
	for _, arg := range []string{"version", "-version", "--version"} {
		code, stdout, _ := simt(arg)
		assert.Zero(t, code)
		assert.Regexp(t, `^simt \S+ go\S+ \w+/\w+\n$`, stdout)
	}
}
