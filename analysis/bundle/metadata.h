#pragma once

#include <filesystem>

#include "analysis/profile/profile.h"

namespace roofwalk::bundle {

// What a bundle says of the whole run. Each category's metadata file repeats it.
struct Metadata {
    DetectedGpu gpu;
    std::optional<Nanos> span;
    std::optional<Nanos> idle;
    std::optional<Nanos> exposedCommunication;
    std::optional<Nanos> exposedTransfers;

    // Only our own bundles have these.
    std::string source;  // the input's name
    std::string scope;
    std::string profiler;  // a Recorder's key
    bool synthetic = false;
    std::vector<Warning> warnings;

    // The span less its other parts, as far as those are known.
    Nanos computing() const {
        return span.value_or(Nanos{}) - idle.value_or(Nanos{}) -
               exposedCommunication.value_or(Nanos{}) - exposedTransfers.value_or(Nanos{});
    }
};

// From the first of `files` that is there; with none, the GPU is unknown. Throws Error.
Metadata readMetadata(std::span<const std::filesystem::path> files);

// The text of one category's metadata file. `name` is what its file names start with.
std::string metadataText(const Metadata& metadata, Category category, std::string_view name,
                         const Tally& total);

}  // namespace roofwalk::bundle
