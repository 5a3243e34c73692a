#include "app/gui/options.h"

#include <QCommandLineParser>

#include "analysis/base/completion.h"
#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/saved/reopen.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"
#include "widgets/view_list.h"

namespace roofwalk {
namespace {

QStringList viewNames() {
    QStringList names;
    for (const ViewEntry& view : viewList()) names << view.name;
    return names;
}

QList<QCommandLineOption> knownOptions() {
    return {{"sample", "Open the built-in synthetic sample."},
            {"gpu", "Use these peaks: a name from `roofwalk gpus`, or a GPU file.", "NAME|FILE"},
            {"rules", "Apply these category rules before the built-in ones.", "FILE"},
            {"capture", "Borrow ops and shapes from this graph capture or twin.", "TRACE"},
            {"source-dir",
             "Read Triton source from here: a copy of Inductor's cache, or your own code.", "DIR"},
            {"step", "Count only work launched in these steps.", "N[..M]|warm"},
            {"step-count", "The launches are N like steps.", "N"},
            {"step-by", "A step starts at each annotation with this name.", "PATTERN"},
            {"device", "Count only this device.", "N"},
            {"rank", "Open this rank of a folder of traces.", "N"},
            {"compare", "Compare with this earlier run.", "BEFORE"},
            {"search", "Show only ops that match.", "TEXT"},
            {"regex", "Read --search as a regular expression."},
            {"in", "Count only work launched in these annotations or modules.", "PATTERN"},
            {"not-in", "Count only work launched outside them.", "PATTERN"},
            {"view", "Start on this view: " + viewNames().join(", ") + ".", "NAME"},
            {"theme", "system, light or dark, for this run.", "NAME"},
            {"size", "The window's size, such as 1366x768.", "WxH"},
            {"screenshot", "Save a picture of the window and exit. Needs no display.", "FILE"},
            {"version", "Print the version."},
            {QStringList{"help", "h"}, "Print this help."}};
}

QString helpText() {
    QString text =
        "Explore a profiler trace in a window.\n\n"
        "Usage: roofwalk-gui [INPUT] [OPTIONS]\n\n"
        "INPUT is a trace, a folder of them, a category bundle, or a saved run.\n\nOptions:\n";
    for (const QCommandLineOption& option : knownOptions()) {
        text += ("  --" + option.names().front() + " " + option.valueName()).leftJustified(22) +
                option.description() + "\n";
    }
    return text;
}

std::vector<std::string> stdStrings(const QStringList& texts) {
    std::vector<std::string> converted;
    for (const QString& text : texts) converted.push_back(text.toStdString());
    return converted;
}

std::vector<std::string> choicesOf(const QString& option) {
    if (option == "gpu") return gpuChoices();
    if (option == "view") return stdStrings(viewNames());
    if (option == "theme") return {"system", "light", "dark"};
    if (option == "step") return {"warm"};
    return {};
}

QString completionOf(const QStringList& typed) {
    std::vector<CompletableOption> options{{.valueName = "INPUT"}};
    for (const QCommandLineOption& option : knownOptions()) {
        const QString name = option.names().front();
        options.push_back({{"--" + name.toStdString()},
                           option.valueName().toStdString(),
                           option.description().toStdString(),
                           [name] { return choicesOf(name); }});
    }
    return qt(completionText(completeLastWord(options, stdStrings(typed))));
}

[[noreturn]] void refuse(const QString& reason) {
    throw UsageError(reason.toStdString());
}

Query queryOf(const QCommandLineParser& parser) {
    const auto text = [&](const char* name) { return parser.value(name).toStdString(); };
    const auto texts = [&](const char* name) { return stdStrings(parser.values(name)); };
    Query query{.filters = filtersFrom(
                    {text("search"), parser.isSet("regex"), texts("in"), texts("not-in")})};
    if (parser.isSet("gpu")) query.gpu = chooseGpu(text("gpu"));
    if (parser.isSet("step")) query.window = withSteps(query.window, text("step"));
    if (parser.isSet("device")) {
        query.window.device = parseInteger(text("device"));
        if (!query.window.device)
            refuse("--device takes a number, not '" + parser.value("device") + "'.");
    }
    return query;
}

StepChoice stepChoiceOf(const QCommandLineParser& parser) {
    const StepChoice choice{parseInteger(parser.value("step-count").toStdString()),
                            parser.value("step-by").toStdString()};
    if (parser.isSet("step-count") && !choice.count)
        refuse("--step-count takes a number, not '" + parser.value("step-count") + "'.");
    return choice;
}

void addOtherRuns(GuiOptions& options, const QCommandLineParser& parser) {
    if (parser.isSet("rank")) {
        options.source->rank = parseInteger(parser.value("rank").toStdString());
        if (!options.source->rank)
            refuse("--rank takes a number, not '" + parser.value("rank") + "'.");
    }
    if (!parser.isSet("compare")) return;
    if (parser.value("compare").isEmpty()) refuse("--compare takes a trace, a folder or a bundle.");
    options.baseline = {toPath(parser.value("compare")), options.source->rulesFile};
    options.baseline->steps = options.source->steps;
    if (options.view.isEmpty()) options.view = "compare";
}

QSize parseSize(const QString& text) {
    constexpr int kMostPixels = 16384;
    const QStringList sides = text.split('x');
    const QSize size(sides.front().toInt(), sides.back().toInt());
    if (sides.size() != 2 || size.isEmpty() || size.width() > kMostPixels ||
        size.height() > kMostPixels) {
        refuse("--size takes a width and a height, such as 1366x768, not '" + text + "'.");
    }
    return size;
}

}  // namespace

GuiOptions parseGuiOptions(const QStringList& arguments) {
    if (arguments.size() > 2 && arguments[1].toStdString() == kCompleteRequest)
        return {.answer = completionOf(arguments.mid(2))};
    QCommandLineParser parser;
    parser.addOptions(knownOptions());
    if (!parser.parse(arguments)) refuse(parser.errorText());
    if (parser.isSet("help")) return {.answer = helpText()};
    if (parser.isSet("version")) return {.answer = "roofwalk-gui " ROOFWALK_VERSION "\n"};

    GuiOptions options{.query = queryOf(parser),
                       .view = parser.value("view"),
                       .screenshot = parser.value("screenshot")};
    const QStringList inputs = parser.positionalArguments();
    const qsizetype sources = inputs.size() + (parser.isSet("sample") ? 1 : 0);
    if (sources > 1 || inputs.contains("")) refuse("Give one input, or --sample.");
    if (sources == 1)
        options.source = {toPath(inputs.value(0)), toPath(parser.value("rules")),
                          toPath(parser.value("capture"))};
    for (const char* name : {"gpu", "rules", "capture", "source-dir", "step", "step-count",
                             "step-by", "device", "search", "rank", "compare"}) {
        if (sources == 0 && parser.isSet(name))
            refuse(QString("--%1 needs an input to apply to.").arg(name));
    }
    if (options.source) {
        options.source->steps = stepChoiceOf(parser);
        options.source->sourceDir = toPath(parser.value("source-dir"));
        addOtherRuns(options, parser);
    }
    if (parser.isSet("view") && !viewNames().contains(options.view)) {
        refuse("There is no view '" + options.view + "'. The views are " + viewNames().join(", ") +
               ".");
    }
    if (parser.isSet("theme")) {
        options.theme = parseThemeChoice(parser.value("theme"));
        if (!options.theme) refuse("--theme takes system, light or dark.");
    }
    if (parser.isSet("size")) options.size = parseSize(parser.value("size"));
    return options;
}

SavedRun savedRunWith(SavedRun saved, const GuiOptions& options) {
    Source given = options.source.value_or(Source{});
    given.path.clear();  // it is the saved file's own
    saved = withOptions(std::move(saved), given, options.query);
    if (!options.view.isEmpty()) saved.view = options.view.toStdString();
    if (options.baseline) {
        saved.baseline = {.path = options.baseline->path,
                          .rulesFile = saved.source.rulesFile,
                          .steps = saved.source.steps};
        saved.isBaselineAfter = false;
    }
    return saved;
}

}  // namespace roofwalk
