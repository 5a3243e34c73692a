#include "analysis/profile/host_context.h"

namespace roofwalk {

LaunchContext contextOf(const Thread& thread, const Surroundings& here) {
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

std::vector<Step> findSteps(const Trace& trace) {
    std::vector<Step> steps;
    for (const Thread& thread : trace.threads) {
        for (std::size_t row = 0; row < thread.annotations.size(); ++row) {
            if (const auto number = stepNumber(trace.strings[thread.annotations.name[row]])) {
                steps.push_back({*number, thread.process, thread.annotations.range(row)});
            }
        }
    }
    std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.range.start; });
    return steps;
}

std::uint32_t StepFinder::stepAt(Nanos time) {
    for (; m_next < m_steps.size() && m_steps[m_next].range.start <= time; ++m_next) {
        if (m_steps[m_next].process == m_process) m_latest = m_next;
    }
    const bool inside = m_latest != kNone<std::uint32_t> && m_steps[m_latest].range.contains(time);
    return inside ? m_latest : kNone<std::uint32_t>;
}

}  // namespace roofwalk
