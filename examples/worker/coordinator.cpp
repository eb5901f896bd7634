// Plays an engine's coordinator: prints a table's scan, and then each split with its delete files, a line each.

#include <crampon_bridge.hpp>
#include <iostream>

int main(int count, char **arguments) {
  if (count != 2) {
    std::cerr << "usage: " << arguments[0] << " TABLE\n";
    return 2;
  }
  try {
    crampon::bridge::Plan plan = crampon::bridge::Table(arguments[1]).plan();
    std::cout << plan.scan().json << "\n";
    while (auto split = plan.next_split()) std::cout << split->json << "\n";
  } catch (const crampon::Error &error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
