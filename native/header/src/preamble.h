// Crampon's C interface. These rules hold for every function unless its comment says otherwise.
//
// Errors    A function that can fail returns a CramponStatus and takes `error` last. Pass NULL to ignore the details.
//           Otherwise `*error` is overwritten: with NULL on success, and on failure with an object that you free.
// Pointers  A NULL argument is an invalid-argument error, except for an array or string of length 0. Any other pointer
//           must be valid for the whole call. Inputs are not kept after the call, and must not overlap outputs.
// Strings   are UTF-8, passed as a pointer and a length in bytes. They need no terminator.
// Handles   come from a `_new` function, which stores NULL on failure, and go to the matching `_free`, which accepts
//           NULL. A handle keeps alive what it needs, so handles may be freed in any order.
// Threads   Work runs on the calling thread; the library starts none. Any thread may use a handle, and several may at
//           once, but `_free` must not overlap another call on the same handle.

// The Arrow C Data Interface, under the guard that its specification prescribes.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif  // ARROW_C_DATA_INTERFACE
