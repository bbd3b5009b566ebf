#include "tickset/aggregation/executor.h"

#include <future>
#include <vector>

namespace tickset {

Executor Executor::Threads(size_t count) {
  return {count, [count](const Task& task) {
            std::vector<std::future<void>> others;
            for (size_t i = 1; i < count; ++i) {
              others.push_back(std::async(std::launch::async, std::cref(task), i));
            }
            task(0);
            for (std::future<void>& other : others) other.get();
          }};
}

}  // namespace tickset
