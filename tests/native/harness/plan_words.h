// A part of the manifest, as bundle_facts.cmake spells it: "length=761 draw.bits=10".
#ifndef FWGEN_TESTS_PLAN_WORDS_H
#define FWGEN_TESTS_PLAN_WORDS_H

#include <map>
#include <string>

#include "host.h"

class PlanWords {
  public:
    explicit PlanWords(const char *words) {
        for (const std::string &word : words_of(words)) {
            const size_t equals = word.find('=');
            values_[word.substr(0, equals)] = word.substr(equals + 1);
        }
    }

    bool has(const std::string &key) const { return values_.count(key) != 0; }
    std::string text(const std::string &key) const { return has(key) ? values_.at(key) : ""; }
    size_t number(const std::string &key) const { return has(key) ? std::stoul(text(key)) : 0; }
    bool flag(const std::string &key) const { return values_.at(key) == "ON"; }

  private:
    std::map<std::string, std::string> values_;
};

#endif
