#pragma once

#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace tickset::io {

// Runs a sequence of jobs on its own threads, a bounded way ahead of one consumer, who gets their
// results in order.
template <typename Result>
class ReadAhead {
 public:
  using Job = std::function<Result()>;
  using Clock = std::chrono::steady_clock;

  // `next_job` is called by one thread at a time, until it gives an empty job.
  ReadAhead(std::function<Job()> next_job, size_t threads)
      : next_job_(std::move(next_job)), depth_(4 * threads) {
    for (size_t i = 0; i < threads; ++i)
      workers_.emplace_back([this, i] { Work(/*is_spare=*/i > 0); });
  }

  // Waits for calls that have begun, so the owner must first see to it that none blocks.
  ~ReadAhead() {
    const std::lock_guard lock(mutex_);
    is_exhausted_ = true;
    has_room_.notify_all();
    is_behind_.notify_all();
  }

  // Nothing if the deadline passes first, or if all is done.
  std::optional<Result> Take(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    const auto is_ready = [&] {
      return results_.empty() ? is_exhausted_ : results_[0].has_value();
    };
    if (!has_result_.wait_until(lock, deadline, is_ready) || results_.empty()) return std::nullopt;
    std::optional<Result> result = std::move(results_.front());
    results_.pop_front();
    has_room_.notify_one();
    if (IsBehind()) is_behind_.notify_one();
    return result;
  }

  bool is_done() {
    const std::lock_guard lock(mutex_);
    return is_exhausted_ && results_.empty();
  }

 private:
  bool IsBehind() const { return 2 * results_.size() < depth_; }

  // While one worker keeps up, the spare ones leave the other cores to the consumer.
  void Work(bool is_spare) {
#ifdef __linux__
    // So that a worker, on waking, does not take the core from the consumer that woke it.
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);
#endif
    while (true) {
      if (is_spare) {
        std::unique_lock lock(mutex_);
        is_behind_.wait(lock, [&] { return is_exhausted_ || IsBehind(); });
      }
      std::unique_lock turn(turn_);
      std::unique_lock lock(mutex_);
      has_room_.wait(lock, [&] { return is_exhausted_ || results_.size() < depth_; });
      if (is_exhausted_) return;
      lock.unlock();
      Job job = next_job_();
      lock.lock();
      if (!job) {
        is_exhausted_ = true;
        return has_result_.notify_one();
      }
      std::optional<Result>& slot = results_.emplace_back();
      lock.unlock();
      turn.unlock();

      Result result = std::exchange(job, nullptr)();
      lock.lock();
      slot = std::move(result);
      has_result_.notify_one();
    }
  }

  std::function<Job()> next_job_;
  size_t depth_;
  std::mutex turn_;  // Held while a job is fetched and given its place.
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable is_behind_;
  std::condition_variable has_result_;
  std::deque<std::optional<Result>> results_;
  bool is_exhausted_ = false;
  std::vector<std::jthread> workers_;  // Last, so that they are joined before the rest goes.
};

}  // namespace tickset::io
