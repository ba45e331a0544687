add_library(reference STATIC
            poly.cc ring.cc bike.cc decoder.cc known_answers.cc
            bytes.cc fixed_weight.cc index_methods.cc known_samples.cc known_symmetric.cc outputs.cc
            sampler.cc signed_methods.cc string_methods.cc symmetric.cc uniform.cc uniformity.cc)
target_include_directories(reference PUBLIC ..)
target_link_libraries(reference PUBLIC GTest::gtest PRIVATE OpenSSL::Crypto)

add_executable(reference_test reference_test.cc bike_reference_test.cc sampler_reference_test.cc)
target_compile_options(reference_test PRIVATE ${quick_to_compile})
target_link_libraries(reference_test PRIVATE reference GTest::gtest_main)
add_test(NAME reference COMMAND reference_test --gtest_brief=1)
