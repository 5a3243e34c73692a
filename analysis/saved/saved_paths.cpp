#include "analysis/saved/saved_paths.h"

#include "analysis/run/source.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// Absolute and normal. Links keep their names, unless a ".." could climb out of one.
fs::path wholePath(const fs::path& path) {
    std::error_code problem;
    fs::path whole = fs::absolute(path, problem);
    fs::path climbed;
    for (const fs::path& name : whole) {
        climbed /= name;
        if (name != "..") continue;
        if (fs::path real = fs::weakly_canonical(climbed, problem); !problem)
            climbed = std::move(real);
    }
    whole = climbed.lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

fs::path folderOfSaved(const fs::path& file) {
    return wholePath(fileBehind(file)).parent_path();
}

// Reports repeat it in their commands, which should not give away the folders above.
fs::path asTyped(const fs::path& whole) {
    std::error_code ignored;
    const fs::path near = whole.lexically_relative(fs::current_path(ignored));
    const bool isInside = !near.empty() && *near.begin() != ".." && near != ".";
    return isInside && near != "-" && near != kNoCapture ? near : whole;
}

}  // namespace

SavedPath savedPathOf(const fs::path& path, const fs::path& file) {
    const fs::path folder = folderOfSaved(file);
    const fs::path whole = wholePath(path);
    fs::path relative = whole.lexically_relative(folder);
    // Either may have been reached through a link, so the way between them may be shorter or other.
    if (!relative.empty() && *relative.begin() == "..") {
        std::error_code ignored;
        const fs::path real =
            (fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename())
                .lexically_relative(fs::weakly_canonical(folder, ignored));
        if (wholePath(folder / relative) != whole ||
            real.native().size() < relative.native().size())
            relative = real;
    }
    return {relative, whole};
}

fs::path resolvedPath(const SavedPath& path, const fs::path& file) {
    if (path.relative.empty()) return path.absolute;
    std::error_code ignored;
    const fs::path beside = wholePath(folderOfSaved(file) / path.relative);
    if (!fs::exists(beside, ignored))
        return fs::exists(path.absolute, ignored) ? path.absolute : beside;
    return file.is_relative() ? asTyped(beside) : beside;
}

fs::path fileBehind(const fs::path& file) {
    std::error_code problem;
    const fs::path target = fs::is_symlink(file, problem) ? fs::canonical(file, problem) : file;
    return problem ? file : target;
}

}  // namespace roofwalk
