#include "analysis/import/kineto/event_run.h"

#include "analysis/import/kineto/json_repair.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {

EventRun readEvents(std::string_view text, bool atEnd, EventParser& parser, EventBatch& batch) {
    batch.clear();
    // Each turn consumes an event with the comma after it, so a bracket or comma here is stray.
    for (std::size_t at = 0;;) {
        at = parser.readKnown(text, at, batch);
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
        batch.defects.add(repair.defects, at);
        const std::string_view event =
            repair.defects.empty() ? text.substr(at, repair.length) : repair.json;
        if (!parser.readNew(event, at, batch)) batch.defects.add(Defect::SkippedEvent, at);

        at = skipSpace(text, at + repair.length);
        const std::string_view separator = text.substr(at, 1);
        if (separator == "]") return {at + 1, RunEnd::ListEnd};
        if (separator == "{") batch.defects.add(Defect::MisplacedComma, at);
        if (separator == ",") ++at;
    }
}

}  // namespace roofwalk
