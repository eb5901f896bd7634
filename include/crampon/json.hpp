// Values for descriptions, which cross into the library as JSON.

#ifndef CRAMPON_JSON_HPP
#define CRAMPON_JSON_HPP

#include <cmath>
#include <limits>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace crampon {

// A single value in Iceberg's JSON form. Dates, times, decimals, uuids and binary values are strings in it, such as
// "2024-02-29" and "12.50".
class Value {
 public:
  Value(std::nullptr_t) : json_("null") {}
  Value(const char *text) : Value(std::string_view(text)) {}
  Value(const std::string &text) : Value(std::string_view(text)) {}

  Value(std::string_view text) : json_("\"") {
    constexpr char digits[] = "0123456789abcdef";
    for (unsigned char byte : text) {
      if (byte < ' ' || byte == '"' || byte == '\\') {
        json_ += {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
      } else {
        json_ += static_cast<char>(byte);
      }
    }
    json_ += '"';
  }

  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Value(Number number) {
    if constexpr (std::is_same_v<Number, bool>) {
      json_ = number ? "true" : "false";
    } else if constexpr (std::is_integral_v<Number>) {
      json_ = std::to_string(number);
    } else if (!std::isfinite(number)) {
      json_ = std::isnan(number) ? "\"NaN\"" : number < 0 ? "\"-Infinity\"" : "\"Infinity\"";
    } else {
      // The global locale may write a decimal comma.
      std::ostringstream text;
      text.imbue(std::locale::classic());
      text.precision(std::numeric_limits<double>::max_digits10);
      text << std::scientific << static_cast<double>(number);
      json_ = text.str();
    }
  }

  static Value from_json(std::string json) {
    Value value(nullptr);
    value.json_ = std::move(json);
    return value;
  }

  const std::string &json() const { return json_; }

 private:
  std::string json_;
};

namespace detail {

template <typename Item>
Value array(const std::vector<Item> &items) {
  std::string json;
  for (const Item &item : items) json += (json.empty() ? "" : ",") + item.json();
  return Value::from_json("[" + json + "]");
}

class Object {
 public:
  Object &set(const std::string &name, const Value &value) {
    members_[name] = value.json();
    return *this;
  }

  // Appends to a member that is an array.
  Object &add(const std::string &name, const Value &value) {
    std::string &items = members_[name];
    if (!items.empty()) items.pop_back();
    items += (items.empty() ? "[" : ",") + value.json() + "]";
    return *this;
  }

  bool empty() const { return members_.empty(); }

  std::string json() const {
    std::string json;
    for (const auto &[name, value] : members_) json += (json.empty() ? "" : ",") + Value(name).json() + ":" + value;
    return "{" + json + "}";
  }

  operator Value() const { return Value::from_json(json()); }

 private:
  std::map<std::string, std::string> members_;
};

}  // namespace detail
}  // namespace crampon

#endif
