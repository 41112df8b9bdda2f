"""Times one kernel on Numba's CUDA simulator. Its arguments, files and output are those of host.c."""
import os, sys, time
os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
import numba
import numpy as np
from numba import cuda, float32, int32, uint32

@cuda.jit
def empty(a, b, out, n):
    pass

@cuda.jit
def saxpy(x, b, y, n):
    i = cuda.grid(1)
    if i < n:
        y[i] = 2.0 * x[i] + y[i]

@cuda.jit
def reduce(a, b, out, n):
    s = cuda.shared.array(256, int32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    s[t] = a[i] if i < n else 0
    cuda.syncthreads()
    d = 128
    while d > 0:
        if t < d:
            s[t] += s[t + d]
        cuda.syncthreads()
        d >>= 1
    if t == 0:
        cuda.atomic.add(out, 0, s[0])

@cuda.jit
def matmul(a, b, c, n):
    sa = cuda.shared.array((16, 16), float32)
    sb = cuda.shared.array((16, 16), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    col, row = cuda.grid(2)
    acc = float32(0)
    for k0 in range(0, n, 16):
        sa[ty, tx] = a[row * n + k0 + tx]
        sb[ty, tx] = b[(k0 + ty) * n + col]
        cuda.syncthreads()
        for k in range(16):
            acc += sa[ty, k] * sb[k, tx]
        cuda.syncthreads()
    c[row * n + col] = acc

@cuda.jit
def histogram(a, b, bins, n):
    s = cuda.shared.array(256, uint32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    s[t] = 0
    cuda.syncthreads()
    if i < n:
        cuda.atomic.add(s, a[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(bins, t, s[t])

@cuda.jit
def scan(a, b, out, n):
    s = cuda.shared.array(256, int32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    s[t] = a[i] if i < n else 0
    cuda.syncthreads()
    d = 1
    while d < 256:
        v = s[t - d] if t >= d else 0
        cuda.syncthreads()
        s[t] += v
        cuda.syncthreads()
        d <<= 1
    if i < n:
        out[i] = s[t]

def main(name, n, grid_x, grid_y, block_x, block_y, out_bytes, seconds):
    if name not in globals():
        return "-"  # the simulator has no shuffles
    dtype = {"saxpy": np.float32, "matmul": np.float32, "histogram": np.uint32}.get(name, np.int32)
    a, b = (cuda.to_device(np.fromfile(file, dtype)) for file in "ab")
    out = cuda.to_device(np.zeros(int(out_bytes) // 4, dtype))
    kernel = globals()[name][(int(grid_x), int(grid_y)), (int(block_x), int(block_y))]

    def launch():
        start = time.perf_counter_ns()
        kernel(a, b, out, int(n))
        cuda.synchronize()
        return time.perf_counter_ns() - start

    best = launch()  # nothing is compiled, so the first launch counts
    out.copy_to_host().tofile("out")
    end = time.monotonic() + float(seconds)
    while time.monotonic() < end:
        best = min(best, launch())
    return best

print(main(*sys.argv[1:]) if sys.argv[1:] else "Numba " + numba.__version__)
