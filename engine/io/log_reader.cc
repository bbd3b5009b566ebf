#include "tickset/engine/io/log_reader.h"

#include <sys/stat.h>

#include <algorithm>

#include "tickset/aggregation/status_macros.h"
#include "tickset/engine/io/errors.h"
#include "tickset/engine/io/printable.h"
#include "tickset/engine/query/names.h"

namespace tickset::io {
namespace {

std::string NameOf(const std::string& path) { return path == "-" ? "standard input" : path; }

// More than this cannot keep up with the one thread that applies the lines.
size_t ParsingThreads() { return std::clamp(std::thread::hardware_concurrency(), 1U, 4U); }

}  // namespace

LogReader::LogReader(LogOptions options, Query query, std::atomic<bool>& stop)
    : options_(std::move(options)), query_(std::move(query)), stop_(stop) {}

LogReader::~LogReader() {
  stop_ = true;
  jobs_.reset();
}

absl::StatusOr<std::unique_ptr<LogReader>> LogReader::Open(LogOptions options, Query query,
                                                           std::atomic<bool>& stop) {
  std::unique_ptr<LogReader> reader(new LogReader(std::move(options), std::move(query), stop));
  TICKSET_RETURN_IF_ERROR(reader->MeasureFiles());
  TICKSET_RETURN_IF_ERROR(reader->OpenFirstFile());
  return reader;
}

absl::Status LogReader::MeasureFiles() {
  builder_.can_reread = true;
  shares_ = {0};
  for (const std::string& path : options_.paths) {
    struct stat about{};
    if (path != "-" && stat(path.c_str(), &about) != 0) {
      return WrongCall(absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path)));
    }
    if (S_ISDIR(about.st_mode)) return WrongCall(absl::StrCat(path, " is a directory"));
    builder_.can_reread &= S_ISREG(about.st_mode);
    shares_.push_back(shares_.back() + static_cast<double>(about.st_size));
  }
  const double total = shares_.back();
  for (double& share : shares_) share = can_reread() && total > 0 ? share / total : 0;
  return absl::OkStatus();
}

absl::Status LogReader::CheckNames(absl::Span<const std::string> names) const {
  if (has_chosen_) return FindColumns(names).status();
  for (const std::string& name : {options_.op_column, options_.tick_column}) {
    if (!name.empty()) TICKSET_RETURN_IF_ERROR(MatchName(names, name).status());
  }
  for (const Field& field : options_.types) {
    TICKSET_RETURN_IF_ERROR(MatchName(names, field.name).status());
  }
  return query_.UsedColumns(names).status();
}

absl::Status LogReader::ChooseColumns(absl::Span<const std::string> names,
                                      std::vector<ColumnUse>& uses) {
  TICKSET_RETURN_IF_ERROR(CheckNames(names));
  const auto select = [&](size_t position, const ColumnUse& use) {
    SelectedColumn column{.position = position, .is_id = use.is_id};
    for (const Field& field : options_.types) {
      if (*MatchName(names, field.name) == position) column.type = field.type;
    }
    selected_.push_back(column);
    selected_names_.push_back(names[position]);
    uses.push_back(use);
  };
  TICKSET_ASSIGN_OR_RETURN(const std::vector<UsedColumn> used, query_.UsedColumns(names));
  for (const UsedColumn& column : used) {
    select(column.position, {.is_id = column.is_id,
                             .is_key = column.is_key,
                             .is_read = column.is_read,
                             .needs_number = column.needs_number});
    builder_.has_id |= column.is_id;
  }
  builder_.line_columns = used.size();
  if (!options_.tick_column.empty()) {
    select(*MatchName(names, options_.tick_column), {});
    uses.back().is_id = true;
  }
  if (!options_.op_column.empty()) {
    select(*MatchName(names, options_.op_column), {});
    builder_.op_column = selected_names_.back();
    uses.pop_back();
  }
  has_chosen_ = true;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<SelectedColumn>> LogReader::FindColumns(
    absl::Span<const std::string> names) const {
  std::vector<SelectedColumn> columns = selected_;
  for (size_t i = 0; i < columns.size(); ++i) {
    TICKSET_ASSIGN_OR_RETURN(columns[i].position, MatchName(names, selected_names_[i]));
  }
  return columns;
}

absl::Status LogReader::OpenNextFile() {
  for (file_ = nullptr; next_path_ < options_.paths.size() && file_ == nullptr;) {
    const std::string& path = options_.paths[next_path_++];
    TICKSET_ASSIGN_OR_RETURN(
        file_, OpenLogFile({.path = path,
                            .name = NameOf(path),
                            .can_reread = can_reread(),
                            .options = options_,
                            .stop = stop_,
                            .check_names = [this](auto names) { return CheckNames(names); },
                            .table = table_}));
    if (file_->names().empty()) file_ = nullptr;
  }
  if (file_ == nullptr || !has_chosen_) return absl::OkStatus();
  auto columns = FindColumns(file_->names());
  if (!columns.ok()) return At(NameOf(options_.paths[next_path_ - 1]), columns.status());
  return file_->Select(*std::move(columns));
}

absl::Status LogReader::OpenFirstFile() {
  TICKSET_RETURN_IF_ERROR(OpenNextFile());
  const std::string name = NameOf(options_.paths[next_path_ - 1]);
  if (file_ == nullptr) {
    return BadData(name, options_.table.empty() ? " is empty, so it has no columns"
                                                : " has no event of that --table");
  }
  std::vector<ColumnUse> uses;
  if (const absl::Status status = ChooseColumns(file_->names(), uses); !status.ok()) {
    return WrongCall(At(name, status));
  }
  TICKSET_ASSIGN_OR_RETURN(builder_.op_names, OpNames::Make(options_.op_names, builder_.has_id));
  builder_.is_debezium = options_.format == Format::kDebezium;
  TICKSET_RETURN_IF_ERROR(file_->Select(selected_));

  Block first;
  while (first.size == 0 && first.failure.ok()) {
    TICKSET_ASSIGN_OR_RETURN(const LogFile::Job job, file_->Next());
    if (!job) break;
    first = job();
  }
  first.columns.resize(selected_.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    const TypeGuess guess({.use = uses[i],
                           .spelling = options_.spelling,
                           .suggests_decimal_comma = file_->suggests_decimal_comma(),
                           .forced = selected_[i].type,
                           .declared = first.columns[i].declared});
    builder_.columns.push_back({selected_names_[i], uses[i], guess, selected_[i].type.has_value()});
  }
  is_settled_ = !can_reread() || (options_.paths.size() == 1 && first.origin.unit == "row" &&
                                  options_.types.empty());
  builder_.Guess(first);
  for (size_t i = 0; i < uses.size() && !can_reread(); ++i) {
    // There is no going back in a pipe, so these take whatever they can.
    GuessedColumn& column = builder_.columns[i];
    const bool is_counting_ticks = i == builder_.line_columns && column.guess.type().is_integer();
    const bool is_label = !uses[i].is_key && !uses[i].is_read && !is_counting_ticks;
    if (column.is_forced || first.columns[i].declared) continue;
    if (is_label || (!uses[i].is_read && !column.guess.doubt().empty())) {
      column.guess = TypeGuess({.forced = TypeId::kString});
    } else if (column.guess.has_seen_no_value()) {
      column.guess.AssumeType(column.guess.type(), /*may_have_values=*/true);
    }
  }
  first_block_ = std::move(first);
  return absl::OkStatus();
}

std::optional<DataType> LogReader::tick_type() const {
  if (options_.tick_column.empty()) return std::nullopt;
  return builder_.columns.back().guess.type();
}

absl::StatusOr<LogReader::Jobs::Job> LogReader::NextJob() {
  LogFile::Job parse;
  if (first_block_) parse = [block = *std::exchange(first_block_, {})] { return block; };
  while (!parse) {
    if (file_ == nullptr) TICKSET_RETURN_IF_ERROR(OpenNextFile());
    if (file_ == nullptr) return Jobs::Job();
    TICKSET_ASSIGN_OR_RETURN(parse, file_->Next());
    if (!parse) file_ = nullptr;
  }
  return [this, file = file_, parse = std::move(parse), index = next_path_ - 1] {
    LineBuilder::Built built = builder_.Build(parse());
    built.chunk.progress = std::lerp(shares_[index], shares_[index + 1], built.chunk.progress);
    return built;
  };
}

void LogReader::Rewind() {
  jobs_.reset();
  first_block_.reset();
  file_ = nullptr;
  next_path_ = 0;
}

LogReader::Event LogReader::Next(std::chrono::steady_clock::time_point deadline, LogChunk& chunk) {
  if (jobs_ == nullptr) {
    jobs_ = std::make_unique<Jobs>(
        [this]() -> Jobs::Job {
          absl::StatusOr<Jobs::Job> job = NextJob();
          if (job.ok()) return *std::move(job);
          file_ = nullptr;
          next_path_ = options_.paths.size();
          return [failure = job.status()] { return LineBuilder::Built{{.failure = failure}}; };
        },
        ParsingThreads());
  }
  std::optional<LineBuilder::Built> built = jobs_->Take(deadline);
  if (!built) return jobs_->is_done() ? Event::kEnd : Event::kTimeout;
  if (!built->widened.empty()) {
    Rewind();
    builder_.columns = std::move(built->widened);
    return Event::kNewSchema;
  }
  chunk = std::move(built->chunk);
  return Event::kChunk;
}

void LogReader::SettleTypes() {
  if (std::exchange(is_settled_, true)) return;
  // A failure is left for the caller to meet, after the lines before it.
  LogChunk chunk;
  while (!stop_ && chunk.failure.ok() &&
         Next(std::chrono::steady_clock::now() + std::chrono::seconds(1), chunk) != Event::kEnd) {
  }
  Rewind();
}

absl::Status LogReader::CheckForDoubt() {
  const auto is_doubtful = [](const GuessedColumn& column) {
    return (column.use.is_read || column.is_forced) && !column.guess.doubt().empty();
  };
  if (std::ranges::any_of(columns(), is_doubtful)) SettleTypes();
  const auto column = std::ranges::find_if(columns(), is_doubtful);
  if (column == columns().end()) return absl::OkStatus();
  const TypeGuess::Witness& witness = *column->guess.witness();
  return BadData(witness.place, ": column ", Quoted(column->name), ": ", Quoted(witness.text),
                 " can be read in two ways; say which with ", column->guess.doubt(),
                 ", or keep the text with --types ", column->name, ":VARCHAR");
}

bool LogReader::TakeZeroPaddedColumnsAsNumbers() {
  bool has_changed = false;
  for (GuessedColumn& column : builder_.columns) {
    const auto& witness = column.guess.witness();
    if (!witness || !HasLeadingZero(witness->text) || column.guess.type().id != TypeId::kString ||
        column.use.is_key || column.use.is_id) {
      continue;
    }
    TypeGuess::Clues clues = column.guess.clues();
    column.use.needs_number = clues.use.needs_number = true;
    column.guess = TypeGuess(clues);
    has_changed = true;
  }
  if (!has_changed) return false;
  if (first_block_) builder_.Guess(*first_block_);
  is_settled_ = !can_reread();
  SettleTypes();
  return true;
}

bool LogReader::TakeEmptyColumnsAsText() {
  bool has_changed = false;
  for (GuessedColumn& column : builder_.columns) {
    if (!column.guess.has_seen_no_value() || column.guess.type().is_bytes() ||
        column.use.needs_number) {
      continue;
    }
    column.guess.AssumeType(TypeId::kString, /*may_have_values=*/!can_reread());
    has_changed = true;
  }
  return has_changed;
}

}  // namespace tickset::io
