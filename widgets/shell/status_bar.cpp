#include "widgets/shell/status_bar.h"

#include <QDialog>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "model/qt_text.h"
#include "widgets/summaries/health.h"

namespace roofwalk {

StatusBar::StatusBar(Document& document)
    : m_document(document), m_warnings(textButton({}, [this] { showWarnings(); })) {
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 4, 0);
    m_warnings->setObjectName("warnings");
    addWidget(m_facts, 1);
    addPermanentWidget(m_activity);
    addPermanentWidget(m_warnings);
    connect(&document, &Document::changed, this, &StatusBar::showState);
    connect(&document, &Document::busyChanged, this, &StatusBar::showState);
    connect(&document, &Document::noticed, this, [this](const QString& notice) {
        constexpr int kMilliseconds = 5000;
        showMessage(notice, kMilliseconds);
    });
    showState();
}

void StatusBar::showState() {
    m_warnings->setVisible(m_document.isOpen());
    m_activity->setText(m_document.isOpen() && m_document.isBusy() ? "Updating…" : "");
    if (!m_document.isOpen()) return m_facts->clear();

    const Profile& profile = m_document.profile();
    const Breakdown& run = m_document.unsearched();
    std::vector<std::string> facts{profile.name};
    if (profile.trace.synthetic) facts.emplace_back("synthetic");
    if (!profile.bundleFolder.empty()) facts.emplace_back("category bundle");
    facts.push_back(counted(run.activity.events, "GPU event"));
    if (run.total.time > Nanos{}) {
        facts.push_back("roofline covers " +
                        formatPercent(share(run.modelledTime, run.total.time)) + " of GPU time");
    }
    if (profile.capture) facts.push_back(captureText(*profile.capture));
    if (const auto& rules = m_document.source().rulesFile; !rules.empty()) {
        facts.push_back("rules from " + rules.filename().string());
    }
    m_facts->setText(qt(join(facts, "  ·  ")));
    const bool isClean = run.warnings.empty();
    m_warnings->setText(isClean ? " No warnings"
                                : " " + qt(counted(std::ssize(run.warnings), "warning")));
    m_warnings->setIcon(isClean ? glyphIcon(Glyph::Check, &Theme::good)
                                : glyphIcon(Glyph::Warning, &Theme::warning));
}

void StatusBar::showWarnings() {
    QDialog dialog(this);
    dialog.setWindowTitle("Trace health");
    auto* health = new TextBlock("Warnings");
    QVBoxLayout* page = addScrollingPage(columnLayout(&dialog), em(1), 0);
    page->addWidget(health);
    page->addStretch();
    showHealth(*health, m_document);
    connect(&m_document, &Document::changed, &dialog, &QDialog::reject);
    dialog.resize(em(38), em(20));
    dialog.exec();
}

}  // namespace roofwalk
