// The subcommands of `bitmap` that read or write Roaring bitmaps.

#include <cerrno>
#include <cstdio>

#include "absl/strings/numbers.h"

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/cli/bitmap.h"
#include "tickset/engine/cli/bitmap_text.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/io/table_writer.h"
#include "tickset/rowset/key_tally.h"
#include "tickset/rowset/roaring.h"

namespace tickset::cli {
namespace {

struct Operand {
  RowSet set;
  bool is_wide = false;
};

// Either format has a zero byte in its header, and base64 has none.
absl::StatusOr<Operand> Decode(std::string_view content) {
  const auto read = content.find('\0') == std::string_view::npos ? FromRoaringBase64 : FromRoaring;
  if (absl::StatusOr<RowSet> narrow = read(content, RoaringWidth::k32); narrow.ok())
    return Operand{*narrow};
  TICKSET_ASSIGN_OR_RETURN(const RowSet wide, read(content, std::nullopt));
  return Operand{wide, true};
}

absl::StatusOr<Operand> DecodeFile(std::FILE* file) {
  std::string content;
  char chunk[1 << 16];
  while (const size_t size = std::fread(chunk, 1, sizeof(chunk), file)) content.append(chunk, size);
  if (std::ferror(file) != 0) return io::WrongCall(absl::ErrnoToStatus(errno, "cannot read"));
  return Decode(content);
}

absl::StatusOr<Operand> ReadOperand(const std::string& argument) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const bool is_input = argument == "-";
  const std::unique_ptr<std::FILE, decltype(close)> file(
      is_input ? nullptr : std::fopen(argument.c_str(), "rb"));
  if (is_input || file != nullptr) {
    absl::StatusOr<Operand> operand = DecodeFile(is_input ? stdin : file.get());
    return operand.ok() ? operand
                        : io::At(is_input ? "standard input" : argument, operand.status());
  }
  const absl::Status unopened = absl::ErrnoToStatus(errno, "it cannot be opened as a file");
  absl::StatusOr<Operand> literal = Decode(argument);
  if (literal.ok()) return literal;
  // Base64 of either format has a run of A for the zeros in its header, which few paths do.
  if (argument.find("AA") != std::string::npos)
    return io::At(io::Quoted(argument), literal.status());
  return io::WrongCall(io::At(argument, unopened));
}

std::vector<std::string> OperandsOf(const BitmapFlags& flags) {
  return flags.bitmaps.empty() ? std::vector<std::string>{"-"} : flags.bitmaps;
}

absl::Status WriteBitmap(const Operand& bitmap, const BitmapFlags& flags) {
  const RoaringWidth width =
      flags.wide || bitmap.is_wide ? RoaringWidth::k64 : NarrowestRoaringWidth(bitmap.set);
  const bool to_file = !flags.output.empty() && flags.output != "-";
  const bool as_bytes = flags.format.empty() ? to_file : flags.format == "bytes";
  TICKSET_ASSIGN_OR_RETURN(const auto file, io::OutputFile::Open(flags.output));
  if (as_bytes && file->is_terminal())
    return io::WrongCall("bytes are not for a terminal; use -o or a pipe");
  TICKSET_ASSIGN_OR_RETURN(const std::string content,
                           (as_bytes ? ToRoaring : ToRoaringBase64)(bitmap.set, width));
  TICKSET_RETURN_IF_ERROR(file->Write(content));
  if (!as_bytes) TICKSET_RETURN_IF_ERROR(file->Write("\n"));
  return file->Commit();
}

absl::StatusOr<RowKey> ParseValue(std::string_view text) {
  RowKey value = 0;
  if (absl::SimpleAtoi(text, &value) && value <= kMaxRowKey) return value;
  return io::BadData(io::Quoted(text), " is not a whole number from 0 to ", kMaxRowKey);
}

absl::Status Fold(RowSet& (RowSet::*combine)(const RowSet&), const BitmapFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(Operand result, ReadOperand(flags.bitmaps[0]));
  for (size_t i = 1; i < flags.bitmaps.size(); ++i) {
    TICKSET_ASSIGN_OR_RETURN(const Operand next, ReadOperand(flags.bitmaps[i]));
    (result.set.*combine)(next.set);
    result.is_wide |= next.is_wide;
  }
  return WriteBitmap(result, flags);
}

struct KeyedSet {
  Value key;
  RowSet set;
};

absl::StatusOr<std::vector<KeyedSet>> ReadKeyedSets(const BitmapFlags& flags) {
  std::vector<KeyedSet> sets;
  TICKSET_RETURN_IF_ERROR(ReadColumns(flags, {flags.key, flags.column}, [&](const TextRows& rows) {
    for (size_t i = 0; i < rows.columns[0].size(); ++i) {
      KeyedSet& row = sets.emplace_back();
      if (rows.columns[0][i]) row.key = std::string(*rows.columns[0][i]);
      if (!rows.columns[1][i]) continue;
      const absl::StatusOr<Operand> bitmap = Decode(*rows.columns[1][i]);
      if (!bitmap.ok())
        return io::At(absl::StrCat(rows.place(i), ": column ", io::Quoted(flags.column)),
                      bitmap.status());
      row.set = bitmap->set;
    }
    return absl::OkStatus();
  }));
  return sets;
}

}  // namespace

absl::Status BitmapEncode(const BitmapFlags& flags) {
  KeyTally tally(Wanted::kDistinct);
  std::vector<RowKey> keys;
  TICKSET_RETURN_IF_ERROR(ReadValues(flags, [&](const TextRows& rows) {
    keys.clear();
    for (size_t i = 0; i < rows.columns[0].size(); ++i) {
      if (!rows.columns[0][i]) continue;
      const absl::StatusOr<RowKey> value = ParseValue(*rows.columns[0][i]);
      if (!value.ok()) return io::At(rows.place(i), value.status());
      keys.push_back(*value);
    }
    return tally.Add(keys);
  }));
  return WriteBitmap({tally.Finish()}, flags);
}

absl::Status BitmapDecode(const BitmapFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(const Operand bitmap, ReadOperand(OperandsOf(flags)[0]));
  TICKSET_ASSIGN_OR_RETURN(LineWriter out, LineWriter::Open(flags.output));
  for (const RowKey value : bitmap.set.keys())
    TICKSET_RETURN_IF_ERROR(out.Write(absl::AlphaNum(value).Piece()));
  return out.Commit();
}

absl::Status BitmapAnd(const BitmapFlags& flags) { return Fold(&RowSet::operator&=, flags); }
absl::Status BitmapOr(const BitmapFlags& flags) { return Fold(&RowSet::operator|=, flags); }
absl::Status BitmapXor(const BitmapFlags& flags) { return Fold(&RowSet::operator^=, flags); }
absl::Status BitmapAndNot(const BitmapFlags& flags) { return Fold(&RowSet::operator-=, flags); }

absl::Status BitmapContains(const BitmapFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(const Operand bitmap, ReadOperand(flags.bitmaps[0]));
  TICKSET_ASSIGN_OR_RETURN(LineWriter out, LineWriter::Open(flags.output));
  for (const std::string& text : flags.values) {
    TICKSET_ASSIGN_OR_RETURN(const RowKey value, io::WrongCall(ParseValue(text)));
    TICKSET_RETURN_IF_ERROR(out.Write(bitmap.set.Contains(value) ? "true" : "false"));
  }
  return out.Commit();
}

absl::Status BitmapCount(const BitmapFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(LineWriter out, LineWriter::Open(flags.output));
  for (const std::string& argument : OperandsOf(flags)) {
    TICKSET_ASSIGN_OR_RETURN(const Operand bitmap, ReadOperand(argument));
    TICKSET_RETURN_IF_ERROR(out.Write(absl::StrCat(bitmap.set.size())));
  }
  return out.Commit();
}

absl::Status BitmapOverlap(const BitmapFlags& flags) {
  TICKSET_ASSIGN_OR_RETURN(const std::vector<KeyedSet> sets, ReadKeyedSets(flags));
  const Schema schema = {{"key_a", TypeId::kString},
                         {"key_b", TypeId::kString},
                         {"count_a", TypeId::kInt64},
                         {"both", TypeId::kInt64}};
  TICKSET_ASSIGN_OR_RETURN(const auto file, io::OutputFile::Open(flags.output));
  const io::Format format =
      io::FormatOfPath(flags.output)
          .value_or(file->is_terminal() ? io::Format::kTable : io::Format::kCsv);
  TICKSET_ASSIGN_OR_RETURN(const auto writer, io::TableWriter::Make(format, schema, *file));
  for (auto a = sets.begin(); a != sets.end(); ++a) {
    std::vector<Row> pairs;
    for (auto b = a + 1; b != sets.end(); ++b) {
      pairs.push_back({a->key, b->key, static_cast<int64_t>(a->set.size()),
                       static_cast<int64_t>(a->set.IntersectionSize(b->set))});
    }
    TICKSET_ASSIGN_OR_RETURN(const Batch batch, Batch::FromRows(schema, pairs));
    TICKSET_RETURN_IF_ERROR(writer->Write(batch));
  }
  TICKSET_RETURN_IF_ERROR(writer->Finish());
  return file->Commit();
}

}  // namespace tickset::cli
