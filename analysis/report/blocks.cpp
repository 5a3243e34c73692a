#include "analysis/report/blocks.h"

#include <algorithm>
#include <iterator>

#include "analysis/base/text.h"

namespace roofwalk::doc {
namespace {

template <typename Content>
Blocks blockUnless(bool isEmpty, Content& content) {
    Blocks blocks;
    if (!isEmpty) blocks.push_back({std::move(content)});
    return blocks;
}

}  // namespace

Prose Part::runIn() const {
    if (gist.empty() && text.empty()) return strong(name);
    return joinProse({strong(name + (gist.empty() ? "" : ": ") + gist + "."), text}, " ");
}

Blocks paragraph(Prose text) {
    Paragraph content{std::move(text)};
    return blockUnless(content.text.empty(), content);
}

Blocks sentences(const std::vector<Prose>& parts) {
    return paragraph(joinProse(parts, " "));
}

Blocks caution(Prose text) {
    Paragraph content{.text = std::move(text), .isCaution = true};
    return blockUnless(content.text.empty(), content);
}

Blocks bullets(std::vector<Prose> items, bool isNumbered) {
    Bullets content{std::move(items), isNumbered};
    std::erase(content.items, Prose());
    return blockUnless(content.items.empty(), content);
}

Blocks facts(std::vector<Facts::Row> rows) {
    Facts content{std::move(rows)};
    std::erase_if(content.rows, [](const Facts::Row& row) { return row.value.empty(); });
    return blockUnless(content.rows.empty(), content);
}

Blocks table(Table content) {
    for (auto& row : content.rows) row.resize(content.columns.size());
    for (std::ptrdiff_t column = std::ssize(content.columns) - 1; column >= 0; --column) {
        if (!std::ranges::all_of(content.rows,
                                 [&](const auto& row) { return row[column].empty(); }))
            continue;
        content.columns.erase(content.columns.begin() + column);
        for (auto& row : content.rows) row.erase(row.begin() + column);
    }
    return blockUnless(content.columns.empty(), content);
}

Blocks codeLines(std::vector<std::string> lines) {
    Code content{std::move(lines)};
    return blockUnless(content.lines.empty(), content);
}

Blocks quote(std::string_view text) {
    Quote content;
    for (const std::string_view line : split(text, '\n')) {
        std::string& spaced = content.lines.emplace_back();
        for (const char c : line) c == '\t' ? spaced.append(4, ' ') : spaced += c;
    }
    return blockUnless(text.empty(), content);
}

Blocks image(std::string description, Link source) {
    return {Block{Image{std::move(description), source}}};
}

Blocks part(Part content) {
    return blockUnless(content.gist.empty() && content.text.empty() && content.details.empty(),
                       content);
}

Blocks section(Prose title, Blocks body, std::optional<std::size_t> number) {
    Section content{std::move(title), std::move(body), number};
    return blockUnless(content.body.empty(), content);
}

Blocks& operator+=(Blocks& blocks, Blocks more) {
    std::ranges::move(more, std::back_inserter(blocks));
    return blocks;
}

Blocks operator+(Blocks first, Blocks second) {
    first += std::move(second);
    return first;
}

}  // namespace roofwalk::doc
