#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/base/text_table.h"

// The document model. A page is a list of blocks that says what to show; a renderer decides how,
// and does all the escaping.
namespace roofwalk::doc {

struct Block;
using Blocks = std::vector<Block>;

struct Paragraph {
    Prose text;
    bool isCaution = false;  // it bears on all that follows, and is set apart
};

struct Bullets {
    std::vector<Prose> items;
    bool isNumbered = false;
};

// Short values, each after its name.
struct Facts {
    struct Row {
        std::string name;  // none for a row that continues the one above
        Prose value;
    };
    std::vector<Row> rows;
};

struct Code {
    std::vector<std::string> lines;
};

// Someone's own words, set apart from ours. They wrap, but keep their line breaks and indentation.
struct Quote {
    std::vector<std::string> lines;  // with spaces for tabs
};

struct Image {
    std::string description;
    Link source;
};

// A named passage, too small for a heading: "Saving: 2 ms. Assumes that…".
struct Part {
    std::string name;
    std::string gist;
    Prose text;
    Blocks details;
    bool isAlternative = false;  // to its neighbours that are; they may stand side by side

    // The name, gist and text as one paragraph, for renderers that have no column of names.
    Prose runIn() const;
};

// A heading's level follows from how deep its section lies.
struct Section {
    Prose title;
    Blocks body;
    std::optional<std::size_t> number;
};

// What only a browser can show: see exhibits.h. Other renderers leave it out.
struct Exhibit;
using SharedExhibit = std::shared_ptr<const Exhibit>;

struct Block {
    std::variant<Paragraph, Bullets, Facts, Table, Code, Quote, Image, Part, Section, SharedExhibit>
        content;
};

// Pages are sums of these. Each leaves out what is empty, and gives no block if that is all.
Blocks paragraph(Prose text);
Blocks sentences(const std::vector<Prose>& parts);  // as one paragraph
Blocks caution(Prose text);
Blocks bullets(std::vector<Prose> items, bool isNumbered = false);
Blocks facts(std::vector<Facts::Row> rows);
Blocks table(Table content);
Blocks codeLines(std::vector<std::string> lines);
Blocks quote(std::string_view text);
Blocks image(std::string description, Link source);
Blocks part(Part content);
Blocks section(Prose title, Blocks body, std::optional<std::size_t> number = {});

Blocks& operator+=(Blocks& blocks, Blocks more);
Blocks operator+(Blocks first, Blocks second);

}  // namespace roofwalk::doc
