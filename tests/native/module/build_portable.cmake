# cmake -DBUNDLE=folder -DPORTABLE=file.o -DCOMPILER=cc "-DFLAGS=-O2 ..." -P build_portable.cmake
#
# Compiles a bundle's portable kernels into one object. No switch changes them, so forms share it.
# With -DFACTS=folder it writes the facts, which they share too.
cmake_minimum_required(VERSION 3.20)

if(FACTS)
    include("${CMAKE_CURRENT_LIST_DIR}/bundle_facts.cmake")
endif()

file(GLOB sources "${BUNDLE}/src/*_portable.c")
separate_arguments(flags UNIX_COMMAND "${FLAGS} -DFW_MASKED_C")  # which an Arm host needs

execute_process(
    COMMAND ${COMPILER} ${flags} -r -nostdlib -fPIC -fno-semantic-interposition
            -I "${BUNDLE}/include" ${sources} -o "${PORTABLE}"
    COMMAND_ERROR_IS_FATAL ANY)
