#include "analysis/profile/host_context.h"

namespace roofwalk {

LaunchContext contextOf(const Thread& thread, const Surroundings& here,
                        const ForwardOps& forwardOps) {
    LaunchContext context{
        .owner = Owner::DirectLaunch, .stack = here.stack, .isBackward = here.backwardDepth > 0};
    if (here.op != kNone<std::uint32_t>) {
        context.owner = Owner::Op;
        context.opName = thread.ops.name[here.op];
        context.opFacts = thread.ops.facts[here.op];
    }
    if (here.annotation != kNone<std::uint32_t>) {
        context.annotationName = thread.annotations.name[here.annotation];
        context.annotationFacts = thread.annotations.facts[here.annotation];
    }
    const ForwardOps::Op forward = forwardOps.find(thread, here);
    context.forwardStack = forward.stack;
    context.forwardName = forward.name;
    context.forwardFacts = forward.facts;
    return context;
}

std::vector<Nanos> selfTimes(const Ops& ops) {
    std::vector<Nanos> self(ops.size());
    std::vector<std::size_t> open;
    for (std::size_t row = 0; row < ops.size(); ++row) {
        while (!open.empty() && ops.end[open.back()] <= ops.start[row]) open.pop_back();
        self[row] = ops.range(row).duration();
        if (!open.empty()) {
            Nanos& parent = self[open.back()];
            parent -= std::min(parent, overlap(ops.range(open.back()), ops.range(row)));
        }
        open.push_back(row);
    }
    return self;
}

}  // namespace roofwalk
