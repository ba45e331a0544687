# What every test program needs. `fwgen verify` reads the names after "fwgen needs:".
find_package(Threads REQUIRED)
find_package(GTest)
find_package(OpenSSL COMPONENTS Crypto)
set(absent "")
if(NOT TARGET GTest::gtest)
    list(APPEND absent GoogleTest)
endif()
if(NOT OpenSSL_FOUND)
    list(APPEND absent OpenSSL)
endif()
if(absent)
    message(FATAL_ERROR "fwgen needs: ${absent}")
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

# Most of the time to compile a file goes on GoogleTest's and the standard library's templates, so
# each target is compiled as one file. Files of tests do little work, and are not optimised.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
