// Suites whose parameter is the name of something in the module under test, which may have none.
#ifndef FWGEN_TESTS_NAMED_SUITE_H
#define FWGEN_TESTS_NAMED_SUITE_H

#include "subject.h"

class OnTargetByName : public OnTarget, public testing::WithParamInterface<std::string> {};

#define SUITE_OVER_NAMES(Suite, names)                          \
    GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);       \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(names), \
                             [](const auto &name) { return name.param; })

#endif
