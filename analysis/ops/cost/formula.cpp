#include "analysis/ops/cost/formula.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

// Evaluates as it parses. A formula is a few dozen characters, so there is no tree to keep.
class FormulaReader {
public:
    FormulaReader(std::string_view text, const OpArgs& args) : m_text(text), m_args(args) {}

    std::variant<double, NoCost> read() {
        const double value = sum();
        if (peek() != '\0' || m_at < m_text.size()) fail("expected an operator");
        if (m_unknown) return *m_unknown;
        return value;
    }

private:
    [[noreturn]] void fail(std::string_view mistake) const {
        throw FormulaError(fmt::format("{} at character {} of the formula", mistake, m_at + 1));
    }

    char peek() {
        while (m_at < m_text.size() && isSpace(m_text[m_at])) ++m_at;
        return m_at < m_text.size() ? m_text[m_at] : '\0';
    }

    bool take(char wanted) {
        if (peek() != wanted) return false;
        ++m_at;
        return true;
    }

    void require(char wanted) {
        if (!take(wanted)) fail(fmt::format("expected '{}'", wanted));
    }

    double sum() {
        double value = product();
        while (peek() == '+' || peek() == '-')
            value += (m_text[m_at++] == '+' ? 1 : -1) * product();
        return value;
    }

    double product() {
        double value = factor();
        while (peek() == '*' || peek() == '/') {
            value = m_text[m_at++] == '*' ? value * factor() : value / factor();
        }
        return value;
    }

    double factor() {
        constexpr int kDeepest = 64;
        if (++m_depth > kDeepest) fail("too many nested brackets");
        double value = 0;
        if (take('-')) {
            value = -factor();
        } else if (take('(')) {
            value = sum();
            require(')');
        } else {
            value = isDigit(peek()) || peek() == '.' ? number() : call();
        }
        --m_depth;
        return value;
    }

    double number() {
        double value = 0;
        const auto [stop, error] =
            std::from_chars(m_text.data() + m_at, m_text.data() + m_text.size(), value);
        if (error != std::errc{}) fail("expected a number");
        m_at = stop - m_text.data();
        return value;
    }

    double call() {
        const std::size_t end = m_text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", m_at);
        const std::string_view name = m_text.substr(m_at, end - m_at);
        const bool takesTwo = isOneOf(name, {"dim", "min", "max"});
        if (!takesTwo && !isOneOf(name, {"numel", "bytes", "itemsize", "value", "ceil", "floor"})) {
            fail(
                "expected a number or one of dim, numel, bytes, itemsize, value, min, max, ceil "
                "and floor");
        }
        m_at += name.size();
        require('(');
        const double first = sum();
        if (takesTwo) require(',');
        const double second = takesTwo ? sum() : 0;
        require(')');
        if (name == "min") return std::min(first, second);
        if (name == "max") return std::max(first, second);
        if (name == "ceil") return std::ceil(first);
        if (name == "floor") return std::floor(first);
        return argumentFact(name, wholeNumber(first), wholeNumber(second));
    }

    // Beyond any slot or axis if `value` is not a small whole number.
    static std::int64_t wholeNumber(double value) {
        return std::abs(value) < 1e6 && value == std::floor(value) ? std::llround(value)
                                                                   : INT32_MAX;
    }

    double argumentFact(std::string_view name, std::size_t slot, std::int64_t axis) {
        if (name == "value") {
            if (const auto flag = m_args.flag(slot)) return *flag;
            const auto value = m_args.real(slot);
            return value ? *value : unknown(NoCost::HiddenArgument);
        }
        const Tensor* tensor = m_args.tensor(slot);
        // An optional tensor that was left out has no elements.
        const bool leftOut = slot < m_args.slots.size() && m_args.slots[slot].kind == ArgKind::None;
        if (!tensor) return leftOut && name != "dim" ? 0 : unknown(NoCost::ShapesDisagree);
        if (name == "numel") return tensor->elements();
        if (name == "dim") {
            return axisOf(*tensor, axis) ? extent(*tensor, axis) : unknown(NoCost::ShapesDisagree);
        }
        if (tensor->dtype == DType::Unknown) return unknown(NoCost::HiddenArgument);
        return name == "bytes" ? tensor->bytes() : byteSize(tensor->dtype);
    }

    double unknown(NoCost reason) {
        m_unknown = reason;
        return 1;
    }

    std::string_view m_text;
    const OpArgs& m_args;
    std::size_t m_at = 0;
    int m_depth = 0;
    std::optional<NoCost> m_unknown;
};

}  // namespace

Formula::Formula(std::string text) : m_text(std::move(text)) {
    evaluate({});  // for its syntax errors
}

std::variant<double, NoCost> Formula::evaluate(const OpArgs& args) const {
    return FormulaReader(m_text, args).read();
}

CostResult formulaCost(const CostFormulas& formulas, const OpCall& call, bool multipliesMatrices) {
    const auto bytes = formulas.bytes.evaluate(call.args);
    const auto flops = formulas.flops.value_or(formulas.bytes).evaluate(call.args);
    for (const auto& result : {bytes, flops}) {
        if (const NoCost* reason = std::get_if<NoCost>(&result)) {
            return unusableShapes(call.args).value_or(*reason);
        }
    }
    Working work;
    if (formulas.flops) work.flops(formulas.flops->text(), {std::get<double>(flops)});
    work.addBytes(formulas.bytes.text(), std::get<double>(bytes));
    work.note("These formulas are from your rules file.");
    const auto first = std::ranges::find(call.args.slots, ArgKind::Tensor, &Argument::kind);
    const DType dtype = first == call.args.slots.end() ? DType::Fp32 : first->tensor.dtype;
    return work.finish(
        formulas.math.value_or(multipliesMatrices ? matrixMath(dtype, call) : vectorMath(dtype)));
}

}  // namespace roofwalk
