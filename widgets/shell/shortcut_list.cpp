#include "widgets/shell/shortcut_list.h"

#include <QDialog>
#include <QScreen>

#include "widgets/common/text_block.h"

namespace roofwalk {
namespace {

struct KeyUse {
    QString keys;
    QString text;
    QStringList menus;
};

struct KeyGroup {
    QString title;
    rich::Facts keys;
};

// A menu's own keys, and then those of each menu inside it.
void addKeyUses(std::vector<KeyUse>& uses, const QMenu& menu) {
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (keys.isEmpty()) continue;
        const KeyUse use{keys.join(" or "), action->iconText(), {}};
        const auto known = std::ranges::find_if(uses, [&](const KeyUse& other) {
            return other.keys == use.keys && other.text == use.text;
        });
        (known == uses.end() ? uses.emplace_back(use) : *known).menus
            << menu.menuAction()->iconText();
    }
    for (const QAction* action : menu.actions()) {
        if (action->menu()) addKeyUses(uses, *action->menu());
    }
}

// Keys that several views share are listed once, under all their names.
std::vector<KeyGroup> keyGroupsOf(const QMenuBar& menus) {
    std::vector<KeyUse> uses;
    for (const QAction* title : menus.actions()) addKeyUses(uses, *title->menu());
    std::vector<KeyGroup> groups;
    for (const KeyUse& use : uses) {
        const QString title = use.menus.join(", ").replace(", In ", ", ");
        const auto known = std::ranges::find(groups, title, &KeyGroup::title);
        KeyGroup& group = known == groups.end() ? groups.emplace_back(KeyGroup{title, {}}) : *known;
        group.keys.emplace_back(use.keys.toStdString(), rich::text(use.text.toStdString()));
    }
    return groups;
}

}  // namespace

void showShortcuts(QMenuBar& menus) {
    constexpr std::size_t kColumns = 3;
    std::array<RichText, kColumns> texts;
    for (const KeyGroup& group : keyGroupsOf(menus)) {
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
