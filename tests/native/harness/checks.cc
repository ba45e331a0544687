#include "checks.h"

#include <algorithm>
#include <string>
#include <vector>

#include "invocation.h"
#include "stack.h"

using reference::Ring;
using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

namespace {

std::vector<Case> random_cases(const Ring &ring, const Kernel &kernel, size_t count) {
    Random random(static_cast<Random::result_type>(ring.r()));
    std::vector<Case> cases;
    for (size_t i = 0; i < count; ++i) {
        cases.push_back(kernel.random_case(ring, random));
        cases.back().description = "random case " + std::to_string(i);
    }
    return cases;
}

AssertionResult matches(const bundle_api &api, const Kernel &kernel, const std::vector<Case> &cases,
                        const std::vector<Layout> &layouts) {
    if (cases.empty()) {
        return AssertionFailure() << kernel << " has no cases";
    }
    std::vector<Bytes> expected(cases.size());
    std::transform(cases.begin(), cases.end(), expected.begin(),
                   [&](const Case &inputs) { return kernel.expected(Ring(api.r), inputs); });
    for (const Layout &layout : layouts) {
        Invocation invocation(api, kernel, layout);
        for (size_t i = 0; i < cases.size(); ++i) {
            AssertionResult result = invocation.run(cases[i], expected[i]);
            if (!result) {
                return result << ", with dirt " << int{layout.dirt} << ", byte offset "
                              << layout.byte_offset << " and inputs in buffers "
                              << testing::PrintToString(layout.input_buffers);
            }
        }
    }
    return AssertionSuccess();
}

// The reference is quadratic in r, so large rings get fewer cases.
std::vector<Case> few_cases(const bundle_api &api, const Kernel &kernel) {
    return random_cases(Ring(api.r), kernel, api.r < 1000 ? 4 : 1);
}

// Every way to put the inputs in the output's buffer, 0, in each other's, or in a new one.
std::vector<std::vector<size_t>> sharings(const Kernel &kernel) {
    const size_t first = kernel.output == Kind::kCount ? 1 : 0;
    std::vector<std::vector<size_t>> all = {{}};
    for (size_t input = 0; input < kernel.inputs.size(); ++input) {
        std::vector<std::vector<size_t>> longer;
        for (const std::vector<size_t> &start : all) {
            const size_t used = start.empty() ? 0 : *std::max_element(start.begin(), start.end());
            for (size_t buffer = first; buffer <= used + 1; ++buffer) {
                longer.push_back(start);
                longer.back().push_back(buffer);
            }
        }
        all = longer;
    }
    return all;
}

// Inputs that share a buffer have one value.
void share_values(Case &inputs, const std::vector<size_t> &buffers) {
    for (size_t i = 0; i < buffers.size(); ++i) {
        for (size_t earlier = 0; earlier < i; ++earlier) {
            if (buffers[earlier] == buffers[i]) {
                inputs.inputs[i] = inputs.inputs[earlier];
            }
        }
    }
}

}  // namespace

AssertionResult matches_on_edge_cases(const bundle_api &api, const Kernel &kernel) {
    return matches(api, kernel, kernel.edge_cases(Ring(api.r)), {Layout()});
}

AssertionResult matches_on_random_cases(const bundle_api &api, const Kernel &kernel) {
    const size_t count = std::clamp<size_t>(100'000 / api.r, 4, 100);
    return matches(api, kernel, random_cases(Ring(api.r), kernel, count), {Layout()});
}

AssertionResult overwrites_any_output(const bundle_api &api, const Kernel &kernel) {
    std::vector<Layout> layouts;
    for (const uint8_t dirt : Bytes{0x00, 0x5A, 0xA5, 0xFF}) {
        layouts.emplace_back().dirt = dirt;
    }
    return matches(api, kernel, few_cases(api, kernel), layouts);
}

AssertionResult allows_every_aliasing(const bundle_api &api, const Kernel &kernel) {
    for (const std::vector<size_t> &buffers : sharings(kernel)) {
        Layout layout;
        layout.input_buffers = buffers;
        std::vector<Case> cases = few_cases(api, kernel);
        for (Case &inputs : cases) {
            share_values(inputs, buffers);
        }
        if (AssertionResult result = matches(api, kernel, cases, {layout}); !result) {
            return result;
        }
    }
    return AssertionSuccess();
}

AssertionResult allows_any_byte_offset(const bundle_api &api, const Kernel &kernel) {
    std::vector<Layout> layouts;
    for (size_t offset = 1; offset < 64; ++offset) {
        Layout &layout = layouts.emplace_back();
        layout.guard = Layout::Guard::kBefore;
        layout.byte_offset = offset;
    }
    return matches(api, kernel, few_cases(api, kernel), layouts);
}

AssertionResult stays_within_its_buffers(const bundle_api &api, const Kernel &kernel) {
    std::vector<Layout> layouts(2);
    layouts[0].guard = Layout::Guard::kBefore;
    layouts[1].guard = Layout::Guard::kAfter;
    return matches(api, kernel, few_cases(api, kernel), layouts);
}

AssertionResult leaves_no_secret_on_the_stack(const bundle_api &api, const Kernel &kernel) {
    // More than two, since two secrets in a tiny ring may well be equal.
    const std::vector<Case> secrets = random_cases(Ring(api.r), kernel, 6);
    Invocation invocation(api, kernel);
    PrivateStack stack([&invocation] { invocation.call(); });

    invocation.load(secrets[0]);
    invocation.call();  // one-time work, such as binding memset, is not what is compared
    Bytes first;
    for (const Case &secret : secrets) {
        invocation.load(secret);
        const Bytes left = stack.run();
        if (AssertionResult ran = invocation.produced(kernel.expected(Ring(api.r), secret)); !ran) {
            return ran;
        }
        if (first.empty()) {
            first = left;
        }
        if (AssertionResult same = same_stack(left, first); !same) {
            return same << ", by " << kernel << " on " << api.target();
        }
    }
    return AssertionSuccess();
}
