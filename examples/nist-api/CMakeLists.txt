cmake_minimum_required(VERSION 3.20)
project(nist-api LANGUAGES C)

set(BUNDLE "" CACHE PATH "What fwgen --scheme hqc-1 --api nist --prefix kem wrote, or any other KEM")
add_subdirectory("${BUNDLE}" kem)

add_executable(exchange exchange.c)
target_link_libraries(exchange PRIVATE fwgen_kem)
