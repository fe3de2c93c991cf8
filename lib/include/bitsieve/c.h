/* The C interface. Each call that can fail returns a status, and then bitsieve_last_error() has
 * the message. Handles follow the thread rules of the C++ classes of the same names.
 *
 * No struct changes its size. Later fields take the place of `reserved`, where zero is their
 * default. */
#pragma once

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As bitsieve::ErrorCode. */
typedef enum bitsieve_status {
  BITSIEVE_OK = 0,
  BITSIEVE_INVALID_ARGUMENT = 1,
  BITSIEVE_BAD_KEY = 2,
  BITSIEVE_REFUSED = 3,
  BITSIEVE_FULL = 4,
  BITSIEVE_IO = 5,
  BITSIEVE_UNSUPPORTED = 6,
  BITSIEVE_DAMAGED = 7,
  BITSIEVE_NOT_A_FILTER = 8,
} bitsieve_status;

/* Of this thread's last failed call; valid until its next one. */
const char* bitsieve_last_error(void);
const char* bitsieve_version(void);

typedef struct bitsieve_filter bitsieve_filter;
typedef struct bitsieve_builder bitsieve_builder;
typedef struct bitsieve_writer bitsieve_writer;
typedef struct bitsieve_set bitsieve_set;
typedef struct bitsieve_matches bitsieve_matches;
typedef struct bitsieve_cancel bitsieve_cancel;

/* A borrowed batch. Set `count` and one of: `bytes` with `offsets`, where key i runs from
 * offsets[i] up to offsets[i + 1]; `u64`; or `i64`. */
typedef struct bitsieve_keys {
  size_t count;
  const char* bytes;
  const uint64_t* offsets;
  const uint64_t* u64;
  const int64_t* i64;
} bitsieve_keys;

/* As the command's options of the same names. Zero or NULL is the default, and so is a NULL for the
 * whole struct. */
typedef struct bitsieve_options {
  const char* kind;
  const char* key;
  double fpr;
  uint64_t capacity;
  const char* range;
  const char* like;
  const char* hash;
  const char* funnel;
  double bits_per_key;
  unsigned probes;
  uint64_t seed;
  uint64_t min_keys;
  unsigned threads;
  uint64_t memory;
  const char* temp_dir;
  uint64_t min_count;
  bool labels;
  const char* const* meta;       /* "NAME=VALUE" strings, and then NULL. */
  const bitsieve_cancel* cancel; /* It outlives all that is made with these options. */
  uint64_t reserved[16];
} bitsieve_options;

/* For `min_keys`: an input without keys gives an empty file, instead of an error. */
#define BITSIEVE_ALLOW_EMPTY UINT64_MAX

/* As in `bitsieve inspect --json`. */
typedef struct bitsieve_info {
  char kind[16];
  char key_rule[16];
  char hash[16];
  char state[16];
  uint64_t seed;
  uint64_t m;
  unsigned k;
  unsigned segments;
  uint64_t keys;
  bool keys_exact;
  uint64_t capacity;
  double fill;
  double fpr_target;
  double fpr_now;
  uint64_t file_bytes;
  char content_id[24]; /* Empty unless the file is sealed. */
  unsigned lists;
  uint64_t reserved[16];
} bitsieve_info;

/* Once it is set, from any thread or a signal handler, long work soon fails with BITSIEVE_IO. */
bitsieve_status bitsieve_cancel_new(bitsieve_cancel** cancel);
void bitsieve_cancel_set(bitsieve_cancel* cancel);
void bitsieve_cancel_free(bitsieve_cancel* cancel);

/* Reading. With `follow`, the filter moves on to a new file that is swapped in. */
bitsieve_status bitsieve_open(const char* path, bool follow, bitsieve_filter** filter);
/* The descriptor may be closed afterwards. The bytes must last, unchanged, as long as the filter.
 */
bitsieve_status bitsieve_open_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                         bitsieve_filter** filter);
bitsieve_status bitsieve_open_bytes(const void* bytes, size_t size, bitsieve_filter** filter);
/* Fails, with the reason, if the file that was last swapped in has been rejected. With `look`, it
 * first looks for a swap, and waits for that to be verified. */
bitsieve_status bitsieve_check_swap(const bitsieve_filter* filter, bool look);
bitsieve_status bitsieve_contains(const bitsieve_filter* filter, const char* key, size_t size,
                                  bool* hit);
bitsieve_status bitsieve_contains_u64(const bitsieve_filter* filter, uint64_t key, bool* hit);
bitsieve_status bitsieve_contains_many(const bitsieve_filter* filter, bitsieve_keys keys,
                                       bool* hits);
bitsieve_status bitsieve_get_info(const bitsieve_filter* filter, bitsieve_info* info);
/* `*value` is NULL if the file has no such note, and lasts until this thread calls this again. */
bitsieve_status bitsieve_get_meta(const bitsieve_filter* filter, const char* name,
                                  const char** value);
void bitsieve_close(bitsieve_filter* filter);

/* Which of some files, or of their lists, hold a key. Free the matches of each call. */
bitsieve_status bitsieve_open_many(const char* const* paths, size_t count, bool follow,
                                   bitsieve_set** set);
bitsieve_status bitsieve_which(const bitsieve_set* set, const char* key, size_t size,
                               bitsieve_matches** matches);
bitsieve_status bitsieve_which_many(const bitsieve_set* set, bitsieve_keys keys,
                                    bitsieve_matches** matches);
/* The i-th name, in byte order, for a key of the batch; NULL after its last. It lasts as long as
 * the matches. */
const char* bitsieve_matches_name(const bitsieve_matches* matches, size_t key, size_t i);
void bitsieve_matches_free(bitsieve_matches* matches);
void bitsieve_close_many(bitsieve_set* set);

/* Building. No commit, no file. Free the builder either way. With a NULL path it builds in memory.
 */
bitsieve_status bitsieve_builder_new(const char* path, const bitsieve_options* options,
                                     bitsieve_builder** builder);
/* With `labels`: the keys from now on belong to this list. */
bitsieve_status bitsieve_builder_begin_list(bitsieve_builder* builder, const char* name);
bitsieve_status bitsieve_builder_add(bitsieve_builder* builder, bitsieve_keys keys);
bitsieve_status bitsieve_builder_commit(bitsieve_builder* builder);
/* Of one in memory, after its commit. They last as long as the builder. */
bitsieve_status bitsieve_builder_bytes(bitsieve_builder* builder, const void** bytes, size_t* size);
void bitsieve_builder_free(bitsieve_builder* builder);

/* Changing a file in place. Closing frees the writer, even if it fails. */
bitsieve_status bitsieve_create(const char* path, const bitsieve_options* options);
bitsieve_status bitsieve_writer_open(const char* path, const bitsieve_options* options,
                                     bitsieve_writer** writer);
bitsieve_status bitsieve_writer_add(bitsieve_writer* writer, bitsieve_keys keys);
/* These add, and say whether each key was new. Of racing processes, exactly one hears yes. */
bitsieve_status bitsieve_writer_add_new(bitsieve_writer* writer, const char* key, size_t size,
                                        bool* fresh);
bitsieve_status bitsieve_writer_add_new_many(bitsieve_writer* writer, bitsieve_keys keys,
                                             bool* fresh);
bitsieve_status bitsieve_writer_remove(bitsieve_writer* writer, bitsieve_keys keys);
bitsieve_status bitsieve_writer_sync(bitsieve_writer* writer);
bitsieve_status bitsieve_writer_close(bitsieve_writer* writer);

/* `op` is "union", "intersect", "subtract" or "xor". Of the options, it takes the rate as a limit,
 * the resources, and the key rule if `out` exists with another. */
bitsieve_status bitsieve_merge(const char* out, const char* const* inputs, size_t count,
                               const char* op, const bitsieve_options* options);
bitsieve_status bitsieve_verify(const char* path);
/* The same, with the resources of the options. */
bitsieve_status bitsieve_verify_with(const char* path, const bitsieve_options* options);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */
