#include "outputs.h"

#include <cstdlib>
#include <stdexcept>

namespace reference {

Vector with_ones_at(const Positions &positions, size_t length) {
    Coefficients coefficients(length);
    for (const size_t position : positions) {
        coefficients.at(position) = 1;
    }
    return {coefficients, positions};
}

Vector in_ascending_order(const Coefficients &coefficients) {
    Positions order;
    for (size_t i = 0; i < coefficients.size(); ++i) {
        if (coefficients[i] != 0) {
            order.push_back(i);
        }
    }
    return {coefficients, order};
}

Bytes encode(const std::string &output, const Vector &vector) {
    const Coefficients &coefficients = vector.coefficients;
    if (output == "indices") {
        return little_endian(vector.order, 4);
    }
    if (output == "ternary") {
        return {coefficients.begin(), coefficients.end()};
    }
    const size_t width = output == "bits" ? 1 : 2;
    Bytes bytes((width * coefficients.size() + 7) / 8);
    for (size_t i = 0; i < coefficients.size(); ++i) {
        const int field = width == 1 ? std::abs(coefficients[i]) : coefficients[i] + 1;
        bytes[width * i / 8] |= static_cast<uint8_t>(field << (width * i % 8));
    }
    return bytes;
}

Coefficients decode(const std::string &output, const Bytes &bytes, size_t length) {
    if (output == "indices") {
        Positions positions;
        for (size_t i = 0; i < bytes.size() / 4; ++i) {
            positions.push_back(bit_field(bytes, 32 * i, 32));
        }
        return with_ones_at(positions, length).coefficients;
    }
    Coefficients coefficients(length);
    for (size_t i = 0; i < length; ++i) {
        if (output == "ternary") {
            coefficients[i] = static_cast<int8_t>(bytes.at(i));
        } else if (output == "bits") {
            coefficients[i] = static_cast<int8_t>(bit_field(bytes, i, 1));
        } else {
            coefficients[i] = static_cast<int8_t>(bit_field(bytes, 2 * i, 2) - 1);
        }
        if (std::abs(coefficients[i]) > 1) {
            throw std::out_of_range("a coefficient is not -1, 0 or 1");
        }
    }
    if (encode(output, in_ascending_order(coefficients)) != bytes) {
        throw std::out_of_range("an unused bit is set");
    }
    return coefficients;
}

}  // namespace reference
