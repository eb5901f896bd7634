// Collation through the C ABI: single strings, batches, Arrow arrays, search, and wrong arguments.
#include "check.h"

static const char NAMES[] = "Zola\xC3\x84pfelapfelBach";
static const int32_t OFFSETS[] = {0, 4, 10, 15, 15, 19};
static const uint8_t VALIDITY[] = {0x17};
enum { ROWS = 5 };

static void single_strings(const CramponCollation *german) {
  int32_t order, first, second;
  bool equal;
  uint64_t length, whole, left, right;
  uint8_t key[32], little[3] = {0, 0, 0xAA};
  CHECK(strcmp(crampon_collation_name(german), "de_CI_AI") == 0);
  CHECK(strstr(crampon_collation_version(german), "icu_collator") != NULL);
  OK(crampon_collation_compare(german, TEXT("\xC3\xA4"), TEXT("b"), &order, &error));
  CHECK(order == -1);
  OK(crampon_collation_equals(german, NULL, 0, TEXT("\x01"), &equal, &error));
  CHECK(equal);

  OK(crampon_collation_sort_key(german, TEXT("Bachstelze"), key, sizeof key, &whole, &error));
  OK(crampon_collation_sort_key(german, TEXT("Bachstelze"), little, 2, &length, &error));
  CHECK(whole == 11 && length == whole && memcmp(little, key, 2) == 0 && little[2] == 0xAA);
  OK(crampon_collation_sort_prefix(german, TEXT("Bachstelze"), &left, &error));
  CHECK(left >> 56 == key[0] && (left & 0xFF) == key[7]);

  OK(crampon_collation_hash(german, TEXT("BACH"), &left, &error));
  OK(crampon_collation_hash(german, TEXT("bach"), &right, &error));
  CHECK(left == right);
  OK(crampon_collation_spark_hash(german, TEXT("bach"), 42, &first, &error));
  OK(crampon_collation_spark_hash(german, TEXT("buch"), 42, &second, &error));
  CHECK(first != second);
  OK(crampon_collation_leftovers(german, &length, &error));
  CHECK(length == 0);
}

static void batches(const CramponCollation *german, const CramponStrings *names) {
  uint32_t rows[ROWS];
  int8_t orders[ROWS];
  uint64_t numbers[ROWS];
  int32_t seeds[ROWS] = {42, 42, 42, 42, 42};
  OK(crampon_collation_sort(german, names, rows, ROWS, &error));
  CHECK(memcmp(rows, (uint32_t[]){3, 1, 2, 4, 0}, sizeof rows) == 0);
  OK(crampon_collation_group_ids(german, names, rows, ROWS, &error));
  CHECK(memcmp(rows, (uint32_t[]){0, 1, 1, 2, 3}, sizeof rows) == 0);
  OK(crampon_collation_compare_batch(german, names, names, orders, ROWS, &error));
  CHECK(memcmp(orders, (int8_t[ROWS]){0}, sizeof orders) == 0);
  OK(crampon_collation_hashes(german, names, numbers, ROWS, &error));
  CHECK(numbers[1] == numbers[2] && numbers[0] != numbers[1] && numbers[3] == 0);
  OK(crampon_collation_sort_prefixes(german, names, numbers, ROWS, &error));
  CHECK(numbers[0] > numbers[4] && numbers[4] > numbers[1]);
  OK(crampon_collation_spark_hashes(german, names, seeds, ROWS, &error));
  CHECK(seeds[1] == seeds[2] && seeds[0] != 42 && seeds[3] == 42);
  FAILS(INVALID_ARGUMENT, "room for 4, but there are 5 rows", crampon_collation_sort(german, names, rows, 4, &error));

  CramponSortKeys *keys;
  const uint64_t *offsets;
  const uint8_t *bytes;
  OK(crampon_sort_keys_new(german, names, &keys, &error));
  OK(crampon_sort_keys_buffers(keys, &offsets, &bytes, &error));
  CHECK(offsets[2] - offsets[1] == 6 && memcmp(bytes + offsets[1], bytes + offsets[2], 6) == 0);
  CHECK(offsets[3] == offsets[4]);
  crampon_sort_keys_free(keys);
}

static void searches(const CramponCollation *german, const CramponStrings *names) {
  CramponPattern *pattern;
  CramponLike *like;
  bool found, each[ROWS];
  int64_t index, indexes[ROWS];
  OK(crampon_pattern_new(german, TEXT("A"), &pattern, &error));
  OK(crampon_pattern_contains(pattern, TEXT("Bach"), &found, &error));
  CHECK(found);
  OK(crampon_pattern_starts_with(pattern, TEXT("Bach"), &found, &error));
  CHECK(!found);
  OK(crampon_pattern_ends_with(pattern, TEXT("Zola"), &found, &error));
  CHECK(found);
  OK(crampon_pattern_index_of(pattern, TEXT("\xC3\x9F" "a"), &index, &error));
  CHECK(index == 1);
  OK(crampon_pattern_contains_batch(pattern, names, each, ROWS, &error));
  CHECK(memcmp(each, (bool[]){1, 1, 1, 0, 1}, sizeof each) == 0);
  OK(crampon_pattern_starts_with_batch(pattern, names, each, ROWS, &error));
  CHECK(memcmp(each, (bool[]){0, 1, 1, 0, 0}, sizeof each) == 0);
  OK(crampon_pattern_ends_with_batch(pattern, names, each, ROWS, &error));
  CHECK(memcmp(each, (bool[]){1, 0, 0, 0, 0}, sizeof each) == 0);
  OK(crampon_pattern_index_of_batch(pattern, names, indexes, ROWS, &error));
  CHECK(memcmp(indexes, (int64_t[]){3, 0, 0, -1, 1}, sizeof indexes) == 0);
  crampon_pattern_free(pattern);

  OK(crampon_like_new(german, TEXT("A_F%"), '\\', &like, &error));
  OK(crampon_like_matches(like, TEXT("apf"), &found, &error));
  CHECK(found);
  OK(crampon_like_matches_batch(like, names, each, ROWS, &error));
  CHECK(memcmp(each, (bool[]){0, 1, 1, 0, 0}, sizeof each) == 0);
  crampon_like_free(like);
  FAILS(INVALID_ARGUMENT, "must be followed", crampon_like_new(german, TEXT("a!"), '!', &like, &error));
  FAILS(INVALID_ARGUMENT, "`escape`", crampon_like_new(german, TEXT("a"), 0xD800, &like, &error));
}

static void release_schema(struct ArrowSchema *schema) { CHECK(schema == NULL); }

static void release_array(struct ArrowArray *array) { CHECK(array == NULL); }

// The same rows as a dictionary whose keys are reversed. Crampon only borrows, so it must never call `release`.
static void arrow_dictionary(const CramponCollation *german) {
  static const int8_t KEYS[] = {9, 4, 3, 2, 1, 0};
  const void *value_buffers[] = {VALIDITY, OFFSETS, NAMES}, *key_buffers[] = {NULL, KEYS};
  struct ArrowSchema value_type = {.format = "u", .flags = 2, .release = release_schema};
  struct ArrowSchema type = {.format = "c", .flags = 2, .dictionary = &value_type, .release = release_schema};
  struct ArrowArray values = {
      .length = ROWS, .null_count = 1, .n_buffers = 3, .buffers = value_buffers, .release = release_array};
  struct ArrowArray array = {
      .length = ROWS, .offset = 1, .n_buffers = 2, .buffers = key_buffers, .dictionary = &values, .release = release_array};
  CramponStrings *strings;
  uint32_t rows[ROWS];
  OK(crampon_strings_from_arrow(&array, &type, &strings, &error));
  OK(crampon_collation_sort(german, strings, rows, ROWS, &error));
  CHECK(memcmp(rows, (uint32_t[]){1, 2, 3, 0, 4}, sizeof rows) == 0);
  crampon_strings_free(strings);

  array.offset = 0;
  FAILS(INVALID_ARGUMENT, "row 0 points outside", crampon_strings_from_arrow(&array, &type, &strings, &error));
  array.dictionary = NULL;
  type.dictionary = NULL;
  FAILS(INVALID_ARGUMENT, "does not hold strings", crampon_strings_from_arrow(&array, &type, &strings, &error));
  array.release = NULL;
  FAILS(INVALID_ARGUMENT, "released", crampon_strings_from_arrow(&array, &type, &strings, &error));
}

static void wrong_arguments(const CramponCollation *german) {
  CramponCollation *other;
  CramponStrings *strings;
  CramponPattern *pattern;
  int32_t order;
  FAILS(INVALID_ARGUMENT, "did you mean 'UNICODE'?", crampon_collation_new(TEXT("UNICOD"), &other, &error));
  CHECK(other == NULL);
  FAILS(UNSUPPORTED, "'se'", crampon_collation_new(TEXT("se"), &other, &error));
  FAILS(INVALID_ARGUMENT, "`name` is null", crampon_collation_new(NULL, 2, &other, &error));
  FAILS(INVALID_ARGUMENT, "`collation` is null", crampon_collation_compare(NULL, TEXT("a"), TEXT("b"), &order, &error));
  FAILS(INVALID_ARGUMENT, "`right` is null", crampon_collation_compare(german, TEXT("a"), NULL, 1, &order, &error));
  FAILS(INVALID_ARGUMENT, "`order` is null", crampon_collation_compare(german, TEXT("a"), TEXT("b"), NULL, &error));
  FAILS(INVALID_ARGUMENT, "`strings` is null", crampon_collation_sort(german, NULL, NULL, 0, &error));
  FAILS(INVALID_ARGUMENT, "there are 4 bytes", crampon_strings_new(OFFSETS, ROWS, NAMES, 4, NULL, &strings, &error));

  OK(crampon_collation_new(TEXT("de_AI"), &other, &error));
  FAILS(UNSUPPORTED, "cannot search", crampon_pattern_new(other, TEXT("a"), &pattern, &error));
  crampon_collation_free(other);
  crampon_collation_free(NULL);
}

int main(void) {
  CramponCollation *german;
  CramponStrings *names;
  OK(crampon_collation_new(TEXT("DE_ai_ci"), &german, &error));
  OK(crampon_strings_new(OFFSETS, ROWS, TEXT(NAMES), VALIDITY, &names, &error));
  single_strings(german);
  batches(german, names);
  searches(german, names);
  arrow_dictionary(german);
  wrong_arguments(german);
  crampon_strings_free(names);
  crampon_collation_free(german);
  puts("collation: all checks passed");
  return 0;
}
