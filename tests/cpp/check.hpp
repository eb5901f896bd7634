// Assertions, and the C++ route under test. The program is built for both, and gets the Java example's table and the
// files of the ABI guard.
#ifndef CHECK_HPP
#define CHECK_HPP

#ifdef OVER_THE_BRIDGE
#include <crampon_bridge.hpp>
namespace route = crampon::bridge;
#else
#include <crampon.hpp>
namespace route = crampon;
#endif

#include <cstdlib>
#include <iostream>

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
// Gives the error.
#define FAILS(status, mention, ...) \
  check_failure([&] { __VA_ARGS__; }, crampon::Status::status, mention, __FILE__, __LINE__)

inline void check(bool holds, std::string_view what, const char *file, int line) {
  if (!holds) {
    std::cerr << file << ":" << line << ": failed: " << what << "\n";
    std::exit(EXIT_FAILURE);
  }
}

template <typename Work>
crampon::Error check_failure(Work work, crampon::Status status, std::string_view mention, const char *file, int line) {
  try {
    work();
  } catch (const crampon::Error &error) {
    check(error.status() == status && std::string_view(error.what()).find(mention) != std::string_view::npos,
          "status " + std::to_string(static_cast<int>(error.status())) + ", " + error.what(), file, line);
    return error;
  }
  check(false, "nothing was thrown", file, line);
  std::abort();
}

#endif
