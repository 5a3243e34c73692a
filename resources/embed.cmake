# Writes OUTPUT, a C++ file that defines roofwalk::resource() over the list FILES.

# A file's SHA-256 in base 64, by which a web page's policy names the scripts that may run.
function(script_digest name result)
    set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    file(SHA256 ${name} hex)
    set(digest "")
    foreach(bit RANGE 0 255 6)
        math(EXPR first "${bit} / 4")
        string(SUBSTRING "${hex}0" ${first} 2 pair)
        math(EXPR value "(0x${pair} >> (2 - ${bit} % 4)) & 63")
        string(SUBSTRING ${alphabet} ${value} 1 digit)
        string(APPEND digest ${digit})
    endforeach()
    set(${result} "${digest}=" PARENT_SCOPE)
endfunction()

set(branches "")
foreach(name IN LISTS FILES)
    file(READ ${name} hex HEX)
    file(SIZE ${name} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND branches "    if (name == \"${name}\") return {\"${escaped}\", ${size}};\n")
    if(name MATCHES "[.]js$")
        script_digest(${name} digest)
        string(APPEND branches "    if (name == \"${name}.sha256\") return \"${digest}\";\n")
    endif()
endforeach()
file(WRITE ${OUTPUT} "#include <stdexcept>
#include <string>
#include \"analysis/base/resources.h\"
std::string_view roofwalk::resource(std::string_view name) {
${branches}    throw std::logic_error(\"no resource named \" + std::string(name));
}
")
