#include "widgets/commands/choose_range.h"

#include <QLineEdit>
#include <set>

#include "model/qt_text.h"
#include "widgets/commands/choose_step.h"
#include "widgets/common/form_dialog.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostStepsInMenu = 16;

void askForSteps(QWidget* parent, Document& document, StepRange all) {
    const StepRange before = document.query().window.steps.value_or(all);
    auto* first = new QLineEdit(QString::number(before.first));
    auto* last = new QLineEdit(QString::number(before.last));
    FormDialog dialog(parent, "Choose steps", "Show",
                      "GPU work belongs to the step in which it was launched.");
    dialog.addField("First step", first);
    dialog.addField("Last step", last);
    StepRange steps;
    const auto check = [&]() -> QString {
        bool firstIsNumber = false;
        bool lastIsNumber = false;
        steps = {first->text().toLongLong(&firstIsNumber), last->text().toLongLong(&lastIsNumber)};
        if (!firstIsNumber || !lastIsNumber || steps.first < all.first || steps.last > all.last) {
            return "This trace has " + stepsText(all).toLower() + ".";
        }
        return steps.first > steps.last ? "The first step comes after the last." : "";
    };
    if (dialog.ask(check)) document.setSteps(steps);
}

void addStepChoices(QMenu* menu, QWidget* parent, Document& document) {
    std::set<std::int64_t> numbers;
    for (const Step& step : document.profile().steps) numbers.insert(step.number);
    if (numbers.empty()) {
        menu->addAction("No steps found")->setEnabled(false);
        return;
    }
    // Without GPU work there is nothing to tell a warm step by.
    if (document.profile().supports(Capability::GpuWork)) {
        addMenuChoice(menu, "Warm steps", document.query().window.warmOnly,
                      [&document] { document.keepWarmSteps(); });
    }
    std::size_t listed = 0;
    for (const std::int64_t number : numbers) {
        if (++listed > kMostStepsInMenu) break;
        const StepRange one{number, number};
        addMenuChoice(menu, stepsText(one), document.query().window.steps == one,
                      [&document, one] { document.setSteps(one); });
    }
    const StepRange all{*numbers.begin(), *numbers.rbegin()};
    if (numbers.size() > 2) {
        addMenuAction(menu, "Choose steps…",
                      [parent, &document, all] { askForSteps(parent, document, all); });
    }
}

void addDeviceChoices(QMenu* menu, Document& document) {
    std::set<std::int64_t> numbers;
    for (const Device& device : document.profile().trace.devices) numbers.insert(device.number);
    if (numbers.size() < 2) return;
    menu->addSeparator();
    addMenuChoice(menu, "All devices", !document.query().window.device,
                  [&document] { document.setDevice({}); });
    for (const std::int64_t number : numbers) {
        addMenuChoice(menu, QString("Device %1").arg(number),
                      document.query().window.device == number,
                      [&document, number] { document.setDevice(number); });
    }
}

}  // namespace

void fillRangeMenu(QMenu* menu, QWidget* parent, Document& document) {
    const Window& window = document.query().window;
    addMenuChoice(menu, "Whole trace", window == Window{.device = window.device}, [&document] {
        Query whole = document.query();
        whole.window = {.device = whole.window.device};
        document.setQuery(std::move(whole));
    });
    if (!document.profile().supports(Capability::Timestamps)) {
        menu->addAction("This " + qt(document.profile().noun()) + " has no steps or times")
            ->setEnabled(false);
        return;
    }
    addStepChoices(menu, parent, document);
    addDeviceChoices(menu, document);
    menu->addSeparator();
    menu->addMenu(changingMenu("What a step is", menu, [parent, &document](QMenu* choices) {
        if (document.isOpen()) fillStepChoiceMenu(choices, parent, document);
    }));
}

QString stepsText(StepRange steps) {
    if (steps.first == steps.last) return QString("Step %1").arg(steps.first);
    return QString("Steps %1–%2").arg(steps.first).arg(steps.last);
}

}  // namespace roofwalk
