// Between Python's objects and tickset's. These need the GIL, and throw Python's exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <utility>
#include <vector>

#include "tickset/aggregation/column/batch.h"

namespace tickset::python {

namespace nb = nanobind;

void Check(const absl::Status& status);

template <typename T>
T Checked(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Appends `value` to a column of `field`, which must hold it exactly unless it is of floats.
void AppendObject(const Field& field, nb::handle value, ColumnBuffer& out);
nb::object ToObject(const DataType& type, const Value& value);

// The Arrow PyCapsule interface. No cell is copied on the way in.
Schema ImportSchemaCapsule(nb::handle exporter);
// A column of a type that tickset lacks is an error only if `needed` has its name.
std::vector<Batch> ImportCapsules(nb::handle exporter, const Schema& needed);
nb::capsule ExportSchemaCapsule(const Schema& schema);
nb::capsule ExportArrayCapsule(const Batch& batch);
nb::capsule ExportStreamCapsule(const Batch& batch);

}  // namespace tickset::python
