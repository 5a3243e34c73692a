#include "app/cli/note_output.h"

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/ownership.h"
#include "analysis/report/write_files.h"
#include "app/cli/terminal_text.h"

namespace roofwalk::cli {
namespace {

constexpr std::int64_t kDefaultNoteRows = 16;
constexpr std::size_t kFiguresWidth = 44;  // characters; two columns of names share the rest

// Leaves out empty columns, and columns of words that the terminal has no room for.
TextTable terminalTableOf(const Note::Section& section, std::size_t room) {
    TextTable table{.rows = std::vector<std::vector<std::string>>(section.rows.size())};
    const std::size_t widestName = std::max<std::size_t>(room, 80) / 2 - kFiguresWidth / 2;
    std::size_t used = 0;
    for (std::size_t at = 0; at < section.columns.size(); ++at) {
        const Note::Column& column = section.columns[at];
        std::size_t width = 0;
        for (const auto& row : section.rows) width = std::max(width, characterCount(row[at]));
        if (width == 0) continue;
        if (column.style == Note::Column::Name) width = std::min(width, widestName);
        width = std::max(width, column.title.size());
        const bool isNumber = column.style == Note::Column::Number;
        if (column.style == Note::Column::Words && at > 1 && used + width > room) break;
        used += width + 2;
        table.alignment += isNumber ? 'r' : 'l';
        table.header.push_back(column.title);
        for (std::size_t row = 0; row < section.rows.size(); ++row)
            table.rows[row].push_back(elide(section.rows[row][at], width));
    }
    return table;
}

}  // namespace

std::vector<Option> noteOptions(NoteOptions& options) {
    return {{"--top", "N", "Rows in each long table; JSON has them all", &options.top},
            {"-o,--output", "FILE", "Also write the result as markdown", &options.file},
            {"--force", "", "Replace a file that Roofwalk did not write", &options.force}};
}

std::size_t mostRowsFrom(const NoteOptions& options) {
    if (options.top.value_or(1) < 1) throw UsageError("--top takes a number of 1 or more.");
    return options.top.value_or(kDefaultNoteRows);
}

void saveNote(const Note& note, const NoteOptions& options,
              std::vector<std::filesystem::path> inputs) {
    if (options.file.empty()) return;
    if (std::error_code ignored; std::filesystem::is_directory(options.file, ignored)) {
        throw UsageError("-o names the markdown file to write, not a folder.");
    }
    writeFile(options.file, FileKind::Markdown,
              withSignature(FileKind::Markdown, noteMarkdown(note)),
              {std::move(inputs), options.force});
}

void printNote(const Console& console, const Note& note) {
    printWrapped(console, "", note.title);
    if (note.synthetic)
        printWrapped(console, "", "Synthetic data. Some of these times are made up, not recorded.");
    printWrapped(console, "", note.headline);
    for (const Note::Section& section : note.sections) {
        console.out << '\n' << bold(console, section.heading) << '\n';
        for (const std::string& sentence : section.sentences) printWrapped(console, "", sentence);
        if (!section.rows.empty()) printTable(console, terminalTableOf(section, console.width));
    }
}

}  // namespace roofwalk::cli
