#include "widgets/commands/selection_menu.h"

#include <QAbstractScrollArea>

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/export_replay.h"
#include "widgets/commands/suppose.h"
#include "widgets/common/controls.h"
#include "widgets/notes/edit_notes.h"
#include "widgets/view_list.h"

namespace roofwalk {
namespace {

void addFilterActions(QMenu* menu, Document& document) {
    const std::vector<Filter> filters =
        filtersOfSelection(document.profile(), document.selection());
    for (const bool excludes : {false, true}) {
        for (Filter filter : filters) {
            filter.excludes = excludes;
            const QString name = withoutMnemonic(qt(filterSubject(filter)));
            addMenuAction(menu, (excludes ? "Hide " : "Show only ") + name, [&document, filter] {
                document.select({});
                document.addFilter(filter);
            });
        }
    }
}

void addShowActions(QMenu* menu, Document& document) {
    const std::optional<Filter>& subject = document.selection().subject;
    const std::vector<RepeatedModule>& modules = *document.snapshot().modules;
    const bool isRepeated =
        subject && subject->kind == FilterKind::Inside &&
        std::ranges::find(modules, subject->text, &RepeatedModule::name) != modules.end();
    if (isRepeated && document.grouping() != Grouping::Layer) {
        addMenuAction(menu, "Expand into its instances", [&document] {
            document.setGrouping(Grouping::Layer);
            document.showView("roofline");
        });
    }
    QMenu* views = menu->addMenu("Show in");
    for (const ViewEntry& view : viewList()) {
        addMenuAction(views, view.title,
                      [&document, name = view.name] { document.showView(name); });
    }
}

void addOpActions(QMenu* menu, QWidget* parent, Document& document, const OpGroup& longest) {
    addFilterActions(menu, document);
    addShowActions(menu, document);
    menu->addSeparator();
    addMenuAction(menu, "Export " + qt(categoryLabel(longest.category)) + " findings…",
                  [parent, &document, category = longest.category] {
                      askToExportFindings(parent, document, category);
                  });
    addMenuAction(menu, "Export replay…",
                  [parent, &document] { askToExportReplay(parent, document); });
    menu->addSeparator();
}

}  // namespace

void fillSelectionMenu(QMenu* menu, QWidget* parent, Document& document) {
    const std::vector<const GroupStats*> groups =
        selectedGroups(document.breakdown(), document.selection());
    addMenuAction(menu, "Copy", [&document] { copyFocused(document); });
    addMenuAction(menu, "Copy call stack", [&document] {
        copyCallStack(document);
    })->setEnabled(!callStackText(document).empty());
    addMenuAction(menu, "Copy full kernel names", [&document] {
        copyKernelNames(document);
    })->setEnabled(!groups.empty() && document.profile().supports(Capability::GpuWork));
    menu->addSeparator();
    addNoteChoices(menu, parent, document);
    addSuppositionChoices(menu, document);
    if (!groups.empty())
        addOpActions(menu, parent, document, document.breakdown().group(*groups.front()));
    addMenuAction(menu, "Back", [&document] {
        document.goBack();
    })->setEnabled(document.history().canGoBack());
    addMenuAction(menu, "Clear selection", [&document] { document.clearSelection(); });
    addMenuAction(menu, "Clear filters", [&document] {
        document.clearFilters();
    })->setEnabled(document.query() != Query{.gpu = document.query().gpu});
}

void addSelectionMenu(QWidget* view, Document& document,
                      const std::function<void(QMenu*)>& fillFirst) {
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(view, &QWidget::customContextMenuRequested, view,
                     [view, &document, fillFirst](QPoint point) {
                         // A scroll area reports the point in its viewport.
                         const auto* area = qobject_cast<QAbstractScrollArea*>(view);
                         QMenu menu(view);
                         if (fillFirst) fillFirst(&menu);
                         fillSelectionMenu(&menu, view, document);
                         QObject::connect(&document, &Document::profileChanged, &menu,
                                          &QMenu::close);
                         menu.exec((area ? area->viewport() : view)->mapToGlobal(point));
                     });
}

void fillGroupingMenu(QMenu* menu, Document& document) {
    for (const Grouping grouping : kGroupings) {
        addMenuChoice(menu, qt(groupingLabel(grouping)), grouping == document.grouping(),
                      [&document, grouping] { document.setGrouping(grouping); });
    }
}

void selectNeighbour(Document& document, int step) {
    const std::vector<GroupStats>& groups = document.breakdown().groups;
    if (groups.empty()) return;
    const std::vector<const GroupStats*> selected =
        selectedGroups(document.breakdown(), document.selection());
    const std::ptrdiff_t count = std::ssize(groups);
    const std::ptrdiff_t from = selected.size() == 1 ? selected.front() - groups.data()
                                : step > 0           ? -1
                                                     : 0;
    document.select(selectionOfGroups({groups[(from + step + count) % count].id}));
}

}  // namespace roofwalk
