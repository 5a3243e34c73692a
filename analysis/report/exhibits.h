#pragma once

#include "analysis/report/blocks.h"

// The blocks that only a browser can show. Like the rest they hold plain text, and colours as
// 0xRRGGBB.
namespace roofwalk::doc {

// A few figures, written large.
struct Tiles {
    struct Tile {
        std::string name;
        std::string value;
        std::string note;
        std::string meaning;
        double growth = 0;  // below 0 the value is good news, and above it bad
    };
    std::vector<Tile> tiles;
};

// One bar, divided.
struct Split {
    struct Piece {
        std::string name;
        std::uint32_t color = 0;
        double share = 0;
    };
    std::vector<Piece> pieces;
};

struct Legend {
    std::vector<std::pair<std::string, std::uint32_t>> colors;
};

// A passage that opens. It is open in print.
struct Fold {
    Prose title;
    Blocks body;
    std::optional<std::size_t> number;
    Prose detail;                // under the title
    Prose outcome;               // beside it
    std::optional<Link> target;  // links to this lead here
    bool isOpen = false;
    bool isIndented = false;
};

// A table whose rows open.
struct Outline {
    struct Node {
        std::vector<Prose> cells;  // a name, and then figures
        double share = 0;
        std::optional<std::uint32_t> color;
        std::optional<Link> target;
        bool isOpen = false;
        std::vector<Node> children;
    };
    std::vector<std::string> titles;
    std::vector<Node> nodes;
};

// From render/svg.h or svg_parts.h, which have escaped its text.
struct Drawing {
    std::string svg;
};

// Lanes of bars on one clock, which starts at 0.
struct TimeChart {
    struct Subject {
        std::string name;
        std::string detail;
        std::uint32_t color = 0;
        std::optional<Link> link;
    };
    // One span, or neighbours that are too narrow to tell apart.
    struct Bar {
        TimeRange range;
        Nanos time{};  // of its spans together; a lone one may reach beyond `range`
        std::uint32_t count = 1;
        std::size_t subject = 0;
    };
    struct Row {
        std::string title;  // none for one that continues the row above
        std::vector<Bar> bars;
        bool isHeading = false;
    };
    Nanos length{};
    std::vector<Subject> subjects;
    std::vector<Row> rows;
};

struct Exhibit {
    std::variant<Tiles, Split, Legend, Fold, Outline, Drawing, TimeChart> content;
};

template <typename Content>
Blocks exhibit(Content content) {
    return {Block{std::make_shared<const Exhibit>(Exhibit{std::move(content)})}};
}

}  // namespace roofwalk::doc
