# find_package(fwgen) gives fwgen_add_library. `fwgen --cmake-dir` prints this folder.
# FWGEN_EXECUTABLE names the generator; by default it is the one that this file came with.

if(CMAKE_VERSION VERSION_LESS 3.20)
    set(fwgen_FOUND FALSE)
    set(fwgen_NOT_FOUND_MESSAGE "fwgen needs CMake 3.20 or later.")
    return()
endif()

function(_fwgen_find_executable folder)
    # A checkout's script is beside this folder; an installation's is in a folder above it.
    set(hints "${folder}/../scripts")
    foreach(level RANGE 6)
        cmake_path(GET folder PARENT_PATH folder)
        list(APPEND hints "${folder}/bin" "${folder}/Scripts")
    endforeach()
    find_program(FWGEN_EXECUTABLE fwgen HINTS ${hints} NO_CMAKE_FIND_ROOT_PATH
                 DOC "The fwgen command")
endfunction()

_fwgen_find_executable("${CMAKE_CURRENT_LIST_DIR}")
if(NOT FWGEN_EXECUTABLE)
    set(fwgen_FOUND FALSE)
    set(fwgen_NOT_FOUND_MESSAGE "The fwgen command was not found. Set FWGEN_EXECUTABLE to its path.")
    return()
endif()

# A bundle is C, whatever the project's languages. A function could not enable one.
if(PROJECT_NAME AND NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/fwgenAddLibrary.cmake")
