# The test programs are compiled once. Each run loads one build of one bundle as a module.
add_library(harness STATIC
            harness/checks.cc harness/host.cc harness/invocation.cc harness/main.cc
            harness/pages.cc harness/stack.cc kernels.cc ring_values.cc
            harness/placed_bytes.cc samplers/checks.cc samplers/generator.cc samplers/streams.cc
            samplers/under_test.cc symmetric/functions.cc
            harness/call.cc harness/call_checks.cc decoder/assembled.cc decoder/cases.cc
            decoder/under_test.cc kem/ciphertexts.cc kem/under_test.cc
            masked/checks.cc masked/shares.cc masked/under_test.cc)
target_compile_options(harness PRIVATE -O1 INTERFACE ${quick_to_compile})
target_include_directories(harness PUBLIC . harness module)
target_link_libraries(harness PUBLIC reference GTest::gtest Threads::Threads ${CMAKE_DL_LIBS})

foreach(program bundle_test kernel_test planted_fault_test)
    add_executable(${program} ${program}.cc)
    target_link_libraries(${program} PRIVATE harness)
endforeach()
target_sources(kernel_test PRIVATE samplers/sampler_test.cc symmetric/aes_test.cc
                                   symmetric/hash_test.cc decoder/decoder_test.cc
                                   kem/kem_test.cc masked/masked_test.cc)
add_executable(planted_sampler_fault_test samplers/planted_fault_test.cc)
target_link_libraries(planted_sampler_fault_test PRIVATE harness)
add_executable(planted_call_fault_test decoder/planted_fault_test.cc)
target_link_libraries(planted_call_fault_test PRIVATE harness)
add_executable(planted_masking_fault_test masked/planted_fault_test.cc)
target_link_libraries(planted_masking_fault_test PRIVATE harness)

# Most of a test file's compiling is GoogleTest's header.
target_precompile_headers(harness PRIVATE <gtest/gtest.h>)
target_precompile_headers(kernel_test PRIVATE <gtest/gtest.h>)
foreach(program bundle_test planted_fault_test planted_sampler_fault_test planted_call_fault_test
        planted_masking_fault_test)
    target_precompile_headers(${program} REUSE_FROM kernel_test)
endforeach()

set(records "${CMAKE_CURRENT_BINARY_DIR}/records")
configure_file(CTestCustom.cmake.in "${CMAKE_BINARY_DIR}/CTestCustom.cmake" @ONLY)

include(bundles.cmake)
include(schemes.cmake)
include(samplers/schemes.cmake)
include(decoder/schemes.cmake)
include(masked/schemes.cmake)

module_path(module r257 assembly)
add_module_test(planted-faults planted_fault_test "${module}" portable)
module_path(module samplers-small assembly)
add_module_test(planted-sampler-faults planted_sampler_fault_test "${module}" portable)
module_path(module new-kem assembly)
add_module_test(planted-call-faults planted_call_fault_test "${module}" portable)
module_path(module masked-second-order assembly)
add_module_test(planted-masking-faults planted_masking_fault_test "${module}" portable)
