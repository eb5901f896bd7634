// Assertions for the C tests. Each file in this folder is a program that is given the table of the Java example.
#ifndef CHECK_H
#define CHECK_H

#include <crampon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Pass `&error` to the calls inside OK and FAILS.
static CramponError *error;

// A string as the two arguments that the API takes.
#define TEXT(string) (string), strlen(string)
#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) check_outcome((call), CRAMPON_STATUS_OK, "", #call, __FILE__, __LINE__)
#define FAILS(status, mention, call) check_outcome((call), CRAMPON_STATUS_##status, mention, #call, __FILE__, __LINE__)

static inline void check(int holds, const char *source, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, source);
    exit(EXIT_FAILURE);
  }
}

static inline void check_outcome(CramponStatus status, CramponStatus expected, const char *mention, const char *source,
                                 const char *file, int line) {
  const char *message = crampon_error_message(error);
  int holds = status == expected && (error == NULL) == (status == CRAMPON_STATUS_OK) && strstr(message, mention);
  if (!holds) fprintf(stderr, "status %d, \"%s\"; expected %d, \"%s\"\n", status, message, expected, mention);
  check(holds, source, file, line);
  crampon_error_free(error);
  error = NULL;
}

#endif
