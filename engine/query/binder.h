// From syntax to typed expressions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tickset/engine/query/expression.h"
#include "tickset/engine/query/syntax.h"

namespace tickset::query {

// What the names in an expression stand for.
class Scope {
 public:
  // `kind` is what messages call a name.
  explicit Scope(std::string kind) : kind_(std::move(kind)) {}

  // The columns of `schema`, and then each of `definitions`. These are inlined where they are used,
  // so a row that fails in one matters only if it is needed.
  static absl::StatusOr<Scope> OfRows(const Schema& schema,
                                      absl::Span<const NamedSyntax> definitions);

  struct Entry {
    std::string name;
    Expression value;
    bool is_column = false;  // It is the table's own column of that name.
  };

  // Hides an entry of the same name.
  void Define(Entry entry);
  // `call`, which must outlive the scope, is an aggregate that has been computed as `value`.
  void DefineAggregate(const Syntax& call, Expression value);

  absl::StatusOr<Entry> Find(std::string_view name) const;
  absl::StatusOr<Expression> Bind(const Syntax& syntax) const;

 private:
  absl::StatusOr<Expression> BindCall(const Syntax& call) const;

  std::string kind_;
  std::vector<std::string> names_;
  std::vector<Entry> entries_;
  std::map<const Syntax*, Expression> aggregates_;
};

// `status`, saying in which text it arose.
absl::Status InText(std::string_view text, const absl::Status& status);

}  // namespace tickset::query
