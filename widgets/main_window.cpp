#include "widgets/main_window.h"

#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QTimer>

#include "analysis/saved/saved_file.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/commands/files.h"
#include "widgets/commands/saved_runs.h"
#include "widgets/shell/loading_page.h"
#include "widgets/shell/menus.h"
#include "widgets/shell/message_bar.h"
#include "widgets/shell/start_page.h"
#include "widgets/shell/status_bar.h"

namespace roofwalk {
namespace {

QString droppedFile(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

// A base class, so that the document is made before the window and outlives it.
struct OwnedDocument {
    Document document;
};

class OwningWindow : private OwnedDocument, public MainWindow {
public:
    OwningWindow() : MainWindow(document) { setAttribute(Qt::WA_DeleteOnClose); }
};

}  // namespace

void openNewWindow(const QWidget& beside) {
    QWidget* window = new OwningWindow;
    const QRect room = beside.screen()->availableGeometry();
    const QSize frame = beside.frameSize() - beside.size();
    window->resize(window->size().boundedTo(room.size() - frame));
    const QSize spare = (room.size() - frame - window->size()).expandedTo({0, 0});
    window->move(std::clamp(beside.x() + em(2), room.x(), room.x() + spare.width()),
                 std::clamp(beside.y() + em(2), room.y(), room.y() + spare.height()));
    window->show();
}

MainWindow::MainWindow(Document& document)
    : m_document(document),
      m_start(new StartPage(document)),
      m_loading(new LoadingPage(document)),
      m_explorer(new Explorer(document)) {
    m_pages->addWidget(m_start);
    m_pages->addWidget(m_loading);
    m_pages->addWidget(m_explorer);
    setCentralWidget(new QWidget);
    QVBoxLayout* layout = columnLayout(centralWidget());
    layout->addWidget(m_pages, 1);
    layout->addWidget(new MessageBar(document));  // below, so that its coming moves no control
    setStatusBar(new StatusBar(document));
    addMenus(*this, document, *m_explorer);
    setWindowIcon(appIcon());
    setAcceptDrops(true);
    if (!restoreGeometry(setting("layout/window").toByteArray())) {
        resize(QSize(em(115), em(70)).boundedTo(screen()->availableSize() - QSize(8, em(3))));
    }

    connect(&document, &Document::busyChanged, this, &MainWindow::showPage);
    connect(&document, &Document::changed, this, &MainWindow::showPage);
    connect(&document, &Document::profileChanged, this, &MainWindow::showTitle);
    connect(&document.notebook(), &Notebook::changed, this, &MainWindow::showTitle);
    showTitle();
    showPage();
}

void MainWindow::showPage() {
    QWidget* page = m_start;
    if (m_document.isOpen()) page = m_explorer;
    if (m_document.isOpeningAnother()) page = m_loading;
    if (m_pages->currentWidget() == page) return;
    m_pages->setCurrentWidget(page);
    page->setFocus();
}

void MainWindow::showTitle() {
    if (!m_document.isOpen()) return setWindowTitle("Roofwalk");
    const Notebook& notebook = m_document.notebook();
    const std::filesystem::path& file = notebook.file();
    const std::string name =
        m_document.profile().name + (file.empty() ? "" : " · " + file.filename().string());
    setWindowTitle(qt(name) + (notebook.isModified() ? "* – Roofwalk" : " – Roofwalk"));
    const std::filesystem::path& path = file.empty() ? m_document.source().path : file;
    if (!path.empty() && path != "-" && !notebook.isModified()) addRecentFile(pathText(path));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (droppedFile(*event).isEmpty()) return;
    event->setDropAction(Qt::CopyAction);  // after a move, a file manager would delete the trace
    event->accept();
    m_start->setDropping(true);
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent*) {
    m_start->setDropping(false);
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_start->setDropping(false);
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const auto open = [this, path = droppedFile(*event)] { openPath(this, m_document, path); };
    // A question must not hold up the program that the file is dragged from.
    const bool mayAsk =
        m_document.notebook().isModified() || isSavedRunFile(toPath(droppedFile(*event)));
    mayAsk ? QTimer::singleShot(0, this, open) : open();
}

void MainWindow::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) m_document.goBack();
    if (event->button() == Qt::ForwardButton) m_document.goForward();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!mayLeaveRun(this, m_document)) return event->ignore();
    saveSetting("layout/window", saveGeometry());
    m_explorer->saveLayout();
    m_document.close();  // another window may stay open, and a run can take gigabytes
}

}  // namespace roofwalk
