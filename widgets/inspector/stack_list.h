#pragma once

#include "model/document.h"
#include "widgets/common/row_list.h"

namespace roofwalk {

struct StackRow {
    std::string name;  // a frame as recorded, or a module's class
    bool isModule = false;
    int indent = 0;
    std::optional<double> share;  // where a branch starts
};

// Call stacks, innermost frame first, merged where they agree and weighted by time. A click on a
// frame shows it in the source view.
class StackList : public RowList<StackRow> {
public:
    struct Options {
        bool foldFramework = true;
        bool whole = false;  // not only the innermost frames of the longest stacks
    };

    explicit StackList(Document& document);

    // Each returns whether it left frames out that `whole` would show.
    bool showPaths(std::span<const PathId> paths, Options options);
    bool showHostWork(const Finding& finding, Options options);  // of a finding on idle time

    QString describe(int item) const override;

private:
    void addBranch(std::vector<Row>& frames, const Tree& tree, const Table<NodeId, bool>& shown,
                   NodeId node, int indent) const;
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;

    Document& m_document;
};

}  // namespace roofwalk
