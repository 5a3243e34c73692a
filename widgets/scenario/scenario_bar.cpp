#include "widgets/scenario/scenario_bar.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

// The predicted step as a part of the recorded one, with a whisker for its range.
class StepGauge : public QWidget {
public:
    StepGauge() {
        setFixedSize(em(14), em(1));
        setToolTip("The predicted step, and its range, against the recorded one");
    }

    void setStep(Nanos recorded, const Estimate<Nanos>& step) {
        m_shares = {share(step.low, recorded), share(step.likely, recorded),
                    share(step.high, recorded)};
        update();
    }

private:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const double middle = height() / 2.0;
        const auto xOf = [this](double part) { return std::min(part, 1.0) * (width() - 1); };
        paintBar(painter, {0, middle - 4, 1.0 * width(), 8}, m_shares.likely, theme().accent);
        const double low = xOf(m_shares.low), high = xOf(m_shares.high);
        painter.fillRect(QRectF(low, middle - 0.5, high - low, 1), theme().text);
        for (const double x : {low, high})
            painter.fillRect(QRectF(x, middle - 6, 1, 12), theme().text);
    }

    Estimate<double> m_shares;
};

namespace {

RichText forecastSentence(const StepModel& model, const Prediction& after) {
    const std::string_view limit = stepLimitName(after.limitedBy);
    const std::string now = formatTime(*model.step);
    const std::string low = formatTime(after.step.low), high = formatTime(after.step.high);
    if (low == now && high == now) {
        return rich::text(strong(prose("The {} would stay at {}", stepNoun(model), now)) +
                          prose(", limited by {}.", limit));
    }
    return rich::text(strong(prose("The {} would go from {} to about {}", stepNoun(model), now,
                                   after.step.likely)) +
                      (low == high ? Prose() : prose(" ({} to {})", low, high)) +
                      prose(", and then be limited by {}.", limit));
}

}  // namespace

ScenarioBar::ScenarioBar(Document& document)
    : DocumentView(document),
      m_gauge(new StepGauge),
      m_chips(new ScenarioChips(document.scenario())),
      m_showOnTimeline(textButton(
          "Show on the timeline",
          [&document] { document.showOnTimeline(TimelineTopic::PredictedStep); }, "outlined")) {
    setObjectName("scenario");
    setAccessibleName("What if");
    setLook(this, "footer");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setFocusProxy(m_chips);
    m_sentence->setFont(uiFont(1.1));

    QHBoxLayout* supposed = rowLayout(nullptr, 8);
    QLabel* title = headingLabel("What if");
    title->setFixedHeight(em(1) + 6);
    supposed->addWidget(title, 0, Qt::AlignTop);
    supposed->addWidget(m_chips, 1);
    QVBoxLayout* words = columnLayout(nullptr, 1);
    words->addWidget(m_sentence);
    words->addWidget(m_notes);
    QHBoxLayout* answer = rowLayout(nullptr, 6);
    answer->addLayout(words, 1);
    answer->addWidget(m_gauge);
    answer->addSpacing(8);
    answer->addWidget(m_showOnTimeline);
    answer->addWidget(textButton(
        "Clear all", [&document] { document.scenario().clear(); }, "outlined"));

    QVBoxLayout* layout = columnLayout(this, 4);
    layout->setContentsMargins(12, 7, 10, 5);
    layout->addLayout(supposed);
    layout->addLayout(answer);

    const auto appear = [this, &document] { setHidden(document.scenario().items().empty()); };
    connect(&document, &Document::changed, this, appear);
    connect(&document.scenario(), &Scenario::changed, this, appear);
    hide();
}

void ScenarioBar::showScenario() {
    const Scenario& scenario = document().scenario();
    const StepModel& model = document().unsearched().stepModel;
    const Forecast* forecast = scenario.forecast();
    const bool hasFigure = forecast && forecast->together;
    m_chips->showItems(document().findings());
    m_gauge->setVisible(hasFigure);
    m_showOnTimeline->setEnabled(forecast && !forecast->tracks.empty());
    m_notes->setText(hasFigure ? qt(join(forecast->notes, " ")) : QString());
    if (hasFigure) m_gauge->setStep(*model.step, forecast->together->step);

    if (!model.predicts())
        return m_sentence->setContent(rich::text(predictionNotes(model).front()));
    const bool isCurrent = hasFigure && !scenario.runner().isBusy();
    m_sentence->setContent(isCurrent ? forecastSentence(model, *forecast->together)
                                     : rich::muted("Replaying the step…"));
}

}  // namespace roofwalk
