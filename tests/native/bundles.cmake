# Generates bundles at build time, builds each form of each as a module, and registers its tests.

# The targets are those of this architecture that a bundle has by default.
set(BUNDLE "${CMAKE_CURRENT_BINARY_DIR}/default-bundle")
set(FACTS "${BUNDLE}.facts")
set(COMPILER "${CMAKE_C_COMPILER}")
execute_process(COMMAND "${FWGEN_EXECUTABLE}" --r 3 --only poly_add -o "${BUNDLE}"
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
include(module/host_fits.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROBES})
file(STRINGS "${FACTS}/host_fits.txt" fits)

function(targets_where result fit)
    list(FILTER fits INCLUDE REGEX "=(${fit})$")
    list(FILTER fits EXCLUDE REGEX "^portable=")
    list(TRANSFORM fits REPLACE "=.*" "")
    set(${result} ${fits} PARENT_SCOPE)
endfunction()

# The switches that leave out each tuned target but those named.
function(switches_for_only result)
    set(others ${host_targets})
    list(REMOVE_ITEM others "" ${ARGN})
    list(TRANSFORM others REPLACE "-" "_")
    list(TRANSFORM others TOUPPER)
    list(TRANSFORM others PREPEND -DFW_NO_)
    list(JOIN others " " switches)
    set(${result} "${switches}" PARENT_SCOPE)
endfunction()

targets_where(host_targets "lacks|emulates|runs")

# A form is a set of flags, besides those that build_module.cmake gives it, and
# the targets on which its kernels are checked.
set(assembly_targets portable ${host_targets})
# The portable kernels are the same in every form. tests/objects compiles what cannot run.
targets_where(intrinsics_targets runs)
switches_for_only(intrinsics_flags ${intrinsics_targets})
# Emulation is slow to compile, so it is for what this CPU lacks and for the widest target. It needs
# the first target's instructions itself.
targets_where(emulated_targets emulates)
set(wider ${host_targets})
list(POP_FRONT wider)
if(NOT "avx2" IN_LIST host_targets)  # SIMDe stands in only for x86
    set(wider "")
endif()
if(FWGEN_LONG_TESTS)
    set(emulated_targets ${wider})
elseif(wider AND NOT emulated_targets)
    list(GET wider -1 emulated_targets)
endif()
switches_for_only(emulated_flags ${emulated_targets})
set(emulated_depends "${CMAKE_CURRENT_LIST_DIR}/simde_shim.h")
set(featureless_flags "-DFW_CPU_PROBE=probe_nothing -DCPU_VIEW=CPU_WITH_NOTHING")
set(featureless_targets portable)
foreach(target ${host_targets})
    list(APPEND forms_without_one without-${target})
    string(MAKE_C_IDENTIFIER "FW_NO_${target}" switch)
    string(TOUPPER "-D${switch}" without-${target}_flags)
    set(without-${target}_targets portable ${host_targets})
    list(REMOVE_ITEM without-${target}_targets ${target})
endforeach()

# Where a run is slow, as at level 5 or under emulation, the rest are repeats of smaller sizes.
set(essential_tests *KnownAnswers* *HeaderAndManifest* *Stack* *SmallThread* *RandomCases*
    *OrdinaryDecode* *FailingDecode* *EachKemForm.RejectsImplicitly* *WrongSymbols*)
list(JOIN essential_tests : essential_tests)

file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS
     "${PROJECT_SOURCE_DIR}/generator/*.py" "${PROJECT_SOURCE_DIR}/generator/*.j2"
     "${PROJECT_SOURCE_DIR}/generator/*.h" "${PROJECT_SOURCE_DIR}/params/*"
     "${PROJECT_SOURCE_DIR}/runtime/*")
file(GLOB module_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/module/*" ${PROBES})
set(module_script "${CMAKE_CURRENT_LIST_DIR}/module/build_module.cmake")
set(portable_script "${CMAKE_CURRENT_LIST_DIR}/module/build_portable.cmake")

function(module_path result name form)
    set(${result} "${CMAKE_CURRENT_BINARY_DIR}/modules/${name}.${form}.so" PARENT_SCOPE)
endfunction()

function(add_module_test name program)
    add_test(NAME ${name} COMMAND ${program} ${ARGN} --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# Further arguments go to GoogleTest.
function(test_form name form bundle flags)
    if(NOT DEFINED ${form}_flags AND NOT DEFINED ${form}_targets)
        message(FATAL_ERROR "${name}: there is no form named ${form}")
    endif()
    module_path(module ${name} ${form})
    add_custom_command(
        OUTPUT "${module}"
        COMMAND "${CMAKE_COMMAND}" "-DBUNDLE=${bundle}" "-DMODULE=${module}"
                "-DCOMPILER=${CMAKE_C_COMPILER}" "-DFLAGS=${flags} ${${form}_flags}"
                "-DFORM=${form}" "-DPORTABLE=${bundle}.o" "-DFACTS=${bundle}.facts"
                -P "${module_script}"
        DEPENDS "${bundle}.o" ${${form}_depends}
        COMMENT "Building ${name} (${form})"
        VERBATIM)
    add_custom_target(${name}.${form} ALL DEPENDS "${module}")
    add_dependencies(${name}.${form} ${name}.portable)

    add_module_test(${name}.${form}.bundle bundle_test "${module}")
    list(JOIN assembly_targets " " tested)
    set_tests_properties(${name}.${form}.bundle PROPERTIES ENVIRONMENT "FWGEN_TESTED_TARGETS=${tested}")
    foreach(target ${${form}_targets})
        set(test ${name}.${form}.${target})
        add_module_test(${test} kernel_test "${module}" ${target} "${records}/${test}" ${ARGN})
    endforeach()
endfunction()

# generate_bundle(NAME <fwgen's arguments>...) adds the target NAME.generate, for assembly_targets.
# Some KEMs under test are meant to fail.
function(generate_bundle name)
    set(parameter_files ${ARGN})
    list(FILTER parameter_files INCLUDE REGEX "\\.toml$")
    set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundles/${name}")
    list(TRANSFORM assembly_targets PREPEND --target= OUTPUT_VARIABLE targets)
    add_custom_command(
        OUTPUT "${bundle}.stamp"
        BYPRODUCTS "${bundle}/manifest.json"
        COMMAND "${FWGEN_EXECUTABLE}" ${ARGN} ${targets} --allow-failures -o "${bundle}"
        COMMAND "${CMAKE_COMMAND}" -E touch "${bundle}.stamp"
        DEPENDS "${FWGEN_EXECUTABLE}" ${generator_sources} ${parameter_files}
        COMMENT "Generating ${name}"
        VERBATIM)
    add_custom_target(${name}.generate DEPENDS "${bundle}.stamp")
endfunction()

# test_scheme(NAME <fwgen's arguments>... [<saving>...] [FORMS <form>...])
# FWGEN_LONG_TESTS undoes the savings, and adds what each leaves out:
#   ASSEMBLY_ONLY       no intrinsics
#   NATIVE_ONLY         nor any target that this CPU cannot run
#   WIDEST_EMULATED     only the widest target is emulated, where the others repeat a native one
#   EMULATED_IF_LACKING nothing is emulated on a CPU that runs every target
#   ESSENTIALS <form>   that form gets only the essential tests
function(test_scheme name)
    set(savings ASSEMBLY_ONLY NATIVE_ONLY WIDEST_EMULATED EMULATED_IF_LACKING)
    cmake_parse_arguments(PARSE_ARGV 1 arg "${savings}" ESSENTIALS FORMS)
    if(FWGEN_LONG_TESTS)
        list(PREPEND arg_FORMS intrinsics)
        if(arg_NATIVE_ONLY)
            list(APPEND arg_FORMS emulated)
        endif()
    else()
        if(arg_NATIVE_ONLY)
            set(assembly_targets portable ${intrinsics_targets})
            string(APPEND FWGEN_BUNDLE_FLAGS " -O1")
        elseif(NOT arg_ASSEMBLY_ONLY)
            list(PREPEND arg_FORMS intrinsics)
        endif()
        if(arg_EMULATED_IF_LACKING)
            targets_where(emulated_targets emulates)
        endif()
        if(arg_WIDEST_EMULATED AND emulated_targets)
            list(GET emulated_targets -1 emulated_targets)
            switches_for_only(emulated_flags ${emulated_targets})
        endif()
        set(${arg_ESSENTIALS}_filter "--gtest_filter=${essential_tests}")
    endif()
    generate_bundle(${name} ${arg_UNPARSED_ARGUMENTS})

    set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundles/${name}")
    set(flags "-Werror=implicit-function-declaration ${FWGEN_BUNDLE_FLAGS} ${CMAKE_C_FLAGS}")
    # The manifest holds the digest of every file, and keeps its time stamp if none has changed.
    add_custom_command(
        OUTPUT "${bundle}.o"
        COMMAND "${CMAKE_COMMAND}" "-DBUNDLE=${bundle}" "-DPORTABLE=${bundle}.o"
                "-DCOMPILER=${CMAKE_C_COMPILER}" "-DFLAGS=${flags}" "-DFACTS=${bundle}.facts"
                -P "${portable_script}"
        DEPENDS "${bundle}/manifest.json" ${module_sources}
        COMMENT "Building ${name} (portable kernels)"
        VERBATIM)
    add_custom_target(${name}.portable DEPENDS "${bundle}.o")
    add_dependencies(${name}.portable ${name}.generate)

    if(NOT emulated_targets)
        list(REMOVE_ITEM arg_FORMS emulated)
    endif()
    foreach(form assembly ${arg_FORMS})
        test_form(${name} ${form} "${bundle}" "${flags}" ${${form}_filter})
    endforeach()
endfunction()

# test_ring(R [FORMS <form>...])
function(test_ring r)
    test_scheme(r${r} --r ${r} --name r${r} ${ARGN})
endfunction()
