// The two ways in which a Writer changes a file.
#pragma once

#include <bitsieve/writer.h>

#include "cells/editor.h"
#include "input/key_feed.h"

namespace bitsieve {

class Changer : Pinned {
 public:
  virtual ~Changer() = default;

  // It passes a caller's keys to its last argument, on at most so many threads.
  using Feed = std::function<void(const Reading& reading, unsigned threads, const TakeKeys& take)>;
  // For one key or one range.
  virtual void add(const Feed& feed) = 0;
  // False if it has no quicker way than that for this key.
  virtual bool add_quickly(const Key&) { return false; }
  virtual void add(const Keys& keys) = 0;
  virtual InputStats add(const Input& input) = 0;
  virtual void remove(const Feed& feed) = 0;
  virtual InputStats remove(const Input& input) = 0;

  // Throws unless the file changes in place.
  virtual Editor& editor() = 0;
  // Throws if this process may not use it.
  virtual void require_own() const {}
  virtual void sync() {}
  virtual void close() {}
  virtual Info info() const = 0;
};

std::unique_ptr<Changer> change_in_place(const fs::path& path, const Resources& resources);
std::unique_ptr<Changer> change_by_rebuilding(const fs::path& path, const Resources& resources);

inline Changer::Feed feed_of(const Keys& keys) {
  return [&keys](const Reading& reading, unsigned threads, const TakeKeys& take) {
    feed_keys(reading, keys, threads, take);
  };
}

Changer::Feed feed_of(const Key& key);

// Writer::add_new(). `feed` passes on the keys in order, and can do so twice.
void add_new_keys(Editor& editor, const Changer::Feed& feed, Hits fresh);

class Writer::Impl {
 public:
  std::unique_ptr<Changer> changer;
};

}  // namespace bitsieve
