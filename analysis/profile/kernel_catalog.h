#pragma once

#include "analysis/profile/stack_facts.h"

namespace roofwalk {

// Fills a profile's kernel tables, describing each distinct launch once.
class KernelCatalog {
public:
    KernelCatalog(Profile& profile, StackFacts& stackFacts)
        : m_profile(profile), m_stackFacts(stackFacts) {}

    KernelId kernelOf(EventId event, const LaunchContext& context);

private:
    KernelNameId nameOf(StringId name);

    Profile& m_profile;
    StackFacts& m_stackFacts;
    Memo<1, KernelNameId> m_names;
    Memo<8, KernelId> m_kernels;
};

}  // namespace roofwalk
