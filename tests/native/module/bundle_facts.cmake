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

# Appends " path.to.key=value" to `words` for each value in a JSON object or array, but for nulls.
function(flatten json path)
    string(JSON kind TYPE "${json}")
    string(JSON length LENGTH "${json}")
    set(index 0)
    while(index LESS length)
        set(key ${index})
        if(kind STREQUAL "OBJECT")
            string(JSON key MEMBER "${json}" ${index})
        endif()
        string(JSON type TYPE "${json}" ${key})
        string(JSON value GET "${json}" ${key})
        if(type MATCHES "OBJECT|ARRAY")
            flatten("${value}" "${path}${key}.")
        elseif(NOT type STREQUAL "NULL")
            string(APPEND words " ${path}${key}=${value}")
        endif()
        math(EXPR index "${index} + 1")
    endwhile()
    set(words "${words}" PARENT_SCOPE)
endfunction()

# Sets the variable of that name to the flattened object, or to nothing if the manifest has null.
function(manifest_object key)
    set(words "")
    string(JSON type ERROR_VARIABLE absent TYPE "${manifest}" ${key})
    if(type STREQUAL "OBJECT")
        string(JSON object GET "${manifest}" ${key})
        flatten("${object}" "")
    endif()
    set(${key} "${words}" PARENT_SCOPE)
endfunction()

# Likewise, to a number or to 0.
function(manifest_parameter key)
    string(JSON value ERROR_VARIABLE absent GET "${manifest}" parameters ${key})
    if(absent)
        set(value 0)
    endif()
    set(${key} ${value} PARENT_SCOPE)
endfunction()

string(JSON name GET "${manifest}" name)
string(JSON prefix GET "${manifest}" prefix)
manifest_parameter(r)
manifest_parameter(t)
manifest_object(decoder)
manifest_object(kem)
string(TOUPPER "${prefix}" macro_prefix)
manifest_list(targets targets)
manifest_list(functions functions name)
if(decoder)
    manifest_list(stack_bytes functions stack_bytes)
endif()
string(REPLACE " ${prefix}_" " " functions "${functions}")

include("${CMAKE_CURRENT_LIST_DIR}/sampler_facts.cmake")

configure_file("${CMAKE_CURRENT_LIST_DIR}/bundle_facts.h.in" "${FACTS}/bundle_facts.h" @ONLY)
