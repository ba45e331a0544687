cmake_minimum_required(VERSION 3.20)
project(key-exchange LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

set(BUNDLE "${CMAKE_CURRENT_SOURCE_DIR}/../../generated/bike-l1"
    CACHE PATH "What fwgen --scheme bike-l1 wrote")
add_subdirectory("${BUNDLE}" bike-l1)

add_executable(key-exchange key_exchange.c)
target_link_libraries(key-exchange PRIVATE fwgen::bike-l1)
