// A collation as the comparator, equality and hasher of standard algorithms and containers.

#ifndef CRAMPON_FUNCTORS_HPP
#define CRAMPON_FUNCTORS_HPP

#include <cstddef>
#include <string_view>

namespace crampon::detail {

template <typename Collation>
struct Less {
  using is_transparent = void;
  Collation collation;
  bool operator()(std::string_view left, std::string_view right) const { return collation.compare(left, right) < 0; }
};

template <typename Collation>
struct Equal {
  using is_transparent = void;
  Collation collation;
  bool operator()(std::string_view left, std::string_view right) const { return collation.equals(left, right); }
};

template <typename Collation>
struct Hash {
  using is_transparent = void;
  Collation collation;
  std::size_t operator()(std::string_view text) const { return static_cast<std::size_t>(collation.hash(text)); }
};

}  // namespace crampon::detail

#endif
