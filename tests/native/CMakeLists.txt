# The test programs are compiled once. Each run loads one build of one bundle as a module.
add_library(harness STATIC
            harness/checks.cc harness/host.cc harness/invocation.cc harness/main.cc
            harness/pages.cc harness/stack.cc kernels.cc ring_values.cc)
target_include_directories(harness PUBLIC . harness module)
target_link_libraries(harness PUBLIC reference GTest::gtest Threads::Threads ${CMAKE_DL_LIBS})

foreach(program bundle_test kernel_test planted_fault_test)
    add_executable(${program} ${program}.cc)
    target_link_libraries(${program} PRIVATE harness)
endforeach()

set(records "${CMAKE_CURRENT_BINARY_DIR}/records")
configure_file(CTestCustom.cmake.in "${CMAKE_BINARY_DIR}/CTestCustom.cmake" @ONLY)

include(bundles.cmake)
include(schemes.cmake)

module_path(module r257 assembly)
add_module_test(planted-faults planted_fault_test "${module}" portable)
