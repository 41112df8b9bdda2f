package clang

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/translate/port"
	"github.com/simt/simt/internal/translate/port/cxx"
)

func read(t *testing.T, text string, o Options) (*cxx.Unit, error) {
	if _, err := Find(t.Context()); err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a b.cu", []byte(text), 0o666))
	require.NoError(t, os.WriteFile("body.inc", []byte("*out = 1;\n*out = absent;\n"), 0o666))
	return Read(t.Context(), "a b.cu", o)
}

// Each kernel whose name starts with bad has an error that changes its meaning, though clang goes on as if it had none.
func TestAnErrorStopsJustTheKernelsThatItTouches(t *testing.T) {
	u, err := read(t, `#include <no/such/header.h>
#include "../gone.h"
typedef absent real;
enum { FIRST = absent, SECOND };
constexpr int LENGTH = SECOND + 1;
#define LONGER(n) (LENGTH + n)
struct Holder { absent a; int b; };
struct Mixed { int b; std::thread host(); __device__ int get() { return b; } typedef absent Inner; };
template <class T> __device__ int size() { return sizeof(T); }
__device__ int pick(float) { return 1; }
__device__ int pick(absent) { return 2; }
template <class T> __device__ int special() { return 1; }
template <> __device__ int special<absent>() { return 2; }
__device__ int broken() { return absent(); }
__global__ void good(int *out, Mixed m) { *out = m.get() + size<float>(); }
__global__ void badStatement(int *out) { absent x; *out = 1; }
__global__ void badTypedef(real *out) { *out = 1; }
__global__ void badArgument(int *out) { *out = size<real>(); }
__global__ void badMember(int *out) { *out = size<Mixed::Inner>(); }
__global__ void badLength(int *out) { int a[LONGER(1)]; *out = sizeof a; }
__global__ void badLayout(Holder *h) { h->b = 1; }
__global__ void badOverload(int *out) { *out = pick(1.0); }
__global__ void badSpecialisation(int *out) { *out = special<int>(); }
__global__ void badCallee(int *out) { *out = broken(); }
__global__ void badParameter(absent *out) {}
__global__ void badNamespace(absent::Tensor<float, 2> a, absent::Tensor<int, 1> b) {}
__global__ void badInclude(int *out) {
#include "body.inc"
}
template <class T> __global__ void goodInstance(T *out) { *out = 1; }
int main() { std::map<int, int> m; absent(); int *out; goodInstance<<<1, 1>>>(out); }
`, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"../gone.h"}, u.Missing)
	result, err := port.Translate(u, port.Options{Package: "p"})
	require.NoError(t, err)
	require.Len(t, result.Kernels, 14)
	for _, k := range result.Kernels {
		if name := k.Func.Name; strings.HasPrefix(name, "good") {
			assert.Nil(t, k.Problem, name)
		} else if assert.NotNil(t, k.Problem, name) {
			assert.Contains(t, k.Problem.Reason, "absent", name)
		}
	}
}

func TestAMissingHeaderThatAnIfMayNeedIsNamed(t *testing.T) {
	u, err := read(t, "#include <map>\n#include <config.h>\n#ifdef FAST\n#endif\n", Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"config.h"}, u.Missing)
}

func TestAnIfThatAMissingHeaderMayDecideRefusesWhatItTouches(t *testing.T) {
	u, err := read(t, `#ifndef ONCE
#define ONCE 1
#include "config.h"
#ifndef TILE
#define TILE 16
#endif
#define AREA (TILE * TILE)
#ifdef PRECISE
typedef double real;
#else
typedef float real;
#endif
#define OURS
#ifdef VERBOSE
#define LOG(x) x
#endif
__global__ void badMacro(int *out) { *out = AREA; }
__global__ void badType(real *out) { *out = 1; }
__global__ void badBranch(int *out) {
#if defined(OURS) && LEVEL > 2
  *out = 1;
#endif
}
__global__ void good(int *out) {
#if defined(OURS) && GIVEN > 2 && __CUDA_ARCH__ >= 700
  *out = 1;
#endif
}
#endif`, Options{Defines: []string{"GIVEN=3"}})
	require.NoError(t, err)
	result, err := port.Translate(u, port.Options{Package: "p"})
	require.NoError(t, err)
	require.Len(t, result.Kernels, 4)
	for i, macro := range []string{"TILE", "PRECISE", "LEVEL"} {
		assert.ErrorContains(t, result.Kernels[i].Problem, "tests "+macro+", which a missing header may define (config.h)")
	}
	assert.Nil(t, result.Kernels[3].Problem)
}

func TestWhatTheLibraryLacksIsNamed(t *testing.T) {
	u, err := read(t, `texture<float, 1, cudaReadModeElementType> image;
__global__ void old(float *out) { *out = tex1Dfetch(image, 0); }
__global__ void rare(float *out) { *out = std::riemann_zeta(2.0); }`, Options{})
	require.NoError(t, err)
	result, err := port.Translate(u, port.Options{Package: "p"})
	require.NoError(t, err)
	assert.ErrorContains(t, result.Kernels[0].Problem, "texture and surface references are not supported")
	assert.ErrorContains(t, result.Kernels[1].Problem, "'riemann_zeta' in namespace 'std', in simt's stand-ins")
}

func TestLayoutsAreTheCompilers(t *testing.T) {
	u, err := read(t, `struct Empty {};
struct Padded { char a; double b; short c[3]; };
struct Vector { float a; float4 b; char2 c; };
struct alignas(32) Aligned : Empty { char a; __align__(8) char b; alignas(double2) char c; };
struct Twice : Empty { Empty a; char b; };
struct Bits { char a; unsigned b : 5, c : 30; int : 0; short d : 3; };
union Either { char a[5]; int b; };
struct __attribute__((packed)) Packed { char a; int b; };
struct Base { int a; char b; __device__ Base(); };
struct Derived : Base { char c; };
typedef int __align__(16) Wide;
struct Aliased { char a; Wide b; enum : char { X } c; };
template <class T, int N = 3> struct Row { using Item = T; Item items[N + 1]; };
namespace n { constexpr int K = 2; struct Nested { Row<Row<short>, K * 2> a[2]; typename Row<double, 1>::Item b; }; }
template <int Size, int Align, class T> __global__ void layout(T *) {}
#define LAYOUT(T) template __global__ void layout<sizeof(T), alignof(T), T>(T *);
LAYOUT(Empty) LAYOUT(Padded) LAYOUT(Vector) LAYOUT(Aligned) LAYOUT(Twice) LAYOUT(Bits) LAYOUT(Either) LAYOUT(Packed)
LAYOUT(Derived) LAYOUT(Aliased) LAYOUT(n::Nested)
`, Options{})
	require.NoError(t, err)
	require.Len(t, u.Kernels, 11)
	for _, k := range u.Kernels {
		held := k.Params[0].Type.Elem
		assert.Nil(t, held.Record.Problem)
		assert.Equal(t, []int64{k.Args[0].Value, k.Args[1].Value}, []int64{int64(held.Size()), int64(held.Align())}, held.String())
	}
}

// The dump spells a type as the source does, in names that mean something else in another scope.
func TestTypesAreReadInTheirOwnScopes(t *testing.T) {
	u, err := read(t, `typedef double T;
template <class U, int N = 2> struct Box { typedef U T; T items[N]; __device__ T *data() { return items; } };
template <class U> using Boxed = Box<U, sizeof(U)>;
namespace a { inline namespace v1 { typedef char T; } }
namespace b = a;
__global__ void types(Box<short> *box, Box<short, 3> (*rows)[4], const Boxed<T> &boxed, b::T *const volatile *text, int (*f)(T)) {
	auto *data = box->data();
	typedef long T;
	T *local;
	{ struct T { int x; } *inner; }
}`, Options{})
	require.NoError(t, err)
	vars := u.Kernels[0].Params
	for _, s := range u.Kernels[0].Body.List {
		if block, ok := s.(*cxx.Block); ok {
			s = block.List[0]
		}
		vars = append(vars, s.(*cxx.Decl).Vars...)
	}
	var got []string
	for _, v := range vars {
		got = append(got, v.Type.String())
	}
	assert.Equal(t, []string{
		"Box<short, 2> *", "Box<short, 3>[4] *", "const Box<double, 8> &", "char * *", "int (...) *", "short *", "long long *", "T *",
	}, got)
}

func TestAnArrayAsATemplatesArgument(t *testing.T) {
	u, err := read(t, "template <class T> __global__ void k(const T &reference, T *pointer) {}", Options{Kernels: []string{"k<int[4]>"}})
	require.NoError(t, err)
	params := u.Kernels[0].Params
	assert.Equal(t, "const int[4] &", params[0].Type.String())
	assert.NotEqual(t, cxx.Array, params[1].Type.Kind, "the dump spells it as an array of pointers")
}

func TestWhatLeavesTheWholeFileInDoubt(t *testing.T) {
	const kernel = "template <int N> __global__ void k(int *out) { *out = N; }\n"
	for want, c := range map[string]struct {
		text string
		Options
	}{
		"a b.cu:2:2: set SIZE":     {text: "#ifndef SIZE\n#error set SIZE\n#endif\n" + kernel},
		"a b.cu:1:5: ":             {text: "#if VERSION(3)\n#endif\n" + kernel},
		"UTF-16":                   {text: "\xff\xfei\x00"},
		"the limit of 1 MiB":       {kernel, Options{Limit: 1 << 20}},
		"-k 'k<float>'":            {kernel, Options{Kernels: []string{"k<1>", "k<float>"}}},
		"not the name of a kernel": {kernel, Options{Kernels: []string{"k<1>; int x"}}},
		"on one line":              {kernel, Options{Defines: []string{"A=1\n#error"}}},
		"nowhere":                  {kernel, Options{Includes: []string{"nowhere"}}},
	} {
		_, err := read(t, c.text, c.Options)
		assert.ErrorContains(t, err, want)
	}
}

func TestFindPassesOverAnOldClang(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("CLANG", "")
	install := func(name, version string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho "+version+"\n"), 0o755))
	}
	install("clang", "14.0.6")
	_, err := Find(t.Context())
	require.ErrorIs(t, err, ErrMissing)
	assert.ErrorContains(t, err, "is version 14")
	install("clang-21", "21.1.0")
	path, err := Find(t.Context())
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "clang-21"), path)
}
