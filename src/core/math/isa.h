// The instruction set that kernels run with, chosen when the library loads.
#pragma once

#include <cstdint>

// MinGW misaligns AVX spills, so Windows stays at 128 bits.
#if defined(__x86_64__) && !defined(_WIN32)
#define COPULANET_WIDE_VECTORS
#endif

namespace copulanet {

enum class Isa : std::uint8_t { kBaseline, kAvx2, kAvx512 };

Isa best_isa();
Isa active_isa();

// For tests. `isa` must not be above `best_isa()`, and no fit may be running.
void force_isa(Isa isa);

}  // namespace copulanet

// A pointer to the function `name`, as compiled for the active instruction set by for_each_isa.h.
#ifdef COPULANET_WIDE_VECTORS
#define COPULANET_DISPATCH(name)                                      \
  (copulanet::active_isa() == copulanet::Isa::kAvx512 ? &avx512::name \
   : copulanet::active_isa() == copulanet::Isa::kAvx2 ? &avx2::name   \
                                                      : &baseline::name)
#else
#define COPULANET_DISPATCH(name) (&baseline::name)
#endif
