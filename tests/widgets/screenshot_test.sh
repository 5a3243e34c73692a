#!/bin/sh
# usage: screenshot_test.sh ROOFWALK-GUI TRACE
set -eux
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export QT_QPA_PLATFORM=offscreen

# The picture's name is forgotten, or is the input's.
cp "$2" trace.json.gz
if "$1" --screenshot trace.json.gz; then exit 1; fi
if "$1" trace.json.gz --screenshot ./trace.json.gz; then exit 1; fi
cmp "$2" trace.json.gz

echo mine >notes
if "$1" --screenshot notes; then exit 1; fi
test "$(cat notes)" = mine

for name in shot.png shot.bmp shot; do
    "$1" --screenshot $name --theme light
    cp $name first
    "$1" --screenshot $name --theme dark
    if cmp -s $name first; then exit 1; fi
done
