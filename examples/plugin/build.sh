#!/bin/sh
# Builds softcap.so beside this script, for the Paddle that $PYTHON has.
set -e
here=$(dirname "$0")
paddle=$("${PYTHON:-python}" -c 'import importlib.util as u; print(u.find_spec("paddle").submodule_search_locations[0])')
g++ -std=c++17 -shared -fPIC -w -DPADDLE_NO_PYTHON "$here/softcap.cc" -o "$here/softcap.so" \
    -I "$paddle/include" -I "$paddle/include/third_party" \
    -L "$paddle/base" -l:libpaddle.so -Wl,-rpath,"$paddle/base"
