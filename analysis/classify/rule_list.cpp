#include "analysis/classify/rule_list.h"

#include <tuple>

#include "analysis/base/glob.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kGlobKeyLength = 3;

std::vector<std::string> patternsAt(const JsonValue& object, std::string_view key) {
    std::vector<std::string> patterns = object.texts(key);
    for (std::string& pattern : patterns) pattern = toLower(pattern);
    return patterns;
}

void parseRuleCategory(const JsonValue& object, Rule& rule) {
    if (const auto category = object.find("category")) {
        rule.category = parseCategory(toLower(category->text()));
        std::vector<std::string> keys;
        for (const Category known : kCategories) keys.emplace_back(categoryKey(known));
        if (!rule.category) category->fail("unknown category; they are " + listInWords(keys));
    }
    if (rule.category == Category::Other) rule.kind = Kind::Misc;
    if (const auto kind = object.find("kind")) {
        if (rule.category != Category::Other) kind->fail("only the category \"other\" has kinds");
        const auto parsed = parseKind(toLower(kind->text()));
        if (!parsed) kind->fail("unknown kind; they are communication, memory, graph and misc");
        rule.kind = *parsed;
    }
}

Formula parseRuleFormula(const JsonValue& value) {
    if (value.isNumber()) return Formula(std::to_string(value.number(0, 1e21)));
    const std::string text = value.text();
    try {
        return Formula(text);
    } catch (const FormulaError& error) {
        value.fail(error.what());
    }
}

std::optional<CostFormulas> parseRuleCost(const JsonValue& object) {
    const auto flops = object.find("flops"), math = object.find("math");
    if (!flops && !math && !object.find("bytes")) return std::nullopt;
    if (!object.find("ops")) object.fail("a cost needs \"ops\", as only ops have arguments");
    CostFormulas cost{.bytes = parseRuleFormula(object["bytes"])};
    if (flops) cost.flops = parseRuleFormula(*flops);
    if (math) {
        cost.math = parseMath(toLower(math->text()));
        if (!cost.math) math->fail(unknownMathText(math->text()));
    }
    return cost;
}

Rule parseRule(const JsonValue& object) {
    object.allowOnly({"ops", "kernels", "category", "kind", "outranks_op", "composite", "flops",
                      "bytes", "math", "equivalent"});
    Rule rule{.ops = patternsAt(object, "ops"),
              .kernels = patternsAt(object, "kernels"),
              .cost = parseRuleCost(object),
              .equivalent = object.texts("equivalent")};
    parseRuleCategory(object, rule);
    if (const auto outranks = object.find("outranks_op")) rule.outranksOp = outranks->flag();
    if (const auto composite = object.find("composite")) {
        rule.isComposite = composite->flag();
        if (rule.isComposite && (rule.ops.empty() || !rule.category))
            composite->fail("it needs \"ops\", and the \"category\" of their main work");
    }
    if (rule.ops.empty() && rule.kernels.empty()) {
        object.fail("a rule needs \"ops\" or \"kernels\" to match");
    }
    if (!rule.category && !rule.cost && rule.equivalent.empty()) {
        object.fail("a rule needs a \"category\", \"bytes\" or \"equivalent\" to give");
    }
    return rule;
}

// Of two matches in one rule, the first.
std::optional<RuleMatch> earlierMatch(std::optional<RuleMatch> first,
                                      std::optional<RuleMatch> second) {
    return !first || (second && second->rule < first->rule) ? second : first;
}

std::optional<std::size_t> ruleOfMatch(std::optional<RuleMatch> match) {
    return match ? std::optional(match->rule) : std::nullopt;
}

}  // namespace

std::optional<std::size_t> firstMatch(const std::vector<std::string>& patterns,
                                      std::string_view lowerCaseText) {
    for (std::size_t at = 0; at < patterns.size(); ++at) {
        if (matchesGlob(patterns[at], lowerCaseText)) return at;
    }
    return std::nullopt;
}

void PatternIndex::add(std::size_t rule, const std::vector<std::string>& patterns) {
    for (std::size_t at = 0; at < patterns.size(); ++at) {
        const std::string& pattern = patterns[at];
        if (!contains(pattern, "*")) {
            m_plain.emplace(pattern, RuleMatch{rule, at});
            continue;
        }
        std::vector<Glob>* shortest = nullptr;
        for (std::size_t start = 0; start + kGlobKeyLength <= pattern.size(); ++start) {
            const std::string key = pattern.substr(start, kGlobKeyLength);
            if (contains(key, "*")) continue;
            std::vector<Glob>& globs = m_globs[key];
            if (!shortest || globs.size() < shortest->size()) shortest = &globs;
        }
        (shortest ? *shortest : m_globs[""]).push_back({pattern, {rule, at}});
    }
}

std::optional<RuleMatch> PatternIndex::findPlain(const std::string& lowerCaseName) const {
    const auto found = m_plain.find(lowerCaseName);
    return found == m_plain.end() ? std::nullopt : std::optional(found->second);
}

std::optional<RuleMatch> PatternIndex::find(const std::string& lowerCaseName) const {
    const std::optional<RuleMatch> plain = findPlain(lowerCaseName);
    if (m_globs.empty()) return plain;
    std::optional<RuleMatch> first;
    const auto tryGlobsUnder = [&](const std::string& key) {
        const auto globs = m_globs.find(key);
        if (globs == m_globs.end()) return;
        for (const auto& [pattern, match] : globs->second) {
            if (first &&
                std::tie(match.rule, match.pattern) >= std::tie(first->rule, first->pattern))
                break;
            if (matchesGlob(pattern, lowerCaseName)) first = match;
        }
    };
    tryGlobsUnder("");
    for (std::size_t start = 0; start + kGlobKeyLength <= lowerCaseName.size(); ++start)
        tryGlobsUnder(lowerCaseName.substr(start, kGlobKeyLength));
    return earlierMatch(plain, first);
}

RuleList::RuleList(const JsonValue& list) {
    for (const JsonValue& object : list.items()) {
        const std::size_t index = m_rules.size();
        const Rule& rule = m_rules.emplace_back(parseRule(object));
        if (rule.category) {
            m_ops.add(index, rule.ops);
            m_kernels.add(index, rule.kernels);
        }
        if (rule.cost) m_costs.add(index, rule.ops);
        if (!rule.equivalent.empty()) {
            m_equivalents.add(index, rule.ops);
            m_equivalents.add(index, rule.kernels);
        }
    }
}

std::optional<RuleMatch> RuleList::matchOp(std::string_view op) const {
    if (op.empty() || m_rules.empty()) return std::nullopt;
    const std::string name = toLower(op);
    const std::optional<RuleMatch> match = m_ops.find(name);
    if (!name.ends_with('_') || m_ops.findPlain(name)) return match;
    // A rule for aten::add covers aten::add_.
    return earlierMatch(m_ops.findPlain(name.substr(0, name.size() - 1)), match);
}

std::optional<RuleMatch> RuleList::matchKernel(
    std::initializer_list<std::string_view> names) const {
    if (m_rules.empty()) return std::nullopt;
    std::optional<RuleMatch> first;
    for (const std::string_view name : names)
        first = earlierMatch(first, m_kernels.find(toLower(name)));
    return first;
}

std::optional<std::size_t> RuleList::matchCost(std::string_view op) const {
    return ruleOfMatch(m_costs.find(toLower(op)));
}

std::optional<std::size_t> RuleList::matchEquivalent(std::string_view opOrKernel) const {
    return ruleOfMatch(m_equivalents.find(toLower(opOrKernel)));
}

const BuiltInRules& builtInRules() {
    static const BuiltInRules kRules = [] {
        const JsonValue file = JsonValue::parse(resource("rules.json"), "rules file", "rules.json");
        BuiltInRules rules{.list = RuleList(file["rules"]),
                           .layoutTransposes = patternsAt(file, "layout_transposes"),
                           .genericKernels = patternsAt(file, "generic_kernels"),
                           .plumbing = patternsAt(file, "plumbing")};
        for (const JsonValue& library : file["libraries"].items()) {
            rules.libraries.push_back({library["name"].text(), patternsAt(library, "kernels")});
        }
        return rules;
    }();
    return kRules;
}

}  // namespace roofwalk
