#include "widgets/shell/menus.h"

#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

#include "model/qt_text.h"
#include "model/settings.h"
#include "model/source_watcher.h"
#include "widgets/commands/choose_gpu.h"
#include "widgets/commands/choose_range.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/export_replay.h"
#include "widgets/commands/files.h"
#include "widgets/commands/saved_runs.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/commands/share_page.h"
#include "widgets/commands/suppose.h"
#include "widgets/findings/findings_view.h"
#include "widgets/main_window.h"
#include "widgets/notes/edit_notes.h"
#include "widgets/notes/note_list.h"
#include "widgets/ops/table_panel.h"
#include "widgets/shell/shortcut_list.h"
#include "widgets/shell/tool_bar.h"
#include "widgets/theme/theme.h"
#include "widgets/view_list.h"

namespace roofwalk {
namespace {

class MenuMaker : public QObject {
public:
    MenuMaker(QMainWindow& window, Document& document, Explorer& explorer)
        : QObject(&window), m_window(&window), m_document(document), m_explorer(explorer) {
        QMenuBar* bar = window.menuBar();
        fillFile(bar->addMenu("&File"));
        fillEdit(bar->addMenu("&Edit"));
        fillView(bar->addMenu("&View"));
        fillAnalysis(bar->addMenu("&Analysis"));
        QMenu* help = bar->addMenu("&Help");
        addMenuAction(
            help, "&Keyboard shortcuts", [bar] { showShortcuts(*bar); }, Qt::Key_F1);
        addMenuAction(help, "&About Roofwalk", [this] { showAbout(); });
        connect(&document, &Document::profileChanged, this, &MenuMaker::enableItems);
        connect(&document, &Document::busyChanged, this, &MenuMaker::enableItems);
        enableItems();
    }

private:
    // An item that needs a run.
    QAction* addRunAction(QMenu* menu, const QString& text, const Callback& run,
                          const QKeySequence& keys = {}) {
        return m_runActions.emplace_back(addMenuAction(menu, text, run, keys));
    }

    void addRunMenu(QMenu* menu, const QString& text, const std::function<void(QMenu*)>& fill) {
        m_runActions.push_back(menu->addMenu(changingMenu(text, menu, fill)));
    }

    void enableItems() {
        for (QAction* action : m_runActions)
            action->setEnabled(m_document.isOpen() && !m_document.isOpeningAnother());
        m_close->setEnabled(m_document.isOpen() || m_document.isLoading());
        if (m_document.source().rulesFile.empty()) m_dropRules->setEnabled(false);
    }

    void fillFile(QMenu* menu) {
        addMenuAction(
            menu, "&New window", [this] { openNewWindow(*m_window); }, Qt::CTRL | Qt::Key_N);
        addMenuAction(
            menu, "&Open trace…", [this] { askToOpenTrace(m_window, m_document); },
            QKeySequence::Open);
        addMenuAction(
            menu, "Open &folder…", [this] { askToOpenFolder(m_window, m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_O);
        menu->addMenu(
            changingMenu("Open &recent", menu, [this](QMenu* recent) { fillRecent(recent); }));
        addMenuAction(menu, "Open the sa&mple", [this] { openPath(m_window, m_document, {}); });
        addRunAction(menu, "Compare &with…", [this] { askToCompare(m_window, m_document); });
        addRunAction(menu, "Compare with a fol&der…",
                     [this] { askToCompareFolder(m_window, m_document); });
        menu->addSeparator();
        addRunAction(
            menu, "&Save", [this] { saveRun(m_window, m_document); }, Qt::CTRL | Qt::Key_S);
        addRunAction(
            menu, "Save &as…", [this] { saveRunAs(m_window, m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_S);
        menu->addSeparator();
        addRunAction(
            menu, "Re&load", [this] { m_document.reload(); }, Qt::Key_F5);
        addWatchItem(menu);
        menu->addSeparator();
        addRunAction(
            menu, "S&hare…",
            [this] { askToShare(m_window, m_document, m_explorer.isShowing("compare")); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_H);
        addRunAction(
            menu, "&Export findings…", [this] { askToExportFindings(m_window, m_document); },
            Qt::CTRL | Qt::Key_E);
        addRunAction(
            menu, "Export re&play…", [this] { askToExportReplay(m_window, m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_E);
        addRunAction(
            menu, "Save &table as CSV…", [this] { m_explorer.table()->saveCsv(); },
            Qt::CTRL | Qt::ALT | Qt::Key_S);
        menu->addSeparator();
        m_close = addMenuAction(
            menu, "&Close", [this] { closeRun(); }, Qt::CTRL | Qt::Key_W);
        addMenuAction(menu, "&Quit", QApplication::closeAllWindows, Qt::CTRL | Qt::Key_Q);
    }

    void closeRun() {
        if (mayLeaveRun(m_window, m_document)) m_document.close();
    }

    void fillRecent(QMenu* menu) {
        const QStringList files = recentFiles();
        for (const QString& path : files)
            addMenuAction(menu, withoutMnemonic(path),
                          [this, path] { openPath(m_window, m_document, path); });
        menu->addSeparator();
        addMenuAction(menu, "Clear this list", clearRecentFiles)->setEnabled(!files.isEmpty());
    }

    void addWatchItem(QMenu* menu) {
        auto* watcher = new SourceWatcher(m_document, this);
        const bool watches = setting("reload-on-change", true).toBool();
        watcher->setEnabled(watches);
        connect(addMenuChoice(menu, "Reload when the file changes", watches, [] {}),
                &QAction::toggled, watcher, [watcher](bool on) {
                    watcher->setEnabled(on);
                    saveSetting("reload-on-change", on);
                });
    }

    void selectFindingInSight() {
        for (QWidget* widget : m_explorer.findChildren<QWidget*>()) {
            if (auto* view = dynamic_cast<FindingsView*>(widget))
                return view->selectFindingInSight();
        }
    }

    void editNote() {
        if (m_document.selection() == Selection{}) selectFindingInSight();
        askForNoteOnSelection(m_window, m_document);
    }

    void dismissOrRestore() {
        if (m_document.selection() == Selection{}) selectFindingInSight();
        toggleDismissalOfSelection(m_document);
    }

    void fillEdit(QMenu* menu) {
        addMenuAction(
            menu, "&Copy", [this] { copyFocused(m_document); }, Qt::CTRL | Qt::Key_C);
        addRunAction(
            menu, "Copy call &stack", [this] { copyCallStack(m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_C);
        addRunAction(
            menu, "Copy full &kernel names", [this] { copyKernelNames(m_document); },
            Qt::CTRL | Qt::Key_K);
        menu->addSeparator();
        addRunAction(
            menu, "&Add or edit a note…", [this] { editNote(); }, Qt::CTRL | Qt::Key_M);
        addRunAction(
            menu, "&Dismiss or restore the finding", [this] { dismissOrRestore(); },
            Qt::CTRL | Qt::Key_Delete);
        addRunAction(
            menu, "All n&otes…", [this] { showNoteList(m_window, m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_M);
        menu->addSeparator();
        addRunAction(
            menu, "&Find", [this] { m_explorer.toolBar()->search()->focusSearch(); },
            Qt::CTRL | Qt::Key_F);
        addRunAction(
            menu, "Select &next op", [this] { selectNeighbour(m_document, 1); }, Qt::Key_F3);
        addRunAction(
            menu, "Select &previous op", [this] { selectNeighbour(m_document, -1); },
            Qt::SHIFT | Qt::Key_F3);
        menu->addSeparator();
        addMenuAction(
            menu, "C&lear selection", [this] { escape(); }, Qt::Key_Escape);
        addRunAction(
            menu, "Clear fil&ters", [this] { m_document.clearFilters(); },
            Qt::SHIFT | Qt::Key_Escape);
    }

    void escape() {
        if (m_document.isLoading()) return m_document.cancelLoad();
        if (m_explorer.toolBar()->search()->clearFocusedSearch()) return m_explorer.focusView();
        m_document.clearSelection();
    }

    void fillView(QMenu* menu) {
        const int count = static_cast<int>(viewList().size());
        for (int row = 0; row < count; ++row) {
            const ViewEntry& view = viewList()[row];
            const auto show = [this, &view] {
                m_explorer.showView(view.name);
                m_explorer.focusView();
            };
            addRunAction(menu, view.title, show, viewKey(row));
        }
        menu->addSeparator();
        addRunAction(
            menu, "&Back", [this] { m_document.goBack(); }, Qt::ALT | Qt::Key_Left);
        addRunAction(
            menu, "&Forward", [this] { m_document.goForward(); }, Qt::ALT | Qt::Key_Right);
        addRunAction(
            menu, "Focus the &next panel", [this] { m_explorer.focusNextPanel(); }, Qt::Key_F6);
        menu->addSeparator();
        for (int row = 0; row < count; ++row) {
            if (m_explorer.view(row)->actions().isEmpty()) continue;
            QMenu* own = menu->addMenu(QString("In ") + viewList()[row].title);
            own->addActions(m_explorer.view(row)->actions());
            m_runActions.push_back(own->menuAction());
            connect(own, &QMenu::aboutToShow, this,
                    [this, row] { m_explorer.showView(viewList()[row].name); });
        }
        menu->addSeparator();
        for (QAction* action : m_explorer.layoutActions())
            menu->addAction(m_runActions.emplace_back(action));
        addRunAction(menu, "&Reset this view's layout", [this] { m_explorer.resetLayout(); });
        menu->addMenu(changingMenu("&Theme", menu, fillThemes));
    }

    static void fillThemes(QMenu* menu) {
        for (const ThemeName& name : kThemeNames) {
            addMenuChoice(menu, name.label, setting("theme", "system") == name.key, [&name] {
                saveSetting("theme", name.key);
                applyTheme(name.choice);
            });
        }
    }

    void fillAnalysis(QMenu* menu) {
        addRunMenu(menu, "&Group by", [this](QMenu* list) { fillGroupingMenu(list, m_document); });
        addRunMenu(menu, "&Range",
                   [this](QMenu* list) { fillRangeMenu(list, m_window, m_document); });
        addRunMenu(menu, "G&PU", [this](QMenu* list) { fillGpuMenu(list, m_window, m_document); });
        menu->addSeparator();
        addWhatIfItems(menu);
        menu->addSeparator();
        addRunAction(menu, "Attach a &capture or twin…",
                     [this] { askForCapture(m_window, m_document); });
        addRunAction(menu, "Attach a folder of c&aptures…",
                     [this] { askForCaptureFolder(m_window, m_document); });
        addRunAction(menu, "Read Tr&iton source…",
                     [this] { askForTritonSource(m_window, m_document); });
        addRunAction(menu, "Use a r&ules file…", [this] { askForRules(m_window, m_document); });
        m_dropRules = addRunAction(menu, "Use only the &built-in rules",
                                   [this] { useRules(m_document, {}); });
    }

    void addWhatIfItems(QMenu* menu) {
        const auto add = [&](const QString& text, Supposition::Kind kind, Qt::Key key) {
            addRunAction(
                menu, text, [this, kind] { toggleOnSelection(m_document, kind); }, Qt::CTRL | key);
        };
        add("What if the finding were &fixed", Supposition::Kind::Fixed, Qt::Key_T);
        add("What if the selection were &2× faster", Supposition::Kind::Faster, Qt::Key_D);
        add("What if the selection were re&moved", Supposition::Kind::Removed, Qt::Key_R);
        addRunAction(
            menu, "&Tick the first fixes", [this] { tickFirstFixes(m_document); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_T);
        addRunAction(
            menu, "C&lear what is supposed", [this] { m_document.scenario().clear(); },
            Qt::CTRL | Qt::SHIFT | Qt::Key_D);
    }

    void showAbout() {
        QMessageBox about(
            QMessageBox::NoIcon, "About Roofwalk",
            "Roofwalk " ROOFWALK_VERSION
            "\nAn explorer for GPU profiler traces.\n\n"
            "Its source is under the MIT licence. This program links QtCharts, so it is "
            "distributed under the GNU GPL, version 3.",
            QMessageBox::Close, m_window);
        about.setIconPixmap(appIcon().pixmap(em(4)));
        about.exec();
    }

    QWidget* m_window;
    Document& m_document;
    Explorer& m_explorer;
    std::vector<QAction*> m_runActions;
    QAction* m_close = nullptr;
    QAction* m_dropRules = nullptr;
};

}  // namespace

void addMenus(QMainWindow& window, Document& document, Explorer& explorer) {
    new MenuMaker(window, document, explorer);
}

}  // namespace roofwalk
