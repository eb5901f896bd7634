// Iceberg schemas, for scan descriptions.

#ifndef CRAMPON_SCHEMA_HPP
#define CRAMPON_SCHEMA_HPP

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "json.hpp"

namespace crampon {

class Field;

class Type {
 public:
  // A primitive type by Iceberg's name, such as "long" or "decimal(12, 2)".
  Type(const char *name) : value_(name) {}
  Type(const std::string &name) : value_(name) {}

  static Type structure(const std::vector<Field> &fields);
  // The names of an element, a key and a value do not matter.
  static Type list(const Field &element);
  static Type map(const Field &key, const Field &value);
  // What Iceberg has written for a type or a whole schema.
  static Type from_json(std::string json) { return Type(Value::from_json(std::move(json))); }

  const Value &value() const { return value_; }

 private:
  explicit Type(Value value) : value_(std::move(value)) {}

  Value value_;
};

// A schema is a Type::structure.
using Schema = Type;

class Field {
 public:
  static Field required(std::int32_t id, std::string_view name, Type type) { return {id, name, std::move(type), true}; }
  static Field optional(std::int32_t id, std::string_view name, Type type) {
    return {id, name, std::move(type), false};
  }

  // What the field holds in files from before it was added.
  Field &initial_default(const Value &value) {
    members_.set("initial-default", value);
    return *this;
  }

  std::string json() const { return members_.json(); }

 private:
  friend class Type;

  Field(std::int32_t id, std::string_view name, Type type, bool is_required)
      : id_(id), type_(std::move(type)), is_required_(is_required) {
    members_.set("id", id).set("name", name).set("type", type_.value()).set("required", is_required);
  }

  void describe_as(const std::string &part, detail::Object &owner) const {
    owner.set(part + "-id", id_).set(part, type_.value());
    if (part != "key") owner.set(part + "-required", is_required_);
  }

  std::int32_t id_;
  Type type_;
  bool is_required_;
  detail::Object members_;
};

inline Type Type::structure(const std::vector<Field> &fields) {
  return from_json(detail::Object().set("type", "struct").set("fields", detail::array(fields)).json());
}

inline Type Type::list(const Field &element) {
  detail::Object list;
  element.describe_as("element", list.set("type", "list"));
  return from_json(list.json());
}

inline Type Type::map(const Field &key, const Field &value) {
  detail::Object map;
  key.describe_as("key", map.set("type", "map"));
  value.describe_as("value", map);
  return from_json(map.json());
}

}  // namespace crampon

#endif
