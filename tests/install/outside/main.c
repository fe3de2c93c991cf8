/* A C program that knows only the installed shared library. */
#include <bitsieve/c.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition)                                      \
  if (!(condition)) {                                         \
    printf("line %d: %s\n", __LINE__, bitsieve_last_error()); \
    return 1;                                                 \
  }

static int build(void) {
  const uint64_t offsets[] = {0, 3, 5};
  const bitsieve_options options = {
      .kind = "counting", .key = "fold", .capacity = 100, .fpr = 1e-6};
  bitsieve_builder* builder = NULL;
  CHECK(bitsieve_builder_new("c.bsf", &options, &builder) == BITSIEVE_OK)
  CHECK(bitsieve_builder_add(builder,
                             (bitsieve_keys){.count = 2, .bytes = "AdaBo", .offsets = offsets}) ==
        BITSIEVE_OK)
  CHECK(bitsieve_builder_commit(builder) == BITSIEVE_OK)
  bitsieve_builder_free(builder);
  CHECK(bitsieve_create("c.bsf", NULL) == BITSIEVE_REFUSED)
  return 0;
}

static int change(void) {
  const int64_t numbers[] = {-1, 7};
  const char* inputs[] = {"c.bsf"};
  bitsieve_writer* writer = NULL;
  CHECK(bitsieve_writer_open("c.bsf", NULL, &writer) == BITSIEVE_OK)
  CHECK(bitsieve_writer_add(writer, (bitsieve_keys){.count = 2, .i64 = numbers}) == BITSIEVE_OK)
  CHECK(bitsieve_writer_remove(writer, (bitsieve_keys){.count = 1, .i64 = numbers}) == BITSIEVE_OK)
  CHECK(bitsieve_writer_remove(writer, (bitsieve_keys){.count = 1, .i64 = numbers}) ==
        BITSIEVE_BAD_KEY)
  CHECK(bitsieve_writer_sync(writer) == BITSIEVE_OK && bitsieve_writer_close(writer) == BITSIEVE_OK)
  CHECK(bitsieve_merge("m.bsf", inputs, 1, "union", NULL) == BITSIEVE_OK &&
        bitsieve_verify("m.bsf") == BITSIEVE_OK)
  return 0;
}

static int look_up(void) {
  const uint64_t offsets[] = {0, 3, 5, 7};
  bitsieve_filter* filter = NULL;
  bitsieve_info info;
  bool hits[3];
  CHECK(bitsieve_open("missing.bsf", false, &filter) == BITSIEVE_IO && filter == NULL)
  CHECK(strstr(bitsieve_last_error(), "missing.bsf") != NULL)
  CHECK(bitsieve_open(NULL, false, &filter) == BITSIEVE_INVALID_ARGUMENT)
  CHECK(bitsieve_open("m.bsf", false, &filter) == BITSIEVE_OK)
  CHECK(bitsieve_contains_many(filter,
                               (bitsieve_keys){.count = 3, .bytes = "ADA-1bo", .offsets = offsets},
                               hits) == BITSIEVE_OK)
  CHECK(hits[0] && !hits[1] && hits[2])
  CHECK(bitsieve_contains_u64(filter, 7, hits) == BITSIEVE_OK && hits[0])
  CHECK(bitsieve_contains(filter, "\xff", 1, hits) == BITSIEVE_BAD_KEY)
  CHECK(bitsieve_get_info(filter, &info) == BITSIEVE_OK && info.keys == 3 &&
        strcmp(info.kind, "counting") == 0)
  bitsieve_close(filter);
  return 0;
}

static int label(void) {
  const uint64_t numbers[] = {1, 7, 9};
  const char* meta[] = {"day=Monday", NULL};
  const char* files[] = {"l.bsf", "m.bsf"};
  const bitsieve_options options = {.labels = true, .meta = meta};
  bitsieve_builder* builder = NULL;
  bitsieve_filter* filter = NULL;
  bitsieve_set* set = NULL;
  bitsieve_matches* matches = NULL;
  bitsieve_info info;
  const char* day = NULL;
  CHECK(bitsieve_builder_new("l.bsf", &options, &builder) == BITSIEVE_OK)
  CHECK(bitsieve_builder_begin_list(builder, "odd") == BITSIEVE_OK)
  CHECK(bitsieve_builder_add(builder, (bitsieve_keys){.count = 2, .u64 = numbers}) == BITSIEVE_OK)
  CHECK(bitsieve_builder_commit(builder) == BITSIEVE_OK)
  bitsieve_builder_free(builder);
  CHECK(bitsieve_open("l.bsf", false, &filter) == BITSIEVE_OK)
  CHECK(bitsieve_get_meta(filter, "day", &day) == BITSIEVE_OK && strcmp(day, "Monday") == 0)
  CHECK(bitsieve_get_info(filter, &info) == BITSIEVE_OK && info.lists == 1 &&
        strlen(info.content_id) == 16)
  bitsieve_close(filter);
  CHECK(bitsieve_open_many(files, 2, false, &set) == BITSIEVE_OK)
  CHECK(bitsieve_which_many(set, (bitsieve_keys){.count = 3, .u64 = numbers}, &matches) ==
        BITSIEVE_OK)
  CHECK(strcmp(bitsieve_matches_name(matches, 1, 1), "odd") == 0 &&
        bitsieve_matches_name(matches, 2, 0) == NULL)
  bitsieve_matches_free(matches);
  CHECK(bitsieve_which(set, "bo", 2, &matches) == BITSIEVE_OK &&
        strcmp(bitsieve_matches_name(matches, 0, 0), "m") == 0)
  bitsieve_matches_free(matches);
  bitsieve_close_many(set);
  return 0;
}

static int serve(void) {
  const uint64_t numbers[] = {4, 4, 5};
  const bitsieve_keys keys = {.count = 3, .u64 = numbers};
  bitsieve_options options = {0};
  bitsieve_builder* builder = NULL;
  bitsieve_filter* filter = NULL;
  bitsieve_writer* writer = NULL;
  bitsieve_cancel* cancel = NULL;
  const void* bytes = NULL;
  size_t size = 0;
  bool hits[3];
  CHECK(bitsieve_builder_new(NULL, NULL, &builder) == BITSIEVE_OK &&
        bitsieve_builder_add(builder, keys) == BITSIEVE_OK)
  CHECK(bitsieve_builder_commit(builder) == BITSIEVE_OK &&
        bitsieve_builder_bytes(builder, &bytes, &size) == BITSIEVE_OK)
  CHECK(bitsieve_open_bytes(bytes, size, &filter) == BITSIEVE_OK &&
        bitsieve_contains_u64(filter, 5, hits) == BITSIEVE_OK && hits[0])
  bitsieve_close(filter);
  bitsieve_builder_free(builder);
  CHECK(bitsieve_open_descriptor(-1, 0, 1, &filter) == BITSIEVE_IO)
  CHECK(bitsieve_writer_open("c.bsf", NULL, &writer) == BITSIEVE_OK &&
        bitsieve_writer_add_new(writer, "5", 1, hits) == BITSIEVE_OK && hits[0])
  CHECK(bitsieve_writer_add_new_many(writer, keys, hits) == BITSIEVE_OK && hits[0] && !hits[1] &&
        !hits[2])
  CHECK(bitsieve_writer_close(writer) == BITSIEVE_OK &&
        bitsieve_open("c.bsf", true, &filter) == BITSIEVE_OK)
  CHECK(bitsieve_check_swap(filter, true) == BITSIEVE_OK && rename("l.bsf", "c.bsf") == 0)
  CHECK(bitsieve_check_swap(filter, true) == BITSIEVE_REFUSED &&
        strstr(bitsieve_last_error(), "key rule") != NULL)
  bitsieve_close(filter);
  CHECK(bitsieve_cancel_new(&cancel) == BITSIEVE_OK)
  options.cancel = cancel;
  bitsieve_cancel_set(cancel);
  CHECK(bitsieve_verify_with("m.bsf", &options) == BITSIEVE_IO)
  bitsieve_cancel_free(cancel);
  options.reserved[3] = 1;
  CHECK(bitsieve_create("new.bsf", &options) == BITSIEVE_UNSUPPORTED)
  return 0;
}

int main(void) {
  if (build() != 0 || change() != 0 || look_up() != 0 || label() != 0 || serve() != 0) return 1;
  puts("ok");
  return 0;
}
