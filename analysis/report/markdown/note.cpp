#include "analysis/report/markdown/note.h"

#include "analysis/report/markdown/markdown.h"
#include "analysis/report/markdown/page.h"

namespace roofwalk {
namespace {

std::string noteTable(const Note::Section& section) {
    std::vector<md::Table::Column> columns;
    for (const Note::Column& column : section.columns) {
        columns.push_back({column.title, column.style == Note::Column::Number ? md::Table::Right
                                                                              : md::Table::Left});
    }
    md::Table table(columns);
    for (std::vector<std::string> cells : section.rows) {
        for (std::size_t at = 0; at < cells.size(); ++at) {
            cells[at] = section.columns[at].style == Note::Column::Name ? md::code(cells[at])
                                                                        : md::text(cells[at]);
        }
        table.add(std::move(cells));
    }
    return table.block();
}

}  // namespace

std::string noteBodyMarkdown(const Note& note, int level) {
    std::string written = md::paragraph("**" + md::text(note.headline) + "**");
    for (const Note::Section& section : note.sections) {
        written += md::heading(level, section.heading);
        for (const std::string& sentence : section.sentences)
            written += md::paragraph(md::text(sentence));
        written += noteTable(section);
    }
    return written;
}

std::string noteMarkdown(const Note& note) {
    return md::heading(1, md::text(note.title)) +
           (note.synthetic
                ? md::paragraph(
                      "> **Synthetic data.** Some of these times are made up, not recorded.")
                : "") +
           noteBodyMarkdown(note, 2) +
           md::section(2, "Limits", md::bullets(warningItems(note.warnings)));
}

}  // namespace roofwalk
