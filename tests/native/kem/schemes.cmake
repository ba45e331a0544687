# HQC's bundles under test. BIKE's are in ../schemes.cmake and ../decoder/schemes.cmake.

# test_hqc(NAME R W WR N1 K COPIES [...]), with the further arguments of test_scheme.
function(test_hqc name r w wr n1 k copies)
    string(APPEND FWGEN_BUNDLE_FLAGS " -O1")
    test_scheme(${name} --name ${name} --r ${r} --set kem=hqc --set hqc.w=${w} --set hqc.wr=${wr}
                --set hqc.n1=${n1} --set hqc.k=${k} --set hqc.copies=${copies} ${ARGN})
endfunction()

test_scheme(hqc-1 --scheme hqc-1 FORMS emulated)
test_scheme(hqc-3 --scheme hqc-3 ASSEMBLY_ONLY FORMS ${slow_forms})
test_scheme(hqc-5 --scheme hqc-5 ASSEMBLY_ONLY FORMS ${slow_forms})

test_hqc(hqc-small 1283 6 7 10 4 1 ASSEMBLY_ONLY FORMS ${slow_forms})
# The shortest code, an even number of copies, and so much noise that decoding often fails.
test_hqc(hqc-noisy 773 17 18 3 1 2 ASSEMBLY_ONLY FORMS ${slow_forms})

if(FWGEN_LONG_TESTS)
    test_hqc(hqc-lightest 389 1 1 3 1 1 FORMS emulated)
    test_hqc(hqc-most-parity 8363 40 255 65 1 1 FORMS emulated)
    test_hqc(hqc-odd-message 12301 33 31 23 17 4 FORMS emulated)
    test_hqc(hqc-largest 184477 255 255 96 32 15)
endif()
