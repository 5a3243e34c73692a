#pragma once

#include <string>
#include <vector>

#include "analysis/base/warning.h"

namespace roofwalk {

// A short report of sentences and tables, all plain text, for a terminal or a markdown file.
struct Note {
    struct Column {
        enum Style { Words, Name, Number };
        std::string title;
        Style style = Words;
    };
    struct Section {
        std::string heading;
        std::vector<std::string> sentences;
        std::vector<Column> columns;
        std::vector<std::vector<std::string>> rows;

        bool empty() const { return sentences.empty() && rows.empty(); }
    };

    std::string title;
    bool synthetic = false;
    std::string headline;
    std::vector<Section> sections;  // none is empty
    std::vector<Warning> warnings;
};

struct Comparison;
struct Ranks;
// `mostRows` caps the long tables; a last row then sums the rest.
Note compareNote(const Comparison& comparison, std::size_t mostRows);
Note ranksNote(const Ranks& ranks, std::size_t mostRows);

std::string noteMarkdown(const Note& note);
// Only the headline and sections, under headings of this level, for use inside another file.
std::string noteBodyMarkdown(const Note& note, int level);

}  // namespace roofwalk
