#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/blocks.h"

// The figures of a whole run, worded once for every page and for the window.
namespace roofwalk {

struct TimePart {
    enum class Id : std::uint8_t { Compute, Communication, Transfers, Idle };

    Id id = Id::Compute;
    std::optional<IdleCause> cause;  // of idle time, where the run can tell
    std::string_view name;           // "Communication", "Data loading"
    std::string_view meaning;
    Nanos time{};  // per step
    double share = 0;
};

std::uint32_t colorOfPart(const TimePart& part);  // 0xRRGGBB, for a light or a dark page

// The parts that take any time, which add up to the whole: of `steps` steps, or of a span.
std::vector<TimePart> partsOf(const TimeSplit& split, std::int64_t steps, bool knowsCauses);
// Of the mean judged step, or of the span that stands in for one. None when that is unknown.
std::vector<TimePart> partsOfStep(const Breakdown& breakdown);

struct RunFigure {
    enum class Id : std::uint8_t { StepTime, Time, Span, Rate, Memory };

    Id id = Id::Time;
    std::string name;     // "Step time"
    std::string value;    // "383 ms"
    std::string basis;    // "in 48 events"
    std::string note;     // "median of 3 warm steps, 380 ms to 391 ms"
    std::string meaning;  // how it is computed
    std::string caveat;   // a sentence, if it leaves out much
    std::string scope;    // of a rate: "over the step"
};

// ", over 10 steps", to follow the name of a total that could be taken for one step's. Empty where
// it is one step's, or there are no steps.
std::string totalsScopeSuffix(const Breakdown& breakdown);

// Those that the run has, step times first.
std::vector<RunFigure> runFigures(const Breakdown& breakdown);

// A line for each, with the split of the step.
std::vector<doc::Facts::Row> runFigureFacts(const Breakdown& breakdown);
// The step times alone.
std::vector<doc::Facts::Row> stepTimeFacts(const Breakdown& breakdown);
// For a file: the step, its split as a table, and what both rest on.
doc::Blocks stepBlocks(const Breakdown& breakdown);
// The totals over the range, as running text.
doc::Blocks totalSentences(const Breakdown& breakdown);

}  // namespace roofwalk
