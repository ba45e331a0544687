# cmake -DBUNDLE=folder -DMODULE=file.so -DCOMPILER=cc "-DFLAGS=-O2 ..." -P build_module.cmake
#
# Compiles a bundle and the adapter into a loadable module. It is a script because a bundle's
# files are known only once it is generated, which is at build time. -DPORTABLE=file.o names what
# build_portable.cmake made of the portable kernels, which then are not compiled again.
cmake_minimum_required(VERSION 3.20)

set(FACTS "${MODULE}.include")
include("${CMAKE_CURRENT_LIST_DIR}/bundle_facts.cmake")

file(GLOB sources "${BUNDLE}/src/*.c" "${BUNDLE}/src/*.S")
if(PORTABLE)
    list(FILTER sources EXCLUDE REGEX "_portable\\.c$")
    list(APPEND sources "${PORTABLE}")
endif()
separate_arguments(flags UNIX_COMMAND "${FLAGS}")

# -Bsymbolic: calls within the module are direct, as they are in a static library.
execute_process(
    COMMAND "${COMPILER}" ${flags} -shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic
            -I "${BUNDLE}/include" -I "${FACTS}" -I "${CMAKE_CURRENT_LIST_DIR}"
            ${sources} "${CMAKE_CURRENT_LIST_DIR}/adapter.c" -o "${MODULE}"
    COMMAND_ERROR_IS_FATAL ANY)
