#include "text/name_printer.h"

#include "labels/list_names.h"

namespace bitsieve {
namespace {

constexpr size_t kMostHeld = 2 * kMiB;

}  // namespace

void NamePrinter::start(std::shared_ptr<const Catalog> catalog, Print print, const Budget& budget) {
  catalog_ = std::move(catalog);
  print_ = print;
  budget_ = &budget;
  selected_ = 0;
  if (std::exchange(names_, catalog_->names()) == catalog_->names()) return;
  shown_.assign(print == Print::lines ? names_->size() : 0, {});
  counts_.assign(print == Print::counts ? names_->size() : 0, 0);
}

void NamePrinter::put(std::string_view text) {
  while (text_.size() + text.size() > kMostHeld) {
    const std::string_view piece = text.substr(0, kMostHeld - text_.size());
    text.remove_prefix(piece.size());
    text_ += piece;
    if (!spool_) spool_.emplace(*budget_, 0);
    spooled_.push_back(spool_->keep(text_.data(), text_.size()));
    text_.clear();
  }
  text_ += text;
}

void NamePrinter::end_record(const Batch& batch, size_t record) {
  if (matches_.empty()) return;
  ++selected_;
  places_.clear();
  if (print_ != Print::nothing) catalog_->append_names(matches_, places_);
  matches_.clear();
  if (print_ != Print::lines) {
    for (const u32 place : places_) ++counts_[place];
    return;
  }
  for (const u32 place : places_) {
    if (shown_[place].empty()) shown_[place] = escaped_name((*names_)[place]) + ',';
    put(shown_[place]);
  }
  text_.back() = '\t';
  put(batch.record(record));
}

void NamePrinter::add(const Batch& batch, const Findings& found) {
  size_t record = 0;
  found.by_item([&](size_t item, std::span<const Match> some) {
    if (batch.record_of(item) != record)
      end_record(batch, std::exchange(record, batch.record_of(item)));
    matches_.insert(matches_.end(), some.begin(), some.end());
  });
  if (record < batch.records()) end_record(batch, record);
}

void NamePrinter::print(const Sink& out) {
  Buffer scratch;
  for (const Extent& extent : std::exchange(spooled_, {}))
    out({reinterpret_cast<const char*>(spool_->fetch(extent, scratch).data()), extent.size()});
  if (!text_.empty()) out(text_);
  text_.clear();
  spool_.reset();
  catalog_ = nullptr;
}

void NamePrinter::count(std::map<std::string, u64>& counts) {
  for (size_t place = 0; place < counts_.size(); ++place) {
    if (counts_[place] != 0) counts[(*names_)[place]] += std::exchange(counts_[place], 0);
  }
  catalog_ = nullptr;
}

}  // namespace bitsieve
