// A reader as a range of batches, and as an ArrowArrayStream.

#ifndef CRAMPON_STREAM_HPP
#define CRAMPON_STREAM_HPP

#include <cerrno>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <utility>

#include "batch.hpp"
#include "error.hpp"

// The Arrow C Stream Interface, under the guard that its specification prescribes.
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
extern "C" {
struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};
}
#endif

namespace crampon {

// Goes once through the batches of a reader. A batch may be moved from.
template <typename Reader>
class BatchIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = Batch;
  using difference_type = std::ptrdiff_t;
  using pointer = Batch *;
  using reference = Batch &;

  BatchIterator() = default;
  explicit BatchIterator(const Reader &reader) : reader_(&reader), batch_(std::make_shared<Batch>()) { ++*this; }

  Batch &operator*() const { return *batch_; }
  Batch *operator->() const { return batch_.get(); }
  BatchIterator &operator++() {
    *batch_ = Batch();
    *batch_ = reader_->next();
    if (!*batch_) reader_ = nullptr;
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(const BatchIterator &other) const { return reader_ == other.reader_; }
  bool operator!=(const BatchIterator &other) const { return reader_ != other.reader_; }

 private:
  const Reader *reader_ = nullptr;
  std::shared_ptr<Batch> batch_;
};

namespace detail {

template <typename Reader>
struct Stream {
  Reader reader;
  std::string message;

  static Stream &of(ArrowArrayStream *stream) { return *static_cast<Stream *>(stream->private_data); }

  template <typename Work>
  int attempt(Work work) noexcept {
    try {
      try {
        work();
        return 0;
      } catch (const Error &error) {
        message = error.what();
        return error_number(error.status());
      }
    } catch (const std::bad_alloc &) {
      message.clear();
      return ENOMEM;
    }
  }

  static int error_number(Status status) {
    switch (status) {
      case Status::invalid_argument:
        return EINVAL;
      case Status::unsupported:
        return ENOSYS;
      case Status::not_found:
        return ENOENT;
      case Status::memory_limit:
        return ENOMEM;
      case Status::cancelled:
        return ECANCELED;
      default:
        return EIO;
    }
  }
};

}  // namespace detail

// Hands the rest of a reader's batches to an Arrow library.
template <typename Reader>
Owned<ArrowArrayStream> to_stream(Reader reader) {
  using Stream = detail::Stream<Reader>;
  Owned<ArrowArrayStream> owner;
  *owner.get() = {
      [](ArrowArrayStream *self, ArrowSchema *schema) noexcept {
        return Stream::of(self).attempt([&] { *schema = Stream::of(self).reader.schema().release(); });
      },
      [](ArrowArrayStream *self, ArrowArray *batch) noexcept {
        return Stream::of(self).attempt([&] { *batch = Stream::of(self).reader.next().release(); });
      },
      [](ArrowArrayStream *self) noexcept {
        return Stream::of(self).message.empty() ? nullptr : Stream::of(self).message.c_str();
      },
      [](ArrowArrayStream *self) noexcept {
        delete &Stream::of(self);
        self->release = nullptr;
      },
      new Stream{std::move(reader), {}},
  };
  return owner;
}

}  // namespace crampon

#endif
