# cmake -DBUNDLE=folder -DFACTS=folder -P bundle_facts.cmake
#
# Writes FACTS/bundle_facts.h from the bundle's manifest.
cmake_minimum_required(VERSION 3.20)

file(READ "${BUNDLE}/manifest.json" manifest)

# Joins with spaces the items of a list in the manifest, or the member of each that ARGN names.
function(manifest_list result key)
    string(JSON list GET "${manifest}" ${key})
    string(JSON length LENGTH "${list}")
    math(EXPR last "${length} - 1")
    set(items "")
    foreach(index RANGE ${last})
        string(JSON item GET "${list}" ${index} ${ARGN})
        string(APPEND items " ${item}")
    endforeach()
    set(${result} "${items}" PARENT_SCOPE)
endfunction()

string(JSON name GET "${manifest}" name)
string(JSON prefix GET "${manifest}" prefix)
string(JSON r ERROR_VARIABLE no_ring GET "${manifest}" parameters r)
if(no_ring)
    set(r 0)
endif()
string(TOUPPER "${prefix}" macro_prefix)
manifest_list(targets targets)
manifest_list(functions functions name)
string(REPLACE " ${prefix}_" " " functions "${functions}")

include("${CMAKE_CURRENT_LIST_DIR}/sampler_facts.cmake")

configure_file("${CMAKE_CURRENT_LIST_DIR}/bundle_facts.h.in" "${FACTS}/bundle_facts.h" @ONLY)
