package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// simt runs a command line, and returns its exit code and what it printed.
func simt(args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(args, &out, &errs)
	return code, out.String(), errs.String()
}

func TestEveryCommandHasHelpAndRefusesUnknownFlags(t *testing.T) {
	_, overview, _ := simt("help")
	for name, c := range commands {
		assert.Regexp(t, `(?m)^  `+name+` +\S`, overview)
		for _, args := range [][]string{{"help", name}, {name, "-h"}, {name, "--help"}} {
			code, stdout, stderr := simt(args...)
			assert.Zero(t, code, args)
			assert.Contains(t, stdout, "Usage: simt "+name+" "+c.args)
			assert.Empty(t, stderr)
		}
		code, stdout, stderr := simt(name, "-no-such-flag")
		assert.Equal(t, 2, code, name)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, "-no-such-flag")
	}
}

func TestAWrongCommandListsTheRightOnes(t *testing.T) {
	for _, args := range [][]string{nil, {"frobnicate"}, {"help", "frobnicate"}} {
		code, stdout, stderr := simt(args...)
		assert.Equal(t, 2, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, "version")
	}
}

func TestVersion(t *testing.T) {
	for _, arg := range []string{"version", "-version", "--version"} {
		code, stdout, _ := simt(arg)
		assert.Zero(t, code)
		assert.Regexp(t, `^simt \S+ go\S+ \w+/\w+\n$`, stdout)
	}
}
