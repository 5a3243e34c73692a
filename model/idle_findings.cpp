#include "model/idle_findings.h"

#include "analysis/findings/rule_list.h"

namespace roofwalk {

bool isAboutCause(const Finding& finding, IdleCause cause) {
    const FindingRule* rule = finding.rule;
    switch (cause) {
    case IdleCause::WarmUp: return rule == &kColdStartRule;
    case IdleCause::Allocator: return rule == &kAllocatorChurnRule;
    case IdleCause::Data: return rule == &kHostStallRule;
    case IdleCause::Sync: return rule == &kHostSyncRule;
    case IdleCause::Launch: return rule == &kLaunchBoundRule;
    case IdleCause::Host: return rule == &kHostStallRule || rule == &kDynamicShapesRule;
    case IdleCause::Queued:
    case IdleCause::Profiler:
    case IdleCause::Unrecorded: break;
    }
    return false;
}

}  // namespace roofwalk
