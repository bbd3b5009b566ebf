#pragma once

#include <cstddef>
#include <functional>

namespace tickset {

// Threads that a group-by may use for its large ticks. The default has none but the caller's.
struct Executor {
  using Task = std::function<void(size_t index)>;

  // One that starts its own threads for each run, and keeps none.
  static Executor Threads(size_t count);

  size_t threads = 1;
  // Calls `task` with each index below `threads`, at once if it can, and returns when all have.
  std::function<void(const Task& task)> run;
};

}  // namespace tickset
