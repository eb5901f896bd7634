// Reads a string column of an Iceberg table with its deletes applied, and groups and sorts it by a collation.
//
//   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
//   build/scan_and_sort TABLE customer

#include <algorithm>
#include <crampon.hpp>
#include <iostream>
#include <unordered_map>
#include <vector>

using crampon::Collation;
using Counts = std::unordered_map<std::string, int, Collation::Hash, Collation::Equal>;

static void count_names(const char *location, const char *column, Counts &counts) {
  crampon::Plan plan = crampon::Table(location).plan(crampon::PlanOptions().select({column}));
  crampon::Context context;
  crampon::Scan scan(context, plan.scan());
  if (std::string_view(scan.schema()->children[0]->format) != "u") {
    throw crampon::Error(crampon::Status::invalid_argument, std::string(column) + " is not a column of strings");
  }
  while (auto split = plan.next_split()) {
    for (const crampon::Batch &batch : scan.open(*split)) {
      crampon::Column names = batch.column(0);
      for (std::int64_t row = 0; row < batch.rows(); ++row) {
        if (!names.is_null(row)) ++counts[std::string(names.bytes(row))];
      }
    }
  }
  std::cout << context.metric("rows-returned") << " rows remain, and " << context.metric("rows-deleted")
            << " are deleted\n";
}

int main(int count, char **arguments) {
  if (count != 3) {
    std::cerr << "usage: " << arguments[0] << " TABLE COLUMN\n";
    return 2;
  }
  try {
    Collation german("de_CI_AI");
    Counts counts(0, german.hasher(), german.equal());
    count_names(arguments[1], arguments[2], counts);

    std::vector<std::string> names;
    for (const auto &entry : counts) names.push_back(entry.first);
    std::sort(names.begin(), names.end(), german.less());
    names.resize(std::min<std::size_t>(names.size(), 3));
    for (const std::string &name : names) std::cout << name << ": " << counts[name] << "\n";
  } catch (const crampon::Error &error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
