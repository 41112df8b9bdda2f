package cuda_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/cuda"
	"github.com/simt/simt/internal/translate/cuda/testdata/language"
)

// The kernels of package language share nothing between threads, so a host compiler can show
// that their export means what the Go does, with no GPU.
func TestExportGivesGosResults(t *testing.T) {
	longtest.Only(t)
	if _, err := exec.LookPath("g++"); err != nil || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it needs g++ on linux/amd64")
	}
	dev := grid.NewDevice()
	defer dev.Close()
	want, err := language.Results(dev)
	require.NoError(t, err)

	dir, names, n := t.TempDir(), slices.Sorted(maps.Keys(want)), len(language.Edges)
	moreArguments := map[string]string{"norm": ", 1, 2, 3", "write": ", {{1, 2, 3}}, {{5, 6, 7}}"}
	var files []*cuda.File
	var includes, launches, edges strings.Builder
	for _, name := range names {
		file := export(t, "language."+name, cuda.Options{Check: true})
		files = append(files, file)
		fmt.Fprintf(&includes, "#include %q\n", file.Name)
		fmt.Fprintf(&launches, "  launch([] { %s(in, %d, out, %d%s); });\n", file.Entry, n, len(want[name]), moreArguments[name])
	}
	for _, e := range language.Edges {
		fmt.Fprintf(&edges, "int64_t(%#xull), ", uint64(e))
	}
	require.NoError(t, cuda.Write(dir, files))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "simt_sync.cuh"), nil, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.cc"), fmt.Appendf(nil, `#define SIMT_CHECK
#include "host.h"
%s
alignas(16) int64_t in[] = {%s}, out[%d];
void launch(void (*kernel)()) {
  memset(out, 0, sizeof out);
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) kernel();
  }
  fwrite(out, 1, sizeof out, stdout);
}
int main() {
  gridDim.x = blockDim.x = %d;
%s}
`, &includes, &edges, len(want[names[0]]), n, &launches), 0o644))

	program := filepath.Join(dir, "program")
	output, err := exec.Command("g++", "-std=c++17", "-w", "-Itestdata", "-I"+dir, "-o", program, filepath.Join(dir, "main.cc")).CombinedOutput()
	require.NoError(t, err, "%.3000s", output)
	output, err = exec.Command(program).Output()
	require.NoError(t, err)
	for _, name := range names {
		for i, w := range want[name] {
			if got := int64(binary.LittleEndian.Uint64(output)); got != w {
				row := len(want[name]) / (n * n)
				t.Fatalf("%s: result %d of thread %d is %#x, and %#x in Go", name, i%row, i/row, got, w)
			}
			output = output[8:]
		}
	}
}
