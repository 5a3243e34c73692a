#include "analysis/import/kineto/event_fields.h"

#include <algorithm>
#include <array>

#include "analysis/base/text.h"
#include "analysis/import/kineto/arguments.h"
#include "analysis/import/kineto/json_tokens.h"
#include "analysis/trace/lost_timestamps.h"

namespace roofwalk {
namespace {

constexpr Nanos kLongestEvent = std::chrono::hours(24);

std::int64_t parseId(std::string_view number, std::int64_t otherwise = kNoNumber) {
    constexpr std::size_t kSafeDigits = 18;
    std::int64_t id = 0;
    std::size_t at = 0;
    for (; at < std::min(number.size(), kSafeDigits) && isDigit(number[at]); ++at)
        id = id * 10 + (number[at] - '0');
    if (at == number.size()) return id;

    if (number.starts_with('"')) number = number.substr(1, number.size() - 2);
    if (number.ends_with(".0")) number.remove_suffix(2);  // a trace re-saved through a data frame
    return parseInteger(number).value_or(otherwise);
}

// MTIA files all that its device does under one category, waits for events included.
RawKind kindOfMtiaEvent(std::string_view name) {
    if (name.starts_with("event_")) return RawKind::Ignored;
    return name.starts_with("dma") ? RawKind::Memcpy : RawKind::Kernel;
}

RawKind kindOfCategory(const EventFields& fields) {
    const std::string_view category = fields.category;
    const std::string_view name = fields.event.name.text;
    if (category == "python_function") return RawKind::Frame;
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
    if (category == "cpu_op" || category == "Operator" || fields.event.pid == "CPU functions") {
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

bool readTimes(EventFields& fields, std::size_t offset, Defects& defects) {
    const RawKind kind = fields.event.kind;
    const bool isGpuWork =
        kind == RawKind::Kernel || kind == RawKind::Memcpy || kind == RawKind::Memset;
    auto start = parseMicros(fields.start);
    // Its duration is still good, and placeLostTimestamps finds it a place.
    if (!start && isGpuWork && parseReal(fields.start)) start = kLostStamp;
    const auto duration = parseMicros(fields.duration);
    if (!start || !duration || *duration > kLongestEvent) {
        defects.add(Defect::BadTime, offset);
        return false;
    }
    if (*duration < Nanos{}) {
        defects.add(Defect::NegativeDuration, offset);
        if (isGpuWork) defects.add(Defect::LostDuration, offset);
    }
    fields.event.range = {*start, *start + std::max(*duration, Nanos{})};
    return true;
}

void readMemoryArgument(std::string_view key, std::string_view value, MemoryArguments& memory) {
    if (key == "Bytes") memory.bytes = parseId(value, MemoryArguments::kAbsent);
    if (key == "Total Allocated") memory.allocated = std::max(parseId(value), kNoNumber);
    if (key == "Total Reserved") memory.reserved = std::max(parseId(value), kNoNumber);
    if (key == "Device Type") memory.deviceType = parseId(value);
    if (key == "Device Id") memory.device = parseId(value);
    // It only has to tell blocks apart, however it is written.
    if (key == "Addr" && value != "null")
        memory.address = static_cast<std::int64_t>(hashText(value));
}

// Every GPU has a type of its own: 1 for CUDA, 6 for HIP, 12 for XPU.
std::optional<std::int64_t> gpuOfMemory(const MemoryArguments& memory) {
    constexpr std::int64_t kCpuType = 0;
    if (memory.deviceType == kCpuType || memory.device < 0) return std::nullopt;
    return memory.device;
}

bool readMemoryEvent(EventFields& fields, std::size_t offset, EventBatch& batch) {
    const MemoryArguments& memory = fields.memory;
    const std::optional<Nanos> time = parseMicros(fields.start);
    if (!time) {
        batch.defects.add(Defect::BadTime, offset);
        return false;
    }
    fields.event.kind = RawKind::Memory;
    batch.memory.push_back({*time, gpuOfMemory(memory), memory.bytes, memory.address,
                            memory.allocated, memory.reserved,
                            fields.event.name.text == "[OutOfMemory]"});
    fields.event.memory = &batch.memory.back();
    return true;
}

// By name, as the files of 2021 give these no category.
bool isMemoryEvent(const EventFields& fields) {
    return fields.memory.bytes != MemoryArguments::kAbsent &&
           isOneOf(fields.event.name.text, {"[memory]", "[OutOfMemory]"});
}

}  // namespace

void readArgument(std::string_view key, std::string_view json, EventFields& fields,
                  std::string& keptArgs) {
    RawEvent& event = fields.event;
    if (key == "External id" || key == "external id") {
        event.externalId = parseId(json);
    } else if (key == "correlation") {
        event.correlation = parseId(json);
    } else if (key == "Sequence number") {
        event.sequence = parseId(json);
    } else if (key == "Fwd thread id") {
        event.isBackward = parseId(json) > 0;
    } else if (key == "device") {
        event.device = parseId(json);
    } else if (key == "stream") {
        event.stream = parseId(json);
    } else if (key == "wait_on_stream") {
        event.awaitedStream = parseId(json);
    } else if (key == "wait_on_cuda_event_record_corr_id") {
        event.awaitedRecord = parseId(json);
    } else {
        if (key == "Input dims") key = "Input Dims";
        if (!isFactArgument(key)) return readMemoryArgument(key, json, fields.memory);
        keptArgs += keptArgs.empty() ? '{' : ',';
        keptArgs += '"';
        keptArgs.append(key).append("\":").append(json);
    }
}

void addEvent(EventFields& fields, std::string& keptArgs, std::size_t offset, EventBatch& batch) {
    RawEvent& event = fields.event;
    if (isMemoryEvent(fields)) {
        if (!readMemoryEvent(fields, offset, batch)) return;
    } else if (fields.phase == "X" || fields.phase.empty()) {
        event.kind = kindOfCategory(fields);
        // A sync record's times are those of its call.
        const bool isTimed = event.kind != RawKind::Ignored && event.kind != RawKind::Sync;
        if (isTimed && !readTimes(fields, offset, batch.defects)) return;
    } else if (fields.phase == "M" && event.name.text == "thread_name") {
        event.kind = RawKind::ThreadName;
        event.name.text = fields.argsName;
    } else if (fields.phase == "M") {
        return;  // labels and orders of rows, which are no events
    }
    if (event.kind == RawKind::Ignored) {
        event.name.text = fields.category.empty() ? "no category" : fields.category;
        keptArgs.clear();
    }
    if (event.kind == RawKind::Frame) event.name.text = withoutAddress(event.name.text, batch.text);
    event.name.hash = hashText(event.name.text);
    if (!keptArgs.empty()) event.args.text = batch.text.store(keptArgs, "}");
    event.args.hash = hashText(event.args.text);
    batch.events.push_back(event);
}

}  // namespace roofwalk
