# Without these, liboqs's probe for VPCLMULQDQ fails and BIKE silently loses its fastest path.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
string(APPEND CMAKE_C_FLAGS " -DX86_64 -I${CMAKE_BINARY_DIR}/include")
