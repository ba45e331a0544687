# Takes a bundle from an archive, a URL or a folder. This needs no Python.
#
#     cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.24)
project(key-exchange LANGUAGES C)

set(BUNDLE "${CMAKE_CURRENT_SOURCE_DIR}/../../generated/bike-l1"
    CACHE STRING "What fwgen --scheme bike-l1 wrote")
include(FetchContent)
FetchContent_Declare(bike URL "${BUNDLE}")
FetchContent_MakeAvailable(bike)

add_executable(key-exchange ../key-exchange/key_exchange.c)
target_link_libraries(key-exchange PRIVATE fwgen::bike-l1)
