cmake_minimum_required(VERSION 3.20)
project(host-hooks LANGUAGES C)

set(BUNDLE "" CACHE PATH "What fwgen --scheme bike-l1 --set host_sha3=true wrote")
add_subdirectory("${BUNDLE}" bike-l1)
target_compile_definitions(fwgen_fw_bike_l1 PRIVATE FW_WIPE=OPENSSL_cleanse FW_CPU_PROBE=probe_cpu)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_executable(key-exchange ../key-exchange/key_exchange.c hashes.c probe.c)
target_link_libraries(key-exchange PRIVATE fwgen::bike-l1 OpenSSL::Crypto)
