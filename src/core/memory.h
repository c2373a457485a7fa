// Large blocks of memory.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace copulanet {

// For a block that is about to be filled. Its first touches then cost a small share of what they do
// in small pages, where threads also wait for each other. It is only a hint.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* data, [[maybe_unused]] std::size_t count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = std::size_t{1} << 21U;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % kPage;
  const std::size_t bytes = count * sizeof(T);
  if (bytes >= skipped + kPage) {
    madvise(reinterpret_cast<char*>(data) + skipped, (bytes - skipped) / kPage * kPage,
            MADV_HUGEPAGE);
  }
#endif
}

}  // namespace copulanet
