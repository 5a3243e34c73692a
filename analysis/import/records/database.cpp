#include "analysis/import/records/database.h"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <sqlite3.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/format.h"
#include "analysis/base/platform.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/import/stream/defects.h"

namespace roofwalk {
namespace {

// Real files need less than one of SQLite's instructions for each byte, and 20 bytes for a row.
constexpr std::int64_t kMostInstructionsPerByte = 50;
constexpr std::int64_t kLeastBytesPerRow = 4;
constexpr int kInstructionsPerCheck = 10'000;
constexpr std::int64_t kRowsPerReport = 4096;
constexpr const char* kOverworked = "its views make far more of its tables than any profiler's do";

struct DatabaseHeader {
    std::int64_t pageBytes = 0;
    std::int64_t statedBytes = 0;  // 0 if an old writer left it stale
    bool usesLog = false;          // a write-ahead log
};

// https://www.sqlite.org/fileformat.html#the_database_header
DatabaseHeader readDatabaseHeader(const std::filesystem::path& file) {
    std::array<char, 100> bytes{};
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size()))
        throw Unreadable("it is a database that is cut short; copy it again");
    const auto number = [&](std::size_t offset, std::size_t size) {
        std::int64_t value = 0;
        for (std::size_t at = offset; at < offset + size; ++at)
            value = value << 8 | static_cast<unsigned char>(bytes[at]);
        return value;
    };
    const std::int64_t pageBytes = number(16, 2) == 1 ? 65536 : number(16, 2);
    return {pageBytes, number(24, 4) == number(92, 4) ? pageBytes * number(28, 4) : 0,
            number(19, 1) == 2};
}

void requireEmptyLog(const std::filesystem::path& file) {
    std::error_code absent;
    const std::filesystem::path log = std::filesystem::canonical(file, absent) += "-wal";
    if (std::filesystem::file_size(log, absent) == 0 || absent) return;
    throw Unreadable(
        fmt::format("part of it is still in {}; let the program that writes it finish, or run: "
                    "sqlite3 {} 'PRAGMA wal_checkpoint'",
                    quotedPath(log.filename()), validUtf8(shellWord(file.string()))));
}

// Even a reader makes files beside a database that has a log, unless it is told that none changes.
std::string databaseUri(const std::filesystem::path& file, bool usesLog) {
    std::string uri = "file://";
    for (const char c : std::filesystem::absolute(file).string())
        uri += contains("%?#", {&c, 1}) ? fmt::format("%{:02X}", static_cast<int>(c))
                                        : std::string(1, c);
    return usesLog ? uri + "?immutable=1" : uri;
}

int allowOnlyReading(void* /*context*/, int action, const char* /*subject*/, const char* function,
                     const char* /*schema*/, const char* /*view*/) {
    const bool isAllowed = action == SQLITE_SELECT || action == SQLITE_READ ||
                           (action == SQLITE_FUNCTION &&
                            isOneOf(toLower(function), {"coalesce", "ifnull", "nullif", "iif"}));
    return isAllowed ? SQLITE_OK : SQLITE_DENY;
}

}  // namespace

TableRows::TableRows(Database& database, sqlite3_stmt* statement)
    : m_database(database), m_statement(statement, sqlite3_finalize) {}

bool TableRows::next() {
    const int status = m_statement ? sqlite3_step(m_statement.get()) : SQLITE_DONE;
    if (status == SQLITE_DONE) return false;
    if (status != SQLITE_ROW) m_database.fail();
    m_database.countRow();
    return true;
}

std::int64_t TableRows::integer(int column) const {
    // One call into the statement, where its own type and value would be two. The value needs no
    // protection, as the connection has no mutex.
    sqlite3_value* value = sqlite3_column_value(m_statement.get(), column);
    return sqlite3_value_numeric_type(value) <= SQLITE_FLOAT ? sqlite3_value_int64(value) : kAbsent;
}

std::string_view TableRows::text(int column) const {
    const auto* start =
        reinterpret_cast<const char*>(sqlite3_column_text(m_statement.get(), column));
    return {start, static_cast<std::size_t>(sqlite3_column_bytes(m_statement.get(), column))};
}

Database::Database(std::filesystem::path file, Job job)
    : m_file(std::move(file)), m_job(std::move(job)), m_connection(nullptr, sqlite3_close) {
    const DatabaseHeader header = readDatabaseHeader(m_file);
    std::error_code ignored;
    m_bytes = static_cast<std::int64_t>(std::filesystem::file_size(m_file, ignored));
    m_pageBytes = header.pageBytes;
    if (header.usesLog) requireEmptyLog(m_file);
    if (m_bytes < header.statedBytes) {
        throw Unreadable(
            fmt::format("it is a database that is cut short, at {} of its {} bytes; copy it again",
                        formatCount(m_bytes), formatCount(header.statedBytes)));
    }
    sqlite3* connection = nullptr;
    const int status =
        sqlite3_open_v2(databaseUri(m_file, header.usesLog).c_str(), &connection,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection);
    if (status != SQLITE_OK) fail();
    restrict();
    for (TableRows rows = prepare("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')");
         rows.next();)
        m_tables.emplace(rows.text(0));
}

std::unique_ptr<Database> Database::forAnotherThread() const {
    auto other = std::make_unique<Database>(m_file, Job{m_job.stop});
    other->m_pagesRead = m_pagesRead;
    return other;
}

// https://www.sqlite.org/security.html
void Database::restrict() {
    sqlite3* connection = m_connection.get();
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_drop_modules(connection, nullptr);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, static_cast<int>(kMaxEventBytes));
    sqlite3_exec(connection, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr);
    sqlite3_set_authorizer(connection, allowOnlyReading, nullptr);
    const auto shouldStop = [](void* context) {
        Database& self = *static_cast<Database*>(context);
        self.m_instructions += kInstructionsPerCheck;
        return static_cast<int>(self.m_job.stop.stop_requested() ||
                                platform::DeferredSignals::isOnePending() ||
                                self.m_instructions / kMostInstructionsPerByte > self.m_bytes);
    };
    sqlite3_progress_handler(connection, kInstructionsPerCheck, shouldStop, this);
}

TableRows Database::prepare(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
        fail();
    return {*this, statement};
}

std::set<std::string> Database::columnsOf(std::string_view table) {
    const TableRows all = prepare(fmt::format("SELECT * FROM `{}`", table));
    std::set<std::string> present;
    for (int column = 0; column < sqlite3_column_count(all.m_statement.get()); ++column)
        present.insert(toLower(sqlite3_column_name(all.m_statement.get(), column)));
    return present;
}

bool Database::lacksColumn(std::string_view table, std::string_view column) {
    return has(table) && !columnsOf(table).contains(toLower(column)) &&
           prepare(fmt::format("SELECT 1 FROM `{}`", table)).next();
}

TableRows Database::select(std::string_view table, std::string_view columns,
                           std::string_view condition) {
    if (!has(table)) return {*this, nullptr};
    const std::set<std::string> present = columnsOf(table);
    std::vector<std::string> selected;
    for (std::string_view column : split(columns, ' ')) {
        const bool isOptional = column.ends_with('?');
        if (isOptional) column.remove_suffix(1);
        const std::vector<std::string_view> names = split(column, '|');
        const auto found = std::ranges::find_if(
            names, [&](std::string_view name) { return present.contains(toLower(name)); });
        if (found == names.end() && !isOptional)
            throw Unreadable(fmt::format("its table {} has no column '{}'", table, names.front()));
        selected.push_back(found == names.end() ? "NULL" : fmt::format("`{}`", *found));
    }
    return prepare(
        fmt::format("SELECT {} FROM `{}` WHERE {}", join(selected, ", "), table, condition));
}

void Database::countRow() {
    if (++m_rows % kRowsPerReport != 0) return;
    if (m_rows > m_bytes / kLeastBytesPerRow) throw Unreadable(kOverworked);
    int pages = 0, most = 0;
    sqlite3_db_status(m_connection.get(), SQLITE_DBSTATUS_CACHE_MISS, &pages, &most,
                      /*resetFlg=*/1);
    const std::int64_t bytesRead = (*m_pagesRead += pages) * m_pageBytes;
    m_job.report({"Reading", static_cast<std::uint64_t>(std::min(bytesRead, m_bytes)),
                  static_cast<std::uint64_t>(m_bytes)});
}

void Database::fail() const {
    if (m_job.stop.stop_requested() || platform::DeferredSignals::isOnePending()) throw Cancelled{};
    switch (sqlite3_errcode(m_connection.get())) {
    case SQLITE_NOMEM: throw std::bad_alloc();
    case SQLITE_INTERRUPT: throw Unreadable(kOverworked);
    case SQLITE_BUSY: throw Unreadable("it is locked; let the program that writes it finish");
    case SQLITE_READONLY: throw Unreadable("it was left half written; export or record it again");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: throw Unreadable("it is a corrupt database; copy or export it again");
    default:
        throw Unreadable(fmt::format("SQLite cannot read it ({})",
                                     elide(sqlite3_errmsg(m_connection.get()), 200)));
    }
}

}  // namespace roofwalk
