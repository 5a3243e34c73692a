#include "app/cli/page_output.h"

#include "analysis/base/error.h"
#include "analysis/report/html_files.h"
#include "analysis/report/ownership.h"
#include "analysis/report/write_files.h"

namespace roofwalk::cli {
namespace {

constexpr std::int64_t kDefaultPageRows = 16;

}  // namespace

std::vector<Option> pageOptions(PageOptions& options) {
    return {{"--top", "N", "Rows in each long table; JSON has them all", &options.top},
            {"-o,--output", "FILE",
             "Also write the result as markdown, or as one web page if FILE ends in .html",
             &options.file},
            {"--force", "", "Replace a file that Roofwalk did not write", &options.force}};
}

std::size_t mostRowsFrom(const PageOptions& options) {
    if (options.top.value_or(1) < 1) throw UsageError("--top takes a number of 1 or more.");
    return options.top.value_or(kDefaultPageRows);
}

void savePage(const PageForms& forms, const PageOptions& options,
              std::vector<std::filesystem::path> inputs) {
    if (options.file.empty()) return;
    if (std::error_code ignored; std::filesystem::is_directory(options.file, ignored)) {
        throw UsageError("-o names the file to write, not a folder.");
    }
    const WriteOptions how{std::move(inputs), options.force};
    if (kindNamedBy(options.file) == FileKind::Html) {
        writeHtml(options.file, forms.html(), how);
    } else {
        writeFile(options.file, FileKind::Markdown,
                  withSignature(FileKind::Markdown, forms.markdown()), how);
    }
}

}  // namespace roofwalk::cli
