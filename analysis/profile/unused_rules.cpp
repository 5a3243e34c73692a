#include "analysis/profile/unused_rules.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/pattern_slips.h"
#include "analysis/profile/profile.h"

namespace roofwalk {
namespace {

// Each costs a few passes over the run's names, and more would bury the other warnings.
constexpr std::size_t kMostRulesExplained = 10;

// One op and kernel as the rules saw them, and what came of it.
struct PlacedWork {
    const OpGroup* group = nullptr;
    const KernelName* kernel = nullptr;
    std::vector<std::string_view> enclosingOps;
    std::optional<std::size_t> rule;  // the user's that claims it
    bool tookEffect = false;
};

// For each stack, its innermost op.
Table<StackId, StackId> innermostOps(const Stacks& stacks) {
    Table<StackId, StackId> innermost;
    for (const StackId id : stacks.ids()) {
        const StackNode& node = stacks[id];
        const StackId outer = node.parent == kNone<StackId> ? node.parent : innermost[node.parent];
        innermost.add(node.kind == FrameKind::Op ? id : outer);
    }
    return innermost;
}

PlacedWork placeAgain(const Profile& profile, const Rules& rules, const Path& path,
                      std::vector<std::string_view> enclosingOps) {
    const OpGroup& group = profile.groups[path.group];
    const bool ran = path.kernel != kNone<KernelId>;
    PlacedWork work{&group, ran ? &profile.nameOf(path.kernel) : nullptr, std::move(enclosingOps)};
    const Placement placement =
        rules.place({.op = group.owner == Owner::Op ? std::string_view(group.name) : "",
                     .enclosingOps = work.enclosingOps,
                     .kernel = work.kernel,
                     .kind = ran ? profile.kernels[path.kernel].kind : GpuEventKind::Kernel});
    work.rule = placement.userRule;
    work.tookEffect = placement.category == group.category && placement.kind == group.kind;
    return work;
}

std::vector<PlacedWork> placedWorkOf(const Profile& profile, const Rules& rules) {
    const Table<StackId, StackId> innermost = innermostOps(profile.stacks);
    const auto opOf = [&](StackId id) { return id == kNone<StackId> ? id : innermost[id]; };
    const auto opsAround = [&](StackId op) {
        std::vector<std::string_view> names;
        while (op != kNone<StackId> && names.size() < kMostEnclosingOps) {
            op = opOf(profile.stacks[op].parent);
            if (op != kNone<StackId>) names.push_back(profile.text(profile.stacks[op].name));
        }
        return names;
    };
    std::vector<PlacedWork> all;
    Memo<3, bool> seen;
    for (const Path& path : profile.paths) {
        const bool hasOp = profile.groups[path.group].owner == Owner::Op;
        const StackId op = hasOp ? opOf(path.stack) : kNone<StackId>;
        const auto add = [&] {
            all.push_back(placeAgain(profile, rules, path, opsAround(op)));
            return true;
        };
        seen.get(add, path.group, op, path.kernel);
    }
    return all;
}

// Works out which rules had an effect, and why the others had none.
class RuleAudit {
public:
    RuleAudit(const Profile& profile, const Rules& rules)
        : m_profile(profile),
          m_rules(rules),
          m_list(rules.userRules().rules()),
          m_work(placedWorkOf(profile, rules)),
          m_uses(m_list.size()) {
        for (const PlacedWork& work : m_work) {
            if (work.rule && work.tookEffect) m_uses[*work.rule].category = true;
        }
        for (const OpGroup& group : profile.groups) {
            const auto rule = rules.userRules().matchCost(group.name);
            if (rule && hasCostOfRule(group)) m_uses[*rule].cost = true;
            if (!group.equivalentOps.empty()) m_equivalents.insert(group.equivalentOps);
        }
    }

    bool isUnused(std::size_t index) const {
        const Rule& rule = m_list[index];
        if (!rule.category && !rule.cost) return !m_equivalents.contains(rule.equivalent);
        return lacksCategory(index) || (rule.cost && !m_uses[index].cost);
    }

    std::string explain(std::size_t index) const {
        const Rule& rule = m_list[index];
        const std::string subject =
            fmt::format("In {}, rules[{}] ({})", m_rules.userFileName(), index, patternsText(rule));
        if (lacksCategory(index)) {
            if (const auto why = whyNoCategory(index))
                return fmt::format("{} gives nothing its category: {}.", subject, *why);
        } else if (rule.cost) {
            if (const auto why = whyNoCost(index))
                return fmt::format("{} gives nothing its cost: {}.", subject, *why);
        }
        const std::string slip = patternSlip(rule, m_profile);
        const bool placedSome = m_uses[index].category;
        return fmt::format("{} {}{}.", subject,
                           placedSome ? "gives nothing its cost" : "applies to nothing",
                           slip.empty() ? "" : ": " + slip);
    }

private:
    struct Uses {
        bool category = false;
        bool cost = false;
    };

    bool lacksCategory(std::size_t index) const {
        return m_list[index].category && !m_uses[index].category;
    }

    CostResult costOfRule(const OpGroup& group) const {
        return m_rules.costOf({.name = group.name, .args = group.args});
    }

    bool hasCostOfRule(const OpGroup& group) const {
        const CostResult result = costOfRule(group);
        const Cost* cost = std::get_if<Cost>(&result);
        return cost && group.knownCost() && group.knownCost()->bytes == cost->bytes &&
               group.knownCost()->flops == cost->flops;
    }

    // The op or kernel of this work that the rule's patterns fit, if any.
    static std::optional<std::string_view> nameMatched(const Rule& rule, const PlacedWork& work) {
        if (work.group->owner == Owner::Op && firstMatch(rule.ops, toLower(work.group->name)))
            return work.group->name;
        if (work.kernel && matchesKernel(rule.kernels, *work.kernel)) return work.kernel->shortName;
        return std::nullopt;
    }

    std::optional<std::string> whyNoCategory(std::size_t index) const {
        const Rule& rule = m_list[index];
        for (const PlacedWork& work : m_work) {
            const auto name = nameMatched(rule, work);
            if (!name || !work.rule) continue;
            if (*work.rule != index) return shadowedText(*name, *work.rule);
            return fmt::format(
                "it matches {}, but a bundle's row keeps the category that it was exported with, "
                "or takes that of its longest kernel",
                quotedName(*name));
        }
        for (const PlacedWork& work : m_work) {
            for (const std::string_view op : work.enclosingOps) {
                if (!firstMatch(rule.ops, toLower(op))) continue;
                return fmt::format("it matches {}, but the work belongs to {} inside it",
                                   quotedName(op), quotedName(work.group->name));
            }
        }
        return std::nullopt;
    }

    std::optional<std::string> whyNoCost(std::size_t index) const {
        for (const OpGroup& group : m_profile.groups) {
            if (!firstMatch(m_list[index].ops, toLower(group.name))) continue;
            const std::size_t first = m_rules.userRules().matchCost(group.name).value_or(index);
            if (first != index) return shadowedText(group.name, first);
            const CostResult result = costOfRule(group);
            if (const NoCost* reason = std::get_if<NoCost>(&result)) {
                return fmt::format("it matches {}, but its formulas fit no call: {}",
                                   quotedName(group.name), noCostText(*reason));
            }
            return fmt::format("it matches {}, but {}", quotedName(group.name),
                               m_profile.supports(Capability::Timestamps)
                                   ? "copies and collectives are costed by their size"
                                   : "a bundle's row keeps the cost that it states");
        }
        return std::nullopt;
    }

    static std::string shadowedText(std::string_view name, std::size_t winner) {
        return fmt::format("it matches {}, but rules[{}] takes that first", quotedName(name),
                           winner);
    }

    static std::string patternsText(const Rule& rule) {
        std::vector<std::string> patterns;
        for (const auto* list : {&rule.ops, &rule.kernels}) {
            for (const std::string& pattern : *list) patterns.push_back(quotedName(pattern));
        }
        return listInWords(patterns, 3);
    }

    const Profile& m_profile;
    const Rules& m_rules;
    const std::vector<Rule>& m_list;
    std::vector<PlacedWork> m_work;
    std::vector<Uses> m_uses;
    std::set<std::vector<std::string>> m_equivalents;
};

}  // namespace

std::vector<UnusedRule> findUnusedRules(const Profile& profile, const Rules& rules) {
    const std::size_t count = rules.userRules().rules().size();
    if (count == 0) return {};
    const RuleAudit audit(profile, rules);
    std::vector<UnusedRule> unused;
    for (std::size_t rule = 0; rule < count; ++rule) {
        if (!audit.isUnused(rule)) continue;
        unused.push_back({rule, unused.size() < kMostRulesExplained ? audit.explain(rule) : ""});
    }
    return unused;
}

void keepUnusedInBoth(std::vector<UnusedRule>& unused, std::span<const UnusedRule> other) {
    std::erase_if(unused, [&](const UnusedRule& one) {
        return !std::ranges::binary_search(other, one.rule, {}, &UnusedRule::rule);
    });
}

void warnOfUnusedRules(std::span<const UnusedRule> unused, std::vector<Warning>& warnings) {
    const std::string kind(kUnusedRuleKind);
    std::vector<std::string> unexplained;
    for (const UnusedRule& one : unused) {
        if (one.message.empty()) {
            unexplained.push_back(fmt::format("rules[{}]", one.rule));
        } else {
            warnings.push_back({kind, one.message});
        }
    }
    if (unexplained.empty()) return;
    warnings.push_back({kind,
                        fmt::format("Also unused in your rules file: {}.",
                                    listInWords(unexplained, kMostRulesExplained)),
                        std::ssize(unexplained)});
}

}  // namespace roofwalk
