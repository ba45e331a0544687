# fwgen_add_library(<target> SCHEME <name or file> [ORDER d] [PREFIX p] [TARGETS <name>...]
#                   [OPTIONS <argument of fwgen>...])
#
# A static library, generated when it is built, and again when the file or fwgen changes.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# As a bundle's own CMakeLists.txt does, which is not there yet when this runs.
function(_fwgen_fit_into_project target)
    get_property(may_be_shared GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
    if(may_be_shared AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    list(FILTER options EXCLUDE REGEX "^[-/]std[=:]|^-ansi$")
    if(NOT MSVC AND CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        list(APPEND options -Wno-error)
    endif()
    if(NOT (CMAKE_BUILD_TYPE OR CMAKE_CONFIGURATION_TYPES OR CMAKE_C_FLAGS MATCHES "-O" OR MSVC))
        list(PREPEND options -O2)
    endif()
    set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${options})
endfunction()

function(fwgen_add_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCHEME;ORDER;PREFIX" "TARGETS;OPTIONS")
    if(NOT DEFINED arg_SCHEME OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "Write fwgen_add_library(${target} SCHEME <name or file> [ORDER d] "
                "[PREFIX p] [TARGETS <name>...] [OPTIONS <argument>...]).")
    endif()
    if(NOT CMAKE_C_COMPILER_LOADED)
        message(FATAL_ERROR "fwgen_add_library needs C. Add it to the languages of project().")
    endif()

    set(command "${FWGEN_EXECUTABLE}" generate "--scheme=${arg_SCHEME}")
    if(DEFINED arg_ORDER)
        list(APPEND command "--order=${arg_ORDER}")
    endif()
    if(DEFINED arg_PREFIX)
        list(APPEND command "--prefix=${arg_PREFIX}")
    endif()
    list(TRANSFORM arg_TARGETS PREPEND "--target=")
    list(APPEND command ${arg_TARGETS} ${arg_OPTIONS})

    # The parameters decide which files there are, so a change must also configure again.
    set(inputs "${FWGEN_EXECUTABLE}")
    cmake_path(ABSOLUTE_PATH arg_SCHEME OUTPUT_VARIABLE file)
    if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
        list(APPEND inputs "${file}")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
    execute_process(COMMAND ${command} --list-files WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                    RESULT_VARIABLE failed OUTPUT_VARIABLE listing ERROR_VARIABLE problems)
    if(failed)
        string(REPLACE "\n" "\n " problems "${problems}")  # CMake keeps indented lines as they are
        message(FATAL_ERROR "fwgen cannot generate ${target} (${failed}):\n ${problems}")
    endif()

    set(bundle "${CMAKE_CURRENT_BINARY_DIR}/fwgen/${target}")
    string(REGEX MATCHALL "[^\r\n]+" files "${listing}")
    set(sources ${files})
    set(assembly ${files})
    list(FILTER sources INCLUDE REGEX "^src/[^/]*\\.c$")
    list(FILTER assembly INCLUDE REGEX "^src/[^/]*\\.S$")
    foreach(paths files sources assembly)
        list(TRANSFORM ${paths} PREPEND "${bundle}/")
    endforeach()

    # Files whose content stays keep their time stamps, and are not compiled again.
    add_custom_command(
        OUTPUT "${bundle}.stamp"
        BYPRODUCTS ${files}
        COMMAND ${command} "--out=${bundle}"
        COMMAND "${CMAKE_COMMAND}" -E touch "${bundle}.stamp"
        DEPENDS ${inputs}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Generating ${target} with fwgen"
        VERBATIM)
    add_custom_target(${target}_generate DEPENDS "${bundle}.stamp")

    add_library(${target} STATIC ${sources})
    add_dependencies(${target} ${target}_generate)
    if(NOT MSVC AND assembly)
        # As C, they get the same compiler, target and switches as the rest, and so agree with it.
        target_sources(${target} PRIVATE ${assembly})
        set_source_files_properties(${assembly} PROPERTIES
                                    LANGUAGE C COMPILE_OPTIONS "-xassembler-with-cpp")
    endif()
    set_target_properties(${target} PROPERTIES C_STANDARD 11 FWGEN_BUNDLE "${bundle}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${bundle}/include>")
    _fwgen_fit_into_project(${target})
endfunction()

cmake_policy(POP)
