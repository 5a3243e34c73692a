#pragma once

#include "analysis/base/error.h"
#include "analysis/ops/cost/cost.h"

namespace roofwalk {

// The message is a phrase that says what is wrong and at which character.
struct FormulaError : Error {
    using Error::Error;
};

// Arithmetic over an op's arguments, as a user writes it: "2 * numel(0) * dim(1, -1)".
class Formula {
public:
    explicit Formula(std::string text);  // throws FormulaError

    const std::string& text() const { return m_text; }
    std::variant<double, NoCost> evaluate(const OpArgs& args) const;

private:
    std::string m_text;
};

struct CostFormulas {
    std::optional<Formula> flops;
    Formula bytes;
    std::optional<Math> math;
};

// Without `math`, the first tensor's dtype picks the matrix or the vector units.
CostResult formulaCost(const CostFormulas& formulas, const OpCall& call, bool multipliesMatrices);

}  // namespace roofwalk
