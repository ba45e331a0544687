#include "functions.h"

#include "host.h"
#include "subject.h"

Names symmetric_functions() {
    Names all = {"aes256_ctr_read"};
    for (const Names &names :
         {kShakes, kSha3s, kParallelHashes, kCounterHashes, kAesInits, kRandomStrings}) {
        all.insert(all.end(), names.begin(), names.end());
    }
    return all;
}

Names listed(const Names &names) {
    const Names functions = words_of(Module(subject().module).api().listed_functions);
    Names found;
    for (const std::string &name : names) {
        if (contains(functions, name)) {
            found.push_back(name);
        }
    }
    return found;
}
