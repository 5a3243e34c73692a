#pragma once

#include "analysis/import/read_trace.h"
#include "analysis/import/records/database.h"
#include "analysis/import/stream/byte_source.h"

// Each format's two functions: one recognises it, and one reads it or throws Unreadable.
namespace roofwalk {

bool startsLikeKineto(std::string_view head);
Trace readKineto(ByteSource& source, const Job& job, const ReadOptions& options);

bool startsLikeRocprofJson(std::string_view head);
Trace readRocprofJson(ByteSource& source, const Job& job, const ReadOptions& options);

bool startsLikeNsightReport(std::string_view head);
Trace readNsightReport(ByteSource& source, const Job& job, const ReadOptions& options);

bool isNsightDatabase(const Database& database);
Trace readNsightDatabase(Database& database, const Job& job, const ReadOptions& options);

bool isRocprofDatabase(const Database& database);
Trace readRocprofDatabase(Database& database, const Job& job);

}  // namespace roofwalk
