// Loads what build_module.cmake built.
#ifndef FWGEN_TESTS_MODULE_H
#define FWGEN_TESTS_MODULE_H

#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "bundle_api.h"

// Modules keep their symbols to themselves, so builds of one bundle can be loaded side by side.
class Module {
  public:
    // RTLD_NOW: lazy binding would save registers to the stack in the middle of a call.
    explicit Module(const std::string &path)
        : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose) {
        if (handle_) {
            api_ = static_cast<const bundle_api *>(dlsym(handle_.get(), "bundle_under_test"));
        }
        if (api_ == nullptr) {
            throw std::runtime_error(dlerror());
        }
    }

    static bool is_loaded(const std::string &path) {
        return Handle(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD), dlclose) != nullptr;
    }

    const bundle_api &api() const { return *api_; }

    // A public function, named without the prefix. Null if the bundle has none.
    template <typename Signature>
    Signature *find(const std::string &name) const {
        const std::string symbol = std::string(api_->prefix) + "_" + name;
        return reinterpret_cast<Signature *>(dlsym(handle_.get(), symbol.c_str()));
    }

    template <typename Signature>
    Signature *function(const std::string &name) const {
        if (auto *found = find<Signature>(name)) {
            return found;
        }
        throw std::runtime_error(std::string(api_->name) + " has no function " + name);
    }

  private:
    using Handle = std::unique_ptr<void, int (*)(void *)>;

    Handle handle_;
    const bundle_api *api_ = nullptr;
};

#endif
