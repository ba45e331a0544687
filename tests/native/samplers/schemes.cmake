# The bundles of samplers and symmetric functions under test.

# These bundles are large, and the compiler would take most of the tests' time at -O2.
function(test_large_scheme name file)
    string(APPEND FWGEN_BUNDLE_FLAGS " -O1")
    test_scheme(${name} --scheme "${file}" --name ${name} ${ARGN})
endfunction()

foreach(name small standards)
    test_large_scheme(samplers-${name} "${CMAKE_CURRENT_LIST_DIR}/${name}.toml" FORMS emulated)
endforeach()
test_large_scheme(samplers-boundaries "${CMAKE_CURRENT_LIST_DIR}/boundaries.toml"
                  ASSEMBLY_ONLY FORMS ${slow_forms})
test_large_scheme(symmetric "${CMAKE_CURRENT_LIST_DIR}/../symmetric/every-part.toml" FORMS emulated)

if(FWGEN_LONG_TESTS)
    include("${CMAKE_CURRENT_LIST_DIR}/sweeps.cmake")
endif()
