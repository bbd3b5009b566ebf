#include <cmath>

#include "absl/strings/str_cat.h"

#include "tickset/aggregation/exact/exact_number.h"
#include "tickset/aggregation/functions/functions.h"
#include "tickset/aggregation/functions/ordered_states.h"
#include "tickset/aggregation/status_macros.h"

namespace tickset::functions {
namespace {

absl::Status CheckFraction(double p) {
  if (p >= 0 && p <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a quantile is from 0 to 1, not ", p));
}

// The keys on either side of a quantile, and how far it lies from the lower towards the higher.
template <typename Key>
struct Neighbours {
  Neighbours(const Multiset<Key>& keys, double p) {
    const double position = static_cast<double>(keys.size() - 1) * p;
    const auto rank = static_cast<uint64_t>(position);
    fraction = position - static_cast<double>(rank);
    low = keys.Select(rank);
    high = fraction == 0 ? low : keys.Select(rank + 1);
  }

  Key low;
  Key high;
  double fraction;
};

Leading Between(Term low, Term high, double fraction) {
  const ExactNumber start(low);
  return (start + (ExactNumber(high) - start) * ExactNumber(Term::Of(fraction))).leading();
}

double Interpolate(double low, double high, double fraction) {
  if (fraction == 0 || low == high) return low;
  if (!std::isfinite(low) || !std::isfinite(high)) return Canonical(low + high);
  if (fraction == 0.5 && std::isfinite(low + high)) return Canonical((low + high) / 2);
  return Between(Term::Of(low), Term::Of(high), fraction).Round();
}

double Interpolate(Int128 low, Int128 high, double fraction) {
  if (fraction == 0 || fraction == 0.5) return Leading::Of(Term{low + high, -1}).Round();
  return Between({low}, {high}, fraction).Round();
}

int64_t InterpolateTime(const Neighbours<int64_t>& at) {
  const Term fraction = Term::Of(at.fraction);
  const UInt128 scaled = static_cast<UInt128>(Int128{at.high} - at.low) * fraction.integer;
  return static_cast<int64_t>(at.low + (scaled >> std::min(-fraction.exponent, 127)));
}

Term DecimalOf(const DataType& type, std::string_view key) {
  ColumnBuffer cell(type);
  AppendFromSortKey(type, key, cell);
  return {*cell.view().as<Int128>()};
}

// `interpolate(Neighbours<Key>)` gives a `T`.
template <typename T, typename Key, typename Function>
absl::Status Interpolated(AggregateBuilder& builder, const DataType& type, Input<Key> keys,
                          double p, const Function& interpolate) {
  const auto result = [=](const AllKeys<Key>& all) -> Outcome<T> {
    if (all.empty()) return std::nullopt;
    return interpolate(Neighbours<Key>(all, p));
  };
  const auto all = builder.Accumulate<AllKeys<Key>>(keys);
  TICKSET_RETURN_IF_ERROR(builder.Result<T>(type, result, all));
  PrefetchQuantile(builder, all, p);
  return absl::OkStatus();
}

absl::Status DefineQuantile(AggregateBuilder& builder, double p) {
  TICKSET_RETURN_IF_ERROR(CheckFraction(p));
  const DataType& type = builder.type(0);
  if (type.id == TypeId::kTimestamp) {
    return Interpolated<int64_t>(builder, type, builder.Ordinals(0), p, &InterpolateTime);
  }
  if (type.id == TypeId::kDecimal) {
    const Leading unit = Leading::Of(Term{PowerOfTen(type.scale)});
    return Interpolated<double>(
        builder, TypeId::kDouble, builder.SortKeys({{builder.column(0)}}), p, [=](const auto& at) {
          return Between(DecimalOf(type, at.low), DecimalOf(type, at.high), at.fraction)
              .DividedBy(unit)
              .Round();
        });
  }
  if (type.is_numeric()) {
    const auto interpolate = [is_float = type.is_floating(), id = type.id](const auto& at) {
      if (is_float) {
        return Interpolate(FromOrdinal<double>(at.low), FromOrdinal<double>(at.high), at.fraction);
      }
      const Int128 bias = id == TypeId::kUInt64 ? Int128{1} << 63 : 0;
      return Interpolate(at.low + bias, at.high + bias, at.fraction);
    };
    return Interpolated<double>(builder, TypeId::kDouble, builder.Ordinals(0), p, interpolate);
  }
  return VisitValueKeys(builder, [&]<typename Key>(Input<Key> keys) {
    const auto pick = [p](const AllKeys<Key>& all) -> Outcome<Key> {
      if (all.empty()) return std::nullopt;
      return Neighbours<Key>(all, p).low;
    };
    return ValueResult(builder, pick, builder.Accumulate<AllKeys<Key>>(keys));
  });
}

// The nearest number with 7 significant bits, which is within 2^-7 and so within 1%. There are 64
// to each power of two, and whole numbers up to 128 are their own.
double Bucket(double value) {
  if (!std::isfinite(value)) return value;
  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  const int dropped = std::clamp<int>(std::bit_width(bits), 7, 53) - 7;
  const uint64_t rounded = (bits + (uint64_t{1} << dropped >> 1)) >> dropped << dropped;
  return std::copysign(std::min(std::bit_cast<double>(rounded), std::numeric_limits<double>::max()),
                       value);
}

struct Buckets : AllKeys<int64_t> {
  void Add(double value) { AllKeys::Add(ToOrdinal(Bucket(value))); }
  bool Remove(double value) { return AllKeys::Remove(ToOrdinal(Bucket(value))); }
};

}  // namespace

absl::Status Median(AggregateBuilder& builder) { return DefineQuantile(builder, 0.5); }

absl::Status Quantile(AggregateBuilder& builder) {
  return DefineQuantile(builder, builder.parameter(0));
}

absl::Status ApproxQuantile(AggregateBuilder& builder) {
  const double p = builder.parameter(0);
  TICKSET_RETURN_IF_ERROR(CheckFraction(p));
  if (!builder.type(0).is_numeric()) return builder.WrongType(0, "a number");
  const auto unit = static_cast<double>(PowerOfTen(builder.type(0).scale));
  const auto result = [p, unit](const Buckets& buckets) -> Outcome<double> {
    if (buckets.empty()) return std::nullopt;
    // The first value with at least p of the values at or below it.
    const auto size = static_cast<double>(buckets.size());
    const auto rank = static_cast<uint64_t>(std::max(1.0, size - std::floor(size - size * p))) - 1;
    return FromOrdinal<double>(buckets.Select(rank)) / unit;
  };
  return builder.Result<double>(TypeId::kDouble, result,
                                builder.Accumulate<Buckets>(builder.Numbers<double>(0)));
}

}  // namespace tickset::functions
