#pragma once

#include "keys/key_list.h"

namespace bitsieve {

enum class Purpose { build, except, add, remove, query, dedup, top };

// What a job wants of its input.
struct Reading {
  KeyScheme scheme;
  Purpose purpose;
  bool rule_is_named = false;  // Of a build.
  u64 min_count = 0;
  // The job reads each key by several rules, and says itself which are bad.
  bool has_other_rules = false;

  KeyOptions key_options() const {
    return {.takes_ranges = purpose == Purpose::except ? scheme.funnel == Funnel::bytes
                                                       : !only_reports() && !scheme.is_hashed(),
            .takes_allow_rules = purpose == Purpose::build || purpose == Purpose::except,
            .min_count = min_count};
  }

  bool prints_records() const { return purpose == Purpose::query || purpose == Purpose::dedup; }
  // A bad key is reported, and the job goes on.
  bool only_reports() const { return prints_records() || purpose == Purpose::top; }
  // Whoever writes the input may wait for its effect.
  bool is_prompt() const { return prints_records() || purpose == Purpose::add; }
  // Keys from one input meet those from another, so a whole row would miss its cell.
  bool is_guarded() const { return purpose != Purpose::dedup && purpose != Purpose::top; }
  bool has_default_rule() const {
    return purpose == Purpose::build && !rule_is_named && scheme.rule == KeyRule::text;
  }
};

}  // namespace bitsieve
