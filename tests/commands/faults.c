// Preloaded into the command, to go wrong at the Nth call that changes a file system.
// FAULT_STEP is N. FAULT is "kill", or "full" for a disk that is full from then on. With FAULT_LOG, each call is named.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static bool fails(const char *name, bool needs_space) {
  static atomic_int steps;
  if (getenv("FAULT_LOG")) dprintf(STDERR_FILENO, "%s\n", name);
  if (++steps < atoi(getenv("FAULT_STEP"))) return false;
  if (strcmp(getenv("FAULT"), "kill") == 0) raise(SIGKILL);
  errno = ENOSPC;
  return needs_space;
}

int open64(const char *path, int flags, ...) {
  return (flags & O_CREAT) && fails("create", true) ? -1 : REAL(open64)(path, flags, 0666);
}

// Half is written first, so that a kill can leave a torn file.
ssize_t write(int file, const void *bytes, size_t length) {
  static _Thread_local bool is_second_half;
  if (file <= STDERR_FILENO) return REAL(write)(file, bytes, length);
  if (fails("write", true)) return -1;
  is_second_half = !is_second_half && length > 1;
  return REAL(write)(file, bytes, is_second_half ? length / 2 : length);
}

int fsync(int file) { return fails("fsync", true) ? -1 : REAL(fsync)(file); }

int mkdir(const char *path, mode_t mode) { return fails("mkdir", true) ? -1 : REAL(mkdir)(path, mode); }

int rename(const char *from, const char *to) { return fails("rename", true) ? -1 : REAL(rename)(from, to); }

int unlink(const char *path) { return fails("unlink", false) ? -1 : REAL(unlink)(path); }

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
  return fails("link", true) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}
