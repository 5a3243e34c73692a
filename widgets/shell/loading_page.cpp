#include "widgets/shell/loading_page.h"

#include <QProgressBar>

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/common/controls.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

LoadingPage::LoadingPage(Document& document) {
    static constexpr int kProgressSteps = 1000;
    setObjectName("loading page");
    auto* title = new ElidedLabel;
    title->setFont(uiFont(1.2, QFont::DemiBold));
    QLabel* stage = mutedLabel();
    auto* bar = new QProgressBar;
    bar->setAccessibleName("Progress");
    bar->setTextVisible(false);
    bar->setRange(0, kProgressSteps);

    auto* card = new QFrame;
    setLook(card, "card");
    card->setFixedWidth(em(32));
    QHBoxLayout* foot = rowLayout();
    foot->addWidget(stage, 1);
    foot->addWidget(textButton(
        "Cancel", [&document] { document.cancelLoad(); }, "outlined"));
    QVBoxLayout* inside = columnLayout(card, em(0.9));
    inside->setContentsMargins(em(1.5), em(1.4), em(1.5), em(1.2));
    inside->addWidget(title);
    inside->addWidget(bar);
    inside->addLayout(foot);
    columnLayout(this)->addWidget(card, 0, Qt::AlignCenter);

    const auto start = [&document, title, stage, bar] {
        const std::filesystem::path& path = document.loadingSource().path;
        title->setText("Opening " +
                       (path.empty()
                            ? "the sample"
                            : qt((path.has_filename() ? path.filename() : path).string())));
        stage->clear();
        bar->setValue(0);
    };
    start();
    connect(&document, &Document::busyChanged, this, start);
    connect(&document, &Document::loadProgressed, this, [stage, bar](const Progress& progress) {
        const auto done = static_cast<double>(progress.done);
        const auto total = static_cast<double>(progress.total);
        std::string text(progress.stage);
        if (progress.stage == "Reading" && done > 0)
            text += " " + formatBytes(done) + (total > 0 ? " of " + formatBytes(total) : "");
        stage->setText(qt(text));
        // Reading is most of the work, so the bar stays where it is during later stages.
        if (total > 0)
            bar->setValue(
                std::max(bar->value(), qRound(kProgressSteps * std::min(done / total, 1.0))));
    });
}

}  // namespace roofwalk
