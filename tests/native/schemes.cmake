# The bundles under test, one a line. Each is built as assembly and as intrinsics, and in any FORMS
# of bundles.cmake that it names; every kernel is then checked on every target.

test_scheme(bike-l1 --scheme bike-l1 EMULATED_IF_LACKING ESSENTIALS emulated FORMS emulated)
test_scheme(bike-l3 --scheme bike-l3 NATIVE_ONLY ESSENTIALS assembly)
test_scheme(bike-l5 --scheme bike-l5 NATIVE_ONLY ESSENTIALS assembly)

# "Split" marks a prime modulo which 2 is not primitive, so that x^r + 1 has more than two factors.
# decoder/schemes.cmake has more rings.
test_ring(2)                      # the smallest ring, and the only even prime
test_ring(3 ASSEMBLY_ONLY)
test_ring(64)                     # exactly one word; no spare bits; squares vanish
test_ring(257 FORMS featureless ${forms_without_one})  # split
test_ring(1025 FORMS emulated)    # 1 modulo 64; just above a power of two; odd and composite

# Choices that the planner would not make by itself.
test_scheme(toom --r 3011 --name toom --set ring.toom=3 EMULATED_IF_LACKING FORMS emulated)
test_scheme(toom4 --r 7001 --name toom4 --set ring.toom=4 NATIVE_ONLY)
test_scheme(transform --r 4001 --name transform --set ring.avx512.method=transform FORMS emulated)
test_scheme(horizontal --r 2053 --name horizontal --set ring.leaf=horizontal ASSEMBLY_ONLY)
test_scheme(vertical --r 2500 --name vertical --set ring.leaf=vertical ASSEMBLY_ONLY)
test_scheme(unrolled --r 2029 --name unrolled --unroll full NATIVE_ONLY)
test_scheme(from-file --scheme "${CMAKE_CURRENT_LIST_DIR}/depth-and-padding.toml" NATIVE_ONLY)

if(FWGEN_LONG_TESTS)
    foreach(r 4 5 7 8 31 61 63 65 128 129 191 193 255 256 509 511 513 1021 1024 1031 2047 2048 4093
              4097 8191 8209 12329 16384 65537)
        test_ring(${r})
    endforeach()
    foreach(leaf karatsuba horizontal vertical)
        foreach(toom 0 3 4)
            set(name ${leaf}-toom${toom})
            test_scheme(${name} --r 6007 --name ${name} --set ring.leaf=${leaf}
                        --set ring.toom=${toom} FORMS emulated)
        endforeach()
    endforeach()
    test_scheme(bike-l1-unrolled --scheme bike-l1 --unroll full)
endif()
