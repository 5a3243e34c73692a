#!/usr/bin/env bash
# inside.sh KIND VERSION: what check.sh runs in a minimal Debian, on the files in /given.
set -euxo pipefail
kind=$1
version=$2
trace=/given/trace
prefix="/opt/a folder"
cd /root

apt_install() {
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

main_job() {
    [[ $(roofwalk --version) == "roofwalk $version" ]]
    roofwalk summary $trace | grep 'GPU time'
    roofwalk findings $trace --json | grep '"findings"'
    roofwalk ops $trace --regex --search '.+' --csv >ops.csv
    roofwalk report $trace -o report --html report.html
    roofwalk summary report | grep 'GPU time'
}

window() {
    roofwalk-gui $trace --view findings --screenshot "$kind-offscreen.png"
    DISPLAY=$X_SERVER QT_QPA_PLATFORM=xcb roofwalk-gui $trace --screenshot "$kind-x11.png"
}

new_environment() {
    apt_install python3-venv
    python3 -m venv "$prefix"
    PATH=$prefix/bin:$PATH
}

module() {
    python3 -c 'from roofwalk import record'
}

try_wheel() {
    new_environment
    pip install --no-index /given/*.whl
    main_job
    module
    test -s "$prefix/share/doc/roofwalk/licences/simdjson/LICENSE"
    # Python and apt have brought some of the same libraries, which must not stand in for ours.
    ldd "$prefix/bin/roofwalk" | awk '/=>/ && !/a folder/ && $1 !~ /^lib(c|dl|m|pthread|rt)[.]so/ { exit 1 }'
}

try_archive() {
    tar -xf /given/*.tar.gz -C /opt
    mv /opt/roofwalk-* "$prefix"
    ln -s "$prefix"/bin/roofwalk{,-gui} /usr/bin
    main_job
    # As docs/installing.md lists them.
    apt_install libx11-xcb1 libxkbcommon-x11-0 libfontconfig1 fonts-dejavu-core
    find "$prefix/libexec/roofwalk/qt6" -name '*.so' -exec ldd {} + | awk '/not found/ { print; exit 1 }'
    window
    test -s "$prefix/share/doc/roofwalk/licences/qt6-charts/recipe/recipe.yaml"
}

completions() {
    apt_install bash-completion zsh fish
    [[ $(fish -c 'complete -C "roofwalk tree --by mod"') == module ]]
    [[ $(fish -c 'complete -C "roofwalk-gui --view roo"') == roofline ]]
    zsh -c 'autoload compinit && compinit -u && [[ $_comps[roofwalk] == _roofwalk ]]'
    bash -c '. /usr/share/bash-completion/bash_completion && _completion_loader roofwalk
        COMP_WORDS=(roofwalk tree --by mod) COMP_CWORD=3 && _roofwalk roofwalk mod
        [[ ${COMPREPLY[*]} == module ]]'
}

try_deb() {
    apt_install /given/roofwalk_*.deb
    main_job
    apt_install /given/roofwalk-gui_*.deb
    window
    apt_install python3
    module
    completions
}

# The libraries are installed as the first attempt's failure says.
try_git() {
    new_environment
    apt_install git g++ cmake ninja-build
    tar -xf /given/source.tar -C /
    (cd /source && git init -q && git add . && git -c user.name=check -c user.email= commit -qm Source)
    local libraries install=(pip install --no-index --find-links /given git+file:///source)
    if "${install[@]}" >refusal 2>&1; then exit 1; fi
    read -ra libraries < <(sed -n 's/.*sudo apt install //p' refusal)
    apt_install "${libraries[@]}"
    "${install[@]}"
    rm -r /source /given/source.tar
    main_job
    module
    test ! -e "$prefix/bin/roofwalk-gui"
}

apt-get update -qq
"try_$kind"
