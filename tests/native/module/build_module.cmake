# cmake -DBUNDLE=folder -DMODULE=file.so -DCOMPILER=cc "-DFLAGS=-O2 ..." -P build_module.cmake
#
# Compiles a bundle and the adapter into a loadable module. It is a script because a bundle's
# files are known only once it is generated, which is at build time. Optional:
#
#   -DFORM=intrinsics, or emulated for intrinsics on SIMDe
#   -DPORTABLE=file.o   what build_portable.cmake made, which then is not made again
#   -DFACTS=folder      facts that are already written
#   -DPROBES=files      see target_facts.cmake
#   -DREST=file.so      another module, which supplies the functions that this bundle leaves out
cmake_minimum_required(VERSION 3.20)

file(GLOB sources "${BUNDLE}/src/*.c" "${BUNDLE}/src/*.S")
if(PORTABLE)
    list(FILTER sources EXCLUDE REGEX "_portable\\.c$")
    list(APPEND sources "${PORTABLE}")
endif()
if(NOT FACTS)
    set(FACTS "${MODULE}.include")
    include("${CMAKE_CURRENT_LIST_DIR}/bundle_facts.cmake")
endif()
if(REST)
    set(rest -Wl,--no-as-needed "${REST}")
endif()

separate_arguments(flags UNIX_COMMAND "${FLAGS} -DFW_MASKED_C")  # which an Arm host needs
if(FORM STREQUAL "intrinsics")
    list(APPEND flags -DFW_NO_ASM)
elseif(FORM STREQUAL "emulated")
    list(APPEND flags -DFW_NO_ASM [[-DFW_INTRINSICS_HEADER="simde_shim.h"]]
         -I "${CMAKE_CURRENT_LIST_DIR}/.." -DFW_CPU_PROBE=probe_everything
         -DCPU_VIEW=CPU_WITH_EVERYTHING -mavx2 -mbmi2 -mpopcnt -mpclmul -maes -Wno-psabi
         -Og -DSIMDE_NO_INLINE)  # inlined, SIMDe takes minutes to compile one KEM
endif()

# Reading the intrinsics' header takes as long as compiling a small file, so it is read once.
if(FORM MATCHES "^(intrinsics|emulated)$")
    set(includes "")
    file(GLOB c_sources "${BUNDLE}/src/*.c")
    foreach(source IN LISTS c_sources)
        file(READ "${source}" start LIMIT 4096)
        if(start MATCHES "FW_INTRINSICS_HEADER")
            list(APPEND includes "${source}")
            list(REMOVE_ITEM sources "${source}")
        endif()
    endforeach()
    list(TRANSFORM includes REPLACE "^.*/(.*)$" "#include \"\\1\"\n")
    file(WRITE "${MODULE}.c" ${includes})
    list(APPEND sources -iquote "${BUNDLE}/src" "${MODULE}.c")
endif()

# Calls within the module are direct, as they are in a static library. Apple's always are.
if(NOT CMAKE_HOST_APPLE)
    list(APPEND flags -fno-semantic-interposition -Wl,-Bsymbolic)
endif()
execute_process(
    COMMAND ${COMPILER} ${flags} -pipe -shared -fPIC
            -I "${BUNDLE}/include" -I "${FACTS}" -I "${CMAKE_CURRENT_LIST_DIR}"
            ${sources} "${CMAKE_CURRENT_LIST_DIR}/adapter.c" ${rest} -o "${MODULE}"
    COMMAND_ERROR_IS_FATAL ANY)
