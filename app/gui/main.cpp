#include <QApplication>
#include <QBuffer>
#include <QFileInfo>
#include <QImageWriter>
#include <QTemporaryDir>
#include <QTimer>
#include <cstdio>

#include "analysis/base/error.h"
#include "analysis/report/write_files.h"
#include "analysis/saved/saved_file.h"
#include "app/gui/options.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/commands/files.h"
#include "widgets/commands/saved_runs.h"
#include "widgets/main_window.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr int kExitFailed = 1;
constexpr int kExitWrongUsage = 2;

constexpr const char* kUseCommandLine = "Use `roofwalk summary` or `roofwalk report` here.";

// On Linux a picture is drawn offscreen, as a display that is named may be long gone.
void choosePlatform([[maybe_unused]] bool takesPicture) {
#ifdef Q_OS_LINUX
    if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) return;
    if (takesPicture) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    } else if (qEnvironmentVariableIsEmpty("DISPLAY") &&
               qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        throw Error(std::string("There is no display. ") + kUseCommandLine);
    }
#endif
}

void printQtMessage(QtMsgType type, const QMessageLogContext&, const QString& message) {
    // Qt would abort, and advise reinstalling.
    if (type == QtFatalMsg && message.contains("no Qt platform plugin")) {
        std::fprintf(stderr, "roofwalk-gui: The display cannot be opened. %s\n", kUseCommandLine);
        std::_Exit(kExitFailed);
    }
    // These are of window features and desktop folders that a bare system lacks, to no harm.
    if (message.startsWith("This plugin does not support") || message.contains("XDG_RUNTIME_DIR"))
        return;
    if (message.contains("UTF-8 locale, and has switched")) return;
    std::fprintf(stderr, "%s\n", qUtf8Printable(message));
}

// Waits for the document, and saves the window once its layouts have settled.
void saveScreenshot(MainWindow& window, Document& document, const QString& file) {
    std::string failure;
    bool isWrongUsage = false;
    QObject::connect(&document, &Document::failed, &window, [&](const QString& why, bool isUsage) {
        failure = why.toStdString();
        isWrongUsage = isUsage;
    });
    while (document.isBusy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (isWrongUsage) throw UsageError(failure);
    if (!failure.empty()) throw Error(failure);
    constexpr int kLayoutPasses = 12;  // text wraps, which resizes its card, which resizes the page
    for (int pass = 0; pass < kLayoutPasses; ++pass) QApplication::processEvents();

    const QByteArray suffix = QFileInfo(file).suffix().toLower().toUtf8();
    const bool isKnown = QImageWriter::supportedImageFormats().contains(suffix);
    QBuffer picture;
    window.grab().save(&picture, isKnown ? suffix.data() : "png");
    // A picture is there to be retaken, and holds no checksum that could show it to be ours.
    writeFile(toPath(file), FileKind::Picture, picture.data().toStdString(),
              {.inputs = inputsOf(document), .force = true});
    if (!isKnown && !suffix.isEmpty())
        std::fprintf(stderr, "warning: .%s is no picture format here, so the file is a PNG.\n",
                     suffix.data());
}

// For a picture there is nobody to ask where a trace has gone.
void openSavedInput(MainWindow& window, Document& document, const GuiOptions& options) {
    const std::filesystem::path& file = options.source->path;
    const auto adjust = [&options](SavedRun saved) {
        return savedRunWith(std::move(saved), options);
    };
    if (!options.screenshot.isEmpty()) return document.openSaved(adjust(readSavedRun(file)), file);
    QTimer::singleShot(0, &window, [&window, &document, &file, adjust] {
        openSavedRun(&window, document, file, adjust);
    });
}

int runWindow(int& argc, char** argv, const GuiOptions& options) {
    const bool takesPicture = !options.screenshot.isEmpty();
    choosePlatform(takesPicture);
    qInstallMessageHandler(printQtMessage);
    const QApplication application(argc, argv);
    QApplication::setApplicationName("Roofwalk");

    // A picture is the same for everyone, and leaves the user's settings alone.
    std::optional<QTemporaryDir> blankSettings;
    if (takesPicture) keepSettingsIn(blankSettings.emplace().path());

    // Reading starts first, and goes on while the window is built.
    Document document;
    const bool isSaved = options.source && isSavedRunFile(options.source->path);
    if (options.source && !isSaved) document.open(*options.source, options.query);
    if (options.baseline && !isSaved) document.baseline().open(*options.baseline);
    applyTheme(options.theme.value_or(
        parseThemeChoice(setting("theme").toString()).value_or(ThemeChoice::System)));
    MainWindow window(document);
    if (options.size || takesPicture) window.resize(options.size.value_or(QSize(1600, 1000)));
    document.showView(options.view);
    window.show();
    if (isSaved) openSavedInput(window, document, options);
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
