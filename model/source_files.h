#pragma once

#include <QStringList>
#include <filesystem>

#include "analysis/profile/stacks.h"

// From the Python files that a trace names, often on a cluster, to their copies on this machine.
namespace roofwalk {

// Through the remembered folders, latest first; else as recorded, or below the working folder or
// that of `trace`. Empty if it is not here. A trace is not trusted, so only a .py file counts.
QString localSourceFile(std::string_view recorded, const std::filesystem::path& trace);

// Remembers where the two paths part, so that the file's neighbours are found too.
void rememberSourceFile(std::string_view recorded, const QString& local);
void forgetSourceFolders();

// Safe to show, with the file's own line numbers. Throws Error.
QStringList readSourceLines(const QString& file);

// Whether the frame's line is still in the function that it names, or in that one's decorators.
bool holdsFunction(const QStringList& lines, const SourceLine& frame);

}  // namespace roofwalk
