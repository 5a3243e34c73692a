#pragma once

#include <QTextBrowser>
#include <functional>

namespace roofwalk {

// Shows a markdown file of an export. Its links and figures lead only to the export's other files,
// and nothing is read from the disk.
class MarkdownPreview : public QTextBrowser {
public:
    // Each is given a file's name, without its folder.
    struct Export {
        std::function<void(const QString&)> open;  // has showMarkdown() called with that file
        std::function<std::string(const QString&)> svgOf;  // empty if there is no such figure
    };

    explicit MarkdownPreview(Export files);

    void showMarkdown(const QString& markdown);

private:
    void follow(const QUrl& link);
    void fitFigures();
    QVariant loadResource(int type, const QUrl& name) override;
    void resizeEvent(QResizeEvent* event) override;

    Export m_files;
};

}  // namespace roofwalk
