#include "widgets/shell/shortcut_list.h"

#include <QDialog>
#include <QScreen>

#include "widgets/common/text_block.h"

namespace roofwalk {
namespace {

struct KeyGroup {
    QString title;
    rich::Facts keys;
};

// A menu's own keys, and then those of each menu inside it.
void addKeyGroups(std::vector<KeyGroup>& groups, const QMenu& menu) {
    KeyGroup group{menu.menuAction()->iconText(), {}};
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (!keys.isEmpty())
            group.keys.emplace_back(keys.join(" or ").toStdString(),
                                    rich::text(action->iconText().toStdString()));
    }
    if (!group.keys.empty()) groups.push_back(std::move(group));
    for (const QAction* action : menu.actions()) {
        if (action->menu()) addKeyGroups(groups, *action->menu());
    }
}

}  // namespace

void showShortcuts(QMenuBar& menus) {
    constexpr std::size_t kColumns = 3;
    std::vector<KeyGroup> groups;
    for (const QAction* title : menus.actions()) addKeyGroups(groups, *title->menu());
    std::array<RichText, kColumns> texts;
    for (const KeyGroup& group : groups) {
        RichText& shortest = *std::ranges::min_element(
            texts, {}, [](const RichText& text) { return text.runs.size(); });
        shortest += rich::paragraph(rich::text(strong(group.title.toStdString())), em(1)) +
                    rich::facts(group.keys);
    }

    QDialog dialog(menus.window());
    dialog.setWindowTitle("Keyboard shortcuts");
    fillWithSurface(&dialog);
    QHBoxLayout* columns = rowLayout(nullptr, em(1));
    QVBoxLayout* page = addScrollingPage(columnLayout(&dialog), em(1.2), em(1));
    page->addLayout(columns);
    page->addWidget(mutedLabel("A view's own keys work while its chart or list has the focus."));
    page->addStretch();
    for (const RichText& text : texts) {
        auto* column = new TextBlock("Shortcuts", 0);
        columns->addWidget(column, 1, Qt::AlignTop);
        column->setContent(text);
    }
    dialog.resize(
        QSize(em(78), em(48)).boundedTo(menus.screen()->availableSize() - QSize(8, em(3))));
    dialog.exec();
}

}  // namespace roofwalk
