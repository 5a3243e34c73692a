#include "analysis/breakdown/caveats.h"
#include "analysis/findings/rule_list.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/pages.h"

namespace roofwalk {

doc::Blocks findingsPage(const ReportedRun& run, std::span<const std::size_t> rows) {
    doc::Blocks page = doc::paragraph(strong(run.findings.headline.text())) +
                       doc::paragraph(leadInText(run.breakdown));
    for (const std::size_t row : rows) page += findingSection(run, row, Medium::Screen);
    if (rows.empty()) page += doc::paragraph("No rule found anything worth changing here.");
    return page + doc::paragraph(notRunText(run.findings));
}

}  // namespace roofwalk
