#pragma once

#include <QMainWindow>
#include <QStackedWidget>

#include "model/document.h"

namespace roofwalk {

class Explorer;
class LoadingPage;
class StartPage;

// Shows the start page, a load's progress or the explorer, and takes dropped files. The document
// must outlive it.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(Document& document);

private:
    void showPage();
    void showTitle();

    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

    Document& m_document;
    QStackedWidget* m_pages = new QStackedWidget;
    StartPage* m_start;
    LoadingPage* m_loading;
    Explorer* m_explorer;
};

// With a document of its own, and at its start page. Closing it deletes both.
void openNewWindow(const QWidget& beside);

}  // namespace roofwalk
