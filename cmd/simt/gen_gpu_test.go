package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/gpu/standin"
	"github.com/simt/simt/internal/translate/gpucode"
)

const gpuHelpers = `package helpers

import "github.com/simt/simt/grid"

const Step = 1

type Generic[T int32 | float32] struct{ Out grid.Buffer[T] }

//simt:kernel
func (k *Generic[T]) Run(t *grid.Thread) { k.Out.Store(t, 0, 3) }

func New[T int32 | float32]() grid.Kernel { return new(Generic[T]) }
`

const gpuProgram = `package main

import (
	"example.com/user.v2/helpers"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gpu"
)

var table = []struct{ a, b float32 }{{b: 0.1}, 2: {3, 4}}

type (
	kept    struct{ out grid.Buffer[int32] }
	edited  struct{ out grid.Buffer[int32] }
	stepped struct{ out grid.Buffer[int32] }
	tabled  struct{ out grid.Buffer[float32] }
	mapped  struct{ m map[int]int }
	plain   struct{}
)

//simt:kernel
func (k kept) Run(t *grid.Thread) { t.Assert(k.out.Len() == 0, "it is empty") }

//simt:kernel
func (k edited) Run(t *grid.Thread) { k.out.Store(t, 0, 100) }

//simt:kernel
func (k stepped) Run(t *grid.Thread) { k.out.Store(t, 0, helpers.Step) }

//simt:kernel
func (k tabled) Run(t *grid.Thread) { k.out.Store(t, 0, table[t.Rank()].b) }

//simt:kernel
func (k mapped) Run(t *grid.Thread) { _ = k.m[0] }

func (plain) Run(*grid.Thread) {}

func main() {
	d := gpu.MustOpen()
	for _, k := range []grid.Kernel{kept{}, helpers.New[float32](), edited{}, stepped{}, tabled{}, mapped{}, plain{}} {
		if err := d.Launch(grid.Cover(1, 1), k); err != nil {
			println(err.(grid.Finding).Message)
		} else {
			println("ran")
		}
	}
}
`

func TestGenForAGPU(t *testing.T) {
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip(err)
	}
	name, value, _ := strings.Cut(standin.Environment(t), "=")
	userModule(t, map[string]string{"main.go": gpuProgram, "helpers/helpers.go": gpuHelpers})
	t.Setenv(name, value)
	assert.Regexp(t, `main.go:\d+: cannot export .*mapped: .*map`, mustGen(t, "-gpu", "-arch", "sm_80"))
	code := gpucode.Unzip([]byte(readFiles(t)["simt_gen_gpu.zip"]))
	require.Len(t, code, 5)
	for name, byArch := range code {
		assert.Equal(t, 2, strings.Count(string(byArch[80]), ".entry"), "%s has its own two entry points, and no other's", name)
	}

	const refused = `it cannot run on a GPU: "simt gen -gpu" could not export it: .*map.*\nit has no code for a GPU\n$`
	assert.Regexp(t, `^(ran\n){5}`+refused, mustGo(t, "run", "."))

	// Comments and layout do not count. A change to a table does, in whichever file it is made.
	writeFiles(t, map[string]string{
		"main.go":            strings.NewReplacer("0, 100", "0, 200", "{ t.Assert", "{\n// Moved.\nt.Assert").Replace(gpuProgram),
		"helpers/helpers.go": strings.Replace(gpuHelpers, "Step = 1", "Step = 2", 1),
		"more.go":            "package main\n\nfunc init() { table[1].a = 1 }\n",
	})
	stale := func(what string) string { return `.*its code is stale: .*"simt gen -gpu" ran \(.*` + what + `\).*\n` }
	assert.Regexp(t, `^ran\nran\n`+stale("main.go")+stale("helpers.go")+stale("table")+refused, mustGo(t, "run", "."))

	// With no nvcc, what is fresh stays.
	require.NoError(t, os.Remove("more.go"))
	assert.Regexp(t, `edited's code for a GPU is missing or out of date: run simt gen -gpu\n.*stepped's`, mustGen(t))
	assert.Len(t, gpucode.Unzip([]byte(readFiles(t)["simt_gen_gpu.zip"])), 3)
}

func TestGenRefusesBadSettingsForAGPU(t *testing.T) {
	for _, args := range [][]string{{"-bounds"}, {"-arch", "sm_80"}, {"-gpu", "-arch", "native"}, {"-gpu", "-arch", "sm_90,sm_60"}} {
		code, _, stderr := simt(append([]string{"gen"}, args...)...)
		assert.Equal(t, 2, code, stderr)
	}
}
