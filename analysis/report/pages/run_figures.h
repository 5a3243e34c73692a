#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/blocks.h"

// The figures of a whole run, worded once for every page and for the window.
namespace roofwalk {

struct SpanPart {
    enum class Id : std::uint8_t { Compute, Communication, Transfers, Idle };

    Id id = Id::Compute;
    std::string_view name;        // "Communication"
    std::string_view inSentence;  // "exposed communication"
    std::string_view meaning;
    Nanos time{};
    double share = 0;  // of the span
};

// The parts that take any time, which add up to the span. None when the span is unknown.
std::vector<SpanPart> splitOfSpan(const Activity& activity);

struct RunFigure {
    enum class Id : std::uint8_t { StepTime, Time, Span, Rate };

    Id id = Id::Time;
    std::string name;     // "Step time"
    std::string value;    // "383 ms"
    std::string basis;    // "on the host"
    std::string note;     // "median of 3 steps"
    std::string meaning;  // how it is computed
    std::string caveat;   // a sentence, if it leaves out much
};

// Those that the run has.
std::vector<RunFigure> runFigures(const Breakdown& breakdown);

// A line for each.
std::vector<doc::Facts::Row> runFigureFacts(const Breakdown& breakdown);
// The same as running text.
doc::Blocks runFigureSentences(const Breakdown& breakdown);

}  // namespace roofwalk
