// Conditions on rows, under SQL's rules for null.

#ifndef CRAMPON_FILTER_HPP
#define CRAMPON_FILTER_HPP

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "json.hpp"

namespace crampon {

class Filter {
 public:
  class Operand;

  // A column, or a field that only structs enclose, by its id.
  static Operand field(std::int32_t id);

  static Filter all(const std::vector<Filter> &parts) { return combine("and", "args", detail::array(parts)); }
  static Filter any(const std::vector<Filter> &parts) { return combine("or", "args", detail::array(parts)); }
  static Filter from_json(std::string json) { return Filter(std::move(json)); }

  Filter operator!() const { return combine("not", "arg", Value::from_json(json_)); }

  const std::string &json() const { return json_; }

 private:
  explicit Filter(std::string json) : json_(std::move(json)) {}

  static Filter combine(const char *operation, const char *member, const Value &parts) {
    return Filter(detail::Object().set("op", operation).set(member, parts).json());
  }

  std::string json_;
};

class Filter::Operand {
 public:
  // Compares and searches strings by this collation, and not by their bytes.
  Operand collate(std::string_view collation) const { return with("collation", collation); }

  Filter is_null() const { return test("is-null"); }
  Filter is_nan() const { return test("is-nan"); }
  Filter equal_to(const Value &value) const { return with("value", value).test("eq"); }
  Filter not_equal_to(const Value &value) const { return with("value", value).test("not-eq"); }
  Filter less_than(const Value &value) const { return with("value", value).test("lt"); }
  Filter at_most(const Value &value) const { return with("value", value).test("lt-eq"); }
  Filter greater_than(const Value &value) const { return with("value", value).test("gt"); }
  Filter at_least(const Value &value) const { return with("value", value).test("gt-eq"); }
  Filter in(const std::vector<Value> &values) const { return with("values", detail::array(values)).test("in"); }
  Filter starts_with(std::string_view text) const { return with("value", text).test("starts-with"); }
  Filter ends_with(std::string_view text) const { return with("value", text).test("ends-with"); }
  Filter contains(std::string_view text) const { return with("value", text).test("contains"); }

  // `escape` is one character, or empty for none.
  Filter like(std::string_view pattern, std::string_view escape = {}) const {
    return (escape.empty() ? *this : with("escape", escape)).with("value", pattern).test("like");
  }

 private:
  friend class Filter;

  Operand with(const char *member, const Value &value) const {
    Operand copy = *this;
    copy.members_.set(member, value);
    return copy;
  }

  Filter test(const char *operation) const { return Filter(with("op", operation).members_.json()); }

  detail::Object members_;
};

inline Filter::Operand Filter::field(std::int32_t id) { return Operand().with("field-id", id); }

}  // namespace crampon

#endif
