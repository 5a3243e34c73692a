#include "analysis/ops/cost/working.h"

#include <cmath>

#include <fmt/format.h>

#include "analysis/base/format.h"

namespace roofwalk {
namespace {

std::string exactNumber(double value) {
    const bool whole = std::abs(value) < 1e18 && value == std::floor(value);
    return whole ? formatCount(std::llround(value)) : formatNumber(value);
}

// False for NaN too. The limit is days of work for the fastest GPU.
bool isPlausibleWork(double amount) {
    return amount >= 0 && amount < 1e22;
}

}  // namespace

void Working::flops(std::string_view formula, std::initializer_list<double> factors) {
    double product = 1;
    std::string numbers;
    for (const double factor : factors) {
        product *= factor;
        if (!numbers.empty()) numbers += " × ";
        numbers += exactNumber(factor);
    }
    m_cost.flops = product;
    m_flopLine = fmt::format("FLOPs = {} = {}", formula, numbers);
    if (factors.size() > 1) m_flopLine += " = " + exactNumber(product);
}

void Working::flopsPerElement(double each, double elements) {
    flops(exactNumber(each) + " per element", {each, elements});
}

void Working::movesDataOnly() {
    m_cost.flops = 0;
    m_flopLine = "FLOPs = 0: it only moves data";
}

void Working::read(std::string_view what, const Tensor* tensor) {
    if (!tensor) return;
    read(what, tensor->distinctElements(), tensor->dtype);
    if (tensor->distinctElements() < tensor->elements()) {
        note(fmt::format("{} is expanded (stride 0), so its repeats are read once.", what));
    }
}

void Working::write(std::string_view what, const Tensor* tensor) {
    if (tensor) write(what, tensor->elements(), tensor->dtype);
}

void Working::read(std::string_view what, double elements, DType dtype) {
    addTraffic("Read", what, elements, dtype);
}

void Working::write(std::string_view what, double elements, DType dtype) {
    addTraffic("Write", what, elements, dtype);
}

void Working::move(std::string_view what, double elements, DType dtype) {
    addTraffic("Read or write", what, elements, dtype);
}

void Working::addTraffic(std::string_view verb, std::string_view what, double elements,
                         DType dtype) {
    if (elements == 0) return;
    m_dtypeUnknown |= dtype == DType::Unknown;
    addBytes(fmt::format("{} {}: {} × {} B", verb, what, exactNumber(elements),
                         static_cast<int>(byteSize(dtype))),
             elements * byteSize(dtype));
}

void Working::addBytes(std::string_view formula, double bytes) {
    m_cost.bytes += bytes;
    m_cost.arithmetic.append("\n").append(formula).append(" = ").append(exactNumber(bytes));
}

void Working::mayAlsoMove(double bytes, std::string_view why) {
    if (!(bytes > 0)) return;
    m_doubtfulBytes += bytes;
    note(fmt::format("Up to {} more bytes {}.", exactNumber(bytes), why));
}

void Working::mayAlsoCompute(double flops, std::string_view why) {
    if (!(flops > 0)) return;
    m_doubtfulFlops += flops;
    note(fmt::format("Up to {} more FLOPs {}.", exactNumber(flops), why));
}

void Working::assume(std::string_view sentence) {
    m_cost.isInferred = true;
    note(sentence);
}

void Working::note(std::string_view sentence) {
    m_notes.append("\n").append(sentence);
}

CostResult Working::finish(Math math) {
    if (m_dtypeUnknown) return NoCost::HiddenArgument;
    if (!isPlausibleWork(m_cost.bytes) || !isPlausibleWork(m_doubtfulBytes) ||
        !isPlausibleWork(m_cost.flops.value_or(0)) || !isPlausibleWork(m_doubtfulFlops)) {
        return NoCost::ShapesMalformed;
    }
    m_cost.math = math;
    if (m_doubtfulBytes > 0) m_cost.bytesAtMost = m_cost.bytes + m_doubtfulBytes;
    if (m_doubtfulFlops > 0) m_cost.flopsAtMost = m_cost.flops.value_or(0) + m_doubtfulFlops;
    m_cost.arithmetic =
        fmt::format("{}{}\nBytes = {}{}", m_cost.flops ? m_flopLine : "FLOPs are unknown",
                    m_cost.arithmetic, exactNumber(m_cost.bytes), m_notes);
    return std::move(m_cost);
}

}  // namespace roofwalk
