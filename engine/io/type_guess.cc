#include "tickset/engine/io/type_guess.h"

#include <algorithm>

#include "tickset/engine/io/time_text.h"

namespace tickset::io {
namespace {

using Digits = Reading::Digits;

constexpr std::string_view kNumberDoubt = "--decimal-mark . or --decimal-mark ,";
constexpr std::string_view kDateDoubt = "--date-format, such as %d/%m/%Y or %m/%d/%Y";
constexpr int kMaxExactDecimals = 15;

const DataType kText = TypeId::kString;

Reading With(Reading reading, const DataType& type, Digits digits = Digits::kPlain) {
  reading.type = type;
  reading.digits = digits;
  return reading;
}

}  // namespace

TypeGuess::TypeGuess(const Clues& clues) : clues_(clues) {
  const ColumnUse& use = clues.use;
  const Reading base{.is_forced = clues.forced.has_value(),
                     .refuses_leading_zeros = !clues.forced && !use.needs_number,
                     .is_exact = !clues.forced && (use.is_id || use.is_key)};
  if (clues.forced) {
    const TypeId id = clues.forced->id;
    if (clues.forced->is_numeric()) {
      AddNumbers(base);
    } else if (id == TypeId::kDate || id == TypeId::kTimestamp) {
      AddTimes(base);
    } else {
      Add(With(base, *clues.forced));
    }
    return;
  }

  if (clues.declared) Add(With(base, *clues.declared));
  Reading nothing = With(
      base, use.needs_number || (use.is_read && !base.is_exact) ? DataType(TypeId::kInt64) : kText);
  nothing.only_nulls = true;
  if (!clues.declared) candidates_.push_back({.reading = nothing, .is_for_no_values = true});
  if (!use.is_key && !use.is_read) {
    // An id or a tick is only compared and shown, which text does as well as any type but this.
    Add(With(base, TypeId::kInt64));
  } else {
    base.is_exact ? AddExactNumbers(base) : AddNumbers(base);
    for (const char* example : {"true", "True", "TRUE"}) {
      Reading truth = With(base, TypeId::kBool);
      truth.exact_example = example;
      Add(truth);
    }
    AddTimes(base);
  }
  if (!use.needs_number) Add(With(base, kText));
}

void TypeGuess::Add(Reading reading) { candidates_.push_back({.reading = std::move(reading)}); }

void TypeGuess::AddNumbers(const Reading& base) {
  const std::vector<DataType> integers = {TypeId::kInt64, TypeId::kUInt64,
                                          DataType::Decimal(DataType::kMaxPrecision, 0)};
  const DataType widest = clues_.forced.value_or(TypeId::kDouble);
  const auto add = [&](Digits digits) {
    if (!clues_.forced) {
      for (const DataType& type : integers) Add(With(base, type, digits));
    }
    Add(With(base, widest, digits));
  };
  if (clues_.spelling.decimal_mark) {
    return add(clues_.spelling.decimal_mark == ',' ? Digits::kDecimalComma : Digits::kGroupedComma);
  }
  // 1,234 may be a thousand or about one, and between semicolons so may 1.234.
  Candidate doubtful{.reading = With(base, TypeId::kDouble, Digits::kGroupedComma),
                     .rival = With(base, TypeId::kDouble, Digits::kDecimalComma),
                     .doubt = kNumberDoubt};
  add(Digits::kPlain);
  if (clues_.suggests_decimal_comma) {
    doubtful.reading.digits = Digits::kPlain;
    if (!clues_.forced) candidates_.insert(candidates_.end() - 1, doubtful);
    add(Digits::kDecimalComma);
    add(Digits::kGroupedComma);
  } else {
    candidates_.push_back(doubtful);
    add(Digits::kGroupedComma);
    add(Digits::kDecimalComma);
  }
}

void TypeGuess::AddExactNumbers(Reading base) {
  Add(With(base, TypeId::kInt64));
  Add(With(base, TypeId::kUInt64));
  Add(With(base, DataType::Decimal(DataType::kMaxPrecision, 0)));
  const std::optional<char> mark = clues_.spelling.decimal_mark;
  for (int decimals = Reading::kShortest; decimals <= kMaxExactDecimals; ++decimals) {
    base.exact_decimals = decimals;
    if (mark != ',') Add(With(base, TypeId::kDouble));
    if (mark ? mark == ',' : clues_.suggests_decimal_comma) {
      Add(With(base, TypeId::kDouble, Digits::kDecimalComma));
    }
  }
}

void TypeGuess::AddTimes(const Reading& base) {
  std::vector<DataType> types = {TypeId::kDate, DataType::Timestamp(TimeUnit::kMicro),
                                 DataType::Timestamp(TimeUnit::kNano)};
  if (clues_.forced) types = {*clues_.forced};
  for (const DataType& type : types) {
    Reading reading = With(base, type);
    Add(reading);
    if (type.id == TypeId::kTimestamp && !clues_.forced) {
      Add(With(base, DataType::Timestamp(type.unit, "UTC")));
    }
    AddDateFormats(reading);
    reading.exact_is_padded = false;
    if (base.is_exact && type.id == TypeId::kDate) AddDateFormats(reading);
  }
}

void TypeGuess::AddDateFormats(const Reading& base) {
  const auto in_format = [&](std::string_view format) {
    Reading reading = base;
    reading.date_format = format;
    return reading;
  };
  if (!clues_.spelling.date_format.empty()) return Add(in_format(clues_.spelling.date_format));
  for (const auto& [day_first, month_first] :
       {std::pair("%d/%m/%Y", "%m/%d/%Y"), std::pair("%d-%m-%Y", "%m-%d-%Y")}) {
    candidates_.push_back({in_format(day_first), in_format(month_first), kDateDoubt});
    Add(in_format(day_first));
    Add(in_format(month_first));
  }
  for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y",
                             "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"}) {
    Add(in_format(format));
  }
}

const DataType& TypeGuess::type() const {
  return doubt().empty() ? candidates_.front().reading.type : kText;
}

size_t TypeGuess::Reach(const Candidate& candidate, absl::Span<const TextCell> cells) {
  ColumnBuffer scratch(candidate.reading.type);
  const size_t reach = ReadCells(candidate.reading, cells, scratch);
  if (!candidate.rival) return reach;
  scratch.Reset(candidate.rival->type);
  return ReadCells(*candidate.rival, cells.first(reach), scratch);
}

size_t TypeGuess::Read(absl::Span<const TextCell> cells, ColumnBuffer& out) const {
  const Candidate& first = candidates_.front();
  if (!first.rival) return ReadCells(first.reading, cells, out);
  return ReadCells({.type = kText}, cells.first(Reach(first, cells)), out);
}

bool TypeGuess::Narrow(absl::Span<const TextCell> cells, const Origin& origin) {
  const auto first_value = std::ranges::find_if_not(cells, &TextCell::is_null);
  const bool had_values = !has_seen_no_value();
  std::vector<size_t> reaches;
  for (Candidate& candidate : candidates_) {
    Reading& reading = candidate.reading;
    if (reading.is_exact && reading.type.id == TypeId::kTimestamp &&
        reading.exact_example.empty() && first_value != cells.end()) {
      reading.exact_example = first_value->text().substr(0, kMaxTimeBytes);
    }
    reaches.push_back(Reach(candidate, cells));
    // The rest are tried only if this one fails, and then on the whole input.
    if (reaches.back() == cells.size()) break;
  }
  const auto best = std::ranges::max_element(reaches);
  if (best == reaches.begin()) return false;

  const size_t misfit = *std::max_element(reaches.begin(), best);
  candidates_.erase(candidates_.begin(), candidates_.begin() + (best - reaches.begin()));
  witness_ = Witness{.place = origin.Place(misfit),
                     .text = std::string(cells[misfit].text()),
                     .follows_values = had_values || misfit > reaches.front()};
  return true;
}

void TypeGuess::AssumeType(const DataType& type, bool may_have_values) {
  Reading& reading = candidates_.front().reading;
  reading.type = type;
  reading.only_nulls = !may_have_values;
}

}  // namespace tickset::io
