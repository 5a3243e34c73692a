#pragma once

#include <string_view>

// The names in a category bundle that both its reader and its writer use. docs/reports.md
// describes the format.
namespace roofwalk::bundle {

constexpr int kFormat = 1;
// The member of a JSON object that holds what only Roofwalk writes.
constexpr const char* kOwnKey = "roofwalk";

constexpr std::string_view kSummaryFile = "summary.md";
constexpr std::string_view kDataFolder = "category_data";
constexpr std::string_view kMetadataFolder = "metadata";
// A second bundle inside an export, with TraceLens's file names and its meaning of the roofline.
constexpr std::string_view kTraceLensFolder = "for_tracelens";
constexpr std::string_view kOpsSuffix = "_ops.csv";
constexpr std::string_view kTreeSuffix = "_tree_data.json";
constexpr std::string_view kMetadataSuffix = "_metadata.json";

// TraceLens's columns.
constexpr std::string_view kName = "name";
constexpr std::string_view kCategory = "op category";
constexpr std::string_view kUid = "ex_UID";
constexpr std::string_view kCalls = "operation_count";
constexpr std::string_view kCpuTime = "total_duration_us";
constexpr std::string_view kGigaFlops = "GFLOPS";           // of one call
constexpr std::string_view kMebibytes = "Data Moved (MB)";  // of one call
constexpr std::string_view kComputeSpec = "Compute Spec";
constexpr std::string_view kMeanTime = "Kernel Time (µs)_mean";
constexpr std::string_view kTime = "Kernel Time (µs)_sum";
constexpr std::string_view kKernels = "kernel_details_summary";
constexpr std::string_view kEntryPoint = "entry_point";
constexpr std::string_view kCallStack = "call_stack_full";
constexpr std::string_view kPercentage = "Percentage (%)";
// These are also the profiler's own keys.
constexpr std::string_view kArgumentColumns[] = {"Input Dims", "Input type", "Input Strides",
                                                 "Concrete Inputs"};

// Ours. A CSV that has the first was written by Roofwalk.
constexpr std::string_view kId = "roofwalk_id";
constexpr std::string_view kKind = "roofwalk_kind";

constexpr double kMebibyte = 1 << 20;

}  // namespace roofwalk::bundle
