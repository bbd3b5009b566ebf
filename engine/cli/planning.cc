#include "tickset/engine/cli/planning.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"

namespace tickset::cli {
namespace {

// The bad cell that explains a failure to plan, if the query would do with its column not text.
absl::Status FindCellAtFault(const Query& query, const io::LogReader& reader) {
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
          " makes the column text, and the query needs a ", "type such as ", type.ToString(),
          "; if the cell is right, use --types ", schema[i].name, ":", type.ToString());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Plan>> PlanFor(const Query& query, io::LogReader& reader,
                                              const PlanOptions& options) {
  TICKSET_RETURN_IF_ERROR(reader.CheckForDoubt());
  absl::StatusOr<std::unique_ptr<Plan>> plan = Plan::Make(query, reader.schema(), options);
  if (plan.ok()) return plan;
  TICKSET_RETURN_IF_ERROR(FindCellAtFault(query, reader));

  reader.SettleTypes();
  TICKSET_RETURN_IF_ERROR(reader.CheckForDoubt());
  plan = Plan::Make(query, reader.schema(), options);
  if (!plan.ok() && reader.TakeEmptyColumnsAsText()) {
    plan = Plan::Make(query, reader.schema(), options);
  }
  return io::WrongCall(std::move(plan));
}

}  // namespace tickset::cli
