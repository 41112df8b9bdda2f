package corpus

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
)

var (
	keep     = flag.String("keep", "", "write the corpus's module in this new `directory`, and leave it there")
	emulated = flag.Bool("arm64", false, "build the corpus for arm64, and run it under QEMU")
)

func TestCorpus(t *testing.T) {
	longtest.Only(t)
	t.Setenv("GOGC", "400") // for the go command, which takes most of the time
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/corpus")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kernels_test.go"), kernelsOfCases(t), 0o666))
	run := func(arch string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOARCH="+arch)
		if args[0] == "run" {
			cmd.Env = append(cmd.Env, "GOAMD64=") // gen writes the same for any, and would take long to build again
		}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "go %v\n%s", args, out)
		return strings.TrimSpace(string(out))
	}
	host := run("", "env", "GOHOSTARCH")
	run(host, "mod", "init", "corpus")
	run(host, "work", "init", ".", root)
	run(host, "run", "github.com/simt/simt/cmd/simt", "gen")
	test, arch := []string{"test", "-vet=off"}, runtime.GOARCH
	if *emulated {
		arch = "arm64"
	}
	if runtime.GOOS == "linux" && arch == "arm64" && host != arch {
		test = append(test, "-exec", "qemu-aarch64-static")
	}
	run(arch, test...)
}
