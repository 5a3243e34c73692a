#include "analysis/triton/index_algebra.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// a + times × b
KernelValue weightedSum(const KernelValue& a, double times, const KernelValue& b) {
    KernelValue sum{a.offset + times * b.offset, a.terms, a.isKnown && b.isKnown,
                    a.buffer ? a.buffer : b.buffer};
    for (const auto& [variable, multiple] : b.terms) {
        if ((sum.terms[variable] += times * multiple) == 0) sum.terms.erase(variable);
    }
    return sum;
}

std::optional<double> wholeConstant(const KernelValue& value) {
    const std::optional<double> number = value.constant();
    return number && *number == std::floor(*number) ? number : std::nullopt;
}

bool comparisonHolds(std::string_view sign, double difference) {
    if (difference == 0) return sign.ends_with('=') && sign != "!=";
    return sign == "!=" || sign.starts_with(difference < 0 ? '<' : '>');
}

}  // namespace

KernelValue IndexAlgebra::add(Variable variable) {
    m_variables.push_back(std::move(variable));
    return {.terms = {{m_variables.size() - 1, 1}}};
}

KernelValue IndexAlgebra::addAxis(double count, bool isReduced) {
    const VariableId id = m_variables.size();
    return add({0, count - 1, {id}, {id}, {{id, 1}}, false, isReduced});
}

double IndexAlgebra::productOfCounts(const std::set<VariableId>& variables) const {
    double product = 1;
    for (const VariableId id : variables) product *= m_variables[id].count();
    return product;
}

// The sum of the operands, as one variable.
IndexAlgebra::Variable IndexAlgebra::describe(std::span<const KernelValue> operands) const {
    Variable sum;
    for (const KernelValue& operand : operands) {
        sum.lowest += operand.offset;
        sum.highest += operand.offset;
        for (const auto& [id, multiple] : operand.terms) {
            const Variable& term = m_variables[id];
            sum.lowest += multiple * (multiple > 0 ? term.lowest : term.highest);
            sum.highest += multiple * (multiple > 0 ? term.highest : term.lowest);
            sum.axes.insert(term.axes.begin(), term.axes.end());
            sum.digits.insert(term.digits.begin(), term.digits.end());
            for (const auto& [axis, step] : term.steps) sum.steps[axis] += multiple * step;
            sum.isData |= term.isData;
        }
    }
    return sum;
}

// It takes at most one value for each value of its digits. Which ones is unknown, so number them.
KernelValue IndexAlgebra::addUnordered(Variable variable) {
    variable.lowest = 0;
    variable.highest =
        std::min(productOfCounts(variable.digits), productOfCounts(variable.axes)) - 1;
    for (auto& [axis, step] : variable.steps) step = step == 0 ? 0 : 1;
    if (variable.isData) variable.steps.clear();
    return add(std::move(variable));
}

KernelValue IndexAlgebra::dependingOn(std::span<const KernelValue> operands) {
    Variable variable = describe(operands);
    const bool isTold = variable.isData || (!variable.axes.empty() &&
                                            std::ranges::all_of(operands, &KernelValue::isKnown));
    return isTold ? addUnordered(std::move(variable)) : KernelValue{.isKnown = false};
}

KernelValue IndexAlgebra::loadedFrom(const KernelValue& address) {
    Variable variable = describe({&address, 1});
    variable.isData = true;
    return addUnordered(std::move(variable));
}

KernelValue IndexAlgebra::reduced(const KernelValue& data) {
    Variable variable = describe({&data, 1});
    std::erase_if(variable.axes, [&](VariableId axis) { return m_variables[axis].isReducedAxis; });
    return addUnordered(std::move(variable));
}

void IndexAlgebra::bound(const KernelValue& index, double size) {
    if (index.terms.size() != 1) return;
    const VariableId id = index.terms.begin()->first;
    Variable& variable = m_variables[id];
    if (!variable.digits.contains(id)) variable.highest = std::min(variable.highest, size - 1);
}

KernelValue IndexAlgebra::divide(std::string_view sign, const KernelValue& index, double divisor) {
    const auto quotient = [&](double number) { return std::floor(number / divisor); };
    if (const auto number = index.constant())
        return {sign == "//" ? quotient(*number) : *number - quotient(*number) * divisor};
    Variable digit = describe({&index, 1});
    if (digit.isData || !index.isKnown) return dependingOn({&index, 1});
    if (sign == "//") {
        digit.lowest = quotient(digit.lowest);
        digit.highest = quotient(digit.highest);
        for (auto& [axis, step] : digit.steps) step = std::trunc(step / divisor);
    } else {
        if (digit.lowest >= 0 && digit.highest < divisor) return index;
        digit.lowest = 0;
        digit.highest = divisor - 1;
        for (auto& [axis, step] : digit.steps) step = std::fmod(step, divisor);
    }
    digit.digits = {m_variables.size()};
    return add(std::move(digit));
}

KernelValue IndexAlgebra::compare(std::string_view sign, const KernelValue& a,
                                  const KernelValue& b) {
    const KernelValue difference = weightedSum(a, -1, b);
    if (const auto number = difference.constant())
        return {comparisonHolds(sign, *number) ? 1.0 : 0.0};
    KernelValue truth = dependingOn(std::array{a, b});
    if (!difference.isKnown || difference.terms.size() != 1) return truth;
    const auto [id, multiple] = *difference.terms.begin();
    const Variable& variable = m_variables[id];
    if (!variable.digits.contains(id) || sign == "!=") return truth;

    const double edge = -difference.offset / multiple;
    const bool holdsAtEdge = comparisonHolds(sign, 0);
    VariableLimit limit{id, variable.lowest, variable.highest};
    if (!comparisonHolds(sign, -multiple))
        limit.lowest = holdsAtEdge ? std::ceil(edge) : std::floor(edge) + 1;
    if (!comparisonHolds(sign, multiple))
        limit.highest = holdsAtEdge ? std::floor(edge) : std::ceil(edge) - 1;
    truth.limits = {limit};
    return truth;
}

KernelValue IndexAlgebra::apply(std::string_view sign, const KernelValue& a, const KernelValue& b) {
    const std::optional<double> left = wholeConstant(a), right = wholeConstant(b);
    if (sign == "+" || sign == "-") return weightedSum(a, sign == "+" ? 1 : -1, b);
    if (sign == "*" && left) return weightedSum({}, *left, b);
    if (sign == "*" && right) return weightedSum({}, *right, a);
    if ((sign == "//" || sign == "%") && right > 0.0) return divide(sign, a, *right);
    if (isOneOf(sign, {"<", "<=", ">", ">=", "==", "!="})) return compare(sign, a, b);
    KernelValue result = dependingOn(std::array{a, b});
    if (sign != "&") return result;
    result.limits = a.limits;
    for (const VariableLimit& limit : b.limits) {
        const auto same =
            std::ranges::find(result.limits, limit.variable, &VariableLimit::variable);
        if (same == result.limits.end()) {
            result.limits.push_back(limit);
        } else {
            same->lowest = std::max(same->lowest, limit.lowest);
            same->highest = std::min(same->highest, limit.highest);
        }
    }
    return result;
}

bool IndexAlgebra::isData(const KernelValue& value) const {
    return describe({&value, 1}).isData;
}

bool IndexAlgebra::variesWithReduction(const KernelValue& value) const {
    return std::ranges::any_of(describe({&value, 1}).axes,
                               [&](VariableId axis) { return m_variables[axis].isReducedAxis; });
}

double IndexAlgebra::pointsOf(const KernelValue& value) const {
    return productOfCounts(describe({&value, 1}).axes);
}

Strides IndexAlgebra::laneStrides(const KernelValue& value) const {
    Strides strides = describe({&value, 1}).steps;
    std::erase_if(strides, [](const auto& stride) { return stride.second == 0; });
    for (auto& [axis, stride] : strides) stride = std::abs(stride);
    return strides;
}

Footprint IndexAlgebra::footprint(const KernelValue& address, const KernelValue& mask) const {
    const auto allowed = [&](VariableId id) {
        VariableLimit range{id, m_variables[id].lowest, m_variables[id].highest};
        const auto limit = std::ranges::find(mask.limits, id, &VariableLimit::variable);
        if (limit == mask.limits.end()) return range;
        return VariableLimit{id, std::max(range.lowest, limit->lowest),
                             std::min(range.highest, limit->highest)};
    };
    double origin = address.offset;
    std::vector<Footprint::Run> runs;
    for (const auto& [id, multiple] : address.terms) {
        const VariableLimit range = allowed(id);
        origin += multiple * (multiple > 0 ? range.lowest : range.highest);
        runs.push_back({std::abs(multiple), range.highest - range.lowest + 1});
    }
    // A mask may test another digit of an axis than the address uses.
    const std::set<VariableId> axes = describe({&address, 1}).axes;
    double points = productOfCounts(axes);
    for (const VariableLimit& limit : mask.limits) {
        const Variable& tested = m_variables[limit.variable];
        const VariableLimit range = allowed(limit.variable);
        if (std::ranges::includes(axes, tested.axes))
            points = points * std::max(range.highest - range.lowest + 1, 0.0) / tested.count();
    }
    return footprintOf(origin, std::move(runs), std::round(points));
}

}  // namespace roofwalk
