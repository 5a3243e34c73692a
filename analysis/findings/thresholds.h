#pragma once

#include <string>

// The thresholds that reports quote as well as rules. Each of the others is in its rule's file.
namespace roofwalk {

constexpr double kLeastFindingShare = 0.01;  // of GPU time; of the span, for idle time
constexpr double kExposedShare = 0.05;       // of the span
constexpr double kSlowTriton = 0.4;          // of the data-sheet roof
// Of the achievable rate when compute-bound, of peak bandwidth when memory-bound.
constexpr double kSlowOp = 0.5;
constexpr double kHealthyReductionLow = 0.5;  // of peak bandwidth, as is the next
constexpr double kHealthyReductionHigh = 0.7;

std::string formatThreshold(double fraction);  // "5%": a round number needs no decimals
std::string healthyReductionText();  // "A healthy reduction reaches 50–70% of peak bandwidth"

}  // namespace roofwalk
