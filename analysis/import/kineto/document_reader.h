#pragma once

#include <string>

#include "analysis/import/kineto/event_run.h"
#include "analysis/import/kineto/event_store.h"

namespace roofwalk {

// Follows the structure of a trace file through its chunks, in order, and builds the Trace.
// How the file was cut into chunks does not change the result. Throws Unreadable.
class DocumentReader {
public:
    explicit DocumentReader(const Job& job) : m_job(job) {}

    // Whether the next chunk starts where an event may start, as readEvents assumes.
    bool isBetweenEvents() const { return m_place == Place::Events && m_pending.empty(); }

    void addText(std::string_view chunk);
    // Takes a chunk with what readEvents made of it. Only while isBetweenEvents().
    void addParsed(std::string_view chunk, EventRun run, const EventBatch& batch);

    // `sourceDefect` is what was wrong with the gzip stream, if anything.
    Trace finish(std::optional<Defect> sourceDefect);

private:
    enum class Place : std::uint8_t {
        Start,
        Members,     // where a top-level key may start
        ListStart,   // just after the event list's opening bracket
        Events,      // where an event may start
        LostEvents,  // in damaged text, looking for the next event
        LostMembers,
        End,
        Trailing,
    };

    void advance(bool atEnd);
    // Each reads from the start of `text`, may move to another place, and returns the bytes used.
    std::size_t step(std::string_view text, bool atEnd);
    std::size_t readStart(std::string_view text);
    std::size_t readMember(std::string_view text, bool atEnd);
    std::size_t readListStart(std::string_view text);
    std::size_t readEventText(std::string_view text, bool atEnd);
    std::size_t takeRun(EventRun run, const EventBatch& batch);
    std::size_t findWayBack(std::string_view text, bool atEnd);
    std::size_t readEnd(std::string_view text);
    std::size_t getLost(Place place, std::size_t at);
    void leaveList();
    [[noreturn]] void refuse(const std::string& cause) const;

    const Job& m_job;
    TraceWriter m_writer;
    EventStore m_store{m_writer};
    Defects m_defects;
    EventParser m_parser;
    EventBatch m_batch;

    Place m_place = Place::Start;
    bool m_isBareList = false;
    bool m_sawList = false;
    std::string m_head;          // the first bytes, to say what a foreign file is
    std::string m_pending;       // text received and not yet used
    std::uint64_t m_offset = 0;  // of the first unused byte
    std::size_t m_retryAt = 0;   // the size of m_pending at which to try it again
};

}  // namespace roofwalk
