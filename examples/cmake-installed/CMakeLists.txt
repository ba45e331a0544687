# Uses a bundle that `cmake --install` has put under PREFIX.
#
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(key-exchange LANGUAGES C)

find_package(fw_bike_l1 REQUIRED)

add_executable(key-exchange ../key-exchange/key_exchange.c)
target_link_libraries(key-exchange PRIVATE fwgen::bike-l1)
