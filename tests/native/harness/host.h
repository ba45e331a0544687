// Which targets ought to run here, worked out without the bundle's dispatcher: were it asked, a
// broken one could turn every test into "not run".
#ifndef FWGEN_TESTS_HOST_H
#define FWGEN_TESTS_HOST_H

#include <functional>
#include <string>
#include <vector>

#include "bundle_api.h"

// Oldest first.
const std::vector<std::string> &all_targets();

bool host_can_run(const std::string &target);

// The targets that this build holds and that its view of the CPU allows, oldest first.
std::vector<std::string> usable_targets(const bundle_api &api);

// Does the work on that target, and goes back to the one that was in use.
void on_target(const bundle_api &api, const std::string &target, const std::function<void()> &work);

// Splits one of the table's lists.
std::vector<std::string> words_of(const char *list);

bool contains(const std::vector<std::string> &names, const std::string &name);

#endif
