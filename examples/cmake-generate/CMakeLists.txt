# Generates the library at build time, and again when bike-l1.toml changes.
#
#     cmake -B build -Dfwgen_DIR="$(fwgen --cmake-dir)" && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(key-exchange LANGUAGES C)

find_package(fwgen REQUIRED)
fwgen_add_library(bike SCHEME bike-l1.toml)

add_executable(key-exchange ../key-exchange/key_exchange.c)
target_link_libraries(key-exchange PRIVATE bike)
