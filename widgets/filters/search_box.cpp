#include "widgets/filters/search_box.h"

#include <QKeyEvent>

#include "analysis/base/error.h"
#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/search_pattern.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/selection_menu.h"

namespace roofwalk {
namespace {

// On X11 a text field takes Ctrl+E for "end of line", and here it exports.
class SearchField : public QLineEdit {
    bool event(QEvent* event) override {
        const bool isExport =
            event->type() == QEvent::ShortcutOverride &&
            static_cast<QKeyEvent*>(event)->keyCombination() == (Qt::CTRL | Qt::Key_E);
        return !isExport && QLineEdit::event(event);
    }
};

QString mistakeInSearch(const std::string& text, bool isRegex) {
    try {
        const SearchPattern valid(text, isRegex);
        return {};
    } catch (const UsageError& error) {
        return qt(error.what());
    }
}

}  // namespace

SearchBox::SearchBox(Document& document)
    : m_document(document),
      m_field(new SearchField),
      m_regex(textButton(".*", [this] { applySearch(); })),
      m_onHost(menuButton("On the host", [this](QMenu* menu) { fillHostMenu(menu); })) {
    setObjectName("search box");
    setUpField();
    m_regex->setCheckable(true);
    m_regex->setAccessibleName("Regular expression");
    m_regex->setToolTip("Read the search as a regular expression");
    m_onHost->setToolTip("Frames, annotations and calls with this name, in the whole trace");
    m_onHost->hide();
    m_mistake->hide();

    QHBoxLayout* row = rowLayout(this, 4);
    row->addWidget(m_field, 3);
    row->addWidget(m_regex);
    row->addWidget(m_onHost);
    row->addWidget(m_matches, 2);
    row->addWidget(m_mistake, 2);

    connect(&document, &Document::queryChanged, this, &SearchBox::showQuery);
    connect(&document, &Document::changed, this, &SearchBox::showResult);
    connect(&document, &Document::profileChanged, m_onHost->menu(), &QMenu::close);
}

void SearchBox::setUpField() {
    m_field->setObjectName("search");
    m_field->setAccessibleName("Search");
    m_field->setPlaceholderText("Search ops, kernels, shapes, modules");
    m_field->setMinimumWidth(em(8));
    m_field->setMaximumWidth(em(24));
    m_field->addAction(glyphIcon(Glyph::Search), QLineEdit::LeadingPosition);
    QAction* clear = m_field->addAction(glyphIcon(Glyph::Close), QLineEdit::TrailingPosition);
    clear->setText("Clear search");
    clear->setVisible(false);
    connect(clear, &QAction::triggered, this, [this] {
        m_field->clear();
        applySearch();
    });
    connect(m_field, &QLineEdit::textChanged, clear,
            [clear](const QString& text) { clear->setVisible(!text.isEmpty()); });

    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(std::chrono::milliseconds(200));
    connect(&m_typingPause, &QTimer::timeout, this, &SearchBox::applySearch);
    connect(m_field, &QLineEdit::textEdited, &m_typingPause, qOverload<>(&QTimer::start));
    addLocalAction(m_field, "Next match", {Qt::Key_Return, Qt::Key_Enter},
                   [this] { stepThroughMatches(1); });
    addLocalAction(m_field, "Previous match", {Qt::SHIFT | Qt::Key_Return},
                   [this] { stepThroughMatches(-1); });
}

void SearchBox::focusSearch() {
    m_field->setFocus();
    m_field->selectAll();
}

bool SearchBox::clearFocusedSearch() {
    if (!m_field->hasFocus()) return false;
    m_field->clear();
    applySearch();
    return true;
}

void SearchBox::applySearch() {
    m_typingPause.stop();
    const std::string text = m_field->text().trimmed().toStdString();
    m_mistake->setText(mistakeInSearch(text, m_regex->isChecked()));
    if (m_mistake->text().isEmpty()) m_document.setSearch(text, m_regex->isChecked());
    showMatches();
}

void SearchBox::stepThroughMatches(int step) {
    applySearch();
    if (!m_document.isOpen() || !m_mistake->text().isEmpty()) return;
    if (m_document.breakdown().query.filters != m_document.query().filters) {
        m_pendingStep = step;
    } else if (m_document.breakdown().groups.empty() &&
               !m_document.snapshot().hostMatches->empty()) {
        m_document.showOnTimeline(m_document.snapshot().hostMatches->front().longest);
    } else {
        selectNeighbour(m_document, step);
    }
}

void SearchBox::showQuery() {
    if (m_typingPause.isActive()) return;
    const Query& query = m_document.query();
    const QString search = QString::fromStdString(query.search());
    if (m_field->text().trimmed() != search) m_field->setText(search);
    if (!search.isEmpty()) m_regex->setChecked(query.searchesByRegex());
    m_mistake->clear();
    showMatches();
}

void SearchBox::showResult() {
    showMatches();
    // Later, when every view has the new snapshot.
    if (const int step = std::exchange(m_pendingStep, 0); step != 0)
        QTimer::singleShot(0, this, [this, step] { stepThroughMatches(step); });
}

void SearchBox::showMatches() {
    if (!m_document.isOpen()) return;
    const Breakdown& breakdown = m_document.breakdown();
    const bool isValid = m_mistake->text().isEmpty();
    m_mistake->setVisible(!isValid);
    m_matches->setVisible(isValid);
    m_matches->setText(breakdown.query.filters.empty()
                           ? QString()
                           : qt(counted(std::ssize(breakdown.groups), "match", "matches") + " · " +
                                formatPercent(breakdown.shareOf(breakdown.total)) + " of " +
                                timeName(m_document.profile())));
    const std::vector<HostMatch>& onHost = *m_document.snapshot().hostMatches;
    m_onHost->setText(qt("Host: " + formatCount(std::ssize(onHost))));
    m_onHost->setVisible(isValid && !onHost.empty());
}

void SearchBox::fillHostMenu(QMenu* menu) {
    constexpr std::size_t kMostHostItems = 20;
    if (!m_document.isOpen()) return;
    const std::vector<HostMatch>& onHost = *m_document.snapshot().hostMatches;
    for (const HostMatch& match : firstOf(onHost, kMostHostItems)) {
        const std::weak_ptr<const Profile> profile = m_document.breakdown().profile;
        addMenuAction(
            menu, withoutMnemonic(qt(hostMatchText(m_document.profile(), match))),
            [this, profile, span = match.longest] {
                if (m_document.isOpen() && profile.lock() == m_document.breakdown().profile)
                    m_document.showOnTimeline(span);
            });
    }
    if (onHost.size() <= kMostHostItems) return;
    const auto more = static_cast<std::int64_t>(onHost.size() - kMostHostItems);
    menu->addAction(qt(formatCount(more) + " shorter ones"))->setEnabled(false);
}

}  // namespace roofwalk
