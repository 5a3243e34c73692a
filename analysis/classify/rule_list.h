#pragma once

#include <unordered_map>

#include "analysis/base/json_file.h"
#include "analysis/classify/category.h"
#include "analysis/classify/kernel_name.h"
#include "analysis/ops/cost/formula.h"

// A rules file, as read.
namespace roofwalk {

// Patterns are kept in lower case, and are matched against names in lower case.
struct Rule {
    std::vector<std::string> ops;
    std::vector<std::string> kernels;
    std::optional<Category> category;
    Kind kind = Kind::None;
    bool outranksOp = false;   // its kernels keep this category whichever op launched them
    bool isComposite = false;  // its ops launch kernels of other categories too, which keep those
    std::optional<CostFormulas> cost;
    std::vector<std::string> equivalent;
};

// Finds the first of many patterns that fits a name.
class PatternIndex {
public:
    // In the order of the rules.
    void add(std::size_t rule, const std::vector<std::string>& patterns);

    std::optional<RuleMatch> find(const std::string& lowerCaseName) const;
    std::optional<RuleMatch> findPlain(const std::string& lowerCaseName) const;

private:
    struct Glob {
        std::string pattern;
        RuleMatch match;
    };
    std::unordered_map<std::string, RuleMatch> m_plain;
    // Each under three of its letters in a row, so that a name meets few of a long file's globs.
    // One with no three in a row is under the empty text.
    std::unordered_map<std::string, std::vector<Glob>> m_globs;
};

// The first rule that matches wins.
class RuleList {
public:
    RuleList() = default;
    explicit RuleList(const JsonValue& list);

    const std::vector<Rule>& rules() const { return m_rules; }
    // These two consider only rules that give a category.
    std::optional<RuleMatch> matchOp(std::string_view op) const;
    std::optional<RuleMatch> matchKernel(std::initializer_list<std::string_view> names) const;
    // These give the place of the first rule with a cost, and of the first with equivalent ops.
    std::optional<std::size_t> matchCost(std::string_view op) const;
    std::optional<std::size_t> matchEquivalent(std::string_view opOrKernel) const;

private:
    std::vector<Rule> m_rules;
    PatternIndex m_ops;
    PatternIndex m_kernels;
    PatternIndex m_costs;
    PatternIndex m_equivalents;
};

struct LibraryPatterns {
    std::string name;
    std::vector<std::string> kernels;
};

// All of resources/rules.json.
struct BuiltInRules {
    RuleList list;
    std::vector<LibraryPatterns> libraries;
    std::vector<std::string> layoutTransposes;
    std::vector<std::string> genericKernels;  // whose template arguments say what they do
    std::vector<std::string> plumbing;        // template arguments that do not
};
const BuiltInRules& builtInRules();

// The index of the first pattern that fits.
std::optional<std::size_t> firstMatch(const std::vector<std::string>& patterns,
                                      std::string_view lowerCaseText);

}  // namespace roofwalk
