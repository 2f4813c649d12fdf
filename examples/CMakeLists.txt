cmake_minimum_required(VERSION 3.22)
project(occupancy_example CXX)

find_package(residency REQUIRED)
add_executable(occupancy occupancy.cpp)
target_link_libraries(occupancy PRIVATE residency::model)
