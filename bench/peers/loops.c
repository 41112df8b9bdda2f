// The twins of kernels.cl in the form that lets clang vectorise them: each is cut at its barriers, with a loop over
// the work-items around each stretch. A test of a work-item's index has gone into the bounds of its loop, and the
// tests for the end of the data are left out, since the sizes are whole blocks. One core runs them, so nothing is atomic.
//
//   loops KERNEL N OUT_BYTES
//
// It reads the files a and b, and writes the file out.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWIN(name, T) \
  __attribute__((noinline)) void twin_##name(const T *restrict a, const T *restrict b, T *restrict out, long n)

#define ITEMS(t, from, to) for (long t = from; t < to; t++)
#define BLOCKS for (long first = 0; first < n; first += 256)
#define TILES for (long y0 = 0; y0 < n; y0 += 16) for (long x0 = 0; x0 < n; x0 += 16)
#define SQUARE ITEMS(ty, 0, 16) ITEMS(tx, 0, 16)

TWIN(saxpy, float) {
  BLOCKS ITEMS(t, 0, 256) out[first + t] = 2.0f * a[first + t] + out[first + t];
}

TWIN(reduce, int) {
  BLOCKS {
    int s[256];
    ITEMS(t, 0, 256) s[t] = a[first + t];
    for (int d = 128; d > 0; d >>= 1) ITEMS(t, 0, d) s[t] += s[t + d];
    *out += s[0];
  }
}

TWIN(matmul, float) {
  TILES {
    float as[16][16], bs[16][16], acc[16][16] = {0};
    for (long k0 = 0; k0 < n; k0 += 16) {
      SQUARE {
        as[ty][tx] = a[(y0 + ty) * n + k0 + tx];
        bs[ty][tx] = b[(k0 + ty) * n + x0 + tx];
      }
      SQUARE for (int k = 0; k < 16; k++) acc[ty][tx] += as[ty][k] * bs[k][tx];
    }
    SQUARE out[(y0 + ty) * n + x0 + tx] = acc[ty][tx];
  }
}

TWIN(histogram, unsigned) {
  BLOCKS {
    unsigned s[256];
    ITEMS(t, 0, 256) s[t] = 0;
    ITEMS(t, 0, 256) s[a[first + t]]++;
    ITEMS(t, 0, 256) out[t] += s[t];
  }
}

TWIN(scan, int) {
  BLOCKS {
    int s[256], v[256];
    ITEMS(t, 0, 256) s[t] = a[first + t];
    for (int d = 1; d < 256; d <<= 1) {
      ITEMS(t, 0, d) v[t] = 0;
      ITEMS(t, d, 256) v[t] = s[t - d];
      ITEMS(t, 0, 256) s[t] += v[t];
    }
    ITEMS(t, 0, 256) out[first + t] = s[t];
  }
}

// Only the lanes whose values reach the first take part in each shuffle.
TWIN(warpreduce, int) {
  for (long first = 0; first < n; first += 32) {
    int v[32];
    ITEMS(t, 0, 32) v[t] = a[first + t];
    for (int d = 16; d > 0; d >>= 1) ITEMS(t, 0, d) v[t] += v[t + d];
    *out += v[0];
  }
}

TWIN(transpose, float) {
  TILES {
    float s[16][17];
    SQUARE s[ty][tx] = a[(y0 + ty) * n + x0 + tx];
    SQUARE out[(x0 + ty) * n + y0 + tx] = s[tx][ty];
  }
}

TWIN(stencil, float) {
  TILES {
    long top = y0 == 0, bottom = 16 - (y0 + 16 == n), left = x0 == 0, right = 16 - (x0 + 16 == n);
    ITEMS(ty, top, bottom) ITEMS(tx, left, right) {
      long i = (y0 + ty) * n + x0 + tx;
      out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
  }
}

TWIN(bitonic, int) {
  BLOCKS {
    int s[256];
    ITEMS(t, 0, 256) s[t] = a[first + t];
    for (int size = 2; size <= 256; size <<= 1)
      for (int d = size >> 1; d > 0; d >>= 1) ITEMS(t, 0, 256) {
        long other = t ^ d;
        if (other > t) {
          int x = s[t], y = s[other];
          if ((x > y) == ((t & size) == 0)) s[t] = y, s[other] = x;
        }
      }
    ITEMS(t, 0, 256) out[first + t] = s[t];
  }
}

TWIN(softmax, float) {
  BLOCKS {
    float s[256], e[256];
    ITEMS(t, 0, 256) s[t] = a[first + t];
    for (int d = 128; d > 0; d >>= 1) ITEMS(t, 0, d) s[t] = fmaxf(s[t], s[t + d]);
    ITEMS(t, 0, 256) e[t] = expf(a[first + t] - s[0]);
    ITEMS(t, 0, 256) s[t] = e[t];
    for (int d = 128; d > 0; d >>= 1) ITEMS(t, 0, d) s[t] += s[t + d];
    ITEMS(t, 0, 256) out[first + t] = e[t] / s[0];
  }
}

typedef struct { float x, y, z, w; } body;

// Clang vectorises only an innermost loop, so that over the work-items is inside that over the bodies.
TWIN(nbody, body) {
  BLOCKS {
    body s[256];
    float x[256], y[256], z[256], ax[256] = {0}, ay[256] = {0}, az[256] = {0};
    ITEMS(t, 0, 256) x[t] = a[first + t].x, y[t] = a[first + t].y, z[t] = a[first + t].z;
    for (long others = 0; others < n; others += 256) {
      ITEMS(t, 0, 256) s[t] = a[others + t];
      for (int j = 0; j < 256; j++) ITEMS(t, 0, 256) {
        float dx = s[j].x - x[t], dy = s[j].y - y[t], dz = s[j].z - z[t];
        float inv = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float f = s[j].w * inv * inv * inv;
        ax[t] += dx * f, ay[t] += dy * f, az[t] += dz * f;
      }
    }
    ITEMS(t, 0, 256) out[first + t] = (body){ax[t], ay[t], az[t], 0};
  }
}

static void fail(const char *what) {
  perror(what);
  exit(1);
}

enum { most_bytes = 1 << 20 };

static void *read_file(const char *name) {
  FILE *f = fopen(name, "rb");
  void *data = malloc(most_bytes);
  if (!f || !data || fread(data, 1, most_bytes, f) == most_bytes) fail(name);
  fclose(f);
  return data;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("usage: loops KERNEL N OUT_BYTES\n", stderr);
    return 2;
  }
  size_t out_bytes = atol(argv[3]);
  void *a = read_file("a"), *b = read_file("b"), *out = calloc(1, out_bytes);
  if (!out) fail("out");
#define RUN(name) if (!strcmp(argv[1], #name)) twin_##name(a, b, out, atol(argv[2]))
  RUN(saxpy); RUN(reduce); RUN(matmul); RUN(histogram); RUN(scan); RUN(warpreduce);
  RUN(transpose); RUN(stencil); RUN(bitonic); RUN(softmax); RUN(nbody);
  FILE *f = fopen("out", "wb");
  if (!f || fwrite(out, 1, out_bytes, f) != out_bytes || fclose(f)) fail("out");
}
