#pragma once

#include <filesystem>

#include "analysis/classify/category.h"
#include "analysis/classify/kernel_name.h"
#include "analysis/classify/rule_list.h"
#include "analysis/ops/cost/cost.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// A GPU event's category, and why.
struct Placement {
    Category category = Category::Other;
    Kind kind = Kind::Misc;
    std::string reason;                   // for the inspector: "op name matches aten::_softmax"
    std::optional<std::size_t> userRule;  // the one that decided, if any
    bool isSideWork = false;  // of a composite op, whose cost is that of its main work alone
};

constexpr std::size_t kMostEnclosingOps = 16;

// What placing may look at. On a CPU-only trace there is no kernel.
struct PlacementEvidence {
    std::string_view op;                             // empty when the kernel owns itself
    std::span<const std::string_view> enclosingOps;  // nearest first
    const KernelName* kernel = nullptr;
    GpuEventKind kind = GpuEventKind::Kernel;
    Copy copy;
    TritonOrigin triton = TritonOrigin::None;
    bool replayed = false;  // by a graph launch
};

// The category rules: a user's first, then those of resources/rules.json.
class Rules {
public:
    Rules() = default;
    // Throws Error, naming the place of the mistake.
    static Rules withUserFile(const std::filesystem::path& path);
    static Rules withUserText(std::string_view text, const std::filesystem::path& origin);

    Placement place(const PlacementEvidence& evidence) const;

    // The cost that a user's rule gives this op, else the built-in model's.
    CostResult costOf(const OpCall& call) const;

    // The PyTorch ops that a user's rule says this op or kernel replaces: "add", "rms_norm".
    std::vector<std::string> equivalentOps(std::string_view name) const;

    const RuleList& userRules() const { return m_user; }
    const std::string& userFileName() const { return m_userFileName; }  // in quotes

private:
    Rules(const JsonValue& file, const std::filesystem::path& origin);

    RuleList m_user;
    std::string m_userFileName;
};

}  // namespace roofwalk
