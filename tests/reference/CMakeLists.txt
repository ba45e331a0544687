add_library(reference STATIC poly.cc ring.cc)
target_include_directories(reference PUBLIC ..)

add_executable(reference_test reference_test.cc)
target_link_libraries(reference_test PRIVATE reference GTest::gtest_main)
add_test(NAME reference COMMAND reference_test --gtest_brief=1)
