// Batches in Arrow's C Data Interface, and a view for reading them without an Arrow library.

#ifndef CRAMPON_BATCH_HPP
#define CRAMPON_BATCH_HPP

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "../crampon.h"

namespace crampon {

// The values of one field. It checks neither types nor bounds, and is valid for as long as its batch.
class Column {
 public:
  explicit Column(const ArrowArray &array) : array_(&array) {}

  std::int64_t size() const { return array_->length; }

  bool is_null(std::int64_t row) const { return array_->n_buffers == 0 || (array_->buffers[0] && !bit(0, row)); }

  bool boolean(std::int64_t row) const { return bit(1, row); }

  // A number, date or time of exactly this width, or an index into a dictionary.
  template <typename Number>
  Number number(std::int64_t row) const {
    Number value;
    std::memcpy(&value, static_cast<const char *>(array_->buffers[1]) + (array_->offset + row) * sizeof value,
                sizeof value);
    return value;
  }

  // A string or binary value, from a dictionary or not.
  std::string_view bytes(std::int64_t row) const {
    if (array_->dictionary) return Column(*array_->dictionary).bytes(number<std::int32_t>(row));
    return {static_cast<const char *>(array_->buffers[2]) + offset(row), std::size_t(offset(row + 1) - offset(row))};
  }

  // Where a row of a list or map starts among its child's rows. It ends where the next one starts.
  std::int32_t offset(std::int64_t row) const { return number<std::int32_t>(row); }

  // A struct's field, a list's elements, or a map's struct of keys and values.
  Column child(std::int64_t index) const { return Column(*array_->children[index]); }

 private:
  bool bit(int buffer, std::int64_t row) const {
    std::int64_t place = array_->offset + row;
    return static_cast<const std::uint8_t *>(array_->buffers[buffer])[place / 8] >> place % 8 & 1;
  }

  const ArrowArray *array_;
};

// Owns an ArrowArray or an ArrowSchema. An Arrow library's import function may take it over through `get`.
template <typename Struct>
class Owned {
 public:
  Owned() = default;
  Owned(Owned &&other) noexcept : value_(other.release()) {}
  Owned &operator=(Owned &&other) noexcept {
    Owned taken(std::move(other));
    std::swap(value_, taken.value_);
    return *this;
  }
  ~Owned() {
    if (value_.release) value_.release(&value_);
  }

  explicit operator bool() const { return value_.release != nullptr; }
  Struct *get() { return &value_; }
  const Struct *get() const { return &value_; }
  const Struct *operator->() const { return &value_; }

  // Makes it the caller's to release.
  Struct release() noexcept { return std::exchange(value_, Struct{}); }

 private:
  Struct value_{};
};

// A struct with a child for each column.
using BatchSchema = Owned<ArrowSchema>;

// At least one row, or false at the end of a split. It outlives its reader.
class Batch : public Owned<ArrowArray> {
 public:
  std::int64_t rows() const { return get()->length; }
  std::int64_t columns() const { return get()->n_children; }
  Column column(std::int64_t index) const { return Column(*get()->children[index]); }
};

}  // namespace crampon

#endif
