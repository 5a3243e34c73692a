#include "widgets/commands/suppose.h"

#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "widgets/common/controls.h"

namespace roofwalk {
namespace {

void tellWhyNotSupposed(Document& document, const QString& otherwise) {
    const StepModel& model = document.unsearched().stepModel;
    document.tell(model.predicts() ? otherwise : qt(predictionNotes(model).front()));
}

}  // namespace

std::optional<Supposition> suppositionOnSelection(const Document& document,
                                                  Supposition::Kind kind) {
    if (!document.unsearched().stepModel.predicts()) return std::nullopt;
    const Selection& selection = document.selection();
    if (selection.finding && document.findings().ranked[*selection.finding].isDismissed)
        return std::nullopt;
    if (kind != Supposition::Kind::Fixed)
        return suppositionOn(document.snapshot(), selection, kind);
    if (!selection.finding) return std::nullopt;
    const Finding& finding = document.findings().ranked[*selection.finding];
    if (!finding.prediction) return std::nullopt;
    return fixOf(finding);
}

void toggleOnSelection(Document& document, Supposition::Kind kind) {
    if (const auto supposition = suppositionOnSelection(document, kind))
        return document.scenario().toggle(*supposition);
    tellWhyNotSupposed(document, kind == Supposition::Kind::Fixed
                                     ? "Select a finding that has a predicted step"
                                     : "Select some GPU work, or type a search that matches some");
}

void tickFirstFixes(Document& document) {
    const Findings& findings = document.findings();
    if (!findings.firstFixes)
        return tellWhyNotSupposed(document, "No fix is predicted to shorten the step");
    for (const std::size_t row : findings.firstFixes->rows)
        document.scenario().set(fixOf(findings.ranked[row]), true);
}

void addSuppositionChoices(QMenu* menu, Document& document) {
    for (const auto& [kind, text] :
         {std::pair{Supposition::Kind::Fixed, "What if it were fixed"},
          std::pair{Supposition::Kind::Faster, "What if it were 2× faster"},
          std::pair{Supposition::Kind::Removed, "What if it were removed"}}) {
        const std::optional<Supposition> supposition = suppositionOnSelection(document, kind);
        if (!supposition) continue;
        addMenuChoice(menu, text, document.scenario().has(*supposition),
                      [&document, chosen = *supposition] { document.scenario().toggle(chosen); });
    }
    menu->addSeparator();
}

}  // namespace roofwalk
