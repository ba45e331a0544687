#include "pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

GuardedPages::GuardedPages(size_t at_least)
    : guard_(static_cast<size_t>(sysconf(_SC_PAGESIZE))),
      size_((at_least + guard_ - 1) / guard_ * guard_) {
    void *mapping =
        mmap(nullptr, size_ + 2 * guard_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "mmap");
    }
    begin_ = static_cast<uint8_t *>(mapping) + guard_;
    set_writable(true);
}

GuardedPages::~GuardedPages() {
    munmap(begin_ - guard_, size_ + 2 * guard_);
}

void GuardedPages::set_writable(bool writable) const {
    if (mprotect(begin_, size_, writable ? PROT_READ | PROT_WRITE : PROT_READ) != 0) {
        throw std::system_error(errno, std::generic_category(), "mprotect");
    }
}
