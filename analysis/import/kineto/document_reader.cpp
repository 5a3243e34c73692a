#include "analysis/import/kineto/document_reader.h"

#include <fmt/format.h>

#include "analysis/import/kineto/json_repair.h"
#include "analysis/import/kineto/json_tokens.h"
#include "analysis/import/kineto/metadata.h"
#include "analysis/import/recorders.h"
#include "analysis/import/stream/foreign_formats.h"

namespace roofwalk {
namespace {

constexpr std::size_t kHeadBytes = 4096;
constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr const char* kNotATrace = "it is not a PyTorch profiler trace, which is JSON";

}  // namespace

void DocumentReader::addText(std::string_view chunk) {
    m_head += chunk.substr(0, kHeadBytes - m_head.size());
    m_pending += chunk;
    if (m_pending.size() >= m_retryAt) advance(false);
}

void DocumentReader::addParsed(std::string_view chunk, EventRun run, const EventBatch& batch) {
    const std::size_t used = takeRun(run, batch);
    m_offset += used;
    if (used < chunk.size()) addText(chunk.substr(used));
}

void DocumentReader::advance(bool atEnd) {
    std::string_view text = m_pending;
    while (!text.empty()) {
        m_job.checkStop();
        const Place before = m_place;
        const std::size_t used = step(text, atEnd);
        text.remove_prefix(used);
        m_offset += used;
        if (used == 0 && m_place == before) break;
    }
    if (text.size() > kMaxEventBytes) {
        refuse(fmt::format("the event or value at byte {} is larger than the limit of {} MiB",
                           m_offset, kMaxEventBytes >> 20));
    }
    // Waiting for twice the text keeps a huge event from being scanned once per chunk.
    m_retryAt = std::min(text.size() * 2, kMaxEventBytes + 1);
    m_pending.erase(0, m_pending.size() - text.size());
}

std::size_t DocumentReader::step(std::string_view text, bool atEnd) {
    const bool lost = m_place == Place::LostEvents || m_place == Place::LostMembers;
    if (const std::size_t spaces = skipSpace(text, 0); spaces > 0 && !lost) return spaces;
    switch (m_place) {
    case Place::Start: return m_head.size() < kHeadBytes && !atEnd ? 0 : readStart(text);
    case Place::Members: return readMember(text, atEnd);
    case Place::ListStart: return readListStart(text);
    case Place::Events: return readEventText(text, atEnd);
    case Place::LostEvents:
    case Place::LostMembers: return findWayBack(text, atEnd);
    case Place::End: return readEnd(text);
    case Place::Trailing: break;
    }
    return text.size();
}

std::size_t DocumentReader::readStart(std::string_view text) {
    if (text.starts_with(kByteOrderMark)) return kByteOrderMark.size();
    if (!text.starts_with('{') && !text.starts_with('[')) refuse(kNotATrace);
    m_isBareList = text.starts_with('[');
    m_place = m_isBareList ? Place::ListStart : Place::Members;
    return 1;
}

std::size_t DocumentReader::readMember(std::string_view text, bool atEnd) {
    if (text.starts_with(',')) return 1;
    if (text.starts_with('}')) {
        m_place = Place::End;
        return 1;
    }
    const KeyAhead member = keyAt(text, 0);
    if (member.seen == Seen::No) return getLost(Place::LostMembers, 0);
    const std::size_t start = skipSpace(text, member.end);
    if (member.seen == Seen::NeedMore || start == text.size()) return 0;
    if (member.key == "traceEvents" && text[start] == '[') {
        m_place = Place::ListStart;
        return start + 1;
    }
    const Repair value = repairValue(text.substr(start), atEnd);
    if (value.outcome == RepairOutcome::CutShort) return 0;
    if (value.outcome == RepairOutcome::Hopeless) return getLost(Place::LostMembers, 0);
    m_defects.add(value.defects, m_offset + start);
    readMetadata(member.key, value.json, m_writer.header());
    return start + value.length;
}

std::size_t DocumentReader::readListStart(std::string_view text) {
    m_sawList = true;
    m_place = Place::Events;
    if (!text.starts_with(']')) return 0;
    leaveList();
    return 1;
}

std::size_t DocumentReader::readEventText(std::string_view text, bool atEnd) {
    return takeRun(readEvents(text, atEnd, m_parser, m_batch), m_batch);
}

std::size_t DocumentReader::takeRun(EventRun run, const EventBatch& batch) {
    for (const RawEvent& event : batch.events) m_store.add(event);
    m_defects.add(batch.defects, m_offset);
    if (run.end == RunEnd::Hopeless) return getLost(Place::LostEvents, run.consumed);
    if (run.end == RunEnd::ListEnd) leaveList();
    return run.consumed;
}

void DocumentReader::leaveList() {
    m_place = m_isBareList ? Place::End : Place::Members;
}

std::size_t DocumentReader::getLost(Place place, std::size_t at) {
    m_place = place;
    m_defects.add(place == Place::LostEvents ? Defect::SkippedEvent : Defect::SkippedMetadata,
                  m_offset + at);
    return at + 1;
}

std::size_t DocumentReader::findWayBack(std::string_view text, bool atEnd) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool opens = text[at] == '{' && m_place == Place::LostEvents;
        if (!opens && text[at] != '"') continue;
        const KeyAhead ahead = keyAt(text, opens ? at + 1 : at);
        if (ahead.seen == Seen::NeedMore && !atEnd) return at;
        if (opens ? isEventKey(ahead.key) : isTopLevelKey(ahead.key)) {
            m_place = opens ? Place::Events : Place::Members;
            return at;
        }
        // Step over the brace of "args": {"name": …}, which would pass for an event's.
        if (!opens && ahead.key == "args") {
            const std::size_t brace = skipSpace(text, ahead.end);
            if (brace == text.size() && !atEnd) return at;
            at = brace;
        }
    }
    return text.size();
}

std::size_t DocumentReader::readEnd(std::string_view text) {
    if (text.front() == '\0') return std::min(text.find_first_not_of('\0'), text.size());
    m_defects.add(Defect::TrailingData, m_offset);
    m_place = Place::Trailing;
    return 0;
}

void DocumentReader::refuse(const std::string& cause) const {
    throw Unreadable(m_writer.empty() ? explainForeignFormat(m_head).value_or(cause) : cause);
}

Trace DocumentReader::finish(std::optional<Defect> sourceDefect) {
    advance(true);
    const bool closed = m_place == Place::End || m_place == Place::Trailing ||
                        (m_place == Place::LostMembers && m_sawList);
    if (m_writer.empty()) {
        if (sourceDefect == Defect::CorruptGzip) refuse("its gzip data is corrupt");
        if (sourceDefect == Defect::CorruptZstd) refuse("its zstd data is corrupt");
        if (m_place == Place::Start && !sourceDefect) refuse("it is empty");
        if (!closed && m_place != Place::LostEvents && m_place != Place::LostMembers) {
            refuse("it is cut short before its first event");
        }
        refuse(m_sawList && !m_isBareList
                   ? "it holds no PyTorch profiler events; check that the profiler was active"
                   : "it is not a PyTorch profiler trace, which has a traceEvents list");
    }
    const std::uint64_t size = m_offset + m_pending.size();
    if (sourceDefect) m_defects.add(*sourceDefect, size);
    if (!closed && sourceDefect.value_or(Defect::TrailingData) == Defect::TrailingData) {
        m_defects.add(Defect::Truncated, size);
    }
    m_writer.header().recorder = torchProfiler();
    m_writer.header().warnings = m_defects.warnings();
    return m_writer.finish(m_job);
}

}  // namespace roofwalk
