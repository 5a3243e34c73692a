#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "analysis/triton/footprint.h"

// Values in a kernel, for all of its programs and lanes at once. A kernel counts along its axes
// (`xindex` from 0 to `xnumel`), cuts the count into digits (`xindex % 64`), and adds multiples of
// those up to addresses. Anything else is a number of which we know only what it depends on.
namespace roofwalk {

// A row of IndexAlgebra's variables. An axis is its counter's.
using VariableId = std::size_t;
using Strides = std::map<VariableId, double>;

// What a mask demands of one variable.
struct VariableLimit {
    VariableId variable = 0;
    double lowest = 0;
    double highest = 0;
};

// offset + the sum of multiple × variable.
struct KernelValue {
    double offset = 0;
    Strides terms;
    bool isKnown = true;                // not if it needs a size or a position that we lack
    std::optional<std::size_t> buffer;  // for a pointer, the parameter that it points into
    std::vector<VariableLimit> limits;  // for a mask, those that we can tell

    std::optional<double> constant() const {
        return isKnown && terms.empty() && !buffer ? std::optional(offset) : std::nullopt;
    }
};

class IndexAlgebra {
public:
    // The counter of a new axis.
    KernelValue addAxis(double count, bool isReduced);
    KernelValue apply(std::string_view sign, const KernelValue& a, const KernelValue& b);
    // The result of any other function.
    KernelValue dependingOn(std::span<const KernelValue> operands);
    KernelValue loadedFrom(const KernelValue& address);
    // Data after a reduction, which no longer varies along the reduced axes.
    KernelValue reduced(const KernelValue& data);
    // Takes note that an index is under `size`.
    void bound(const KernelValue& index, double size);

    bool isData(const KernelValue& value) const;  // it depends on something loaded
    bool variesWithReduction(const KernelValue& value) const;
    double pointsOf(
        const KernelValue& value) const;  // the product of the axes that it varies along
    // How far it moves between neighbouring lanes of each axis, leaving out data.
    Strides laneStrides(const KernelValue& value) const;
    Footprint footprint(const KernelValue& address, const KernelValue& mask) const;

private:
    struct Variable {
        double lowest = 0;
        double highest = 0;
        std::set<VariableId> axes;
        std::set<VariableId> digits;  // the counters and digits that decide it
        Strides steps;                // between neighbouring lanes, by axis
        bool isData = false;
        bool isReducedAxis = false;

        double count() const { return highest - lowest + 1; }
    };

    KernelValue add(Variable variable);
    Variable describe(std::span<const KernelValue> operands) const;
    KernelValue addUnordered(Variable variable);
    KernelValue divide(std::string_view sign, const KernelValue& index, double divisor);
    KernelValue compare(std::string_view sign, const KernelValue& a, const KernelValue& b);
    double productOfCounts(const std::set<VariableId>& variables) const;

    std::vector<Variable> m_variables;
};

}  // namespace roofwalk
