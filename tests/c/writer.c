// Writes batches that are built by hand, through callbacks, and reads them back with their deletes.

#include <dirent.h>
#include <unistd.h>

#include "check.h"

enum { ROWS = 1000, TEXT_SIZE = 4096 };

#define SCHEMA "\"schema\":{\"type\":\"struct\",\"fields\":[{\"id\":1,\"name\":\"id\",\"required\":true,\"type\":\"long\"}]}"

static char folder[TEXT_SIZE / 8];
static int calls, failing_call, open_files, released_batches, released_outputs;

static int32_t outcome(CramponError **failure) {
  if (++calls != failing_call) return CRAMPON_STATUS_OK;
  *failure = crampon_error_new(TEXT("the disk is full"));
  return CRAMPON_STATUS_IO;
}

static int32_t create(void *state, const char *path, uint64_t length, void **file, CramponError **failure) {
  CHECK(state == folder && strlen(path) == length);
  if (outcome(failure)) return CRAMPON_STATUS_IO;
  CHECK((*file = fopen(path, "wx")) != NULL);
  open_files++;
  return CRAMPON_STATUS_OK;
}

static int32_t append(void *state, void *file, const uint8_t *bytes, uint64_t length, CramponError **failure) {
  CHECK(state == folder && fwrite(bytes, 1, length, file) == length);
  return outcome(failure);
}

static int32_t finish(void *state, void *file, bool is_complete, CramponError **failure) {
  CHECK(state == folder && fclose(file) == 0);
  open_files--;
  return is_complete ? outcome(failure) : CRAMPON_STATUS_OK;
}

static int32_t erase(void *state, const char *path, uint64_t length, CramponError **failure) {
  CHECK(state == folder && length > 0 && failure != NULL && remove(path) == 0);
  return CRAMPON_STATUS_OK;
}

static void release_output(void *state) { released_outputs += state == folder; }

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

static void release_array(struct ArrowArray *array) {
  released_batches += array->n_children == 1;
  array->release = NULL;
}

static int files_in_folder(void) {
  DIR *listing = opendir(folder);
  int count = -2;
  while (readdir(listing)) count++;
  closedir(listing);
  return count;
}

static CramponWriter *new_writer(CramponContext *context) {
  CramponOutputCallbacks callbacks = {sizeof callbacks, folder, create, append, finish, erase, release_output};
  CramponOutput *output;
  CramponWriter *writer;
  char description[TEXT_SIZE];
  snprintf(description, TEXT_SIZE, "{\"version\":1," SCHEMA ",\"folder\":\"%s\",\"format-version\":3,\"equality-ids\":[1]}", folder);
  OK(crampon_output_new(&callbacks, &output, &error));
  OK(crampon_writer_new(context, NULL, output, TEXT(description), &writer, &error));
  crampon_output_free(output);
  return writer;
}

// Passes the numbers from 0 as 32-bit integers, which the writer widens.
static CramponStatus add(CramponWriter *writer, const char *name, int count, bool are_keys) {
  static int32_t numbers[ROWS];
  static const void *buffers[] = {NULL, numbers};
  static struct ArrowArray column, *columns[] = {&column};
  for (int row = 0; row < ROWS; row++) numbers[row] = row;
  column = (struct ArrowArray){.length = count, .n_buffers = 2, .buffers = buffers, .release = release_array};
  struct ArrowArray batch = {.length = count, .n_buffers = 1, .n_children = 1, .buffers = buffers, .children = columns, .release = release_array};
  struct ArrowSchema field = {.format = "i", .name = name, .release = release_schema}, *fields[] = {&field};
  struct ArrowSchema schema = {.format = "+s", .name = "", .n_children = 1, .children = fields, .release = release_schema};
  CramponStatus status = (are_keys ? crampon_writer_delete_equal : crampon_writer_write)(writer, &batch, &schema, &error);
  CHECK(batch.release == NULL && schema.release != NULL);
  return status;
}

// Copies the JSON value that follows `name` for the first time in `json`.
static const char *member(const char *json, const char *name, char *value) {
  const char *start = strstr(json, name);
  CHECK(start != NULL);
  start += strlen(name) + 2;
  sprintf(value, "%.*s", (int)strcspn(start, ",}"), start);
  return value;
}

static void write_delete_and_read(CramponContext *context) {
  char *json, data[TEXT_SIZE / 8], keys[TEXT_SIZE / 8], vector[TEXT_SIZE / 8], size[32], split[TEXT_SIZE];
  uint64_t length;
  CramponWriter *rows = new_writer(context), *deletes = new_writer(context);
  OK(add(rows, "id", ROWS, false));
  OK(crampon_writer_finish(rows, &json, &length, &error));
  CHECK(strlen(json) == length && strstr(json, "\"record-count\":1000"));
  snprintf(split, TEXT_SIZE, "{\"version\":1,\"path\":%s,\"format\":\"parquet\"}", member(json, "file-path", data));
  crampon_string_free(json);

  const int64_t positions[] = {999, 10, 11, 10};
  OK(add(deletes, "id", 10, true));
  OK(crampon_writer_delete_positions(deletes, TEXT(split), positions, 4, &error));
  OK(crampon_writer_finish(deletes, &json, &length, &error));
  const char *second = strstr(json, "position-deletes");
  CHECK(second != NULL);
  snprintf(split, TEXT_SIZE,
           "{\"version\":1,\"path\":%s,\"format\":\"parquet\",\"deletes\":["
           "{\"kind\":\"equality\",\"path\":%s,\"format\":\"parquet\",\"equality-ids\":[1]},"
           "{\"kind\":\"deletion-vector\",\"path\":%s,\"offset\":4,\"length\":%s}]}",
           data, member(json, "file-path", keys), member(second, "file-path", vector), member(second, "content-size-in-bytes", size));
  crampon_string_free(json);

  CramponScan *scan;
  CramponReader *reader;
  struct ArrowArray batch;
  OK(crampon_scan_new(context, NULL, TEXT("{\"version\":1," SCHEMA "}"), &scan, &error));
  OK(crampon_reader_new(scan, TEXT(split), NULL, &reader, &error));
  OK(crampon_reader_next(reader, &batch, &error));
  const int64_t *ids = (const int64_t *)batch.children[0]->buffers[1] + batch.children[0]->offset;
  CHECK(batch.length == ROWS - 13 && ids[0] == 12 && ids[batch.length - 1] == 998);
  batch.release(&batch);
  crampon_reader_free(reader);
  crampon_scan_free(scan);

  CHECK(files_in_folder() == 3);
  OK(crampon_writer_abort(rows, &error));
  OK(crampon_writer_abort(deletes, &error));
  crampon_writer_free(rows);
  crampon_writer_free(deletes);
  CHECK(files_in_folder() == 0 && released_batches == 2 && released_outputs == 2);
}

static void fail_each_call(CramponContext *context) {
  char *json;
  uint64_t length;
  for (failing_call = 1; failing_call <= 3; failing_call++) {
    calls = 0;
    CramponWriter *writer = new_writer(context);
    CramponStatus status = add(writer, "id", ROWS, false);
    FAILS(IO, ".parquet: the disk is full", status ? status : crampon_writer_finish(writer, &json, &length, &error));
    FAILS(CLOSED, "the disk is full", crampon_writer_finish(writer, &json, &length, &error));
    crampon_writer_free(writer);
    CHECK(open_files == 0 && files_in_folder() == 0);
  }
}

static void refuse_bad_arguments(CramponContext *context) {
  char *json;
  uint64_t length;
  CramponWriter *writer = new_writer(context);
  FAILS(INVALID_ARGUMENT, "`batch` is null", crampon_writer_write(writer, NULL, NULL, &error));
  FAILS(CLOSED, "invalid argument", crampon_writer_finish(writer, &json, &length, &error));
  crampon_writer_free(writer);
  writer = new_writer(context);
  FAILS(INVALID_ARGUMENT, "no column `di`", add(writer, "di", 1, false));
  crampon_writer_free(writer);
  FAILS(INVALID_ARGUMENT, "unknown field", crampon_writer_new(context, NULL, NULL, TEXT("{\"version\":1,\"a\":1," SCHEMA "}"), &writer, &error));
  CramponOutputCallbacks incomplete = {.size = sizeof incomplete, .create = create};
  CramponOutput *output;
  FAILS(INVALID_ARGUMENT, "write", crampon_output_new(&incomplete, &output, &error));
}

int main(int count, char **arguments) {
  CHECK(count == 2);
  snprintf(folder, sizeof folder, "%s-written-XXXXXX", arguments[1]);
  CHECK(mkdtemp(folder) != NULL);
  CramponContext *context;
  OK(crampon_context_new(NULL, 0, &context, &error));
  write_delete_and_read(context);
  fail_each_call(context);
  refuse_bad_arguments(context);
  crampon_context_free(context);
  CHECK(rmdir(folder) == 0);
}
