cmake_minimum_required(VERSION 3.16)
project(crampon_example CXX)

find_package(Crampon 0.1 REQUIRED)

add_executable(scan_and_sort scan_and_sort.cpp)
target_link_libraries(scan_and_sort PRIVATE Crampon::crampon)
