#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "analysis/base/job.h"

// Finding a Triton kernel's source. Only Python files are read, only as text, and only one that
// defines the kernel is returned, so a path in a trace cannot draw in any other file. Nor is such a
// path ever resolved against the working folder.
namespace roofwalk {

// What the trace knows of where a Triton kernel came from.
struct TritonSourceQuery {
    std::string op;
    std::string kernel;
    std::string recordedFile;  // on the traced machine
    std::string hash;

    auto operator<=>(const TritonSourceQuery&) const = default;
};

// Where to look, besides the recorded path. Either may be empty.
struct SourcePlaces {
    std::filesystem::path sourceDir;    // a copy of Inductor's cache, or the user's code
    std::filesystem::path traceFolder;  // of which only what Inductor named is read

    bool operator==(const SourcePlaces&) const = default;
};

// By Inductor, and not written by hand.
bool isGeneratedKernel(const TritonSourceQuery& query);
// The name of the kernel's file in Inductor's cache, a hash of its code; empty if the trace has
// none.
std::filesystem::path cacheFileName(const TritonSourceQuery& query);

// A graph's wrapper holds each kernel as a string, below a comment on where it came from.
struct WrapperComment {
    std::filesystem::path file;
    std::string text;
};

struct TritonSource {
    std::filesystem::path file;
    std::string code;
    std::vector<WrapperComment> comments;
};

struct SourceMatches {
    std::vector<TritonSource> sources;  // all different; several only if the trace has no hash
    bool hasNamesake = false;           // a kernel of its name, but with another hash
};

struct SourceSearch {
    std::vector<SourceMatches> matches;  // for each query
    bool hadFiles = false;               // the places hold some Python file
    std::vector<std::filesystem::path> tooLarge;
    std::vector<std::string> failures;             // a sentence on each file that could not be read
    std::vector<std::filesystem::path> jsonFiles;  // among which provenance may be
};

// Reads each file once, for all of the queries.
SourceSearch searchSources(std::span<const TritonSourceQuery> queries, const SourcePlaces& places,
                           const Job& job = {});

// Also looks through the cache that the kernel's own file is in. Throws Error if `sourceDir` is not
// a folder, or holds different kernels of this name and the trace does not say which.
std::optional<TritonSource> findTritonSource(const TritonSourceQuery& query,
                                             const SourcePlaces& places = {}, const Job& job = {});

// A sentence on which file to fetch from the traced machine.
std::string whichSourceToFetch(const TritonSourceQuery& query);

}  // namespace roofwalk
