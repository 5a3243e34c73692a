#pragma once

#include "analysis/findings/finding.h"

namespace roofwalk {

// Every rule. The order only breaks ties. It is a macro so that one list both declares the rules
// and gathers them.
// clang-format off
#define ROOFWALK_FINDING_RULES \
    kUnfusedAttentionRule, \
    kUnfusedNormRule, \
    kUnfusedSoftmaxRule, \
    kUnfusedRopeRule, \
    kUnfusedOptimizerRule, \
    kDequantizeTrafficRule, \
    kGatheredWeightsRule, \
    kNoKvCacheRule, \
    kFusableChainRule, \
    kSlowReductionRule, \
    kSlowTritonRule, \
    kTritonVersusEagerRule, \
    kLargeTritonRule, \
    kCustomTritonRule, \
    kExposedCommunicationRule, \
    kGraphReplayRule, \
    kPageableCopyRule, \
    kLargeMiscRule, \
    kMisalignedGemmRule, \
    kNoMatrixUnitsRule, \
    kMatrixVectorRule, \
    kLayoutTransposesRule, \
    kSlowGemmRule, \
    kSlowAttentionRule, \
    kSlowConvolutionRule, \
    kSlowNormRule, \
    kSlowElementwiseRule, \
    kMoeCostRule, \
    kLaunchBoundRule, \
    kHostStallRule, \
    kAllocatorChurnRule, \
    kColdStartRule, \
    kHostSyncRule, \
    kUnstableTimeRule, \
    kDynamicShapesRule, \
    kOutOfMemoryRule, \
    kMemoryGrowthRule, \
    kUnfusedLossRule, \
    kSavedActivationsRule, \
    kUnusedReserveRule
// clang-format on
extern const FindingRule ROOFWALK_FINDING_RULES;

// In the list's order, except that each comes after those that outrank it.
const std::vector<const FindingRule*>& findingRules();

bool outranks(const FindingRule& rule, const FindingRule& other);

// Whether runs with these capabilities give the rule, and those that outrank it, the same to go on.
// If not, a finding that only one of them has is neither resolved nor new.
bool findsAlike(const FindingRule& rule, Capabilities one, Capabilities other);

// Which rules did not run and why: a sentence for each thing lacking, with how to get it.
std::string notRunText(const Findings& findings, Capabilities unsaid = {});

}  // namespace roofwalk
