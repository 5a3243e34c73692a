#include "widgets/commands/choose_step.h"

#include <QLineEdit>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/profile/find_steps.h"
#include "model/qt_text.h"
#include "widgets/common/form_dialog.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostAnnotationsInMenu = 20;
constexpr std::size_t kLongestPatternInMenu = 60;

void askForStepCount(QWidget* parent, Document& document) {
    std::optional<std::int64_t> count = document.source().steps.count;
    auto* field = new QLineEdit(count ? QString::number(*count) : QString());
    FormDialog dialog(parent, "Give the number of steps", "Split",
                      "The launches are split into this many like parts.");
    dialog.addField("Steps", field);
    const auto check = [&]() -> QString {
        count = parseInteger(field->text().trimmed().toStdString());
        return count.value_or(0) < 1 ? "Give a whole number of 1 or more." : "";
    };
    if (dialog.ask(check)) document.setStepChoice({.count = count});
}

void addAnnotationChoices(QMenu* menu, Document& document) {
    const std::string& chosen = document.source().steps.annotation;
    bool isChosenListed = chosen.empty();
    const auto add = [&](const std::string& pattern, const QString& ending) {
        isChosenListed = isChosenListed || pattern == chosen;
        addMenuChoice(menu, "Each “" + qt(elide(pattern, kLongestPatternInMenu)) + "”" + ending,
                      pattern == chosen,
                      [&document, pattern] { document.setStepChoice({.annotation = pattern}); });
    };
    std::size_t listed = 0;
    for (const auto& [pattern, count] : annotationCounts(document.profile().trace)) {
        if (count < 2 || pattern.empty()) continue;
        if (++listed > kMostAnnotationsInMenu) break;
        add(pattern, qt(" (" + formatCount(count) + "×)"));
    }
    if (!isChosenListed) add(chosen, {});
    if (listed == 0) menu->addAction("No annotation repeats")->setEnabled(false);
}

}  // namespace

void fillStepChoiceMenu(QMenu* menu, QWidget* parent, Document& document) {
    const StepChoice& choice = document.source().steps;
    addMenuChoice(menu, "Automatic", choice == StepChoice{},
                  [&document] { document.setStepChoice({}); });
    menu->addSeparator();
    addAnnotationChoices(menu, document);
    menu->addSeparator();
    const QString given = choice.count ? QString(" (%1)").arg(*choice.count) : QString();
    addMenuChoice(menu, "A number of steps" + given + "…", choice.count.has_value(),
                  [parent, &document] { askForStepCount(parent, document); })
        ->setEnabled(document.profile().supports(Capability::Launches));
}

void showStepChoiceMenu(QWidget* parent, Document& document) {
    auto* menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillStepChoiceMenu(menu, parent, document);
    menu->popup(QCursor::pos());
}

}  // namespace roofwalk
