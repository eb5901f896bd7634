// A program written for Crampon 0.1. It runs in this folder, and is given the Java example's table.

#include <crampon.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(string) (string), strlen(string)
#define CHECK(condition) check((condition), #condition)
#define OK(call) check((call) == 0, #call)

_Static_assert(sizeof(CramponStatus) == 4 && CRAMPON_STATUS_OK == 0 && CRAMPON_STATUS_INVALID_ARGUMENT == 1 &&
                   CRAMPON_STATUS_UNSUPPORTED == 2 && CRAMPON_STATUS_NOT_FOUND == 3 && CRAMPON_STATUS_IO == 4 &&
                   CRAMPON_STATUS_CORRUPT == 5 && CRAMPON_STATUS_MEMORY_LIMIT == 6 && CRAMPON_STATUS_CANCELLED == 7 &&
                   CRAMPON_STATUS_CLOSED == 8 && CRAMPON_STATUS_CONFLICT == 9 && CRAMPON_STATUS_INTERNAL == 10,
               "a status has changed");
_Static_assert(sizeof(CramponReadRequest) == 24 && offsetof(CramponStorageCallbacks, release) == 40,
               "a struct has changed");

static CramponError *error;
static int releases;

static void check(int holds, const char *source) {
  if (!holds) {
    fprintf(stderr, "failed: %s\n%s\n", source, crampon_error_message(error));
    exit(EXIT_FAILURE);
  }
}

static int32_t open_file(void *state, const char *path, uint64_t path_length, uint64_t hint, void **file,
                         uint64_t *length, CramponError **out) {
  CHECK(state == &releases && strlen(path) == path_length);
  if (!(*file = fopen(path, "rb"))) {
    *out = crampon_error_new(TEXT("it is gone"));
    return 3;
  }
  fseek(*file, 0, SEEK_END);
  *length = ftell(*file);
  CHECK(hint == *length || hint == CRAMPON_UNKNOWN_LENGTH);
  return 0;
}

static int32_t read_file(void *state, void *file, const CramponReadRequest *requests, uint64_t count,
                         CramponError **out) {
  CHECK(state == &releases && out);
  for (const CramponReadRequest *request = requests; request < requests + count; request++) {
    CHECK(fseek(file, request->offset, SEEK_SET) == 0 && fread(request->buffer, request->length, 1, file) == 1);
  }
  return 0;
}

static void close_file(void *state, void *file) { CHECK(state == &releases && fclose(file) == 0); }

static void release(void *state) { ++*(int *)state; }

static const char *slurp(const char *path) {
  static char text[4096];
  FILE *file = fopen(path, "rb");
  CHECK(file != NULL);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  return text;
}

#define VALUE(type, column, row) (((const type *)batch.children[column]->buffers[1])[batch.children[column]->offset + row])

static void test_split(void) {
  CramponStorageCallbacks callbacks = {.size = 48, &releases, open_file, read_file, close_file, release};
  CramponStorage *storage;
  CramponContext *context;
  CramponCancellation *flag;
  CramponScan *scan;
  CramponReader *reader;
  struct ArrowSchema schema;
  struct ArrowArray batch;
  OK(crampon_storage_new(&callbacks, &storage, &error));
  OK(crampon_context_new(TEXT("{\"memory-limit\":100000000,\"delete-cache-bytes\":1000}"), &context, &error));
  OK(crampon_cancellation_new(&flag, &error));
  OK(crampon_scan_new(context, storage, TEXT(slurp("scan.json")), &scan, &error));
  OK(crampon_scan_tighten(scan, TEXT("{\"op\":\"not-eq\",\"field-id\":1,\"value\":2}"), &error));
  OK(crampon_scan_schema(scan, &schema, &error));
  const char *formats[] = {"l", "i", "tdD", "i", "l", "z"};
  CHECK(schema.n_children == 6);
  for (int column = 0; column < 6; column++) CHECK(strcmp(schema.children[column]->format, formats[column]) == 0);
  schema.release(&schema);

  int64_t ids[] = {0, 4, 7}, rows = 0;
  OK(crampon_reader_new(scan, TEXT(slurp("split.json")), flag, &reader, &error));
  for (;; batch.release(&batch)) {
    OK(crampon_reader_next(reader, &batch, &error));
    if (!batch.release) break;
    for (int64_t row = 0; row < batch.length; row++, rows++) {
      CHECK(rows < 3 && VALUE(int64_t, 0, row) == ids[rows] && VALUE(int64_t, 4, row) == 100 + ids[rows]);
      CHECK(VALUE(int32_t, 2, row) == 7 && VALUE(int32_t, 3, row) == 5);
    }
  }
  crampon_reader_free(reader);
  uint64_t returned;
  OK(crampon_context_metric(context, TEXT("rows-returned"), &returned, &error));
  CHECK(rows == 3 && returned == 3);

  CHECK(crampon_reader_new(scan, TEXT("{\"version\":1,\"path\":\"x\",\"format\":\"orc\"}"), NULL, &reader, &error) == 3);
  CHECK(strstr(crampon_error_message(error), "it is gone") != NULL);
  crampon_error_free(error);
  crampon_cancellation_cancel(flag);
  CHECK(crampon_reader_new(scan, TEXT(slurp("split.json")), flag, &reader, NULL) == 7);
  crampon_cancellation_free(flag);
  crampon_scan_free(scan);
  crampon_context_free(context);
  crampon_storage_free(storage);
  CHECK(releases == 1);
}

static void test_plan(const char *location) {
  CramponTable *table;
  CramponPlan *plan;
  char *json;
  uint64_t length, splits = 0, kept;
  OK(crampon_table_new(NULL, TEXT(location), TEXT("{\"relocations\":[]}"), &table, &error));
  const char *options = "{\"ref\":\"before-deletes\",\"select\":[\"id\"],\"where\":\"id < 15\",\"batch-size\":9}";
  OK(crampon_plan_new(table, TEXT(options), &plan, &error));
  OK(crampon_plan_scan(plan, &json, &length, &error));
  do {
    CHECK(strlen(json) == length);
    crampon_string_free(json);
    OK(crampon_plan_next_split(plan, &json, &length, &error));
  } while (json && ++splits);
  OK(crampon_plan_metric(plan, TEXT("data-files-kept"), &kept, &error));
  CHECK(splits == 2 && kept == 2);
  crampon_plan_free(plan);
  crampon_table_free(table);
}

static void test_collation(void) {
  CramponCollation *german;
  CramponStrings *names;
  CramponPattern *pattern;
  CramponLike *like;
  OK(crampon_collation_new(TEXT("de_CI_AI"), &german, &error));
  int32_t order;
  OK(crampon_collation_compare(german, TEXT("Äpfel"), TEXT("Bach"), &order, &error));
  CHECK(order == -1 && strcmp(crampon_collation_name(german), "de_CI_AI") == 0);
  uint8_t key[16];
  uint64_t length;
  OK(crampon_collation_sort_key(german, TEXT("Müller"), key, sizeof key, &length, &error));
  CHECK(length == 7 && memcmp(key, "\x43\x53\x41\x41\x33\x4d\x00", 7) == 0);

  const int32_t offsets[] = {0, 3, 10, 16};
  uint32_t numbers[3];
  bool found[3];
  OK(crampon_strings_new(offsets, 3, TEXT("ZoeMüllerMULLER"), NULL, &names, &error));
  OK(crampon_collation_sort(german, names, numbers, 3, &error));
  CHECK(numbers[0] == 1 && numbers[1] == 2 && numbers[2] == 0);
  OK(crampon_collation_group_ids(german, names, numbers, 3, &error));
  CHECK(numbers[0] == 0 && numbers[1] == 1 && numbers[2] == 1);
  OK(crampon_pattern_new(german, TEXT("ull"), &pattern, &error));
  OK(crampon_pattern_contains_batch(pattern, names, found, 3, &error));
  CHECK(!found[0] && found[1] && found[2]);
  OK(crampon_like_new(german, TEXT("z_%"), -1, &like, &error));
  OK(crampon_like_matches_batch(like, names, found, 3, &error));
  CHECK(found[0] && !found[1] && !found[2]);
  crampon_like_free(like);
  crampon_pattern_free(pattern);
  crampon_strings_free(names);
  crampon_collation_free(german);
}

int main(int count, char **arguments) {
  CHECK(count == 2 && strlen(crampon_version()) > 0);
  test_split();
  test_plan(arguments[1]);
  test_collation();
  return EXIT_SUCCESS;
}
