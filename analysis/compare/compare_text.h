#pragma once

#include "analysis/compare/compare.h"

// A comparison in plain words, the same in the window, the terminal and markdown.
namespace roofwalk {

std::string differenceText(Nanos difference);  // "−1.20 ms", "+40.0 µs"
// "−12%", "3.10×", "noise"; empty from next to nothing
std::string growthText(const TimePair& time);
std::string changeText(const OpChange& op);  // "−12%", "noise", "appeared"
std::string callsText(const OpChange& op);   // "24", "24 → 12"

std::string stepTimeName(const StepChange& step);  // "Step time", "Decode step time"
// "GPU time per step"
std::string stepWorkName(const Comparison& comparison, const StepChange& step);

// One of the overall figures that both runs have.
struct ComparedTotal {
    std::string name;
    TimePair time;
    std::string meaning;
};
std::vector<ComparedTotal> comparedTotals(const Comparison& comparison);

// "Step time fell by 12%, from 45.6 ms to 40.1 ms. GPU time per step is …"
std::string compareHeadline(const Comparison& comparison);

// The measured answers on custom kernels, collectives and graphs, where they apply.
std::vector<std::string> compareAnswers(const Comparison& comparison);

// "Peak memory fell by 84%, from 4.49 GB to 710 MB." Empty unless a run has memory events.
std::string memoryChangeText(const Comparison& comparison);

// What besides the program differs between the runs, so that no verdict on a change can be given.
std::vector<std::string> otherDifferences(const Comparison& comparison);

// What to know before trusting the figures: the basis, the GPUs, how much was paired.
struct BasisNote {
    std::string text;
    bool isCaution = false;  // the figures are misread without it
};
// `how` ends the advice "say what a step is …".
std::vector<BasisNote> basisNotes(const Comparison& comparison, std::string_view how);
// The same, for a reader on the command line.
std::vector<std::string> compareBasis(const Comparison& comparison);

// Both runs' warnings, each under its run's name, then the rules that neither run uses.
std::vector<Warning> compareWarnings(const Breakdown& before, const Breakdown& after);
std::vector<Warning> compareWarnings(const Comparison& comparison);

// Whether a fix was predicted to take anything off the step, even at best.
bool promisesGain(const Comparison& comparison, const std::optional<Estimate<Nanos>>& predicted);

// What had been predicted for the resolved findings, against what was measured. May be empty.
std::string predictedAgainstMeasured(const Comparison& comparison);

}  // namespace roofwalk
