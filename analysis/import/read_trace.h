#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/base/job.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// Neither option changes the result.
struct ReadOptions {
    unsigned threads = 0;              // 0: as many as help
    std::size_t chunkBytes = 1 << 18;  // small enough that parsing it stays in the cache
};

// Reads a trace in any known format, plain or compressed; the path "-" is standard input. Damage is
// repaired or skipped and becomes Trace::warnings. Throws Error if there is no trace to read.
Trace readTrace(const std::filesystem::path& path, const Job& job = {},
                const ReadOptions& options = {});

// The same for a file that is already in memory.
Trace readTraceBytes(std::string_view bytes, const Job& job = {}, const ReadOptions& options = {});

constexpr std::string_view kProfilerNames = "PyTorch, Nsight Systems or rocprofv3";

// How the names of traces end: ".json", ".gz". A trace in several forms is best read in the first.
std::vector<std::string> traceSuffixes();
// "run" for "run.pt.trace.json.gz".
std::string traceStem(const std::filesystem::path& file);

// Guesses, by the name and by the first bytes.
bool isNamedLikeTrace(const std::filesystem::path& file);
bool startsLikeTrace(const std::filesystem::path& file);

}  // namespace roofwalk
