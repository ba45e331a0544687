# Builds and runs the native tests. A bundle has its own CMakeLists.txt, and needs nothing here.
#
#     cmake -S . -B build/native -G Ninja
#     cmake --build build/native
#     ctest --test-dir build/native -j 2 --output-on-failure
cmake_minimum_required(VERSION 3.20)
project(fwgen_tests LANGUAGES C CXX)

option(FWGEN_LONG_TESTS "Test many more rings, plans and records" OFF)
set(FWGEN_BUNDLE_FLAGS "-O2" CACHE STRING "Compiler flags for the bundles under test")
find_program(FWGEN_EXECUTABLE fwgen HINTS "${PROJECT_SOURCE_DIR}/.venv/bin" REQUIRED
             DOC "The generator under test")

include(tests/native/harness/settings.cmake)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")
if(FWGEN_LONG_TESTS)
    add_compile_definitions(FWGEN_LONG_TESTS)
endif()

enable_testing()
add_subdirectory(tests/native)

# Built as a user would build it: a project of its own, on the committed bundle.
add_test(NAME example.multiply
         COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test
                 "${PROJECT_SOURCE_DIR}/examples/multiply" "${PROJECT_BINARY_DIR}/examples/multiply"
                 --build-generator "${CMAKE_GENERATOR}" --build-noclean
                 --build-options "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
                 --test-command multiply)
