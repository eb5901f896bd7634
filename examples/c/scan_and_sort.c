// Counts the rows of an Iceberg table with its deletes applied, then sorts names by two collations.
//
//   cc scan_and_sort.c -Idist/include -Ldist/lib -lcrampon -o scan_and_sort
//   LD_LIBRARY_PATH=dist/lib ./scan_and_sort TABLE

#include <crampon.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CramponError *error;

static void check(CramponStatus status) {
  if (status != CRAMPON_STATUS_OK) {
    fprintf(stderr, "%s\n", crampon_error_message(error));
    crampon_error_free(error);
    exit(EXIT_FAILURE);
  }
}

static int64_t count_split(const CramponScan *scan, const char *split, uint64_t length) {
  CramponReader *reader;
  check(crampon_reader_new(scan, split, length, NULL, &reader, &error));
  int64_t rows = 0;
  for (;;) {
    struct ArrowArray batch;  // batch.children are the columns
    check(crampon_reader_next(reader, &batch, &error));
    if (batch.release == NULL) break;
    rows += batch.length;
    batch.release(&batch);
  }
  crampon_reader_free(reader);
  return rows;
}

static void scan_table(const char *location) {
  CramponContext *context;
  CramponTable *table;
  CramponPlan *plan;
  check(crampon_context_new(NULL, 0, &context, &error));
  check(crampon_table_new(NULL, location, strlen(location), NULL, 0, &table, &error));
  check(crampon_plan_new(table, NULL, 0, &plan, &error));

  char *description;
  uint64_t length;
  CramponScan *scan;
  check(crampon_plan_scan(plan, &description, &length, &error));
  check(crampon_scan_new(context, NULL, description, length, &scan, &error));
  crampon_string_free(description);

  struct ArrowSchema schema;
  check(crampon_scan_schema(scan, &schema, &error));
  printf("columns:");
  for (int64_t column = 0; column < schema.n_children; column++) printf(" %s", schema.children[column]->name);
  schema.release(&schema);

  int64_t rows = 0;
  for (;;) {
    check(crampon_plan_next_split(plan, &description, &length, &error));
    if (description == NULL) break;
    rows += count_split(scan, description, length);
    crampon_string_free(description);
  }
  uint64_t deleted;
  check(crampon_context_metric(context, "rows-deleted", strlen("rows-deleted"), &deleted, &error));
  printf("\n%" PRId64 " rows remain, and %" PRIu64 " are deleted\n", rows, deleted);

  crampon_scan_free(scan);
  crampon_plan_free(plan);
  crampon_table_free(table);
  crampon_context_free(context);
}

static void sort_names(const char *collation_name) {
  // As in an Arrow string column: name i is the bytes from offsets[i] to offsets[i + 1].
  enum { COUNT = 5 };
  const char bytes[] = "Zoe" "Ärling" "adam" "Özdemir" "Olsen";
  const int32_t offsets[COUNT + 1] = {0, 3, 10, 14, 22, 27};

  CramponCollation *collation;
  CramponStrings *names;
  uint32_t order[COUNT];
  check(crampon_collation_new(collation_name, strlen(collation_name), &collation, &error));
  check(crampon_strings_new(offsets, COUNT, bytes, strlen(bytes), NULL, &names, &error));
  check(crampon_collation_sort(collation, names, order, COUNT, &error));

  printf("%s:", collation_name);
  for (int rank = 0; rank < COUNT; rank++) {
    const int32_t *name = &offsets[order[rank]];
    printf(" %.*s", name[1] - name[0], bytes + name[0]);
  }
  printf("\n");
  crampon_strings_free(names);
  crampon_collation_free(collation);
}

int main(int count, char **arguments) {
  if (count != 2) {
    fprintf(stderr, "usage: %s TABLE\n", arguments[0]);
    return 2;
  }
  scan_table(arguments[1]);
  sort_names("de");
  sort_names("sv");
  return EXIT_SUCCESS;
}
