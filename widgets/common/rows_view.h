#pragma once

#include <QCache>
#include <QMenu>
#include <QTreeView>

namespace roofwalk {

// The look and habits that the tree and the table share: swatches and bars in cells, columns that
// fit the width until the user chooses some, and rows that can be copied.
class RowsView : public QTreeView {
public:
    // QTreeView lays out open rows recursively, and a stack can be ten thousand frames deep.
    static constexpr int kDeepestOpened = 200;

    // `key` is the object name, and names the chosen columns in the settings.
    RowsView(QAbstractItemModel* model, const QString& key, const QString& accessibleName);

    void fitColumns();
    // Narrows the indentation, if need be, so that names this many levels down can still be read.
    void setOpenDepth(int levels);
    void fillColumnMenu(QMenu* menu);
    // The selected rows, else all at the top level, under their headers, with tabs between cells.
    QString rowsAsText() const;

protected:
    void resizeEvent(QResizeEvent* event) override;
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                 const QModelIndex& index) const override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QPixmap pictureOfRow(const QModelIndex& name, const QRect& row, const QColor& shade) const;
    QRect cellRect(const QModelIndex& index) const;
    QRect arrowRect(const QModelIndex& index) const;

    std::vector<int> columnsToShow() const;
    void toggleColumn(int column);
    void chooseColumns(const QStringList& keys);

    QStringList m_chosenColumns;  // empty: as many as fit
    int m_openDepth = 0;
    static constexpr int kMostPicturePixels = 3'000'000;
    // By row, and by all else that decides how it looks.
    mutable QCache<std::pair<QModelIndex, QList<int>>, QPixmap> m_rowPictures{kMostPicturePixels};
};

}  // namespace roofwalk
