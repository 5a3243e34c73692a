#include "analysis/bundle/place_row.h"

#include "analysis/base/text.h"
#include "analysis/ops/traits.h"
#include "analysis/trace/copy_name.h"

namespace roofwalk::bundle {
namespace {

// TraceLens's category names, by how they start.
constexpr std::pair<std::string_view, Category> kTraceLensCategories[] = {
    {"gemm", Category::Gemm},
    {"groupedgemm", Category::Gemm},
    {"sdpa", Category::Sdpa},
    {"inferenceattention", Category::Sdpa},
    {"conv", Category::Convolution},
    {"norm", Category::Norm},
    {"rmsnorm", Category::Norm},
    {"batchnorm", Category::Norm},
    {"bn_", Category::Norm},
    {"moe", Category::Moe},
    {"reduce", Category::Reduce},
    {"elementwise", Category::Elementwise},
    {"multi_tensor_apply", Category::Elementwise},
    {"triton", Category::Triton},
};

// TraceLens invents an op for a kernel that has none: "hipGraphLaunch->kernel (Synthetic Op)".
Owner ownerOfName(std::string_view name) {
    if (!name.ends_with("(Synthetic Op)")) return Owner::Op;
    return contains(name.substr(0, name.find("->")), "GraphLaunch") ? Owner::GraphReplay
                                                                    : Owner::DirectLaunch;
}

Phase phaseOfRoute(const Route& route, std::string_view category) {
    for (const std::string& frame : route.stack) {
        if (frame.starts_with("Optimizer.")) return Phase::Optimizer;
        if (frame.starts_with("autograd::engine")) return Phase::Backward;
    }
    if (category.ends_with("_bwd") || contains(route.stack.back(), "_backward")) {
        return Phase::Backward;
    }
    return category.ends_with("_fwd") ? Phase::Forward : Phase::Unknown;
}

void describeRoute(Route& route, const RowClaims& claims, Vendor vendor) {
    GpuEventKind kind = GpuEventKind::Kernel;
    if (route.kernelName.starts_with("Memcpy ")) kind = GpuEventKind::Memcpy;
    if (route.kernelName.starts_with("Memset ")) kind = GpuEventKind::Memset;
    const bool stackSaysTriton = std::ranges::any_of(
        route.stack, [](const std::string& frame) { return contains(frame, "triton/runtime/"); });
    route.kernel = describeKernel({.id = {},
                                   .name = decodeKernelName(route.kernelName),
                                   .kind = kind,
                                   .onEvent = {},
                                   .launchCall = {},
                                   .onLaunch = {},
                                   .opSaysTriton = claims.category == "triton",
                                   .stackSaysTriton = stackSaysTriton,
                                   .hasPythonStack = route.stack.size() > 1,
                                   .vendor = vendor});
    route.phase = phaseOfRoute(route, claims.category);
}

// A row has one category, so its longest kernel speaks for it.
Placement placeByRules(const Row& row, const Rules& rules) {
    const Route& longest = row.routes.front();
    const std::string_view name = row.group.name;
    std::vector<std::string_view> enclosing;
    for (auto frame = longest.stack.rbegin(); frame != longest.stack.rend(); ++frame) {
        if (*frame != name && frameKindOf(*frame, name) == FrameKind::Op)
            enclosing.push_back(*frame);
    }
    const KernelName kernel = decodeKernelName(longest.kernelName);
    return rules.place({.op = row.group.owner == Owner::Op ? name : "",
                        .enclosingOps = enclosing,
                        .kernel = &kernel,
                        .kind = longest.kernel.kind,
                        .copy = longest.kernel.copy,
                        .triton = longest.kernel.triton,
                        .replayed = row.group.owner == Owner::GraphReplay});
}

bool isUnrecognised(const Placement& placement) {
    return placement.kind == Kind::Misc || placement.kind == Kind::Graph;
}

Placement claimedPlacement(const RowClaims& claims) {
    const std::string reason = "the bundle files it there";
    for (const auto& [start, category] : kTraceLensCategories) {
        if (claims.category.starts_with(start)) return {category, Kind::None, reason};
    }
    const Kind kind = parseKind(claims.kind).value_or(Kind::None);
    return {Category::Other, kind == Kind::None ? Kind::Misc : kind, reason};
}

Placement placementOf(const Row& row, const RowClaims& claims, const Rules& rules) {
    Placement claimed = claimedPlacement(claims);
    if (claims.hasDetail) claimed.reason = row.group.placedBy;
    if (claims.isOurs && !isUnrecognised(claimed)) return claimed;
    const Placement ruled = placeByRules(row, rules);
    const bool claimIsBetter = claims.isOurs || !isUnrecognised(claimed);
    return isUnrecognised(ruled) && claimIsBetter ? claimed : ruled;
}

CostResult modelledCost(const Row& row, const Rules& rules, Vendor vendor) {
    if (row.group.owner != Owner::Op) return NoCost::NoOp;
    std::vector<std::string_view> kernels;
    for (const Route& route : row.routes) kernels.push_back(route.kernelName);
    return rules.costOf(
        {.name = row.group.name, .args = row.group.args, .kernels = kernels, .vendor = vendor});
}

// A copy that also casts sends the narrower of its two tensors.
std::optional<double> copiedBytes(const OpGroup& group) {
    const Tensor* to = group.args.tensor(0);
    const Tensor* from = group.args.tensor(1);
    if (!traitsOf(group.name).has(Trait::Copy) || !to || !from) return std::nullopt;
    return std::min(to->bytes(), from->bytes());
}

void costRow(Row& row, const RowClaims& claims, const Rules& rules, Vendor vendor) {
    OpGroup& group = row.group;
    const Route& longest = row.routes.front();
    if (group.kind == Kind::Communication) {
        group.cost = NoCost::Collective;
        group.collective =
            describeCollective({.opName = group.name, .kernelName = longest.kernelName});
    } else if (longest.kernel.copy.crossesToHost()) {
        group.cost = NoCost::HostTransfer;
        group.transferBytes = copiedBytes(group);
    } else {
        group.cost = modelledCost(row, rules, vendor);
        if (claims.cost && (claims.isOurs || !group.knownCost())) group.cost = *claims.cost;
    }
    group.equivalentOps = rules.equivalentOps(group.name);
}

}  // namespace

void placeRow(Row& row, const RowClaims& claims, const Rules& rules, Vendor vendor) {
    OpGroup& group = row.group;
    if (!claims.hasDetail) {
        group.owner = ownerOfName(group.name);
        for (Route& route : row.routes) describeRoute(route, claims, vendor);
    }
    for (Route& route : row.routes) route.kernel.copy = copyNamed(route.kernelName);
    Placement placement = placementOf(row, claims, rules);
    group.category = placement.category;
    group.kind = placement.kind;
    group.placedBy = std::move(placement.reason);

    const NoCost* missing = std::get_if<NoCost>(&group.cost);
    if (!claims.hasDetail) {
        costRow(row, claims, rules, vendor);
    } else if (missing && *missing == NoCost::NoModel && rules.userRules().matchCost(group.name)) {
        // Not a built-in model: the row may be the part of an op that does not carry its cost.
        group.cost = modelledCost(row, rules, vendor);
    }
}

}  // namespace roofwalk::bundle
