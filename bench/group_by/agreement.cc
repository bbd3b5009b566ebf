#include "tickset/bench/group_by/agreement.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "absl/hash/hash.h"
#include "absl/strings/str_format.h"

#include "tickset/engine/io/whole_column.h"

namespace tickset::bench {
namespace {

// A null is NaN, and a list its hash.
template <typename T>
double AsNumber(const ColumnView& cells, size_t row) {
  if (!cells.has_value(row)) return std::nan("");
  if constexpr (std::is_same_v<T, std::string_view>) {
    return static_cast<double>(absl::HashOf(cells.as<T>()[row]));
  } else {
    return static_cast<double>(cells.as<T>()[row]);
  }
}

bool Agree(double a, double b, double tolerance) {
  if (!std::isfinite(a)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(a));
}

}  // namespace

ComparableResult::ComparableResult(const Batch& result, size_t key_count) {
  for (size_t row = 0; row < result.size(); ++row) rows_.emplace_back(0, row);
  for (size_t column = 0; column < result.schema().size(); ++column) {
    const io::WholeColumn whole(*result.columns()[column], result.size());
    const ColumnView& cells = whole.view();
    VisitCellType(result.schema()[column].type.id, [&]<typename T>(T) {
      if (column >= key_count) {
        std::vector<double>& numbers = aggregates_.emplace_back(cells.size);
        for (size_t row = 0; row < cells.size; ++row) numbers[row] = AsNumber<T>(cells, row);
        return;
      }
      for (auto& [hash, row] : rows_) {
        hash = cells.has_value(row) ? absl::HashOf(hash, cells.as<T>()[row]) : absl::HashOf(hash);
      }
    });
  }
  std::ranges::sort(rows_);
}

absl::Status ComparableResult::Check(const ComparableResult& other, double tolerance) const {
  if (rows_.size() != other.rows_.size()) {
    return absl::InternalError(
        absl::StrFormat("%d groups against %d", other.rows_.size(), rows_.size()));
  }
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].first != other.rows_[i].first) return absl::InternalError("the keys differ");
    for (size_t column = 0; column < aggregates_.size(); ++column) {
      const double ours = aggregates_[column][rows_[i].second];
      const double theirs = other.aggregates_[column][other.rows_[i].second];
      if (Agree(ours, theirs, tolerance)) continue;
      return absl::InternalError(
          absl::StrFormat("aggregate %d is %.17g against %.17g", column + 1, theirs, ours));
    }
  }
  return absl::OkStatus();
}

}  // namespace tickset::bench
