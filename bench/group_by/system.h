// The contestants.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "tickset/aggregation/counters.h"
#include "tickset/bench/group_by/host.h"
#include "tickset/bench/workloads/generator.h"

namespace tickset::bench {

// A group-by under test. It borrows its generator and host. Any failure throws.
class System {
 public:
  virtual ~System() = default;

  // Not timed. Only a system with no host needs the lines.
  virtual void Stage(const TickLines&) {}
  // The timed span: takes in the tick, works out which result rows changed, reads the aggregate
  // cells of the added and modified ones, and frees what only the tick needed.
  virtual void Tick() = 0;

  // The keys, then the aggregates.
  virtual Batch Result() const = 0;
  virtual uint64_t groups() const = 0;
  // Where the last tick's time went, if the system was made to profile.
  virtual std::vector<PhaseTime> Phases() const { return {}; }
  virtual std::vector<MemoryUse> Memory() const { return {}; }
};

struct Setup {
  bool profile = false;
  size_t threads = 1;
};

std::unique_ptr<System> MakeOperatorRoute(const Generator& generator, const Host& host,
                                          const Setup& setup);
std::unique_ptr<System> MakeKeyedRoute(const Generator& generator, const Setup& setup);

// How the plain baseline lists the slots that it then sorts.
enum class Marking : uint8_t {
  kEveryRow,
  kOncePerSlot,  // By a flag in each slot, which is faster where many rows share a group.
};

// Null for a workload that is not standard, since each has a loop of its own.
std::unique_ptr<System> MakePlainBaseline(const Generator& generator, const Host& host,
                                          Marking marking);

inline void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace tickset::bench
