# The masked bundles under test. tests/cortex_m4 checks the remaining target.

# test_masked(NAME [...]): NAME.toml, with the further arguments of test_scheme.
function(test_masked name)
    test_large_scheme(masked-${name} "${CMAKE_CURRENT_LIST_DIR}/${name}.toml" ${ARGN})
endfunction()

test_masked(standards ASSEMBLY_ONLY)
test_masked(second-order WIDEST_EMULATED FORMS emulated)

if(FWGEN_LONG_TESTS)
    test_masked(other-standards)
    test_masked(fourth-order FORMS emulated)
    test_masked(highest-order)
endif()
