#include "tickset/engine/python/conversions.h"

#include <nanobind/stl/string.h>

#include <cerrno>
#include <string>

#include "absl/strings/str_cat.h"
#include "arrow/c/abi.h"

#include "tickset/aggregation/column/arrow_bridge.h"
#include "tickset/engine/query/decimals.h"
#include "tickset/engine/query/names.h"

namespace tickset::python {
namespace {

[[noreturn]] void Raise(PyObject* kind, std::string_view message) {
  PyErr_Format(kind, "%s", std::string(message).c_str());
  throw nb::python_error();
}

// Dates, timestamps and decimals are Python's to take apart and put together.
nb::object CellFunction(const char* name) {
  return nb::module_::import_("tickset._cells").attr(name);
}

std::optional<Value> WholeValue(nb::handle value) {
  if (int64_t small = 0; nb::try_cast(value, small, /*convert=*/false)) return Int128{small};
  if (!PyIndex_Check(value.ptr())) return std::nullopt;
  const auto large = query::ParseDecimal(nb::str(nb::int_(value)).c_str(), 0);
  return large.ok() ? std::optional<Value>(*large) : std::nullopt;
}

std::optional<Value> ToValue(const DataType& type, nb::handle value) {
  if (value.is_none()) return Null{};
  switch (type.id) {
    case TypeId::kDecimal:
      return WholeValue(CellFunction("unscale")(value, type.scale));
    case TypeId::kDate:
      return WholeValue(CellFunction("days_of")(value));
    case TypeId::kTimestamp:
      return WholeValue(CellFunction("units_of")(value, int(type.unit), type.zone));
    case TypeId::kString:
      if (std::string text; nb::try_cast(value, text)) return text;
      return std::nullopt;
    default:
      break;
  }
  if (double real = 0; type.is_floating() && nb::try_cast(value, real)) return real;
  if (nb::bytes bytes; type.is_bytes() && nb::try_cast(value, bytes)) {
    return std::string(bytes.c_str(), bytes.size());
  }
  return WholeValue(value);
}

// An Arrow struct that is released unless it has been moved from.
template <typename Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <typename Struct>
Struct* Open(nb::handle capsule, const char* name) {
  auto* content = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (content == nullptr) throw nb::python_error();
  if (content->release == nullptr) Raise(PyExc_ValueError, "the Arrow capsule is already used");
  return content;
}

template <typename Struct>
nb::capsule NewCapsule(const char* name) {
  return nb::capsule(new Owned<Struct>, name,
                     [](void* content) noexcept { delete static_cast<Owned<Struct>*>(content); });
}

absl::StatusOr<std::vector<Batch>> ReadStream(
    ArrowArrayStream& stream, const std::function<bool(const std::string&)>& is_needed) {
  const auto failure = [&] {
    const char* cause = stream.get_last_error(&stream);
    return absl::UnknownError(absl::StrCat("the Arrow stream failed: ", cause ? cause : ""));
  };
  Owned<ArrowSchema> schema;
  if (stream.get_schema(&stream, &schema) != 0) return failure();
  std::vector<Batch> batches;
  while (true) {
    Owned<ArrowArray> array;
    if (stream.get_next(&stream, &array) != 0) return failure();
    if (array.release == nullptr) return batches;
    absl::StatusOr<Batch> batch = ImportBatch(schema, &array, is_needed);
    if (!batch.ok()) return batch.status();
    batches.push_back(*std::move(batch));
  }
}

struct BatchStream {
  static constexpr size_t kSliceRows = size_t{1} << 16;

  static BatchStream& Of(ArrowArrayStream* stream) {
    return *static_cast<BatchStream*>(stream->private_data);
  }

  int Next(ArrowArray* out) {
    *out = {};
    if (next_row >= batch.size()) return 0;
    const absl::Status status = ExportBatch(batch.Slice(next_row, kSliceRows), out);
    next_row += kSliceRows;
    error = status.message();
    return status.ok() ? 0 : EINVAL;
  }

  Batch batch;
  size_t next_row = 0;
  std::string error;
};

}  // namespace

void Check(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return;
    case absl::StatusCode::kInvalidArgument:
      Raise(PyExc_ValueError, status.message());
    case absl::StatusCode::kNotFound:
      Raise(PyExc_LookupError, status.message());
    case absl::StatusCode::kOutOfRange:
      Raise(PyExc_OverflowError, status.message());
    case absl::StatusCode::kUnimplemented:
      Raise(PyExc_TypeError, status.message());
    case absl::StatusCode::kResourceExhausted:
      Raise(PyExc_MemoryError, status.message());
    default:
      Raise(PyExc_RuntimeError, status.message());
  }
}

void AppendObject(const Field& field, nb::handle value, ColumnBuffer& out) {
  const std::optional<Value> cell = ToValue(field.type, value);
  if (cell && AppendValue(field.type, *cell, out).ok()) return;
  Raise(PyExc_ValueError, absl::StrCat("the ", field.type.ToString(), " column '", field.name,
                                       "' cannot hold ", nb::repr(value).c_str()));
}

nb::object ToObject(const DataType& type, const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return nb::float_(*real);
  if (const auto* bytes = std::get_if<std::string>(&value)) {
    const nb::bytes raw(bytes->data(), bytes->size());
    return type.id == TypeId::kString ? raw.attr("decode")() : nb::object(raw);
  }
  if (const auto* elements = std::get_if<Row>(&value)) {
    nb::list list;
    for (const Value& element : *elements) list.append(ToObject(*type.element, element));
    return list;
  }
  const auto* whole = std::get_if<Int128>(&value);
  if (whole == nullptr) return nb::none();
  const auto small = static_cast<int64_t>(*whole);
  switch (type.id) {
    case TypeId::kBool:
      return nb::bool_(small != 0);
    case TypeId::kUInt64:
      return nb::int_(static_cast<uint64_t>(small));
    case TypeId::kDecimal:
      return CellFunction("Decimal")(DescribeValue(type, value));
    case TypeId::kDate:
      return CellFunction("to_date")(small);
    case TypeId::kTimestamp:
      return CellFunction("to_datetime")(small, int(type.unit), type.zone);
    default:
      return nb::int_(small);
  }
}

Schema ImportSchemaCapsule(nb::handle exporter) {
  const nb::object capsule = exporter.attr("__arrow_c_schema__")();
  return Checked(ImportSchema(*Open<ArrowSchema>(capsule, "arrow_schema")));
}

std::vector<Batch> ImportCapsules(nb::handle exporter, const Schema& needed) {
  const auto is_needed = [&](const std::string& name) {
    return MatchName(ColumnNames(needed), name).ok();
  };
  if (nb::hasattr(exporter, "__arrow_c_array__")) {
    const nb::object pair = exporter.attr("__arrow_c_array__")();
    return {Checked(ImportBatch(*Open<ArrowSchema>(pair[0], "arrow_schema"),
                                Open<ArrowArray>(pair[1], "arrow_array"), is_needed))};
  }
  const nb::object capsule = exporter.attr("__arrow_c_stream__")();
  ArrowArrayStream& stream = *Open<ArrowArrayStream>(capsule, "arrow_array_stream");
  // The stream's producer may be a query whose own threads need the GIL.
  return Checked([&] {
    const nb::gil_scoped_release released;
    return ReadStream(stream, is_needed);
  }());
}

nb::capsule ExportSchemaCapsule(const Schema& schema) {
  nb::capsule capsule = NewCapsule<ArrowSchema>("arrow_schema");
  ExportSchema(schema, static_cast<ArrowSchema*>(capsule.data()));
  return capsule;
}

nb::capsule ExportArrayCapsule(const Batch& batch) {
  nb::capsule capsule = NewCapsule<ArrowArray>("arrow_array");
  Check(ExportBatch(batch, static_cast<ArrowArray*>(capsule.data())));
  return capsule;
}

nb::capsule ExportStreamCapsule(const Batch& batch) {
  using Stream = ArrowArrayStream;
  nb::capsule capsule = NewCapsule<Stream>("arrow_array_stream");
  *static_cast<Stream*>(capsule.data()) = {
      .get_schema =
          [](Stream* stream, ArrowSchema* out) {
            ExportSchema(BatchStream::Of(stream).batch.schema(), out);
            return 0;
          },
      .get_next = [](Stream* stream, ArrowArray* out) { return BatchStream::Of(stream).Next(out); },
      .get_last_error = [](Stream* stream) { return BatchStream::Of(stream).error.c_str(); },
      .release =
          [](Stream* stream) {
            delete &BatchStream::Of(stream);
            stream->release = nullptr;
          },
      .private_data = new BatchStream{batch}};
  return capsule;
}

}  // namespace tickset::python
