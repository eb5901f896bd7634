// Filters, time travel, split sizes, metadata columns, sort keys and dictionaries through the C ABI.

#include <stdbool.h>

#include "check.h"

// As the Makefile asks of the example, which tags the table and then deletes the ids that end in 1 or 2.
enum { ROWS = 20000, LIVE_ROWS = ROWS / 10 * 8, FILES = 4 };

typedef struct {
  CramponPlan *plan;
  CramponScan *scan;
  CramponReader *reader;
  struct ArrowArray batch;
  int splits;
} Query;

static CramponContext *context;
static CramponTable *table;

static Query start(const char *options) {
  Query query = {0};
  char *json;
  uint64_t length;
  OK(crampon_plan_new(table, TEXT(options), &query.plan, &error));
  OK(crampon_plan_scan(query.plan, &json, &length, &error));
  OK(crampon_scan_new(context, NULL, json, length, &query.scan, &error));
  crampon_string_free(json);
  return query;
}

// Moves to the next batch of any split.
static bool advance(Query *query) {
  if (query->batch.release) query->batch.release(&query->batch);
  for (;;) {
    if (query->reader) OK(crampon_reader_next(query->reader, &query->batch, &error));
    if (query->batch.release) return true;
    crampon_reader_free(query->reader);
    query->reader = NULL;
    char *json;
    uint64_t length;
    OK(crampon_plan_next_split(query->plan, &json, &length, &error));
    if (!json) return false;
    OK(crampon_reader_new(query->scan, json, length, NULL, &query->reader, &error));
    crampon_string_free(json);
    query->splits++;
  }
}

static int64_t count_rest(Query *query) {
  int64_t rows = 0;
  while (advance(query)) rows += query->batch.length;
  return rows;
}

static void finish(Query *query) {
  CHECK(!query->reader);
  crampon_scan_free(query->scan);
  crampon_plan_free(query->plan);
}

static int64_t count(const char *options) {
  Query query = start(options);
  int64_t rows = count_rest(&query);
  finish(&query);
  return rows;
}

static int64_t long_at(const struct ArrowArray *column, int64_t row) {
  return ((const int64_t *)column->buffers[1])[column->offset + row];
}

static const char *bytes_at(const struct ArrowArray *column, int64_t row, uint64_t *length) {
  const int32_t *entry = (const int32_t *)column->buffers[1] + column->offset + row;
  if (column->dictionary) return bytes_at(column->dictionary, *entry, length);
  *length = entry[1] - entry[0];
  return (const char *)column->buffers[2] + entry[0];
}

static void test_time_travel(void) {
  CramponPlan *plan;
  CHECK(count("{\"ref\":\"main\"}") == LIVE_ROWS);
  CHECK(count("{\"ref\":\"before-deletes\"}") == ROWS);
  CHECK(count("{\"as-of-millis\":99999999999999}") == LIVE_ROWS);
  FAILS(NOT_FOUND, "nightly", crampon_plan_new(table, TEXT("{\"ref\":\"nightly\"}"), &plan, &error));
  FAILS(NOT_FOUND, "1970", crampon_plan_new(table, TEXT("{\"as-of-millis\":0}"), &plan, &error));
  FAILS(INVALID_ARGUMENT, "ref", crampon_plan_new(table, TEXT("{\"ref\":\"main\",\"snapshot-id\":1}"), &plan, &error));
}

static void test_filters_and_their_metrics(void) {
  uint64_t files;
  Query query = start("{\"filter\":{\"op\":\"lt\",\"field-id\":1,\"value\":10}}");
  CHECK(count_rest(&query) == 8 && query.splits == 1);
  OK(crampon_plan_metric(query.plan, TEXT("data-files-pruned-by-statistics"), &files, &error));
  CHECK(files == FILES - 1);
  FAILS(INVALID_ARGUMENT, "manifests-pruned", crampon_plan_metric(query.plan, TEXT("files"), &files, &error));
  FAILS(INVALID_ARGUMENT, "`value`", crampon_plan_metric(query.plan, TEXT("manifests-read"), NULL, &error));
  FAILS(INVALID_ARGUMENT, "`plan`", crampon_plan_metric(NULL, TEXT("manifests-read"), &files, &error));
  finish(&query);

  int64_t exact = count("{\"where\":\"customer LIKE 'Müller %'\"}");
  CHECK(exact > 0 && count("{\"where\":\"customer LIKE 'muller %'\"}") == 0);
  CHECK(count("{\"where\":\"customer COLLATE de_CI_AI LIKE 'muller %'\"}") == exact);
}

static void test_tightening(void) {
  Query query = start("{\"select\":[\"day\"],\"batch-size\":8}");
  CHECK(advance(&query));
  FAILS(INVALID_ARGUMENT, "filter", crampon_scan_tighten(query.scan, TEXT("{"), &error));
  FAILS(INVALID_ARGUMENT, "`scan`", crampon_scan_tighten(NULL, TEXT("{\"op\":\"true\"}"), &error));
  OK(crampon_scan_tighten(query.scan, TEXT("{\"op\":\"gt-eq\",\"field-id\":1,\"value\":19900}"), &error));
  CHECK(count_rest(&query) == 80);
  finish(&query);
}

static void test_metadata_columns_and_split_sizes(void) {
  Query query = start("{\"select\":[\"id\",\"_pos\"],\"split-size\":4000}");
  int64_t rows = 0;
  while (advance(&query)) {
    for (int64_t row = 0; row < query.batch.length; row++, rows++) {
      int64_t id = long_at(query.batch.children[0], row);
      CHECK(long_at(query.batch.children[1], row) == id / (10 * FILES) * 10 + id % 10);
    }
  }
  // Each file is one row group, which is never divided.
  CHECK(rows == LIVE_ROWS && query.splits == FILES);
  finish(&query);
  FAILS(INVALID_ARGUMENT, "nonzero", crampon_plan_new(table, TEXT("{\"split-size\":0}"), &query.plan, &error));
}

static void test_sort_keys_of_a_dictionary_column(void) {
  Query query = start(
      "{\"select\":[\"customer\"],\"dictionary-columns\":[\"customer\"],\"where\":\"id < 500\","
      "\"sort-keys\":[{\"path\":\"customer\",\"collation\":\"UTF8_BINARY\",\"name\":\"key\"}]}");
  struct ArrowSchema schema;
  OK(crampon_scan_schema(query.scan, &schema, &error));
  CHECK(!strcmp(schema.children[0]->format, "i") && !strcmp(schema.children[0]->dictionary->format, "u"));
  CHECK(!strcmp(schema.children[1]->name, "key") && !strcmp(schema.children[1]->format, "z"));
  schema.release(&schema);

  int64_t rows = 0;
  while (advance(&query)) {
    for (int64_t row = 0; row < query.batch.length; row++, rows++) {
      uint64_t name_length, key_length;
      const char *name = bytes_at(query.batch.children[0], row, &name_length);
      const char *key = bytes_at(query.batch.children[1], row, &key_length);
      CHECK(name_length > 0 && key_length == name_length && !memcmp(key, name, name_length));
    }
  }
  CHECK(rows == 400);
  finish(&query);
}

static void test_the_arrow_types_of_variant_and_geometry(void) {
  CramponScan *scan;
  struct ArrowSchema schema;
  static const char DESCRIPTION[] =
      "{\"version\":1,\"schema\":{\"type\":\"struct\",\"fields\":["
      "{\"id\":1,\"name\":\"event\",\"required\":false,\"type\":\"variant\"},"
      "{\"id\":2,\"name\":\"place\",\"required\":false,\"type\":\"geometry\"}]}}";
  OK(crampon_scan_new(context, NULL, TEXT(DESCRIPTION), &scan, &error));
  OK(crampon_scan_schema(scan, &schema, &error));
  const struct ArrowSchema *event = schema.children[0];
  CHECK(!strcmp(event->format, "+s") && event->n_children == 2);
  CHECK(!strcmp(event->children[0]->name, "metadata") && !strcmp(event->children[1]->name, "value"));
  CHECK(!strcmp(schema.children[1]->format, "z"));
  schema.release(&schema);
  crampon_scan_free(scan);
}

int main(int argument_count, char **arguments) {
  CHECK(argument_count == 2);
  OK(crampon_context_new(NULL, 0, &context, &error));
  OK(crampon_table_new(NULL, TEXT(arguments[1]), NULL, 0, &table, &error));
  test_time_travel();
  test_filters_and_their_metrics();
  test_tightening();
  test_metadata_columns_and_split_sizes();
  test_sort_keys_of_a_dictionary_column();
  test_the_arrow_types_of_variant_and_geometry();
  crampon_table_free(table);
  crampon_context_free(context);
  return EXIT_SUCCESS;
}
