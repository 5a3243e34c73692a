#pragma once

#include <deque>
#include <set>

#include "analysis/classify/rules.h"
#include "analysis/profile/stack_facts.h"

namespace roofwalk {

// A call, as far as choosing its group goes.
struct CallFacts {
    const LaunchContext& context;
    const Placement& placement;
    std::span<const EventId> events;
    std::span<const KernelId> kernels;  // of those events
    bool carriesOpCost;                 // an op split over categories must not count twice
};

// Fills a profile's groups, placing and costing each distinct call once.
class GroupCatalog {
public:
    GroupCatalog(Profile& profile, StackFacts& stackFacts, const Rules& rules)
        : m_profile(profile), m_stackFacts(stackFacts), m_rules(rules) {}

    // `kernel` is none on a CPU-only trace. The result lives as long as the catalogue.
    const Placement& place(const LaunchContext& context, KernelId kernel);
    GroupId groupOf(const CallFacts& call);

private:
    void noteGather(std::string_view kernel, std::string_view op,
                    std::span<const std::string_view> around);
    bool isSizedByLaunches(const CallFacts& call) const;
    const OpArgs* forwardArguments(const LaunchContext& context) const;
    GroupId findOrAdd(const CallFacts& call, std::uint32_t kernelList);
    void setCopyCost(OpGroup& group, const CallFacts& call) const;
    void setCollective(OpGroup& group, const CallFacts& call) const;
    std::vector<std::string_view> kernelNamesOf(const CallFacts& call) const;
    std::vector<std::int64_t> gridsOf(const CallFacts& call) const;  // blocks along x
    void setOpCost(OpGroup& group, const CallFacts& call) const;

    Profile& m_profile;
    StackFacts& m_stackFacts;
    const Rules& m_rules;

    std::deque<Placement> m_placements;
    Memo<6, const Placement*> m_placementOf;
    std::set<std::string, std::less<>> m_opsThatGather;  // names, as far as seen
    Memo<2, std::uint32_t> m_kernelLists;  // a list and one more item make a longer list
    std::uint32_t m_kernelListCount = 0;
    Memo<10, GroupId> m_groupOfText;  // by the trace's own text, which is quick but too fine
    StringPool m_keys;                // by meaning; key N is group N - 1
};

}  // namespace roofwalk
