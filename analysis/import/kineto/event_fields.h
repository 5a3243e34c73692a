#pragma once

#include <string>

#include "analysis/import/kineto/event_parser.h"

// What the profiler's keys and categories mean, in all the spellings it has used.
namespace roofwalk {

// The arguments of a "[memory]" event.
struct MemoryArguments {
    static constexpr std::int64_t kAbsent = INT64_MIN;

    Bytes bytes = kAbsent;
    std::int64_t address = kNoNumber;
    Bytes allocated = kNoNumber;
    Bytes reserved = kNoNumber;
    std::int64_t deviceType = kNoNumber;
    std::int64_t device = kNoNumber;
};

// An event's members as text, collected in whatever order they come.
struct EventFields {
    RawEvent event;
    std::string_view phase;
    std::string_view category;
    std::string_view start;
    std::string_view duration;
    std::string_view argsName;
    MemoryArguments memory;
};

// Takes one member of `args`. Those that analysis reads later are appended to `keptArgs`.
void readArgument(std::string_view key, std::string_view json, EventFields& fields,
                  std::string& keptArgs);

// Adds the event to the batch. One of a kind that nothing uses is named after its category.
void addEvent(EventFields& fields, std::string& keptArgs, std::size_t offset, EventBatch& batch);

}  // namespace roofwalk
