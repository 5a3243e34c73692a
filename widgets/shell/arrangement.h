#pragma once

#include <array>
#include <optional>

#include "widgets/view_list.h"

namespace roofwalk {

enum class Panel : std::uint8_t { Tree, Table, Inspector };
inline constexpr std::array kPanels{Panel::Tree, Panel::Table, Panel::Inspector};

// The panels round one view, as the user has chosen them. What is not chosen follows from the view
// and the size of the window.
class Arrangement {
public:
    // As it was last saved.
    explicit Arrangement(const ViewEntry& view);

    bool isOpen(Panel panel, QSize window) const;
    int sizeOf(Panel panel, QSize window) const;  // pixels of width, or of the table's height

    void setOpen(Panel panel, bool isOpen);
    void setSize(Panel panel, int pixels);
    void reset();
    void save();

private:
    struct Choice {
        std::optional<bool> isOpen;
        std::optional<int> size;
    };

    QString keyOf(Panel panel) const;
    void takeSharedLayout();

    const ViewEntry* m_view;
    Table<Panel, Choice> m_choices;
    bool m_isChanged = false;
};

}  // namespace roofwalk
