package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const slowAndFast = `package lib

import "github.com/simt/simt/grid"

type Slow struct {
	In, Out grid.Buffer[float32]
	F       func(float32) float32
}

//simt:kernel
func (k *Slow) Run(t *grid.Thread) {
	for i := range k.In.Len() {
		v := k.In.Load(t, i)
		k.Out.Store(t, t.GlobalX(), k.F(v))
	}
}

type Fast struct{ Out grid.Buffer[float32] }

//simt:kernel
func (k *Fast) Run(t *grid.Thread) {
	if k.Out.Len() == 1 {
		k.Out.Store(t, 0, 0)
	}
	k.Out.Store(t, t.GlobalX(), 1)
}
`

const testOfFast = `package lib

import (
	"testing"

	"github.com/simt/simt/grid"
)

func TestFast(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	if err := d.Launch(grid.Cover(32, 32), &Fast{grid.Wrap(d, "out", make([]float32, 32))}); err != nil {
		t.Fatal(err)
	}
}
`

func TestGenLetsUsersSeeTheirOwnLines(t *testing.T) {
	userModule(t, map[string]string{"lib/lib.go": slowAndFast, "lib/lib_test.go": testOfFast})
	code, _, stderr := simt("gen", "./lib")
	require.Zero(t, code, stderr)
	assert.Regexp(t, `^lib.lib.go:14: lib.Slow: its hot loop is scalar: .*\n$`, stderr)
	assert.Contains(t, readFiles(t)["lib/simt_gen.go"], "\n//line lib/lib.go:14:")

	writeFiles(t, map[string]string{"lib/lib.go": "// Package lib has moved down a line.\n" + slowAndFast})
	mustGen(t, "-check", "./lib")

	// Of the user's six statements, two have run.
	assert.Contains(t, mustGo(t, "test", "-vet=off", "-cover", "-tags=nosimtgen", "./lib"), "coverage: 33.3% of")
	mustGo(t, "test", "-vet=off", "-coverprofile=cover.out", "./lib")
	hit := regexp.MustCompile(`(?m)/lib/lib.go:(\d+).* 1$`).FindAllStringSubmatch(readFiles(t)["cover.out"], -1)
	assert.Len(t, hit, 2)
}
