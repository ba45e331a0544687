# A project that generates its bundle from scheme.toml, and links the C files beside it to that.
cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES C)

set(scheme "${CMAKE_CURRENT_SOURCE_DIR}/scheme.toml")
set(bundle "${CMAKE_CURRENT_BINARY_DIR}/the bundle")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${scheme}")
execute_process(COMMAND "${PYTHON}" -m fwgen --scheme "${scheme}" -o "${bundle}"
                RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "fwgen failed")
endif()
add_subdirectory("${bundle}" bundle)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(driver ${sources})
target_link_libraries(driver PRIVATE fwgen::user)
