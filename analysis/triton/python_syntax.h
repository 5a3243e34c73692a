#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// As much of Python's grammar as Inductor's kernels use. Nothing here runs any of it.
namespace roofwalk::python {

struct Expression {
    enum class Kind : std::uint8_t {
        Name,
        Number,
        Text,       // `text` is what stands between the quotes
        Attribute,  // parts[0].text
        Call,       // parts[0](parts[1], ...)
        Operator,   // `text`, on one or two parts
        Subscript,  // parts[0][...]; what is in the brackets is dropped
        List,       // or a tuple
    };

    Kind kind = Kind::List;
    std::string_view text;
    double number = 0;
    std::vector<Expression> parts;
    std::string_view keyword;  // of an argument given as `keyword=value`
};

struct Statement {
    std::size_t indent = 0;
    std::string_view opener;                // "for", "if", "elif", ...; empty for a plain statement
    std::vector<std::string_view> targets;  // the names that it assigns or loops over
    Expression value;                       // `a += b` is given as `a = a + b`
};

struct Function {
    std::vector<std::string_view> parameters;  // without those that are `tl.constexpr`
    std::vector<Statement> body;               // blocks are flattened, and shown by their indent
};

// The last `@triton.jit` function in `code`, which must outlive the result. Nothing if it has other
// syntax, or is far longer than any that Inductor writes.
std::optional<Function> parseKernelFunction(std::string_view code);

}  // namespace roofwalk::python
