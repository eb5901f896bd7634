/* Times batch comparison through the C ABI beside ICU4C's ucol_strcollUTF8, and prints one JSON object a line.
 * usage: icu4c SET FILE, where FILE has a string on each line and its first half is compared with its second. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unicode/ucol.h>

#include "crampon.h"

enum { MOST_ROWS = 1 << 16, MOST_BYTES = 1 << 23, ROUNDS = 101 };

static char bytes[MOST_BYTES];
static int32_t offsets[MOST_ROWS + 1];
static int8_t ours[MOST_ROWS], theirs[MOST_ROWS];

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "icu4c benchmark: %s\n", what);
    exit(1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int by_value(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static void report(const char *what, const char *set, const char *collation, double *times, int rows) {
  qsort(times, ROUNDS, sizeof *times, by_value);
  printf("{\"what\":\"%s\",\"set\":\"%s\",\"collation\":\"%s\",\"time\":%.2f,\"icu4c\":\"%s\"}\n", what, set, collation,
         times[ROUNDS / 2] / rows, U_ICU_VERSION);
}

static void compare_with_crampon(const CramponCollation *collation, int rows) {
  CramponStrings *left, *right;
  uint64_t length = (uint64_t)offsets[2 * rows];
  require(!crampon_strings_new(offsets, rows, bytes, length, NULL, &left, NULL) &&
              !crampon_strings_new(offsets + rows, rows, bytes, length, NULL, &right, NULL) &&
              !crampon_collation_compare_batch(collation, left, right, ours, rows, NULL),
          "Crampon failed");
  crampon_strings_free(left);
  crampon_strings_free(right);
}

static void compare_with_icu4c(const UCollator *collator, int rows) {
  UErrorCode status = U_ZERO_ERROR;
  for (int row = 0; row < rows; row++) {
    const int32_t *left = offsets + row, *right = offsets + rows + row;
    theirs[row] = (int8_t)ucol_strcollUTF8(collator, bytes + left[0], left[1] - left[0], bytes + right[0],
                                           right[1] - right[0], &status);
  }
  require(U_SUCCESS(status), "ICU4C failed");
}

/* The built-in data orders Han characters differently, so only a pair that first differs at two of them may differ. */
static int first_differs_in_han(int row, int rows) {
  const unsigned char *left = (unsigned char *)bytes + offsets[row], *right = (unsigned char *)bytes + offsets[rows + row];
  while (memcmp(left, right, 3) == 0) {
    left += 3;
    right += 3;
  }
  return *left >= 0xE4 && *left <= 0xE9 && *right >= 0xE4 && *right <= 0xE9;
}

static void run(const char *set, const char *name, UCollationStrength strength, int rows) {
  CramponCollation *collation;
  require(!crampon_collation_new(name, strlen(name), &collation, NULL), "cannot open the collation");
  UErrorCode status = U_ZERO_ERROR;
  UCollator *collator = ucol_open("", &status);
  require(U_SUCCESS(status), "cannot open ICU4C's collator");
  ucol_setStrength(collator, strength);

  double our_times[ROUNDS], their_times[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    double start = now();
    compare_with_crampon(collation, rows);
    double middle = now();
    compare_with_icu4c(collator, rows);
    our_times[round] = middle - start;
    their_times[round] = now() - middle;
  }
  for (int row = 0; row < rows; row++) {
    require(ours[row] == theirs[row] || first_differs_in_han(row, rows), "the orders disagree");
  }
  report("compareC", set, name, our_times, rows);
  report("compareIcu4c", set, name, their_times, rows);
  ucol_close(collator);
  crampon_collation_free(collation);
}

int main(int count, char **arguments) {
  require(count == 3, "usage: icu4c SET FILE");
  FILE *file = fopen(arguments[2], "r");
  require(file != NULL, "cannot open the strings");
  int lines = 0;
  while (lines < MOST_ROWS && fgets(bytes + offsets[lines], MOST_BYTES - offsets[lines], file)) {
    offsets[lines + 1] = offsets[lines] + (int32_t)strcspn(bytes + offsets[lines], "\n");
    lines++;
  }
  fclose(file);
  run(arguments[1], "UNICODE", UCOL_TERTIARY, lines / 2);
  run(arguments[1], "UNICODE_CI", UCOL_SECONDARY, lines / 2);
  return 0;
}
