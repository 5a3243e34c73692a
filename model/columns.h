#pragma once

#include <QVariant>

// What the item models tell their views, beyond text.
namespace roofwalk {

enum ItemRole : int {
    BarRole = Qt::UserRole,  // a fraction to draw as a bar; it can exceed 1
    BarColorRole,            // 0xRRGGBB; none for a neutral bar
    SwatchRole,              // 0xRRGGBB of a mark before the text
    QuietRole,               // true for secondary text
    MarkedRole,              // true for a row that holds some of the selection
    NoteRole,                // true for a cell that is marked as having a note
    ColumnFitRole,           // of a header section: its ColumnFit
};

// How a column shares a view's width.
struct ColumnFit {
    static constexpr int kOnRequest = 100;

    const char* key = "";  // names it in the settings
    double width = 0;      // in line heights of the font; before it stretches
    int stretch = 0;
    int rank = kOnRequest;  // columns are shown in this order for as long as they fit
};

struct ColumnHeader {
    const char* title;
    const char* explanation;  // how it is computed
    ColumnFit fit;
    bool isNumber = false;

    QVariant alignment() const {
        return static_cast<int>((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
    }
    QVariant data(int role) const;
};

// The tree and the table both have these.
inline constexpr ColumnHeader kAllocatedColumn{
    "Allocated",
    "All the blocks that were allocated for these kernels to write, whether or not they were "
    "released again.",
    {"allocated", 6},
    true};
inline constexpr ColumnHeader kAtPeakColumn{
    "At peak",
    "Those of its blocks that are alive when allocated memory is highest.",
    {"at-peak", 5.4, 0, 6},
    true};

}  // namespace roofwalk

Q_DECLARE_METATYPE(roofwalk::ColumnFit)
