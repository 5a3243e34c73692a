#include "analysis/findings/rule_list.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/pages/step_notes.h"

namespace roofwalk {

doc::Blocks findingsPage(const ReportedRun& run, std::span<const std::size_t> rows) {
    const std::vector<std::string> notes = stepNotes(run.breakdown);
    doc::Blocks page = doc::paragraph(strong(run.findings.headline.text())) +
                       doc::bullets({notes.begin(), notes.end()});
    page += findingSections(run, rows, Medium::Screen);
    if (rows.empty() && run.profile().supports(Capability::GpuWork))
        page += doc::paragraph("No rule found anything worth changing here.");
    return page + noteSections(run, {.withFindings = false}) + unflaggedSection(run.findings) +
           doc::paragraph(predictionLimits(run)) + doc::paragraph(notRunText(run.findings));
}

}  // namespace roofwalk
