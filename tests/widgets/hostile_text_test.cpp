#include <QTextLayout>

#include "tests/widgets/support/window_driver.h"

namespace roofwalk::test {
namespace {

constexpr const char* kRightToLeftOverride = "\xE2\x80\xAE";

// Where the character at `position` starts when the text is drawn left to right, in pixels.
double drawnAt(const QString& text, qsizetype position) {
    QTextLayout layout(text);
    QTextOption option;
    option.setTextDirection(Qt::LeftToRight);
    layout.setTextOption(option);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();
    return line.cursorToX(static_cast<int>(position));
}

TEST_CASE_METHOD(WindowDriver, "a name cannot turn the window's text around", "[window][text]") {
    TraceBuilder trace;
    trace.op(std::string("evil") + kRightToLeftOverride, {fp32({1})}, {{"k", 900us}});
    open(trace);
    document.select(selectionOfGroups({document.breakdown().groups.at(0).id}));
    settle();
    const std::string shown = textOf("inspector");
    CHECK_CONTAINS(shown, "evil\\u202e");
    CHECK_FALSE(contains(shown, kRightToLeftOverride));
}

TEST_CASE_METHOD(QtSession, "figures stay behind a right-to-left name", "[window][text]") {
    const QString line = "in " + qt("שלום עולם") + " 12 34 ms";
    CHECK(drawnAt(line, 4) < drawnAt(line, line.indexOf("12")));
    CHECK(drawnAt(line, line.indexOf("12")) < drawnAt(line, line.indexOf("34")));
    CHECK(qt(line.toStdString()) == line);
}

}  // namespace
}  // namespace roofwalk::test
