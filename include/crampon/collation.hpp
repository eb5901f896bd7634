// Orders, equates and searches UTF-8 strings. Batches of strings go through crampon.h, with `handle`.

#ifndef CRAMPON_COLLATION_HPP
#define CRAMPON_COLLATION_HPP

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "call.hpp"
#include "functors.hpp"

namespace crampon {

// A literal to look for. A match never splits a character, a contraction or a letter from its accents.
class Pattern {
 public:
  bool contains(std::string_view text) const { return ask<bool>(crampon_pattern_contains, text); }
  bool starts_with(std::string_view text) const { return ask<bool>(crampon_pattern_starts_with, text); }
  bool ends_with(std::string_view text) const { return ask<bool>(crampon_pattern_ends_with, text); }
  // The number of code points before the first match, or -1.
  std::int64_t index_of(std::string_view text) const { return ask<std::int64_t>(crampon_pattern_index_of, text); }

  const CramponPattern *handle() const { return handle_.get(); }

 private:
  friend class Collation;
  explicit Pattern(std::shared_ptr<CramponPattern> handle) : handle_(std::move(handle)) {}

  template <typename Answer, typename Function>
  Answer ask(Function question, std::string_view text) const {
    return detail::result<Answer>(question, handle(), text.data(), text.size());
  }

  std::shared_ptr<CramponPattern> handle_;
};

class LikePattern {
 public:
  bool matches(std::string_view text) const {
    return detail::result<bool>(crampon_like_matches, handle(), text.data(), text.size());
  }

  const CramponLike *handle() const { return handle_.get(); }

 private:
  friend class Collation;
  explicit LikePattern(std::shared_ptr<CramponLike> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<CramponLike> handle_;
};

class Collation {
 public:
  using Less = detail::Less<Collation>;
  using Equal = detail::Equal<Collation>;
  using Hash = detail::Hash<Collation>;

  // Takes one of Spark's names ("de_CI_AI"), a locale with a strength ("sr-primary"), or a BCP 47 tag.
  explicit Collation(std::string_view name)
      : handle_(detail::create(crampon_collation_free, crampon_collation_new, name.data(), name.size())) {}

  // Keys and hashes are comparable only if both of these agree.
  std::string_view name() const { return crampon_collation_name(handle()); }
  std::string_view version() const { return crampon_collation_version(handle()); }

  // Gives -1, 0 or 1.
  int compare(std::string_view left, std::string_view right) const {
    return detail::result<std::int32_t>(crampon_collation_compare, handle(), left.data(), left.size(), right.data(),
                                        right.size());
  }

  bool equals(std::string_view left, std::string_view right) const {
    return detail::result<bool>(crampon_collation_equals, handle(), left.data(), left.size(), right.data(),
                                right.size());
  }

  std::uint64_t hash(std::string_view text) const {
    return detail::result<std::uint64_t>(crampon_collation_hash, handle(), text.data(), text.size());
  }

  // Bytes that order as the text does.
  std::string sort_key(std::string_view text) const {
    std::string key(2 * text.size() + 8, '\0');
    for (std::size_t room = 0; room < key.size();) {
      room = key.size();
      auto *bytes = reinterpret_cast<std::uint8_t *>(key.data());
      key.resize(
          detail::result<std::uint64_t>(crampon_collation_sort_key, handle(), text.data(), text.size(), bytes, room));
    }
    return key;
  }

  Pattern pattern(std::string_view literal) const {
    return Pattern(detail::create(crampon_pattern_free, crampon_pattern_new, handle(), literal.data(), literal.size()));
  }

  // `%` stands for any text and `_` for one code point.
  LikePattern like(std::string_view pattern, std::optional<char32_t> escape = std::nullopt) const {
    std::int32_t code_point = escape ? static_cast<std::int32_t>(*escape) : -1;
    return LikePattern(
        detail::create(crampon_like_free, crampon_like_new, handle(), pattern.data(), pattern.size(), code_point));
  }

  Less less() const { return {*this}; }
  Equal equal() const { return {*this}; }
  Hash hasher() const { return {*this}; }

  const CramponCollation *handle() const { return handle_.get(); }

 private:
  std::shared_ptr<CramponCollation> handle_;
};

}  // namespace crampon

#endif
