#pragma once

#include <QBoxLayout>

#include "model/document.h"
#include "widgets/common/card.h"
#include "widgets/common/text_block.h"
#include "widgets/inspector/stack_list.h"

namespace roofwalk {

// One finding in full: its evidence, the two paths, and the call stack and kernels that it is
// about.
class FindingDetail : public QWidget {
public:
    explicit FindingDetail(Document& document);

    void showFinding(std::size_t row);

private:
    void showPaths(std::span<const doc::Block> paths, std::size_t row);
    void showWork(std::size_t row);
    void resizeEvent(QResizeEvent* event) override;

    Document& m_document;
    TextBlock* m_head = new TextBlock("Evidence");
    std::array<TextBlock*, 2> m_paths{new TextBlock("Path A", 0), new TextBlock("Path B", 0)};
    TextBlock* m_foot = new TextBlock("Saving and caveats");
    StackList* m_stack;
    TextBlock* m_kernels = new TextBlock("Finding's kernels");
    QBoxLayout* m_pathRow = rowLayout(nullptr, 8);
};

}  // namespace roofwalk
