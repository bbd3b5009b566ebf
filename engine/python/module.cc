// tickset._native. Its tables take no lock: the classes of the package, which wrap them, do.
#include <nanobind/make_iterator.h>
#include <nanobind/operators.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "absl/strings/str_cat.h"

#include "tickset/engine/python/conversions.h"
#include "tickset/engine/python/live_table.h"
#include "tickset/engine/query/names.h"
#include "tickset/rowset/bitmap_random_builder.h"
#include "tickset/rowset/roaring.h"

namespace tickset::python {
namespace {

using namespace nb::literals;  // NOLINT(google-build-using-namespace)
using Texts = std::vector<std::string>;
using TypedNames = std::vector<std::pair<std::string, std::string>>;

template <typename Work>
auto WithoutGil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

Schema ToSchema(nb::handle columns) {
  if (nb::hasattr(columns, "__arrow_c_schema__")) return ImportSchemaCapsule(columns);
  Schema schema;
  for (const auto& [name, type] : nb::cast<TypedNames>(columns)) {
    schema.push_back({name, Checked(ParseType(type))});
  }
  return schema;
}

nb::dict ToDict(const Schema& schema) {
  nb::dict types;
  for (const Field& field : schema) types[nb::cast(field.name)] = field.type.ToString();
  return types;
}

nb::list ToDicts(const Batch& batch) {
  const Schema& schema = batch.schema();
  const nb::list names(nb::cast(ColumnNames(schema)));
  nb::list dicts;
  for (const Row& row : batch.ToRows()) {
    nb::dict dict;
    for (size_t i = 0; i < row.size(); ++i) dict[names[i]] = ToObject(schema[i].type, row[i]);
    dicts.append(dict);
  }
  return dicts;
}

Lines FromDicts(const LiveTable& table, nb::handle rows, LineOp usual_op,
                const std::optional<std::string>& op_column) {
  const Schema& schema = table.schema();
  std::vector<ColumnBuffer> columns;
  for (const Field& field : schema) columns.emplace_back(field.type);
  Lines lines;
  for (const nb::handle row : rows) {
    if (!nb::isinstance<nb::dict>(row)) {
      throw nb::type_error("rows must be a list of dicts, or have the Arrow PyCapsule interface");
    }
    const LineOp op =
        op_column ? Checked(table.FindOp(nb::str(row[op_column->c_str()]).c_str())) : usual_op;
    lines.ops.push_back(op);
    for (size_t i = 0; i < schema.size(); ++i) {
      const nb::object cell =
          table.Needs(op, i) ? nb::object(row[schema[i].name.c_str()]) : nb::none();
      AppendObject(schema[i], cell, columns[i]);
    }
  }
  lines.cells = Checked(Batch::FromBuffers(schema, std::move(columns), lines.ops.size()));
  return lines;
}

void AppendLines(const LiveTable& table, nb::handle rows, LineOp op,
                 const std::optional<std::string>& op_column, std::vector<Lines>& lines) {
  if (rows.is_none()) return;
  if (nb::isinstance<nb::list>(rows) ||
      !(nb::hasattr(rows, "__arrow_c_array__") || nb::hasattr(rows, "__arrow_c_stream__"))) {
    return lines.push_back(FromDicts(table, rows, op, op_column));
  }
  for (const Batch& batch : ImportCapsules(rows, table.schema())) {
    lines.push_back(Checked(table.ToLines(batch, op, op_column)));
  }
}

void Tick(LiveTable& table, nb::handle rows, nb::handle deleted,
          const std::optional<std::string>& op_column) {
  std::vector<Lines> lines;
  AppendLines(table, deleted, LineOp::kDelete, std::nullopt, lines);
  AppendLines(table, rows, LineOp::kPut, op_column, lines);
  Check(WithoutGil([&] { return table.Tick(std::move(lines)); }));
}

Batch Find(const View& view, const nb::tuple& key) {
  if (key.size() != view.key_count()) {
    throw nb::type_error(absl::StrCat("the view has ", view.key_count(), " keys").c_str());
  }
  Row row;
  for (const nb::handle part : key) {
    const Field& field = view.schema()[row.size()];
    ColumnBuffer cell(field.type);
    AppendObject(field, part, cell);
    row.push_back(ReadValue(field.type, cell.view(), 0));
  }
  return Checked(view.Find(row));
}

Texts UsedColumns(const Texts& names, const Texts& id, const Texts& with, const std::string& where,
                  const Texts& by, const Texts& aggregates, const std::string& having) {
  const Query query = Checked(Query::Parse({id}, {with, where, by, aggregates, having}));
  Texts used;
  for (const UsedColumn& column : Checked(query.UsedColumns(names))) {
    used.push_back(names[column.position]);
  }
  return used;
}

nb::dict Profile(const View& view) {
  constexpr size_t kHotKeys = 10;
  const GroupBy& groups = view.group_by();
  const TickCounters& tick = groups.counters();
  const auto seconds = [](auto time) { return std::chrono::duration<double>(time).count(); };
  nb::dict phases;
  nb::dict memory;
  nb::dict hot_keys;
  for (const auto& [name, time] : tick.phases) phases[nb::cast(name)] = seconds(time);
  for (const auto& [part, bytes] : groups.Memory()) memory[nb::cast(part)] = bytes;
  for (const auto& [key, rows] : groups.HottestKeys(kHotKeys)) hot_keys[nb::cast(key)] = rows;
  return nb::cast<nb::dict>(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(
      "rows"_a = tick.rows, "seconds"_a = seconds(tick.time), "groups"_a = tick.groups_live,
      "added"_a = tick.groups_added, "removed"_a = tick.groups_removed,
      "modified"_a = tick.groups_modified, "phases"_a = phases, "memory"_a = memory,
      "hot_keys"_a = hot_keys));
}

void BindTables(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def("__len__", &Batch::size)
      .def("schema", [](const Batch& batch) { return ToDict(batch.schema()); })
      .def("slice", &Batch::Slice)
      .def("to_dicts", ToDicts)
      .def("export_schema", [](const Batch& batch) { return ExportSchemaCapsule(batch.schema()); })
      .def("export_array", ExportArrayCapsule)
      .def("export_stream", ExportStreamCapsule);

  nb::class_<View>(module, "View")
      .def("__len__",
           [](const View& view) {
             Check(view.result().health());
             return view.result().rows().size();
           })
      .def("schema", [](const View& view) { return ToDict(view.schema()); })
      .def(
          "rows",
          [](const View& view, std::optional<size_t> limit) {
            return Checked(WithoutGil([&] { return view.SortedRows(limit.value_or(SIZE_MAX)); }));
          },
          "limit"_a.none())
      .def("has_update", [](const View& view) { return !view.result().update().empty(); })
      .def("changes",
           [](const View& view) {
             const ViewChanges changes = Checked(WithoutGil([&] { return view.Changes(); }));
             return std::vector{changes.added, changes.modified, changes.previous, changes.removed};
           })
      .def("find", Find)
      .def("states",
           [](const View& view) {
             return Checked(WithoutGil([&] { return view.group_by().ExportStates(); }));
           })
      .def("set_profiling", [](View& view, bool on) { view.group_by().set_profiling(on); })
      .def("profile", Profile);

  const auto make = [](nb::handle columns, const Texts& id, bool is_bag, const std::string& last,
                       const std::string& time, std::optional<uint64_t> memory_limit) {
    return Checked(LiveTable::Make(ToSchema(columns), {id, is_bag, last, time}, memory_limit));
  };
  const auto add_view = [](LiveTable& table, const View* parent, const Texts& with,
                           const std::string& where, const Texts& by, const Texts& aggregates,
                           const std::string& having, bool keep_empty, bool mergeable) {
    const ViewText text{with, where, by, aggregates, having, keep_empty};
    return Checked(WithoutGil([&] { return table.AddView(parent, text, mergeable); }));
  };
  nb::class_<LiveTable>(module, "Table")
      .def_static("make", make, "columns"_a, "id"_a, "is_bag"_a, "last"_a, "time"_a,
                  "memory_limit"_a.none())
      .def("schema", [](const LiveTable& table) { return ToDict(table.schema()); })
      .def("unmatched_deletes",
           [](const LiveTable& table) { return table.source().counters().unmatched_deletes; })
      .def("add_view", add_view, "parent"_a.none(), "with_"_a, "where"_a, "by"_a, "agg"_a,
           "having"_a, "keep_empty"_a, "mergeable"_a, nb::rv_policy::reference_internal)
      .def("tick", Tick, "rows"_a.none(), "delete"_a.none(), "op"_a.none())
      .def("merge", [](LiveTable& table, const View& view, nb::handle states) {
        const std::vector<Batch> batches = ImportCapsules(states, view.group_by().StateSchema());
        Check(WithoutGil([&] { return table.MergeStates(view, batches); }));
      });

  module.def("used_columns", UsedColumns);
}

void BindRowSets(nb::module_& module) {
  using Ranges = std::vector<std::pair<RowKey, RowKey>>;
  nb::class_<RowSet>(module, "RowSet", "An immutable, ordered set of integers below 2**63.")
      .def(
          "__init__",
          [](RowSet* set, const nb::iterable& keys) {
            new (set)
                RowSet(Checked(RowSet::FromKeys(nb::cast<std::vector<RowKey>>(nb::list(keys)))));
          },
          "keys"_a = nb::tuple())
      .def_static(
          "from_ranges",
          [](const Ranges& pairs) {
            std::vector<RowRange> ranges;
            for (const auto& [first, last] : pairs) ranges.push_back({first, last});
            return Checked(RowSet::FromRanges(ranges));
          },
          "From (first, last) pairs, which include both ends.")
      .def_static(
          "from_roaring",
          [](const nb::bytes& data) { return Checked(FromRoaring({data.c_str(), data.size()})); },
          "From either portable Roaring format.")
      .def(
          "to_roaring",
          [](const RowSet& set) {
            const std::string data = Checked(ToRoaring(set, NarrowestRoaringWidth(set)));
            return nb::bytes(data.data(), data.size());
          },
          "In the portable Roaring format, which is the 32-bit one if that holds the set.")
      .def(
          "ranges",
          [](const RowSet& set) {
            Ranges pairs;
            for (const auto [first, last] : set.ranges()) pairs.emplace_back(first, last);
            return pairs;
          },
          "The ascending (first, last) pairs, which never touch.")
      .def("__len__", &RowSet::size)
      .def("__contains__", &RowSet::Contains)
      .def("__iter__",
           [](const RowSet& set) {
             return nb::make_iterator<nb::rv_policy::copy>(nb::type<RowSet>(), "Keys",
                                                           set.keys().begin(), set.keys().end());
           })
      .def("__repr__", [](const RowSet& set) { return "RowSet(" + set.ToString() + ")"; })
      // NOLINTBEGIN(misc-redundant-expression)
      .def(nb::self == nb::self)
      .def(nb::self | nb::self)
      .def(nb::self & nb::self)
      .def(nb::self - nb::self)
      .def(nb::self ^ nb::self);
  // NOLINTEND(misc-redundant-expression)

  using Builder = BitmapRandomBuilder;
  nb::class_<Builder>(module, "BitmapRandomBuilder",
                      "Builds a RowSet of keys in any order. Those from max_key on are ignored.")
      .def(nb::init<uint32_t>(), "max_key"_a)
      .def("add_key", &Builder::AddKey, "key"_a)
      .def(
          "add_keys",
          [](Builder& marks, const std::vector<uint32_t>& keys) { marks.AddKeys(keys); }, "keys"_a)
      .def("add_range", &Builder::AddRange, "first"_a, "last"_a)
      .def(
          "build",
          [](Builder& marks, const RowSet& excluded) { return Checked(marks.Build(excluded)); },
          "excluded"_a = RowSet(), "The keys added since the last reset. It works once for each.")
      .def("reset", &Builder::Reset, "max_key"_a);
}

}  // namespace
}  // namespace tickset::python

NB_MODULE(_native, module) {
  tickset::python::BindTables(module);
  tickset::python::BindRowSets(module);
}
