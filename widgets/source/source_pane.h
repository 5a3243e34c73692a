#pragma once

#include "model/document.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/source/code_view.h"

namespace roofwalk {

// The file of one frame, at that frame's line, or a way to say where the file is.
class SourcePane : public QWidget {
public:
    // A function that has a figure, in any file.
    struct Figure {
        std::string frame;
        CodeView::Mark mark;
    };

    explicit SourcePane(Document& document);

    // They show with the next frame.
    void setFigures(std::vector<Figure> figures);
    void showFrame(std::string frame);
    const std::string& frame() const { return m_frame; }

    void locateFile();
    void forgetFolders();
    void openInEditor();
    void copyPlace();

private:
    void showFile();
    std::optional<EmptyReason> readFile(const SourceLine& place);
    void markFunctions(std::string_view file);

    Document& m_document;
    std::vector<Figure> m_figures;
    std::string m_frame;
    QString m_file;  // on this machine; empty if it is not here
    QStringList m_lines;
    ElidedLabel* m_title = new ElidedLabel(&Theme::muted, Qt::ElideMiddle);
    QToolButton* m_editButton;
    TextBlock* m_caution = new TextBlock("Caution on the source", 10);
    CodeView* m_code = new CodeView("Source code");
    EmptyState* m_empty = new EmptyState(m_code);
};

}  // namespace roofwalk
