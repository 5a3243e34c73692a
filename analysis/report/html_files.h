#pragma once

#include "analysis/report/pages/reported_run.h"
#include "analysis/report/write_files.h"

// A run, a comparison or the ranks of a job as one web page, to send to someone.
namespace roofwalk {

struct Comparison;
struct Ranks;

// Whatever the trace, a file is smaller than this: its page lists less until it is.
constexpr std::size_t kMostHtmlBytes = 2'000'000;

// Of whole steps: the query's filters are ignored.
std::string runHtml(const ReportedRun& run);
// `mostRows` caps the long tables.
std::string compareHtml(const Comparison& comparison, std::optional<std::size_t> mostRows = {});
std::string ranksHtml(const Ranks& ranks, std::optional<std::size_t> mostRows = {});

// Signs it, and writes it as writeFile does.
void writeHtml(const std::filesystem::path& path, std::string html, const WriteOptions& options);

}  // namespace roofwalk
