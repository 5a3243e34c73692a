#include "tests/support/trace_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/format.h"
#include "analysis/import/kineto/event_run.h"
#include "analysis/ops/args_json.h"

namespace roofwalk::test {

namespace {

std::string factsText(const Trace& trace, OpFactsId id) {
    const OpFacts& facts = trace.opFacts[id];
    return opArgsJson(facts.inputs).dump() + facts.collective.name +
           (facts.triton ? facts.triton->settings : "");
}

std::string factsText(const Trace& trace, LaunchFactsId id) {
    const LaunchFacts& facts = trace.launchFacts[id];
    return fmt::format("{} {} {} {} {}", formatDims(facts.grid.value_or(Extents{})),
                       formatDims(facts.block.value_or(Extents{})), facts.registers.value_or(0),
                       facts.bytes.value_or(0), facts.collective.name);
}

}  // namespace

std::string traceText(const Trace& trace) {
    std::string text;
    const auto out = std::back_inserter(text);
    const auto addSpans = [&](const auto& spans) {
        for (std::size_t row = 0; row < spans.size(); ++row) {
            fmt::format_to(out, "{} {} {}", trace.strings[spans.name[row]],
                           spans.start[row].count(), spans.end[row].count());
            if constexpr (requires { spans.facts; }) text += factsText(trace, spans.facts[row]);
            if constexpr (requires { spans.correlation; })
                text += std::to_string(spans.correlation[row]);
            text += '\n';
        }
        text += "--\n";
    };
    for (const Thread& thread : trace.threads) {
        fmt::format_to(out, "thread {} {} {}\n", trace.strings[thread.process],
                       trace.strings[thread.tid], trace.strings[thread.name]);
        addSpans(thread.frames);
        addSpans(thread.annotations);
        addSpans(thread.ops);
        addSpans(thread.runtime);
    }
    const GpuEvents& gpu = trace.gpu;
    for (const EventId event : gpu.ids()) {
        fmt::format_to(out, "gpu {} {} {} {} {} {}\n", trace.strings[gpu.name[event]],
                       gpu.start[event].count(), gpu.end[event].count(),
                       trace.streams[gpu.stream[event]].number, gpu.correlation[event],
                       factsText(trace, gpu.facts[event]));
    }
    for (const DeviceProperties& device : trace.deviceProperties) text += device.name + '\n';
    for (const auto& [kind, count] : trace.ignored) fmt::format_to(out, "{} {}\n", kind, count);
    for (const Warning& warning : trace.warnings) text += warning.message + '\n';
    return text;
}

std::string parsedText(std::string_view events, EventParser& parser) {
    EventBatch batch;
    const EventRun run = readEvents(events, true, parser, batch);
    std::string text = fmt::format("{} bytes, end {}\n", run.consumed, static_cast<int>(run.end));
    for (const RawEvent& event : batch.events) {
        text += fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}\n", static_cast<int>(event.kind),
                            event.name.text, event.pid, event.tid, event.range.start.count(),
                            event.range.end.count(), event.externalId, event.correlation,
                            event.args.text);
    }
    for (const Warning& warning : batch.defects.warnings()) text += warning.message + '\n';
    return text;
}

}  // namespace roofwalk::test
