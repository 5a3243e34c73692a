#include <QApplication>
#include <QBuffer>
#include <QFileInfo>
#include <QImageWriter>
#include <QTemporaryDir>
#include <cstdio>

#include "analysis/base/error.h"
#include "analysis/report/write_files.h"
#include "app/gui/options.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/main_window.h"
#include "widgets/shell/menus.h"

namespace roofwalk {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitWrongUsage = 2;

bool hasDisplay() {
#ifdef Q_OS_LINUX
    return !qEnvironmentVariableIsEmpty("DISPLAY") ||
           !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
    return true;
#endif
}

void drawOffscreen() {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Qt warns of every window feature and desktop folder that is missing, and a picture needs
    // none.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
        if (!message.startsWith("This plugin does not support") &&
            !message.contains("XDG_RUNTIME_DIR"))
            std::fprintf(stderr, "%s\n", qUtf8Printable(message));
    });
}

// Waits for the document, and saves the window once its layouts have settled.
void saveScreenshot(MainWindow& window, Document& document, const QString& file) {
    std::string failure;
    QObject::connect(&document, &Document::failed, &window,
                     [&](const QString& why) { failure = why.toStdString(); });
    while (document.isBusy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // A run that opened in spite of a failure was asked for a step or a device that it lacks.
    if (!failure.empty() && document.isOpen()) throw UsageError(failure);
    if (!failure.empty()) throw Error(failure);
    constexpr int kLayoutPasses = 12;  // text wraps, which resizes its card, which resizes the page
    for (int pass = 0; pass < kLayoutPasses; ++pass) QApplication::processEvents();

    const QByteArray suffix = QFileInfo(file).suffix().toLower().toUtf8();
    QBuffer picture;
    window.grab().save(
        &picture, QImageWriter::supportedImageFormats().contains(suffix) ? suffix.data() : "png");
    writeFile(toPath(file), picture.data().toStdString());
}

int runWindow(int& argc, char** argv, const GuiOptions& options) {
    const bool takesPicture = !options.screenshot.isEmpty();
    if (!hasDisplay() && !takesPicture)
        throw Error("There is no display. Use `roofwalk summary` or `roofwalk report` here.");
    if (!hasDisplay()) drawOffscreen();
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Roofwalk");

    // A picture is the same for everyone, and leaves the user's settings alone.
    std::optional<QTemporaryDir> blankSettings;
    if (takesPicture) keepSettingsIn(blankSettings.emplace().path());

    // Reading starts first, and goes on while the window is built.
    Document document;
    if (options.source) document.open(*options.source, options.query);
    if (options.baseline) document.baseline().open(*options.baseline);
    applyTheme(options.theme.value_or(
        parseThemeChoice(setting("theme").toString()).value_or(ThemeChoice::System)));
    MainWindow window(document);
    if (options.size || takesPicture) window.resize(options.size.value_or(QSize(1600, 1000)));
    document.showView(options.view);
    window.show();
    if (!takesPicture) return QApplication::exec();
    saveScreenshot(window, document, options.screenshot);
    return 0;
}

}  // namespace
}  // namespace roofwalk

int main(int argc, char** argv) {
    using namespace roofwalk;
    try {
        QStringList arguments;
        for (const char* argument : std::span(argv, argc)) arguments << QFile::decodeName(argument);
        const GuiOptions options = parseGuiOptions(arguments);
        if (!options.answer.isEmpty())
            return std::fputs(qUtf8Printable(options.answer), stdout) < 0 ? kExitFailed : 0;
        // Every argument is ours, so Qt is given none to misread.
        int programOnly = 1;
        return runWindow(programOnly, argv, options);
    } catch (const Error& error) {
        std::fprintf(stderr, "roofwalk-gui: %s\n", error.what());
        return dynamic_cast<const UsageError*>(&error) ? kExitWrongUsage : kExitFailed;
    }
}
