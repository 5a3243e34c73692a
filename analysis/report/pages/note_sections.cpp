#include "analysis/report/pages/note_sections.h"

#include <set>

#include "analysis/base/text.h"
#include "analysis/report/pages/finding_section.h"

namespace roofwalk {
namespace {

bool isChosen(const NoteChoice& choice, std::optional<Category> category) {
    return !choice.only || choice.only == category;
}

Prose findingEntry(const ReportedRun& run, std::size_t row) {
    return prose("On {}: {}", findingLink(run.findings, row),
                 asSentence(run.findings.ranked[row].title));
}

doc::Blocks notesOnFindings(const ReportedRun& run, const NoteChoice& choice) {
    doc::Blocks written;
    for (const std::size_t row : run.findings.openRows()) {
        const doc::Blocks quoted = quotedNotes(run.profile(), run.notes.onFinding(row));
        if (!quoted.empty() && isChosen(choice, run.findings.ranked[row].category))
            written += doc::paragraph(findingEntry(run, row)) + quoted;
    }
    return written;
}

doc::Blocks notesOnOps(const ReportedRun& run, const NoteChoice& choice) {
    doc::Blocks written;
    std::set<GroupId> seen;
    for (const PlacedNote& placed : run.notes.all) {
        if (!placed.group || !seen.insert(*placed.group).second) continue;
        const OpGroup& group = run.profile().groups[*placed.group];
        if (!isChosen(choice, group.category)) continue;
        const GroupStats* stats = run.breakdown.find(*placed.group);
        const Link row{Link::To::Op, run.breakdown.rowOfGroup[*placed.group]};
        written += doc::paragraph(prose(
                       "On {} (op {}), which {}.",
                       joinProse({linked(opCell(group), row), argumentsCell(group)}, " "), group.id,
                       stats ? prose("takes {}", run.breakdown.weight(*stats))
                             : "the range or a filter leaves out")) +
                   quotedNotes(run.profile(), run.notes.onGroup(*placed.group));
    }
    return written;
}

doc::Blocks dismissedList(const ReportedRun& run, const NoteChoice& choice) {
    doc::Blocks written;
    for (const std::size_t row : run.findings.dismissedRows()) {
        const Finding& finding = run.findings.ranked[row];
        if (!isChosen(choice, finding.category)) continue;
        written +=
            doc::sentences(
                {prose("{}: {}",
                       linked(prose("Finding {} ({})", std::to_string(row + 1), finding.rule->name),
                              {Link::To::Finding, row}),
                       asSentence(finding.title)),
                 finding.partOf
                     ? prose("It is part of finding {}.", std::to_string(*finding.partOf + 1))
                     : ""}) +
            quotedNotes(run.profile(), run.notes.onFinding(row));
    }
    return written;
}

doc::Blocks unplacedNotes(const ReportedRun& run, const NoteChoice& choice, NoteMatch match) {
    doc::Blocks written;
    for (const PlacedNote* placed : run.notes.that(match)) {
        const Note& note = placed->note;
        if (!isChosen(choice, note.category)) continue;
        const Prose subject =
            note.on == Note::On::Op
                ? prose("On `{}` (op {}).", note.title, note.id)
                : prose("On the {}finding {}: {}", note.isDismissed ? "dismissed " : "", note.id,
                        asSentence(note.title));
        written +=
            doc::sentences({subject, noteOrigin(*placed, run.profile())}) + doc::quote(note.text);
    }
    return written;
}

}  // namespace

doc::Blocks quotedNotes(const Profile& profile, std::span<const PlacedNote* const> notes) {
    doc::Blocks written;
    for (const PlacedNote* placed : notes) {
        written += doc::quote(placed->note.text);
        if (placed->isFromOtherRun && !placed->note.text.empty())
            written += doc::paragraph(noteOrigin(*placed, profile));
    }
    return written;
}

doc::Blocks dismissedFindingBlocks(const ReportedRun& run, std::size_t row) {
    const Finding& finding = run.findings.ranked[row];
    const bool goesWithWhole = finding.partOf && run.findings.ranked[*finding.partOf].isDismissed;
    return doc::sentences({asSentence(finding.title),
                           goesWithWhole ? prose("It is part of {}.",
                                                 findingLink(run.findings, *finding.partOf))
                                         : "It is dismissed."}) +
           quotedNotes(run.profile(), run.notes.onFinding(row));
}

doc::Blocks noteSections(const ReportedRun& run, const NoteChoice& choice) {
    const auto ifWanted = [&](auto write) {
        return choice.withFindings ? write(run, choice) : doc::Blocks();
    };
    return doc::section("Notes", ifWanted(notesOnFindings) + notesOnOps(run, choice)) +
           doc::section("Dismissed findings", ifWanted(dismissedList)) +
           doc::section("Notes that no longer match", unplacedNotes(run, choice, NoteMatch::Lost)) +
           doc::section("Notes from another range, rank or GPU",
                        unplacedNotes(run, choice, NoteMatch::Elsewhere));
}

}  // namespace roofwalk
