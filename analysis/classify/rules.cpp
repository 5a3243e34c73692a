#include "analysis/classify/rules.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/ops/collective.h"
#include "analysis/ops/traits.h"

namespace roofwalk {

namespace {

Placement placeByOp(const RuleList& list, RuleMatch match, std::string_view subject) {
    const Rule& rule = list.rules()[match.rule];
    return {*rule.category, rule.kind,
            fmt::format("{} matches {}", subject, rule.ops[match.pattern])};
}

Placement placeByKernel(const RuleList& list, RuleMatch match, std::string_view subject) {
    const Rule& rule = list.rules()[match.rule];
    return {*rule.category, rule.kind,
            fmt::format("{} matches {}", subject, rule.kernels[match.pattern])};
}

// What the kernel's name or the event's kind says by itself.
std::optional<Placement> placeByEvent(const PlacementEvidence& evidence) {
    if (evidence.kind != GpuEventKind::Kernel) {
        return Placement{Category::Other, Kind::Memory, "it is a memcpy or memset"};
    }
    if (!evidence.kernel || !evidence.kernel->rule) return std::nullopt;
    return placeByKernel(builtInRules().list, *evidence.kernel->rule, "kernel name");
}

bool eventOutranksOp(const PlacementEvidence& evidence, const Placement& byEvent,
                     const Rule& opRule) {
    if (byEvent.kind != Kind::Memory) {
        return builtInRules().list.rules()[evidence.kernel->rule->rule].outranksOp;
    }
    // A memset or a copy on the device is part of the op's work, unless the op is only that copy.
    return traitsOf(evidence.op).has(Trait::Copy) ||
           (evidence.copy.crossesToHost() && opRule.kind != Kind::Communication);
}

// Symmetric memory's collectives, and DataParallel's, move their data with plain copies.
bool copiesForCollective(const PlacementEvidence& evidence) {
    const auto isCollective = [](std::string_view op) {
        return collectiveKindIn(op) != CollectiveKind::Unknown;
    };
    return evidence.copy.direction == CopyDirection::ToPeer &&
           (isCollective(evidence.op) || std::ranges::any_of(evidence.enclosingOps, isCollective));
}

// The op's own category is for its main work, and for what no kernel rule knows.
Placement placeInOp(const RuleList& list, RuleMatch match, std::string_view subject,
                    const PlacementEvidence& evidence) {
    const Rule& rule = list.rules()[match.rule];
    auto byEvent = rule.isComposite ? placeByEvent(evidence) : std::nullopt;
    if (!byEvent || byEvent->kind == Kind::Memory) return placeByOp(list, match, subject);
    return std::move(*byEvent);
}

Placement asUsers(Placement placement, RuleMatch match) {
    placement.userRule = match.rule;
    return placement;
}

std::optional<Placement> placeByUser(const RuleList& user, const PlacementEvidence& evidence) {
    const KernelName* kernel = evidence.kernel;
    const auto byOp = user.matchOp(evidence.op);
    const auto byKernel =
        kernel ? user.matchKernel({kernel->shortName, kernel->qualifiedName, kernel->full})
               : std::nullopt;
    if (byKernel && (!byOp || byKernel->rule < byOp->rule || user.rules()[byOp->rule].isComposite ||
                     user.rules()[byKernel->rule].outranksOp)) {
        return asUsers(placeByKernel(user, *byKernel, "your rule: kernel name"), *byKernel);
    }
    if (byOp) return asUsers(placeInOp(user, *byOp, "your rule: op name", evidence), *byOp);
    return std::nullopt;
}

// The user's rule for an op, if there is one, else the built-in one.
const Rule* ruleOfOp(const RuleList& user, std::string_view op) {
    for (const RuleList* list : {&user, &builtInRules().list}) {
        if (const auto match = list->matchOp(op)) return &list->rules()[match->rule];
    }
    return nullptr;
}

Placement placeByAll(const RuleList& user, const PlacementEvidence& evidence) {
    if (auto byUser = placeByUser(user, evidence)) return std::move(*byUser);
    if (copiesForCollective(evidence))
        return {Category::Other, Kind::Communication, "it copies between GPUs for a collective"};

    const RuleList& builtIn = builtInRules().list;
    auto byEvent = placeByEvent(evidence);
    const auto byOp = builtIn.matchOp(evidence.op);
    if (byEvent && (!byOp || eventOutranksOp(evidence, *byEvent, builtIn.rules()[byOp->rule]))) {
        return std::move(*byEvent);
    }
    if (byOp) return placeInOp(builtIn, *byOp, "op name", evidence);

    for (const std::string_view op : evidence.enclosingOps) {
        // A composite op says nothing of what the ops inside it do.
        if (const Rule* rule = ruleOfOp(user, op); !rule || rule->isComposite) continue;
        if (const auto match = user.matchOp(op)) {
            return asUsers(placeByOp(user, *match, "your rule: enclosing op"), *match);
        }
        if (const auto match = builtIn.matchOp(op))
            return placeByOp(builtIn, *match, "enclosing op");
    }
    if (evidence.triton != TritonOrigin::None) {
        return {Category::Triton, Kind::None, "it is a Triton kernel that no rule claims"};
    }
    if (evidence.replayed)
        return {Category::Other, Kind::Graph, "no rule matches; a graph replayed it"};
    return {Category::Other, Kind::Misc, "no rule matches"};
}

}  // namespace

Rules::Rules(const JsonValue& file, const std::filesystem::path& origin)
    : m_userFileName(quotedPath(origin.filename())) {
    file.requireFormat(1);
    file.allowOnly({"format", "rules"});
    m_user = RuleList(file["rules"]);
}

Rules Rules::withUserFile(const std::filesystem::path& path) {
    return {JsonValue::read(path, "rules file"), path};
}

Rules Rules::withUserText(std::string_view text, const std::filesystem::path& origin) {
    return {JsonValue::parse(text, "rules file", origin), origin};
}

Placement Rules::place(const PlacementEvidence& evidence) const {
    Placement placement = placeByAll(m_user, evidence);
    const Rule* rule = ruleOfOp(m_user, evidence.op);
    placement.isSideWork = rule && rule->isComposite && rule->category != placement.category;
    return placement;
}

CostResult Rules::costOf(const OpCall& call) const {
    const std::optional<std::size_t> match = m_user.matchCost(call.name);
    if (!match) return opCost(call);
    const Rule& rule = m_user.rules()[*match];
    const bool multipliesMatrices =
        rule.category == Category::Gemm || rule.category == Category::Sdpa ||
        rule.category == Category::Convolution || rule.category == Category::Moe;
    return formulaCost(*rule.cost, call, multipliesMatrices);
}

std::vector<std::string> Rules::equivalentOps(std::string_view name) const {
    const std::optional<std::size_t> match = m_user.matchEquivalent(name);
    return match ? m_user.rules()[*match].equivalent : std::vector<std::string>{};
}

}  // namespace roofwalk
