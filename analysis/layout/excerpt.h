#pragma once

#include "analysis/layout/lanes.h"
#include "analysis/schedule/idle.h"

// Stretches of different traces, each moved onto one clock, to be drawn one above the other.
namespace roofwalk {

struct ExcerptPiece {
    enum class Sort : std::uint8_t {
        Work,
        Idle,
        Annotation,
        Op,
        Unrecorded,
        // Of a collective:
        Waiting,
        Transfer,
        Late,
    };
    Sort sort = Sort::Work;
    Category category = Category::Other;  // of work, as is the next
    Kind kind = Kind::None;
    IdleCause cause = IdleCause::Queued;
    StringId label{};  // in Excerpt::labels
    GroupId group = kNone<GroupId>;
    EventId event = kNone<EventId>;
    Nanos length{};  // in full, though the excerpt may cut it
};

// Its lanes point into it, so it can be moved but not copied.
struct ExcerptRow {
    std::string title;
    std::vector<ExcerptPiece> pieces;  // by start, as are the next two
    std::vector<Nanos> start;
    std::vector<Nanos> end;
    std::vector<Lane> lanes;

    void add(TimeRange range, ExcerptPiece piece);
    TimeRange range(std::size_t piece) const { return {start[piece], end[piece]}; }
};

// It needs nothing of the trace that it is from.
struct Excerpt {
    std::string title;
    TimeRange range;
    StringPool labels;
    std::vector<ExcerptRow> rows;

    // Lays it out in lanes. One with no pieces is dropped.
    void addRow(ExcerptRow row);
};

struct ExcerptScope {
    TimeRange window;                   // on the trace's clock
    Nanos origin{};                     // the moment that becomes 0
    DeviceId device = kNone<DeviceId>;  // none on a trace with no GPU work
};

// A GPU's streams and its `idle` time, and then the annotations and outermost ops of the process
// that drives it.
Excerpt excerptOf(const Profile& profile, const ExcerptScope& scope,
                  std::span<const IdleSlice> idle, const Job& job = {});

}  // namespace roofwalk
