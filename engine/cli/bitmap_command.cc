// The options of `bitmap`.

#include <memory>

#include "CLI/CLI.hpp"

#include "tickset/engine/cli/bitmap.h"
#include "tickset/engine/cli/command.h"

namespace tickset::cli {
namespace {

constexpr char kExample[] = R"(Example: how many different numbers, and which are in both lists.

  tickset bitmap distinct --count calls.csv --column number
  tickset bitmap encode monday.txt -o monday.roaring
  tickset bitmap encode tuesday.txt | tickset bitmap and monday.roaring - | tickset bitmap decode)";

constexpr char kBitmapHelp[] = "A Roaring file, - for standard input, or base64";

// One subcommand, whose options are added in groups.
class Subcommand {
 public:
  Subcommand(CLI::App& parent, const char* name, const char* help,
             absl::Status (*run)(const BitmapFlags&), Action& action)
      : app_(*parent.add_subcommand(name, help)) {
    app_.add_option("-o,--output", flags_->output, "Write here")->option_text("FILE");
    app_.callback([run, flags = flags_, &action] { action = [=] { return run(*flags); }; });
  }

  Subcommand& ReadsValues() {
    ReadsFiles("Files with one value a line (default: standard input)");
    Text("--column", "COL", flags_->column, "Read this column of a table instead");
    return *this;
  }
  void ReadsRows() {
    ReadsFiles("Tables with one bitmap a row (default: standard input)");
    Text("--key", "COL", flags_->key, "The column that names each row")->required();
    Text("--column", "COL", flags_->column, "The column of bitmaps, as base64 or bytes")
        ->required();
  }
  // A `most` of -1 sets no limit.
  Subcommand& ReadsBitmaps(int least, int most) {
    app_.add_option("BITMAP", flags_->bitmaps, kBitmapHelp)
        ->expected(std::max(least, 1), most)
        ->allow_extra_args(most < 0)
        ->required(least > 0);
    return *this;
  }
  void TakesValues() {
    app_.add_option("VALUE", flags_->values, "Whole numbers to look for")->required();
  }
  Subcommand& Counts() {
    app_.add_flag("--count", flags_->count, "Write only how many there are");
    return *this;
  }
  void Approximates() {
    app_.add_option("--approx", flags_->approx,
                    "Use a Bloom filter, which misses at most this share of the values")
        ->option_text("RATE");
  }
  void WritesBitmap() {
    app_.add_flag("--64", flags_->wide, "Write the 64-bit format even if 32 bits would do");
    Text("--output-format", "FORMAT", flags_->format, "bytes (default with -o) or base64")
        ->check(CLI::IsMember({"bytes", "base64"}));
  }

 private:
  CLI::Option* Text(const char* name, const char* shape, std::string& value, const char* help) {
    return app_.add_option(name, value, help)->option_text(shape);
  }
  void ReadsFiles(const char* help) {
    app_.add_option("FILE", flags_->files, help);
    Text("--input-format", "FORMAT", flags_->input_format,
         "Of a table: csv, tsv, jsonl, parquet or arrow (default: by extension)");
    Text("--encoding", "NAME", flags_->encoding, "Such as UTF-16 (default UTF-8)");
  }

  CLI::App& app_;
  std::shared_ptr<BitmapFlags> flags_ = std::make_shared<BitmapFlags>();
};

}  // namespace

void AddBitmapCommand(CLI::App& app, Action& action) {
  CLI::App& bitmap =
      *app.add_subcommand("bitmap", "Find distinct values, and work on Roaring bitmaps");
  bitmap.require_subcommand(1);
  const auto add = [&](const char* name, const char* help, auto run) {
    return Subcommand(bitmap, name, help, run, action);
  };
  add("distinct", "List each value once", BitmapDistinct).ReadsValues().Counts().Approximates();
  add("once", "List the values that appear exactly once", BitmapOnce).ReadsValues().Counts();
  add("repeated", "List the values that appear more than once", BitmapRepeated)
      .ReadsValues()
      .Counts();
  add("encode", "Make a Roaring bitmap of whole numbers", BitmapEncode)
      .ReadsValues()
      .WritesBitmap();
  add("decode", "List the values of a bitmap", BitmapDecode).ReadsBitmaps(0, 1);
  add("and", "The values in every bitmap", BitmapAnd).ReadsBitmaps(1, -1).WritesBitmap();
  add("or", "The values in any bitmap", BitmapOr).ReadsBitmaps(1, -1).WritesBitmap();
  add("xor", "The values in an odd number of the bitmaps", BitmapXor)
      .ReadsBitmaps(1, -1)
      .WritesBitmap();
  add("andnot", "The values in the first bitmap and no other", BitmapAndNot)
      .ReadsBitmaps(1, -1)
      .WritesBitmap();
  add("contains", "Write true or false for each value", BitmapContains)
      .ReadsBitmaps(1, 1)
      .TakesValues();
  add("count", "How many values each bitmap has", BitmapCount).ReadsBitmaps(0, -1);
  add("overlap", "What each pair of rows has in common: a retention table", BitmapOverlap)
      .ReadsRows();
  bitmap.footer(kExample);
}

}  // namespace tickset::cli
