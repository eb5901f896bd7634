// The one exception that Crampon throws.

#ifndef CRAMPON_ERROR_HPP
#define CRAMPON_ERROR_HPP

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace crampon {

// As CramponStatus in crampon.h, which gives the meanings.
enum class Status : std::int32_t {
  invalid_argument = 1,
  unsupported,
  not_found,
  io,
  corrupt,
  memory_limit,
  cancelled,
  closed,
  conflict,
  internal,
};

// Its message names the file or argument, and the cause.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string &message, std::exception_ptr cause = nullptr)
      : std::runtime_error(message), status_(status), cause_(std::move(cause)) {}

  Status status() const noexcept { return status_; }

  // What the host's Storage or File threw, if that is the reason. Pass it to std::rethrow_exception.
  std::exception_ptr cause() const noexcept { return cause_; }

 private:
  Status status_;
  std::exception_ptr cause_;
};

}  // namespace crampon

#endif
