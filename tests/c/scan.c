// Plans and reads through the C ABI, with local files and with callbacks, and gives it bad input.

#include <errno.h>

#include "check.h"

// As the Makefile asks of the example, which deletes the ids that end in 1 or 2.
enum { ROWS = 20000, MOST_BATCHES = 100 };

static const char SCAN_OF_ID[] =
    "{\"version\":1,\"schema\":{\"type\":\"struct\",\"fields\":["
    "{\"id\":1,\"name\":\"id\",\"required\":true,\"type\":\"long\"}]}}";

typedef struct {
  int open_files;
  int releases;
  int calls;
  int failing_call;  // counted from 1
  int32_t failure;
  long visible_bytes;  // if positive, files appear to be cut off here
  CramponCancellation *cancel_on_read;
} Host;

static int32_t report(int32_t status, const char *message, CramponError **out) {
  *out = crampon_error_new(TEXT(message));
  return status;
}

static int32_t host_open(void *state, const char *path, uint64_t path_length, uint64_t length_hint, void **file,
                         uint64_t *length, CramponError **out) {
  Host *host = state;
  CHECK(strlen(path) == path_length);
  if (++host->calls == host->failing_call) return report(host->failure, "injected", out);
  FILE *stream = fopen(path, "rb");
  if (!stream) return report(errno == ENOENT ? CRAMPON_STATUS_NOT_FOUND : CRAMPON_STATUS_IO, strerror(errno), out);
  CHECK(fseek(stream, 0, SEEK_END) == 0);
  CHECK(length_hint == CRAMPON_UNKNOWN_LENGTH || length_hint == (uint64_t)ftell(stream));
  *length = host->visible_bytes > 0 ? host->visible_bytes : ftell(stream);
  *file = stream;
  host->open_files++;
  return CRAMPON_STATUS_OK;
}

static int32_t host_read(void *state, void *file, const CramponReadRequest *requests, uint64_t count,
                         CramponError **out) {
  Host *host = state;
  if (++host->calls == host->failing_call) return report(host->failure, "injected", out);
  crampon_cancellation_cancel(host->cancel_on_read);
  for (const CramponReadRequest *request = requests; request < requests + count; request++) {
    CHECK(fseek(file, request->offset, SEEK_SET) == 0 && fread(request->buffer, request->length, 1, file) == 1);
  }
  return CRAMPON_STATUS_OK;
}

static void host_close(void *state, void *file) {
  ((Host *)state)->open_files--;
  fclose(file);
}

static void host_release(void *state) { ((Host *)state)->releases++; }

static CramponStorageCallbacks callbacks_of(Host *host) {
  return (CramponStorageCallbacks){sizeof(CramponStorageCallbacks), host, host_open, host_read, host_close, host_release};
}

static CramponStorage *storage_of(Host *host) {
  CramponStorageCallbacks callbacks = callbacks_of(host);
  CramponStorage *storage;
  OK(crampon_storage_new(&callbacks, &storage, &error));
  return storage;
}

static CramponScan *new_scan(const CramponStorage *storage, const char *options, const char *description) {
  CramponContext *context;
  CramponScan *scan;
  OK(crampon_context_new(TEXT(options), &context, &error));
  OK(crampon_scan_new(context, storage, TEXT(description), &scan, &error));
  crampon_context_free(context);
  return scan;
}

static void check_ids(const struct ArrowArray *batches, int count) {
  char seen[ROWS] = {0};
  for (const struct ArrowArray *batch = batches; batch < batches + count; batch++) {
    CHECK(batch->n_children == 1 && batch->length > 0 && batch->length <= 1000);
    const int64_t *ids = (const int64_t *)batch->children[0]->buffers[1] + batch->children[0]->offset;
    for (int64_t row = 0; row < batch->length; row++) {
      CHECK(ids[row] >= 0 && ids[row] < ROWS);
      seen[ids[row]]++;
    }
  }
  for (int id = 0; id < ROWS; id++) CHECK(seen[id] == (id % 10 != 1 && id % 10 != 2));
}

// Reads the ids, and checks them only after every handle is gone. Stops at the first failure.
static CramponStatus read_table(const char *location, const CramponStorage *storage) {
  static const char OPTIONS[] = "{\"select\":[\"id\"],\"batch-size\":1000}";
  CramponTable *table;
  CramponPlan *plan = NULL;
  CramponScan *scan = NULL;
  struct ArrowArray batches[MOST_BATCHES];
  int count = 0;
  char *json;
  uint64_t length;

  CramponStatus status = crampon_table_new(storage, TEXT(location), NULL, 0, &table, &error);
  if (!status) status = crampon_plan_new(table, TEXT(OPTIONS), &plan, &error);
  crampon_table_free(table);
  if (!status) {
    OK(crampon_plan_scan(plan, &json, &length, &error));
    CHECK(strlen(json) == length);
    scan = new_scan(storage, "", json);
    crampon_string_free(json);
  }
  while (!status && !(status = crampon_plan_next_split(plan, &json, &length, &error)) && json) {
    CramponReader *reader;
    status = crampon_reader_new(scan, json, length, NULL, &reader, &error);
    crampon_string_free(json);
    while (!status && !(status = crampon_reader_next(reader, &batches[count], &error)) && batches[count].release) {
      CHECK(++count < MOST_BATCHES);
    }
    crampon_reader_free(reader);
  }
  crampon_plan_free(plan);
  crampon_scan_free(scan);

  if (!status) check_ids(batches, count);
  while (count-- > 0) batches[count].release(&batches[count]);
  return status;
}

static char *first_split(const char *location) {
  CramponTable *table;
  CramponPlan *plan;
  char *split;
  uint64_t length;
  OK(crampon_table_new(NULL, TEXT(location), NULL, 0, &table, &error));
  FAILS(NOT_FOUND, "42", crampon_plan_new(table, TEXT("{\"snapshot-id\":42}"), &plan, &error));
  FAILS(INVALID_ARGUMENT, "snapshot_id", crampon_plan_new(table, TEXT("{\"snapshot_id\":42}"), &plan, &error));
  OK(crampon_plan_new(table, NULL, 0, &plan, &error));
  FAILS(INVALID_ARGUMENT, "`description`", crampon_plan_next_split(plan, NULL, &length, &error));
  FAILS(INVALID_ARGUMENT, "`length`", crampon_plan_next_split(plan, &split, NULL, &error));
  OK(crampon_plan_next_split(plan, &split, &length, &error));
  crampon_plan_free(plan);
  crampon_table_free(table);
  return split;
}

static void test_a_failure_of_each_callback(const char *location) {
  Host host = {0};
  CramponStorage *storage = storage_of(&host);
  OK(read_table(location, storage));
  int calls = host.calls;
  CHECK(calls > 20);
  for (int call = 1; call <= calls; call++) {
    host = (Host){.failing_call = call, .failure = call % 2 ? CRAMPON_STATUS_IO : -77};
    FAILS(IO, ": injected", read_table(location, storage));
    CHECK(host.open_files == 0 && host.releases == 0);
  }
  crampon_storage_free(storage);
  CHECK(host.releases == 1);
}

static void test_cancellation_and_truncation(const char *split) {
  Host host = {0};
  CramponStorage *storage = storage_of(&host);
  CramponScan *scan = new_scan(storage, "{\"delete-cache-bytes\":0}", SCAN_OF_ID);
  crampon_storage_free(storage);
  CramponCancellation *flag;
  CramponReader *reader;
  struct ArrowArray batch;

  OK(crampon_cancellation_new(&flag, &error));
  OK(crampon_reader_new(scan, TEXT(split), flag, &reader, &error));
  FAILS(INVALID_ARGUMENT, "`batch`", crampon_reader_next(reader, NULL, &error));
  crampon_cancellation_cancel(flag);
  crampon_cancellation_free(flag);
  FAILS(CANCELLED, "cancelled", crampon_reader_next(reader, &batch, &error));
  CHECK(batch.release == NULL);
  crampon_reader_free(reader);

  OK(crampon_cancellation_new(&host.cancel_on_read, &error));
  FAILS(CANCELLED, "cancelled", crampon_reader_new(scan, TEXT(split), host.cancel_on_read, &reader, &error));
  CHECK(reader == NULL);

  host.visible_bytes = 5000;
  FAILS(CORRUPT, ".parquet", crampon_reader_new(scan, TEXT(split), NULL, &reader, &error));
  crampon_cancellation_free(host.cancel_on_read);
  CHECK(host.open_files == 0 && host.releases == 0);
  crampon_scan_free(scan);
  CHECK(host.releases == 1);
}

static CramponStatus open_file(const char *path, const char *context_options) {
  char split[4096];
  snprintf(split, sizeof split, "{\"version\":1,\"format\":\"parquet\",\"path\":\"%s\"}", path);
  CramponScan *scan = new_scan(NULL, context_options, SCAN_OF_ID);
  CramponReader *reader;
  CramponStatus status = crampon_reader_new(scan, TEXT(split), NULL, &reader, &error);
  crampon_reader_free(reader);
  crampon_scan_free(scan);
  return status;
}

static void test_missing_and_wrong_files(const char *program) {
  FAILS(NOT_FOUND, "no/such/table", read_table("no/such/table", NULL));
  FAILS(NOT_FOUND, "no/such.parquet", open_file("no/such.parquet", ""));
  FAILS(CORRUPT, program, open_file(program, ""));
  FAILS(MEMORY_LIMIT, "limit of 1 ", open_file(program, "{\"memory-limit\":1}"));
}

static void test_bad_arguments(void) {
  CramponContext *context;
  CramponStorage *storage;
  CramponTable *table;
  CramponPlan *plan;
  CramponScan *scan;
  CramponReader *reader;
  struct ArrowSchema schema;
  struct ArrowArray batch;
  char *json;
  uint64_t number;

  CHECK(crampon_context_new(NULL, 0, NULL, NULL) == CRAMPON_STATUS_INVALID_ARGUMENT);
  FAILS(INVALID_ARGUMENT, "`options` is null", crampon_context_new(NULL, 2, &context, &error));
  FAILS(INVALID_ARGUMENT, "impossible length", crampon_context_new("{}", UINT64_MAX, &context, &error));
  FAILS(INVALID_ARGUMENT, "not UTF-8", crampon_context_new(TEXT("\xff"), &context, &error));
  FAILS(INVALID_ARGUMENT, "`context`", crampon_context_metric(NULL, TEXT("bytes-read"), &number, &error));
  FAILS(INVALID_ARGUMENT, "`cancellation`", crampon_cancellation_new(NULL, &error));
  FAILS(INVALID_ARGUMENT, "`location`", crampon_table_new(NULL, NULL, 1, NULL, 0, &table, &error));
  FAILS(INVALID_ARGUMENT, "`table`", crampon_plan_new(NULL, NULL, 0, &plan, &error));
  FAILS(INVALID_ARGUMENT, "`plan`", crampon_plan_scan(NULL, &json, &number, &error));
  FAILS(INVALID_ARGUMENT, "`plan`", crampon_plan_next_split(NULL, &json, &number, &error));
  FAILS(INVALID_ARGUMENT, "`context`", crampon_scan_new(NULL, NULL, TEXT(SCAN_OF_ID), &scan, &error));
  FAILS(INVALID_ARGUMENT, "`scan`", crampon_scan_schema(NULL, &schema, &error));
  FAILS(INVALID_ARGUMENT, "`scan`", crampon_reader_new(NULL, TEXT("{}"), NULL, &reader, &error));
  FAILS(INVALID_ARGUMENT, "`reader`", crampon_reader_next(NULL, &batch, &error));
  CHECK(!context && !table && !plan && !json && !scan && !reader && !schema.release && !batch.release);

  Host host = {0};
  CramponStorageCallbacks callbacks = callbacks_of(&host);
  FAILS(INVALID_ARGUMENT, "`callbacks`", crampon_storage_new(NULL, &storage, &error));
  callbacks.read = NULL;
  FAILS(INVALID_ARGUMENT, "`callbacks->read`", crampon_storage_new(&callbacks, &storage, &error));
  callbacks.size = 8;
  FAILS(INVALID_ARGUMENT, "`callbacks->size`", crampon_storage_new(&callbacks, &storage, &error));
  CHECK(!storage && host.releases == 0);

  crampon_context_free(NULL);
  crampon_storage_free(NULL);
  crampon_cancellation_free(NULL);
  crampon_string_free(NULL);
}

int main(int count, char **arguments) {
  CHECK(count == 2);
  OK(read_table(arguments[1], NULL));
  test_a_failure_of_each_callback(arguments[1]);
  char *split = first_split(arguments[1]);
  test_cancellation_and_truncation(split);
  crampon_string_free(split);
  test_missing_and_wrong_files(arguments[0]);
  test_bad_arguments();
  return EXIT_SUCCESS;
}
