// DWRF splits with each kind of delete, on the files that DwrfSample has presto-orc write beside the table.

#include <stdbool.h>

#include "check.h"

// A row has its position as its id, and the name "name N" where N is the id modulo 7.
enum { ROWS = 10000, TEXT_SIZE = 4096 };
enum { POSITIONS = 1, NAMES = 2, VECTOR = 4 };

static const char SCAN[] =
    "{\"version\":1,\"schema\":{\"type\":\"struct\",\"fields\":["
    "{\"id\":1,\"name\":\"id\",\"required\":false,\"type\":\"long\"},"
    "{\"id\":2,\"name\":\"name\",\"required\":false,\"type\":\"string\"}]},"
    "\"name-mapping\":[{\"field-id\":1,\"names\":[\"id\"]},{\"field-id\":2,\"names\":[\"name\"]}]}";

// A deletion vector of the positions 0, 3000 and 9999.
static const unsigned char VECTOR_BLOB[] = {
    0x00, 0x00, 0x00, 0x26, 0xd1, 0xd3, 0x39, 0x64, 0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
    0x00, 0x00, 0x00, 0x00, 0x3a, 0x30, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x02, 0x00,
    0x10, 0x00, 0x00, 0x00, 0x00, 0x00, 0xb8, 0x0b, 0x0f, 0x27, 0x08, 0x01, 0xf5, 0x07};

static char folder[TEXT_SIZE / 8];
static CramponScan *scan;

static bool is_deleted(int64_t id, int kinds) {
  return (kinds & POSITIONS && id % 10 == 1) || (kinds & NAMES && (id % 7 == 3 || id % 7 == 4)) ||
         (kinds & VECTOR && (id == 0 || id == 3000 || id == 9999));
}

static FILE *open_in_folder(const char *name, const char *mode) {
  char path[TEXT_SIZE];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, mode);
  CHECK(file != NULL);
  return file;
}

static void describe(char *json, const char *format, long start, long length, int kinds) {
  FILE *text = fmemopen(json, TEXT_SIZE, "w");
  CHECK(text != NULL);
  fprintf(text, "{\"version\":1,\"path\":\"%s/data.dwrf\",\"format\":\"%s\",\"start\":%ld,\"length\":%ld,\"deletes\":[",
          folder, format, start, length);
  if (kinds & POSITIONS) {
    fprintf(text, "{\"kind\":\"position\",\"path\":\"%s/positions.dwrf\",\"format\":\"%s\"}", folder, format);
  }
  if (kinds & NAMES) {
    fprintf(text, "%s{\"kind\":\"equality\",\"path\":\"%s/names.dwrf\",\"format\":\"%s\",\"equality-ids\":[2]}",
            kinds & POSITIONS ? "," : "", folder, format);
  }
  if (kinds & VECTOR) {
    fprintf(text, "%s{\"kind\":\"deletion-vector\",\"path\":\"%s/vector.bin\",\"offset\":0,\"length\":%zu}",
            kinds > VECTOR ? "," : "", folder, sizeof VECTOR_BLOB);
  }
  fprintf(text, "]}");
  CHECK(fclose(text) == 0);
}

static int64_t next_live(int64_t id, int kinds) {
  while (id < ROWS && is_deleted(id, kinds)) id++;
  return id;
}

// Checks that the split's rows are the live ones from `id` on, and returns the next live id.
static int64_t read_split(const char *json, int64_t id, int kinds) {
  CramponReader *reader;
  struct ArrowArray batch;
  OK(crampon_reader_new(scan, TEXT(json), NULL, &reader, &error));
  for (;;) {
    OK(crampon_reader_next(reader, &batch, &error));
    if (!batch.release) break;
    const struct ArrowArray *ids = batch.children[0], *names = batch.children[1];
    for (int64_t row = 0; row < batch.length; row++) {
      const int32_t *offsets = (const int32_t *)names->buffers[1] + names->offset + row;
      const char *name = (const char *)names->buffers[2] + offsets[0];
      CHECK(((const int64_t *)ids->buffers[1])[ids->offset + row] == id);
      CHECK(offsets[1] - offsets[0] == 6 && memcmp(name, "name ", 5) == 0 && name[5] == '0' + id % 7);
      id = next_live(id + 1, kinds);
    }
    batch.release(&batch);
  }
  crampon_reader_free(reader);
  return id;
}

int main(int count, char **arguments) {
  CHECK(count == 2);
  snprintf(folder, sizeof folder, "%s-dwrf", arguments[1]);
  FILE *file = open_in_folder("vector.bin", "wb");
  CHECK(fwrite(VECTOR_BLOB, sizeof VECTOR_BLOB, 1, file) == 1 && fclose(file) == 0);
  file = open_in_folder("data.dwrf", "rb");
  CHECK(fseek(file, 0, SEEK_END) == 0);
  long size = ftell(file), length = size / 3 + 1;
  fclose(file);

  CramponContext *context;
  OK(crampon_context_new(TEXT("{}"), &context, &error));
  OK(crampon_scan_new(context, NULL, TEXT(SCAN), &scan, &error));
  // Velox lists DWRF files in manifests as ORC.
  const char *formats[] = {"dwrf", "orc"};
  for (int format = 0; format < 2; format++) {
    for (int kinds = 0; kinds <= (POSITIONS | NAMES | VECTOR); kinds++) {
      int64_t id = next_live(0, kinds);
      for (long start = 0; start < size; start += length) {
        char json[TEXT_SIZE];
        describe(json, formats[format], start, length, kinds);
        id = read_split(json, id, kinds);
        CHECK(start > 0 || (id > 1 && id < ROWS));
      }
      CHECK(id == ROWS);
    }
  }
  crampon_scan_free(scan);
  crampon_context_free(context);
  return EXIT_SUCCESS;
}
