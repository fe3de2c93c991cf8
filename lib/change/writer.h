#pragma once

#include <bitsieve/writer.h>

#include "cells/staged_change.h"
#include "input/key_feed.h"

namespace bitsieve {

class Writer::Impl {
 public:
  Impl(const fs::path& path, const Resources& resources);

  Editor& editor() { return *editor_; }
  const KeyScheme& scheme() const { return file_.store().scheme(); }
  Reading reading() const { return {scheme(), Purpose::add}; }
  const Budget& budget() const { return file_.store().budget(); }

  void add(const Keys& keys);
  InputStats add(const Input& input);
  InputStats remove(const Input& input);
  // `feed` passes a caller's keys to its argument.
  void remove(const std::function<void(const TakeKeys&)>& feed);
  // Adds at once, or stages in `change` if there is one.
  TakeKeys adding(StagedChange* change);

 private:
  bool counts() const { return file_.store().kind().facts.counts_repeats; }
  bool must_stage() const { return counts() || !file_.store().fits_in_memory(); }
  TakeKeys removing(StagedChange& change);

  WritableStore file_;
  std::unique_ptr<Editor> editor_;
};

}  // namespace bitsieve
