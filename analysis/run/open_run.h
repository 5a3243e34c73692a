#pragma once

#include "analysis/bundle/open_input.h"
#include "analysis/ranks/ranks.h"

namespace roofwalk {

// Which rank of a folder to open.
struct RankChoice {
    std::optional<std::int64_t> rank;  // the lowest by default
    std::shared_ptr<const Ranks>
        known;  // from an earlier opening, to save reading the folder again
};

// Opens whatever a user can name: a trace, a category bundle, or a folder of traces. Of a folder
// it opens one rank, with Profile::peers set; a file of merged ranks gets those too. Throws as
// openInput does, and UsageError for a rank that is not there.
std::shared_ptr<const Profile> openRun(const std::filesystem::path& path,
                                       const OpenOptions& options = {}, const Job& job = {},
                                       const RankChoice& choice = {});

}  // namespace roofwalk
