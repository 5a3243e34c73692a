// SQLite used the plain way: one thread fetches every value of some queries, and keeps nothing.

#include <iostream>

#include <sqlite3.h>

int main(int argc, char** argv) {
    sqlite3* connection = nullptr;
    if (argc < 3 ||
        sqlite3_open_v2(argv[1], &connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        nullptr) != SQLITE_OK) {
        std::cerr << "usage: bare_sqlite DATABASE QUERY...\n";
        return 2;
    }
    sqlite3_uint64 sum = 0;
    for (int query = 2; query < argc; ++query) {
        sqlite3_stmt* rows = nullptr;
        if (sqlite3_prepare_v2(connection, argv[query], -1, &rows, nullptr) != SQLITE_OK) return 1;
        const int columns = sqlite3_column_count(rows);
        while (sqlite3_step(rows) == SQLITE_ROW) {
            for (int column = 0; column < columns; ++column) {
                sum += sqlite3_column_type(rows, column) == SQLITE_TEXT
                           ? *sqlite3_column_text(rows, column)
                           : sqlite3_column_int64(rows, column);
            }
        }
        sqlite3_finalize(rows);
    }
    sqlite3_close(connection);
    std::cout << sum << '\n';
}
