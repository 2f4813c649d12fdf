#pragma once

namespace residency::inline model {

template <class Work> [[gnu::flatten]] auto with_baseline(Work work) { return work(); }

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq")]] auto with_avx512(Work work) {
  return work();
}
template <class Work> [[gnu::flatten, gnu::target("avx2")]] auto with_avx2(Work work) {
  return work();
}
#endif

/// Compiles `work`, with all that it calls, for each width of x86's vectors, and runs the widest
/// that this processor has. The target_clones attribute would, but clang refuses it on templates.
/// Clang flattens only one level, so the function that holds the loop must be always_inline.
template <class Work> auto with_widest_vectors(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return with_avx512(work);
  }
  if (__builtin_cpu_supports("avx2")) {
    return with_avx2(work);
  }
#endif
  return with_baseline(work);
}

} // namespace residency::inline model
