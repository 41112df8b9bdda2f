// How the files for grid/gpu keep track of the statement of Go that a thread is in, for its traps to report.
//
// That is in a register, simt_site, which "simt gen" declares in each function of the PTX. It holds the statement's
// number in its low 16 bits, and above those the numbers of the calls that led there. The driver folds it into constants.
#pragma once

#include "simt.cuh"

namespace simt {

SIMT_INLINE void atStatement(uint64_t number) {
  asm volatile("and.b64 simt_site, simt_site, ~0xffff; or.b64 simt_site, simt_site, %0;" ::"l"(number));
}

// A StatementScope lasts for a block. After that, the thread is in the statement that has the block, or the call.
struct StatementScope {
  uint64_t outer;

  SIMT_INLINE explicit StatementScope(bool isFunction) {
    asm volatile("mov.u64 %0, simt_site;" : "=l"(outer));
    if (isFunction) asm volatile("shl.b64 simt_site, simt_site, 16;");
  }
  SIMT_INLINE ~StatementScope() { asm volatile("mov.u64 simt_site, %0;" ::"l"(outer)); }
};

// Those would be in the way of nvcc's optimiser. So with no bounds checks, only a thread that fails says where it is.

[[noreturn]] SIMT_INLINE void trapAt(uint64_t number, const char* why, Fault kind = Fault::panic) {
  atStatement(number);
  trap(why, kind);
}

SIMT_INLINE void requireAt(uint64_t number, bool ok, const char* why) {
  if (!ok) trapAt(number, why, Fault::assertion);
}

// Whether a thread has left its copy of a field as it was given. The first form is for types with no padding.

template <class T, class Given>
SIMT_INLINE bool unchanged(const T& now, const Given& given) {
  static_assert(sizeof(T) == sizeof(Given));
  auto a = reinterpret_cast<const unsigned char*>(&now), b = reinterpret_cast<const unsigned char*>(&given);
  bool same = true;
  for (size_t i = 0; i < sizeof(T); i++) same &= a[i] == b[i];
  return same;
}

template <class T>
SIMT_INLINE bool unchanged(const Buffer<T>& now, const Buffer<T>& given) {
  return now.p == given.p && now.len == given.len;
}

template <class T>
SIMT_INLINE bool unchanged(const Matrix<T>& now, const Matrix<T>& given) {
  return unchanged(now.buffer, given.buffer) && now.cols == given.cols;
}

}  // namespace simt
