// The register of kernels. One that is listed here gets every check, on every bundle and target.
#ifndef FWGEN_TESTS_KERNELS_H
#define FWGEN_TESTS_KERNELS_H

#include <string>
#include <vector>

#include "kernel.h"

// Those that this bundle's header declares.
std::vector<Kernel> kernels_of(const bundle_api &api);

Kernel kernel_named(const bundle_api &api, const std::string &name);

// The functions in the manifest that no test calls.
std::vector<std::string> untested_functions(const bundle_api &api);

#endif
