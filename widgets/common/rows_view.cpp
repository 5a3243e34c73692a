#include "widgets/common/rows_view.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QStyledItemDelegate>
#include <numeric>

#include "model/columns.h"
#include "model/settings.h"
#include "widgets/common/controls.h"
#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

constexpr int kCellPadding = 8;
constexpr int kLastPlainRank = 5;

ColumnFit fitOf(const QAbstractItemModel& model, int column) {
    return model.headerData(column, Qt::Horizontal, ColumnFitRole).value<ColumnFit>();
}

void paintCell(QPainter& painter, const QRect& cell, const QModelIndex& index, bool followsArrow) {
    QRectF box = cell.adjusted(followsArrow ? 1 : kCellPadding, 0, -kCellPadding, 0);
    if (const QVariant swatch = index.data(SwatchRole); swatch.isValid()) {
        box = paintSwatch(painter, box, QColor::fromRgb(swatch.toUInt()));
    }
    if (index.data(NoteRole).toBool()) box = paintNoteMark(painter, box);
    const bool isQuiet = index.data(QuietRole).toBool();
    QColor color = isQuiet ? theme().muted : theme().text;
    const bool heads =
        followsArrow && !index.parent().isValid() && index.data(SwatchRole).isValid();
    painter.setFont(uiFont(1, heads ? QFont::DemiBold : QFont::Normal));
    if (const QVariant bar = index.data(BarRole); bar.isValid()) {
        const QVariant rgb = index.data(BarColorRole);
        QRectF track(box.left() - 2, box.center().y() - 2.5, box.width() - em(3), 5);
        const double length = bar.toDouble() * track.width();
        // A long figure shortens the track, but the bar keeps its scale.
        const double figure = textWidth(painter.font(), index.data().toString());
        track.setRight(std::min(track.right(), box.right() - figure - 4));
        // The surface keeps it as clear on a selected row as on any other.
        paintRounded(painter, track.adjusted(-1, -1, 1, 1), 3.5, theme().surface);
        paintBar(painter, track, length / std::max(track.width(), 1.0),
                 rgb.isValid() ? QColor::fromRgb(rgb.toUInt()) : theme().faint);
        if (bar.toDouble() > 1.0001) color = theme().warning;
    }
    const auto side = Qt::Alignment(index.data(Qt::TextAlignmentRole).toInt());
    // Long names differ at both ends. A shape with its middle cut out would read as another shape.
    paintText(painter, box, index.data().toString(), color, side,
              isQuiet ? Qt::ElideRight : Qt::ElideMiddle);
}

// The view paints its rows itself, and asks its delegate only how tall they are.
class RowHeight : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override {
        return {em(6), em(1) + 9};
    }
};

// Paints its own sort mark, for which Qt's styles would cut a narrow column's title.
class QuietHeader : public QHeaderView {
public:
    explicit QuietHeader(QWidget* parent) : QHeaderView(Qt::Horizontal, parent) {
        setStretchLastSection(false);
        setMinimumSectionSize(em(2));
        setFixedHeight(em(1) + 11);
        setContextMenuPolicy(Qt::CustomContextMenu);
    }

private:
    void paintSection(QPainter* painter, const QRect& rect, int column) const override {
        const auto header = [&](int role) {
            return model()->headerData(column, orientation(), role);
        };
        const bool sorts = isSortIndicatorShown() && sortIndicatorSection() == column;
        QString title = header(Qt::DisplayRole).toString();
        if (sorts) title += sortIndicatorOrder() == Qt::AscendingOrder ? " ↑" : " ↓";
        painter->fillRect(rect, theme().surface);
        painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme().border);
        painter->setFont(uiFont(0.94));
        paintText(*painter, rect.adjusted(kCellPadding, 0, -kCellPadding, -1), title,
                  sorts ? theme().text : theme().muted,
                  Qt::Alignment(header(Qt::TextAlignmentRole).toInt()));
    }
};

}  // namespace

RowsView::RowsView(QAbstractItemModel* model, const QString& key, const QString& accessibleName)
    : m_chosenColumns(setting("columns/" + key).toStringList()) {
    setObjectName(key);
    setAccessibleName(accessibleName);
    setHeader(new QuietHeader(this));
    setModel(model);
    setItemDelegate(new RowHeight(this));
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);

    setHorizontalScrollMode(ScrollPerPixel);
    setContextMenuPolicy(Qt::CustomContextMenu);
    viewport()->setAttribute(Qt::WA_Hover);
    const auto forgetPictures = [this] { m_rowPictures.clear(); };
    connect(model, &QAbstractItemModel::modelReset, this, forgetPictures);
    connect(model, &QAbstractItemModel::dataChanged, this, forgetPictures);
    onThemeChange(this, forgetPictures);
    connect(header(), &QWidget::customContextMenuRequested, this, [this](QPoint point) {
        QMenu menu(this);
        fillColumnMenu(&menu);
        menu.exec(header()->mapToGlobal(point));
    });
}

void RowsView::fitColumns() {
    const std::vector<int> shown = columnsToShow();
    int spare = viewport()->width();
    int stretch = 0;
    for (const int column : shown) {
        spare -= em(fitOf(*model(), column).width);
        stretch += fitOf(*model(), column).stretch;
    }
    for (int column = 0; column < model()->columnCount(); ++column) {
        const ColumnFit fit = fitOf(*model(), column);
        const bool isShown = std::ranges::find(shown, column) != shown.end();
        setColumnHidden(column, !isShown);
        if (!isShown) continue;
        const int grown = fit.stretch > 0 ? spare * fit.stretch / stretch : 0;
        // Names give way before figures are pushed out of sight.
        setColumnWidth(column, std::max(em(fit.width) + grown,
                                        em(fit.width * (m_chosenColumns.isEmpty() ? 0.45 : 1))));
    }
    setOpenDepth(m_openDepth);
}

void RowsView::setOpenDepth(int levels) {
    m_openDepth = levels;
    const int forNames = std::min(em(12.5), columnWidth(0) * 4 / 5);
    const int indent = std::clamp((columnWidth(0) - forNames) / std::max(levels, 1), 2, em(1));
    if (indent != indentation()) setIndentation(indent);
}

std::vector<int> RowsView::columnsToShow() const {
    std::vector<int> columns(model()->columnCount());
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(columns, {}, [&](int column) { return fitOf(*model(), column).rank; });
    // The view's own width, so that a scroll bar coming and going does not change the columns.
    int room = width() - em(0.7);
    std::vector<int> shown;
    for (const int column : columns) {
        const ColumnFit fit = fitOf(*model(), column);
        // Later columns must also leave the names and shapes room to grow.
        room -= em(fit.width + (fit.rank > kLastPlainRank ? 3 : 0));
        const bool fits = fit.rank < ColumnFit::kOnRequest && (room >= 0 || fit.rank <= 1);
        if (m_chosenColumns.isEmpty() ? fits : column == 0 || m_chosenColumns.contains(fit.key)) {
            shown.push_back(column);
        }
    }
    return shown;
}

void RowsView::fillColumnMenu(QMenu* menu) {
    addMenuChoice(menu, "As many as fit", m_chosenColumns.isEmpty(), [this] { chooseColumns({}); });
    menu->addSeparator();
    for (int column = 1; column < model()->columnCount(); ++column) {
        addMenuChoice(menu, model()->headerData(column, Qt::Horizontal).toString(),
                      !isColumnHidden(column), [this, column] { toggleColumn(column); });
    }
}

void RowsView::toggleColumn(int column) {
    QStringList keys;
    for (int other = 0; other < model()->columnCount(); ++other) {
        if (isColumnHidden(other) == (other == column)) keys << fitOf(*model(), other).key;
    }
    chooseColumns(keys);
}

void RowsView::chooseColumns(const QStringList& keys) {
    m_chosenColumns = keys;
    saveSetting("columns/" + objectName(), keys.isEmpty() ? QVariant() : keys);
    fitColumns();
}

QString RowsView::rowsAsText() const {
    QModelIndexList rows = selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, &QModelIndex::row);
    if (rows.isEmpty()) {
        for (int row = 0; row < model()->rowCount(); ++row) rows << model()->index(row, 0);
    }
    const auto line = [&](const auto& cellOf) {
        QStringList cells;
        for (int column = 0; column < model()->columnCount(); ++column) {
            if (isColumnHidden(column)) continue;
            const QString cell = cellOf(column).toString().simplified();
            // Pasted into a spreadsheet, a name must not become a formula.
            cells << (!cell.isEmpty() && QString("=+-@").contains(cell[0]) ? "'" + cell : cell);
        }
        return cells.join('\t') + '\n';
    };
    QString text = line([&](int column) { return model()->headerData(column, Qt::Horizontal); });
    for (const QModelIndex& row : rows) {
        text += line([&](int column) { return row.siblingAtColumn(column).data(); });
    }
    return text;
}

void RowsView::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) fitColumns();
}

void RowsView::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                       const QModelIndex& index) const {
    const QRect row(0, option.rect.top(), viewport()->width(), option.rect.height());
    const bool isHovered =
        viewport()->underMouse() && row.contains(viewport()->mapFromGlobal(QCursor::pos()));
    const bool isMarked = index.siblingAtColumn(0).data(MarkedRole).toBool();
    const QColor shade = selectionModel()->isSelected(index) ? theme().selected
                         : isHovered || isMarked             ? theme().hover
                                                             : theme().surface;
    painter->drawPixmap(row.topLeft(), pictureOfRow(index.siblingAtColumn(0), row, shade));
    if (const QModelIndex name = index.siblingAtColumn(0); model()->hasChildren(name)) {
        paintFoldMark(*painter, QRectF(arrowRect(name)).center(), !isExpanded(name));
    }
    const bool isCurrent =
        hasFocus() && currentIndex().siblingAtColumn(0) == index.siblingAtColumn(0);
    if (isCurrent || isMarked) {
        painter->fillRect(QRect(row.topLeft(), QSize(2, row.height())),
                          isCurrent ? theme().accent : theme().muted);
    }
}

// Opening one row moves all those below it, and painting them anew would be a fifth of a selection.
QPixmap RowsView::pictureOfRow(const QModelIndex& name, const QRect& row,
                               const QColor& shade) const {
    const double ratio = devicePixelRatioF();
    std::vector<QRect> cells;
    QList<int> look{static_cast<int>(shade.rgb()), row.width(), qRound(ratio * 100)};
    for (int column = 0; column < model()->columnCount(); ++column) {
        const QRect& cell = cells.emplace_back(cellRect(name.siblingAtColumn(column)));
        look << cell.left() << cell.width();
    }
    if (const QPixmap* known = m_rowPictures.object({name, look})) return *known;
    QPixmap picture(row.size() * ratio);
    picture.setDevicePixelRatio(ratio);
    picture.fill(shade);
    QPainter painter(&picture);
    painter.translate(-row.topLeft());
    for (int column = 0; column < std::ssize(cells); ++column) {
        if (!cells[column].isNull())
            paintCell(painter, cells[column], name.siblingAtColumn(column),
                      column == 0 && rootIsDecorated());
    }
    painter.end();
    m_rowPictures.insert({name, look}, new QPixmap(picture),
                         qsizetype{picture.width()} * picture.height());
    return picture;
}

// Null for a hidden column.
QRect RowsView::cellRect(const QModelIndex& index) const {
    if (isColumnHidden(index.column())) return {};
    QRect cell = visualRect(index);
    if (index.column() > 0) return cell;
    if (rootIsDecorated()) cell.setLeft(arrowRect(index).right());
    // A kernel that owns itself has a long name and no shape, so the name runs on.
    const QModelIndex next = index.siblingAtColumn(1);
    if (!isColumnHidden(1) && next.data().toString().isEmpty())
        cell.setRight(visualRect(next).right());
    return cell;
}

void RowsView::keyPressEvent(QKeyEvent* event) {
    const QModelIndex current = currentIndex().siblingAtColumn(0);
    if (event->key() != Qt::Key_Asterisk || !itemsExpandable() || !current.isValid())
        return QTreeView::keyPressEvent(event);
    int levels = kDeepestOpened;
    for (QModelIndex row = current; row.isValid(); row = row.parent()) --levels;
    expandRecursively(current, std::max(levels, 0));
}

void RowsView::mousePressEvent(QMouseEvent* event) {
    const QModelIndex row = indexAt(event->pos()).siblingAtColumn(0);
    const bool onArrow =
        row.isValid() && model()->hasChildren(row) && arrowRect(row).contains(event->pos());
    if (!onArrow || event->button() != Qt::LeftButton) return QTreeView::mousePressEvent(event);
    setExpanded(row, !isExpanded(row));
}

// Qt's own arrow is only as wide as the indentation, which can be two pixels.
QRect RowsView::arrowRect(const QModelIndex& index) const {
    const QRect name = visualRect(index.siblingAtColumn(0));
    const int furthest = std::max(0, columnViewportPosition(0) + columnWidth(0) - em(9));
    return {std::min(name.left() - indentation(), furthest) + 4, name.top(), em(1.1),
            name.height()};
}

}  // namespace roofwalk
