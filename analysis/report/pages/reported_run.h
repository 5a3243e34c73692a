#pragma once

#include "analysis/notes/placed_notes.h"
#include "analysis/report/blocks.h"

// What the pages share.
namespace roofwalk {

struct ReportedRun {
    const Breakdown& breakdown;
    const Findings& findings;
    const PlacedNotes& notes = kNoNotes;  // among those findings, which know what is dismissed

    const Profile& profile() const { return *breakdown.profile; }
    // "43%", of all GPU time.
    std::string shareText(Nanos time) const;
};

Prose categoryLink(Category category, Kind kind = Kind::None);

// The label of a synthetic run, the input and range, and the peaks that apply to these ops.
doc::Blocks runIntroduction(const Breakdown& breakdown, std::optional<Category> only = {});
// Its parts: the label alone, and the rows on the input and the GPU.
doc::Blocks syntheticNotice(const Profile& profile);
std::vector<doc::Facts::Row> inputFacts(const Breakdown& breakdown,
                                        std::optional<Category> only = {});
// That label for a page on several runs.
doc::Blocks partlySynthetic(bool isSynthetic);

// "This trace has no shapes, so this page has no roofline. Record with…" Nothing if it lacks none.
doc::Blocks whyMissing(const Breakdown& breakdown, Capabilities needs, std::string_view part);
// For the top of a long page that ends in these warnings.
doc::Blocks warningsNotice(std::span<const Warning> warnings);
// The warnings, then whatever else limits what a page can say.
doc::Blocks limitsSection(std::span<const Warning> warnings, const std::vector<Prose>& more = {});

// Cells of a table of op groups.
Prose operationCell(const OpGroup& group);  // whatever its size
Prose opCell(const OpGroup& group);
Prose argumentsCell(const OpGroup& group);
std::string rateCell(const GroupStats& stats);
std::string efficiencyCell(const GroupStats& stats);  // "20%", or "38–57%" where bytes are in doubt
std::string boundCell(const GroupStats& stats);
std::string siteCell(const Breakdown& breakdown, std::span<const PathId> paths);

}  // namespace roofwalk
