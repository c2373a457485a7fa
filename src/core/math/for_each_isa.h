// Compiles the kernel file named by COPULANET_KERNELS once per instruction set:
//
//   #define COPULANET_KERNELS "core/math/crossprod_kernels.h"
//   #include "core/math/for_each_isa.h"
//   ... COPULANET_DISPATCH(multiply_panel)(arguments);
//
// Include this once per source file, at global scope, after every header that the kernels need. A
// kernel file has no include guard, includes no library header and uses no Eigen: code shared
// between instruction sets through weak symbols would carry AVX into the baseline path.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/math/isa.h"

#ifdef COPULANET_WIDE_VECTORS
#include <immintrin.h>
#endif

#define COPULANET_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define COPULANET_PUSH_TARGET(features) \
  COPULANET_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define COPULANET_POP_TARGET COPULANET_PRAGMA(clang attribute pop)
#else
#define COPULANET_PUSH_TARGET(features) \
  COPULANET_PRAGMA(GCC push_options) COPULANET_PRAGMA(GCC target(features))
#define COPULANET_POP_TARGET COPULANET_PRAGMA(GCC pop_options)
#endif

// Unrolls a short loop, so that an array of vectors stays in registers at -O2.
#define COPULANET_UNROLL COPULANET_PRAGMA(GCC unroll 32)

namespace copulanet {
namespace {

namespace baseline {
constexpr std::size_t kVectorBytes = 16;
#include "core/math/vector_ops.h"
// Bit k says whether lane k of `values` is above `bound`.
inline unsigned lanes_above(Vector<float> values, float bound) {
  return sum_lanes<unsigned>((values > bound) & Vector<unsigned>{1, 2, 4, 8});
}
#include COPULANET_KERNELS
}  // namespace baseline

#ifdef COPULANET_WIDE_VECTORS
COPULANET_PUSH_TARGET("avx2,fma")
namespace avx2 {
constexpr std::size_t kVectorBytes = 32;
#include "core/math/vector_ops.h"
inline unsigned lanes_above(Vector<float> values, float bound) {
  return _mm256_movemask_ps(_mm256_cmp_ps(values, broadcast(bound), _CMP_GT_OQ));
}
#include COPULANET_KERNELS
}  // namespace avx2
COPULANET_POP_TARGET

COPULANET_PUSH_TARGET("avx512f,avx512dq,avx2,fma")
namespace avx512 {
constexpr std::size_t kVectorBytes = 64;
#include "core/math/vector_ops.h"
inline unsigned lanes_above(Vector<float> values, float bound) {
  return _mm512_cmp_ps_mask(values, broadcast(bound), _CMP_GT_OQ);
}
#include COPULANET_KERNELS
}  // namespace avx512
COPULANET_POP_TARGET
#endif

}  // namespace
}  // namespace copulanet
