#include "analysis/import/kineto/event_run.h"

#include "analysis/import/kineto/json_repair.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

void addRepairedEvent(const Repair& repair, std::size_t offset, EventParser& parser,
                      EventBatch& batch) {
    static const std::string kPadding(kParserPadding, ' ');
    const std::string_view padded = batch.text.store(repair.json, kPadding);
    batch.defects.add(repair.defects, offset);
    if (!parser.parseEvent(padded.substr(0, repair.json.size()), offset, batch)) {
        batch.defects.add(Defect::SkippedEvent, offset);
    }
}

}  // namespace

EventRun readEventsWithRepair(std::string_view text, bool atEnd, EventParser& parser,
                              EventBatch& batch) {
    // Each turn consumes an event with the comma after it, so a bracket or comma here is stray.
    for (std::size_t at = skipSpace(text, 0);; at = skipSpace(text, at)) {
        if (at == text.size()) return {at, RunEnd::NeedMore};
        if (text[at] == ',' || text[at] == ']') {
            batch.defects.add(Defect::MisplacedComma, at);
            if (text[at++] == ']') return {at, RunEnd::ListEnd};
            continue;
        }
        if (text[at] != '{') return {at, RunEnd::Hopeless};

        const Repair repair = repairValue(text.substr(at), atEnd);
        if (repair.outcome == RepairOutcome::CutShort) return {at, RunEnd::NeedMore};
        if (repair.outcome == RepairOutcome::Hopeless) return {at, RunEnd::Hopeless};
        addRepairedEvent(repair, at, parser, batch);

        at = skipSpace(text, at + repair.length);
        const std::string_view separator = text.substr(at, 1);
        if (separator == "]") return {at + 1, RunEnd::ListEnd};
        if (separator == "{") batch.defects.add(Defect::MisplacedComma, at);
        if (separator == ",") ++at;
    }
}

EventRun readEvents(std::span<char> text, EventParser& parser, EventBatch& batch) {
    const std::string_view view(text.data(), text.size());
    batch.clear();
    if (view.ends_with(',') && trim(view).starts_with('{')) {
        // Bracket the events where they lie, to spare a copy.
        char* open = text.data() - 1;
        *open = '[';
        text.back() = ']';
        const bool valid = parser.parseArray({open, text.size() + 1}, batch);
        text.back() = ',';
        if (valid) return {text.size(), RunEnd::NeedMore};
        batch.clear();
    }
    return readEventsWithRepair(view, false, parser, batch);
}

}  // namespace roofwalk
