#include "tickset/engine/cli/planning.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

// The bad cell that explains a failure to plan, if the query would do with its column not text.
absl::Status FindCellAtFault(const Query& query, const io::LogReader& reader,
                             const absl::Status& failure) {
  const Schema schema = reader.schema();
  for (size_t i = 0; i < schema.size(); ++i) {
    const auto& witness = reader.columns()[i].guess.witness();
    if (schema[i].type.id != TypeId::kString || !witness) continue;
    for (const DataType& type : {DataType(TypeId::kDouble), DataType(TypeId::kInt64),
                                 DataType(TypeId::kBool), DataType::Timestamp(TimeUnit::kMicro)}) {
      Schema other = schema;
      other[i].type = type;
      if (!Plan::Make(query, other).ok()) continue;
      return io::BadData(
          witness->place, ": column ", io::Quoted(schema[i].name), ": ", io::Quoted(witness->text),
          " makes the column text (unless --types gives another type), and ", failure.message());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Plan>> PlanFor(const Query& query, io::LogReader& reader,
                                              const PlanOptions& options) {
  TICKSET_RETURN_IF_ERROR(reader.CheckForDoubt());
  absl::StatusOr<std::unique_ptr<Plan>> plan;
  const auto can_plan = [&] { return (plan = Plan::Make(query, reader.schema(), options)).ok(); };
  if (can_plan()) return plan;

  reader.SettleTypes();
  TICKSET_RETURN_IF_ERROR(reader.CheckForDoubt());
  if (can_plan() || (reader.TakeZeroPaddedColumnsAsNumbers() && can_plan())) return plan;
  TICKSET_RETURN_IF_ERROR(FindCellAtFault(query, reader, plan.status()));
  if (reader.TakeEmptyColumnsAsText() && can_plan()) return plan;
  return io::WrongCall(std::move(plan));
}

}  // namespace tickset::cli
