// Calls into the C interface.

#ifndef CRAMPON_CALL_HPP
#define CRAMPON_CALL_HPP

#include <memory>

#include "../crampon.h"
#include "storage.hpp"

namespace crampon::detail {

// Adds the error argument, and throws on failure.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
  CramponError *error = nullptr;
  CramponStatus status = function(arguments..., &error);
  if (status != CRAMPON_STATUS_OK) {
    std::unique_ptr<CramponError, void (*)(CramponError *)> owner(error, crampon_error_free);
    fail(static_cast<Status>(status), crampon_error_message(error));
  }
}

// For a function whose last argument but the error is its result.
template <typename Result, typename Function, typename... Arguments>
Result result(Function function, Arguments... arguments) {
  Result value{};
  call(function, arguments..., &value);
  return value;
}

template <typename Handle, typename Function, typename... Arguments>
std::shared_ptr<Handle> create(void (*free)(Handle *), Function function, Arguments... arguments) {
  return std::shared_ptr<Handle>(result<Handle *>(function, arguments...), free);
}

}  // namespace crampon::detail

#endif
