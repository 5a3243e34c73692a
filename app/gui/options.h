#pragma once

#include <QSize>
#include <QStringList>

#include "analysis/saved/saved_run.h"
#include "model/snapshot.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

// What the command line of roofwalk-gui asks for.
struct GuiOptions {
    std::optional<Source> source;    // none: the start page
    std::optional<Source> baseline;  // the run before, to compare with
    Query query;
    QString view;
    std::optional<ThemeChoice> theme;
    std::optional<QSize> size;
    QString screenshot;  // a file to save the window to before exiting
    QString answer;      // to --help or --version: print it and exit
};

// Needs no QApplication, so that --help works without a display. Throws UsageError, or Error for
// a bad GPU file.
GuiOptions parseGuiOptions(const QStringList& arguments);

// With each part that the options give in place of the saved one.
SavedRun savedRunWith(SavedRun saved, const GuiOptions& options);

}  // namespace roofwalk
