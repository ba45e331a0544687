# From the root of the repository:
#   fwgen --scheme bike-l1 --order 2 --target cortex-m4 -o build/bike-l1-masked
#   cmake -S examples/firmware -B build/firmware --toolchain cortex-m4.cmake
#   cmake --build build/firmware --target run
cmake_minimum_required(VERSION 3.21)
project(firmware LANGUAGES C ASM)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

set(BUNDLE "${CMAKE_CURRENT_SOURCE_DIR}/../../build/bike-l1-masked"
    CACHE PATH "What fwgen --scheme bike-l1 --order 2 wrote")
add_subdirectory("${BUNDLE}" bike-l1)

set(memory_map "${CMAKE_CURRENT_SOURCE_DIR}/memory.ld")
add_executable(firmware board.c main.c startup.S)
set_target_properties(firmware PROPERTIES SUFFIX .elf LINK_DEPENDS "${memory_map}")
target_link_libraries(firmware PRIVATE fwgen::bike-l1)
target_link_options(firmware PRIVATE -nostartfiles -Wl,--gc-sections "-T${memory_map}")

add_custom_target(run USES_TERMINAL
    COMMAND qemu-system-arm -M mps2-an386 -display none -monitor none -serial none -semihosting
            -kernel $<TARGET_FILE:firmware>)
