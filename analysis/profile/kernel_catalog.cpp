#include "analysis/profile/kernel_catalog.h"

#include "analysis/base/text.h"

namespace roofwalk {

KernelNameId KernelCatalog::nameOf(StringId name) {
    return m_names.get(
        [&] { return m_profile.kernelNames.add(decodeKernelName(m_profile.text(name))); }, name);
}

KernelId KernelCatalog::kernelOf(EventId event, const LaunchContext& context) {
    const GpuEvents& gpu = m_profile.trace.gpu;
    const StackFacts::Facts stack = m_stackFacts.of(context.stack);
    const bool opSaysTriton = m_profile.trace.opFacts[context.opFacts].triton.has_value();
    // The stack around a graph launch says nothing of how the kernels in it were written.
    const bool stackShowsLaunch = stack.hasPython && context.owner != Owner::GraphReplay;

    const auto describe = [&] {
        const KernelNameId name = nameOf(gpu.name[event]);
        return m_profile.kernels.add(describeKernel({
            .id = name,
            .name = m_profile.kernelNames[name],
            .kind = gpu.kind[event],
            .onEvent = m_profile.trace.launchFacts[gpu.facts[event]],
            .launchCall = m_profile.text(context.launchName),
            .onLaunch = m_profile.trace.launchFacts[context.launchFacts],
            .opSaysTriton = opSaysTriton,
            .stackSaysTriton = stack.inTritonLauncher,
            .hasPythonStack = stackShowsLaunch,
            .vendor = m_profile.gpu.vendor,
        }));
    };
    return m_kernels.get(describe, gpu.name[event], gpu.facts[event], gpu.kind[event],
                         context.launchName, context.launchFacts, opSaysTriton,
                         stack.inTritonLauncher, stackShowsLaunch);
}

}  // namespace roofwalk
