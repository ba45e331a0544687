#include "known_symmetric.h"

namespace reference {
namespace {

Bytes counting(size_t size) {
    Bytes bytes(size);
    for (size_t i = 0; i < size; ++i) {
        bytes[i] = static_cast<uint8_t>(i % 255);
    }
    return bytes;
}

}  // namespace

std::vector<KnownReads> known_reads() {
    return {
        {{"fwgen/prf"}, {100}, "25076825df12b5837e0d9e3e0ea5a9bf484f04f8f5b5549871fc13e70176ce8a"},
        {{"fwgen/prf"},
         {4, 12, 16, 1, 33, 34},
         "25076825df12b5837e0d9e3e0ea5a9bf484f04f8f5b5549871fc13e70176ce8a"},
        {{"fwgen/prf"}, {4200}, "095d17d9d3e33502c6d5a94eb994228cfc77afe3ebd5a76452cfa476da333444"},
    };
}

std::vector<KnownString> known_strings() {
    return {
        {{"fwgen/appendix-b", std::string(64, '0')},
         141,
         false,
         "df80313ad423460d84b950cfc6456794188b2bf535698f44e72937e5472d50f9"},
        {{"fwgen/rand/0"},
         32749,
         false,
         "0d9d085c2c84deb7165252fa51c6e0ba1b3995a59e8272cd604fbe76a877cfdd"},
        {{"fwgen/rand/0"},
         32749,
         true,
         "51585118a96337edaf9f2d32acf3643c421e273b41fcc3afb7cc0b6b2e7d729d"},
        {{"fwgen/rand/1"},
         32771,
         false,
         "d33ae2c066eb440b6076238f303837acfea294d8d861b36b81aecfa757723562"},
        {{"fwgen/rand/1"},
         32771,
         true,
         "d33ae2c066eb440b6076238f303837acfea294d8d861b36b81aecfa757723562"},
        {{"fwgen/rand/2"},
         10163,
         false,
         "49af7a763cff2e4fb023954c84e76d23fe8f9b4a2687f8fa0f7aadbd09cd9e48"},
        {{"fwgen/rand/2"},
         10163,
         true,
         "49af7a763cff2e4fb023954c84e76d23fe8f9b4a2687f8fa0f7aadbd09cd9e48"},
        {{"fwgen/rand/3"},
         256,
         false,
         "170b173b824d8615e798a778250a58dc1b64f8e3308143548c4d908ce20c119e"},
        {{"fwgen/rand/3"},
         256,
         true,
         "170b173b824d8615e798a778250a58dc1b64f8e3308143548c4d908ce20c119e"},
    };
}

std::vector<KnownParallelHash> known_parallel_hashes() {
    return {
        {"SHA384", counting(2000),
         "cbcb51e635e512f53508895d9c1dfaa65c30168688da8716"
         "6a48090023d3b5ebbd3e6a4620751d558e5b80c4988e9d44"},
        {"SHA384", KnownInput{"fwgen/phash"}(888),
         "733f7519e4d97e2626636673da9374b2e1f79d87f467cf1f"
         "e473dda92c304646beb2f099a1e60f456edabfa86ab6e72a"},
        {"SHA384", KnownInput{"fwgen/phash"}(1911),
         "e306f4c8867a2935a3318558f6ec4620129dad6aaf8853aa"
         "3461c1bdd7c82640c3def43b73daa08bbe280536109536cb"},
        {"SHA384", KnownInput{"fwgen/phash"}(1912),
         "b30d2b5480cbacce9f88dd3400cf947c3732465da7c86396"
         "18682c019f9844ed745292dc8297e53c703e357c706400c4"},
        {"SHA384", KnownInput{"fwgen/phash"}(8194),
         "1ae6dc417c2c3f46db5315b79eeef58b227f9933af1ba3ed"
         "31244f97346a0e50e6167a16a3c2f24e397867cb5c8ffa26"},
        {"SHA256", KnownInput{"fwgen/phash"}(8194),
         "eef54e5ba67b3ae1e0931aace48ee54c30d65d80ae38af91f588537b677fbcb5"},
    };
}

}  // namespace reference
