#include "analysis/report/render/markdown.h"
#include "analysis/report/render/terminal.h"
#include "tests/support/catch.h"

namespace roofwalk::test {
namespace {

std::string markdownLine(const Prose& text, const AddressOf& addressOf = {}) {
    const std::string written = renderMarkdown(doc::paragraph(text), addressOf);
    return written.substr(0, written.size() - 2);
}

doc::Blocks everyKindOfBlock() {
    const doc::Table table{.columns = {{"Op"}, {"Unused"}, {"Time", doc::Column::Number}},
                           .rows = {{code("mm"), "", "12 ms"}, {code("softmax"), "", "3 ms"}},
                           .bars = {0.1, 0.05}};
    const doc::Blocks fix =
        doc::part({.name = "Evidence", .details = doc::bullets({"a", "", "b"})}) +
        doc::part({.name = "Path A", .text = "Fuse the three ops into one."}) +
        doc::part({.name = "Path B"}) + doc::part({"Saving", "2 ms", "At best."}) +
        doc::section("Inner", doc::codeLines({"f()"}), 2);
    return doc::section(
        "Page", doc::caution("Made up.") + doc::facts({{"GPU", "H100"}, {"Steps", ""}}) +
                    doc::table(table) + doc::image("Roofs", {Link::To::Roofline}) +
                    doc::section("Nothing", doc::paragraph("")) + doc::section("Fix", fix, 1));
}

}  // namespace

TEST_CASE("text from a trace is escaped wherever it could be markup", "[render]") {
    CHECK(markdownLine("__init__ of my_op") == R"(\_\_init\_\_ of my_op)");
    CHECK(markdownLine("<module> a|b `c` *d*") == R"(\<module> a\|b \`c\` \*d\*)");
    CHECK(markdownLine("![x](http://h/i.png)") == R"(!\[x\](http\://h/i.png))");
    CHECK(markdownLine("# a\n- b") == R"(\# a\\n- b)");
    CHECK(markdownLine("1. a") == R"(1\. a)");
    CHECK(markdownLine("takes 1.5 ms, 3-4 calls") == "takes 1.5 ms, 3-4 calls");
    CHECK(markdownLine(strong("a**b")) == R"(**a\*\*b**)");

    CHECK(markdownLine(code("<module>")) == "`<module>`");
    CHECK(markdownLine(code("a`b``c")) == "``` a`b``c ```");
    CHECK(markdownLine(code("a|b")) == R"(a\|b)");
    CHECK(renderMarkdown(doc::codeLines({"```", "a\nb"})) == "````text\n```\na\\nb\n````\n\n");
}

TEST_CASE("an address or a mention in markdown is code, which no renderer links", "[render]") {
    CHECK(markdownLine("by root@gpu-3.example.org, @all") == "by `root@gpu-3.example.org`, `@all`");
    CHECK(markdownLine("mailto:a_b@c.de") == "mailto:`a_b@c.de`");
    CHECK(markdownLine(code("a|b@c.de")) == R"(a\|`b@c.de`)");
    CHECK(markdownLine("q @ k") == "q @ k");
}

TEST_CASE("a link keeps its label where it has no address", "[render]") {
    const Prose text = strong(prose("See {}.", linked(prose("`{}` here", "a"), {.index = 3})));
    const auto byIndex = [](const Link& link) { return "#" + std::to_string(link.index); };
    CHECK(markdownLine(text, byIndex) == "**See [`a` here](#3).**");
    CHECK(markdownLine(text) == "**See `a` here.**");
    CHECK(renderTerminal(doc::paragraph(text)) == "See a here.\n");
}

TEST_CASE("a page renders as markdown, without what is empty", "[render]") {
    CHECK(renderMarkdown(everyKindOfBlock(), [](const Link&) { return "roofs.svg"; }) == R"(# Page

> Made up.

- **GPU:** H100

| Op | Time |
| --- | ---: |
| `mm` | 12 ms |
| `softmax` | 3 ms |

![Roofs](roofs.svg)

## 1. Fix

**Evidence**

- a
- b

**Path A.** Fuse the three ops into one.

**Saving: 2 ms.** At best.

### 2. Inner

```text
f()
```

)");
}

TEST_CASE("the same page renders wrapped and aligned for a terminal", "[render]") {
    CHECK(renderTerminal(everyKindOfBlock(), {.width = 32}) == R"(Page
Made up.
GPU        H100
Op        Time
mm       12 ms  ███
softmax   3 ms  █▌

1. Fix
   Evidence   - a
              - b
   Path A     Fuse the three ops
              into one.
   Saving     2 ms. At best.

   2. Inner
          f()
)");
}

TEST_CASE("bold takes no room on a terminal's line", "[render]") {
    const doc::Blocks page = doc::paragraph(strong("ab") + ", cd ef");
    CHECK(renderTerminal(page, {.width = 6, .color = true}) == "\x1B[1mab\x1B[0m, cd\nef\n");
}

TEST_CASE("a narrow terminal shortens long names, and leaves out asides", "[render]") {
    const doc::Blocks page =
        doc::table({.columns = {{"Op", doc::Column::LongName}, {"From", doc::Column::Aside}},
                    .rows = {{std::string(30, 'n'), std::string(70, 'f')}}});
    CHECK(renderTerminal(page, {.width = 80}) == "Op\nnnnnnnnnnnnn…nnnnn\n");
    CHECK_CONTAINS(renderTerminal(page, {.width = 120}), std::string(30, 'n') + "  fff");
}

}  // namespace roofwalk::test
