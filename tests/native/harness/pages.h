// Memory between two guard pages, which catch the stray accesses that ASan misses in assembly.
#ifndef FWGEN_TESTS_PAGES_H
#define FWGEN_TESTS_PAGES_H

#include <cstddef>
#include <cstdint>

class GuardedPages {
  public:
    explicit GuardedPages(size_t at_least);
    ~GuardedPages();
    GuardedPages(const GuardedPages &) = delete;
    GuardedPages &operator=(const GuardedPages &) = delete;

    uint8_t *begin() const { return begin_; }
    uint8_t *end() const { return begin_ + size_; }
    size_t size() const { return size_; }

    void set_writable(bool writable) const;

  private:
    size_t guard_;
    size_t size_;
    uint8_t *begin_;
};

#endif
