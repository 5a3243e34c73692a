#include "analysis/import/kineto/add_event.h"

#include <algorithm>

#include "analysis/base/scan.h"
#include "analysis/base/text.h"
#include "analysis/import/kineto/micros.h"
#include "analysis/trace/lost_timestamps.h"

namespace roofwalk {
namespace {

constexpr Nanos kLongestEvent = std::chrono::hours(24);

std::optional<std::int64_t> parseId(std::string_view number) {
    constexpr std::size_t kSafeDigits = 18;
    std::int64_t id = 0;
    std::size_t at = 0;
    for (; at < std::min(number.size(), kSafeDigits) && isDigit(number[at]); ++at)
        id = id * 10 + (number[at] - '0');
    if (at == number.size() && at > 0) return id;

    if (number.ends_with(".0")) number.remove_suffix(2);  // a trace re-saved through a data frame
    return parseInteger(number);
}

std::int64_t idIn(const EventValues& values, Field field) {
    return values.has(field) ? parseId(values[field]).value_or(kNoNumber) : kNoNumber;
}

// MTIA files all that its device does under one category, waits for events included.
RawKind kindOfMtiaEvent(std::string_view name) {
    if (name.starts_with("event_")) return RawKind::Ignored;
    return name.starts_with("dma") ? RawKind::Memcpy : RawKind::Kernel;
}

RawKind kindOfCategory(const EventValues& values) {
    const std::string_view category = values[Field::Category];
    const std::string_view name = values[Field::Name];
    if (scan::equal(category, "python_function")) return RawKind::Frame;
    if (category == "user_annotation") return RawKind::Annotation;
    // Each back end has its own: cuda (for HIP too), xpu, mtia, privateuse1.
    if (category.ends_with("_runtime") || category.ends_with("_driver") || category == "Runtime") {
        return RawKind::Runtime;
    }
    if (category == "kernel" || category == "Kernel") {
        // ROCm 7.1 files its copies here.
        return name.starts_with("MEMORY_COPY_") ? RawKind::Memcpy : RawKind::Kernel;
    }
    if (category == "gpu_memcpy" || category == "Memcpy") return RawKind::Memcpy;
    if (category == "gpu_memset" || category == "Memset") return RawKind::Memset;
    if (category == "cuda_sync") return RawKind::Sync;
    if (category == "overhead") {
        // "Runtime Triggered Module Loading" and "Lazy Function Loading" are the program's own.
        return name.ends_with(" Loading") ? RawKind::ModuleLoad : RawKind::ProfilerWork;
    }
    if (category == "cpu_op" || category == "Operator" ||
        values[Field::Process] == "CPU functions") {
        // Older files have no category for annotations.
        const bool annotates = name.starts_with("ProfilerStep#") || name.starts_with("Optimizer.");
        return annotates ? RawKind::Annotation : RawKind::Op;
    }
    return category == "mtia_ccp_events" ? kindOfMtiaEvent(name) : RawKind::Ignored;
}

// "<built-in method x of T object at 0x7f3a>" would make each object's frames distinct.
std::string_view withoutAddress(std::string_view frame, TextArena& arena) {
    if (!frame.ends_with('>')) return frame;
    const std::size_t space = frame.rfind(' ');
    if (space == std::string_view::npos || space < 3) return frame;
    if (!frame.substr(space - 3).starts_with(" at 0x")) return frame;
    return arena.store(frame.substr(0, space - 3), ">");
}

bool readTimes(const EventValues& values, RawEvent& event, std::size_t offset, Defects& defects) {
    const RawKind kind = event.kind;
    const bool isGpuWork =
        kind == RawKind::Kernel || kind == RawKind::Memcpy || kind == RawKind::Memset;
    auto start = parseMicros(values[Field::Start]);
    // Its duration is still good, and placeLostTimestamps finds it a place.
    if (!start && isGpuWork && parseReal(values[Field::Start])) start = kLostStamp;
    const auto duration = parseMicros(values[Field::Duration]);
    if (!start || !duration || *duration > kLongestEvent) {
        defects.add(Defect::BadTime, offset);
        return false;
    }
    if (*duration < Nanos{}) {
        defects.add(Defect::NegativeDuration, offset);
        if (isGpuWork) defects.add(Defect::LostDuration, offset);
    }
    event.range = {*start, *start + std::max(*duration, Nanos{})};
    return true;
}

// Every GPU has a type of its own: 1 for CUDA, 6 for HIP, 12 for XPU.
std::optional<std::int64_t> gpuOfMemory(const EventValues& values) {
    constexpr std::int64_t kCpuType = 0;
    const std::int64_t device = idIn(values, Field::MemoryDevice);
    if (idIn(values, Field::MemoryDeviceType) == kCpuType || device < 0) return std::nullopt;
    return device;
}

// By name, as the files of 2021 give these no category.
bool isMemoryEvent(const EventValues& values) {
    return values.has(Field::MemoryBytes) && parseId(values[Field::MemoryBytes]) &&
           isOneOf(values[Field::Name], {"[memory]", "[OutOfMemory]"});
}

bool readMemoryEvent(const EventValues& values, RawEvent& event, std::size_t offset,
                     EventBatch& batch) {
    const std::optional<Nanos> time = parseMicros(values[Field::Start]);
    if (!time) {
        batch.defects.add(Defect::BadTime, offset);
        return false;
    }
    // It only has to tell blocks apart, however it is written.
    const std::string_view address = values.json(Field::MemoryAddress);
    const bool hasAddress = !address.empty() && address != "null";
    event.kind = RawKind::Memory;
    event.memory = &batch.memory.emplace_back(MemoryEvent{
        .time = *time,
        .device = gpuOfMemory(values),
        .bytes = idIn(values, Field::MemoryBytes),
        .address = hasAddress ? static_cast<std::int64_t>(hashText(address)) : kNoNumber,
        .allocated = std::max(idIn(values, Field::MemoryAllocated), kNoNumber),
        .reserved = std::max(idIn(values, Field::MemoryReserved), kNoNumber),
        .hasFailed = values[Field::Name] == "[OutOfMemory]",
    });
    return true;
}

// Sets the event's kind and times. False for what is to be left out.
bool identify(const EventValues& values, RawEvent& event, std::size_t offset, EventBatch& batch) {
    if (isMemoryEvent(values)) return readMemoryEvent(values, event, offset, batch);
    const std::string_view phase = values[Field::Phase];
    if (phase == "M") {
        event.kind = RawKind::ThreadName;
        return values[Field::Name] == "thread_name";  // the rest label and order rows
    }
    if (phase != "X" && !phase.empty()) return true;
    event.kind = kindOfCategory(values);
    // A sync record's times are those of its call.
    const bool isTimed = event.kind != RawKind::Ignored && event.kind != RawKind::Sync;
    return !isTimed || readTimes(values, event, offset, batch.defects);
}

std::string_view nameOfEvent(const EventValues& values, RawKind kind, TextArena& arena) {
    if (kind == RawKind::Frame) return withoutAddress(values[Field::Name], arena);
    if (kind == RawKind::ThreadName) return values[Field::NameArgument];
    if (kind != RawKind::Ignored) return values[Field::Name];
    return values[Field::Category].empty() ? "no category" : values[Field::Category];
}

// As a JSON object.
std::string_view factsText(std::span<const Member> facts, TextArena& arena) {
    constexpr std::size_t kPunctuation = std::string_view(R"("":,)").size();
    std::size_t size = 1;
    for (const Member& fact : facts) size += fact.key.size() + fact.json.size() + kPunctuation;
    const std::span<char> text = arena.allocate(size);
    char* end = text.data();
    for (const Member& fact : facts) {
        *end++ = ',';
        *end++ = '"';
        end += fact.key.copy(end, fact.key.size());
        *end++ = '"';
        *end++ = ':';
        end += fact.json.copy(end, fact.json.size());
    }
    text.front() = '{';
    text.back() = '}';
    return {text.data(), size};
}

void readArguments(const EventValues& values, RawEvent& event, TextArena& arena) {
    event.externalId = idIn(values, Field::ExternalId);
    event.correlation = idIn(values, Field::Correlation);
    event.sequence = idIn(values, Field::Sequence);
    event.isBackward = idIn(values, Field::ForwardThread) > 0;
    event.device = idIn(values, Field::Device);
    event.stream = idIn(values, Field::Stream);
    event.awaitedStream = idIn(values, Field::AwaitedStream);
    event.awaitedRecord = idIn(values, Field::AwaitedRecord);
    if (!values.facts().empty()) event.args.text = factsText(values.facts(), arena);
    event.args.hash = hashText(event.args.text);
}

}  // namespace

// Flattened because it runs for every event, and its steps are too small for calls.
[[gnu::flatten]] void addEvent(const EventValues& values, std::size_t offset, EventBatch& batch) {
    static constexpr RawEvent
        kBlank;  // copied, as GCC clears a fresh one with a slow string instruction
    RawEvent& event = batch.events.emplace_back(kBlank);
    if (!identify(values, event, offset, batch)) return batch.events.pop_back();
    event.name.text = nameOfEvent(values, event.kind, batch.text);
    event.name.hash = hashText(event.name.text);
    event.pid = values[Field::Process];
    event.tid = values[Field::Thread];
    if (event.kind != RawKind::Frame && event.kind != RawKind::Ignored)
        readArguments(values, event, batch.text);
}

}  // namespace roofwalk
