#pragma once

#include <cstdint>
#include <filesystem>

// Synthetic inputs that each have a lot of one thing. Their size is in proportion to `count`.
namespace roofwalk::test {

// A trace whose every op has a call stack of its own, under one outermost frame.
void writeManyStacks(const std::filesystem::path& file, std::int64_t count);

// A bundle of unfused attention blocks, each of another shape, with no module to name them.
void writeAttentionBundle(const std::filesystem::path& folder, std::int64_t count);

// capture.json and replay.json, of graphs that differ in one kernel.
void writeManyGraphs(const std::filesystem::path& folder, std::int64_t count);

// twin.json and replay.json, of `count` kernels in one step that follow no pattern.
void writeVariedTwins(const std::filesystem::path& folder, std::int64_t count);
// The same of one short layer over and over. Each trace has kernels here and there that the other
// has too, but elsewhere.
void writeRepeatingTwins(const std::filesystem::path& folder, std::int64_t count);

// A trace of modules each inside the last, with an op in every one.
void writeNestedModules(const std::filesystem::path& file, std::int64_t count);

// A trace with no step marks, whose three steps are each `count` launches. They are nearly all
// alike, so that every period almost fits.
void writeUnmarkedSteps(const std::filesystem::path& file, std::int64_t count);

}  // namespace roofwalk::test
