// A decoder that a user might build from a bundle's public kernels.
#ifndef FWGEN_TESTS_DECODER_ASSEMBLED_H
#define FWGEN_TESTS_DECODER_ASSEMBLED_H

#include "under_test.h"

// A call of P_decode, with the kernels in its place. They have no reduced weight.
Call assembled_decode(const DecoderUnderTest &decoder, const Decoding &decoding);

#endif
